context_switch = 'ucontext'
if (get_option('context_switch') == 'auto'
    and host_machine.cpu_family() in ['x86_64', 'aarch64']
    and cc.get_define('__ELF__') != '' and cc.sizeof('void *') == 8)
  context_switch = host_machine.cpu_family()
  weft_private_sources += files('weft-switch-' + context_switch + '.S')
else
  weft_private_sources += files('weft-switch-ucontext.c')
  if not cc.has_function('makecontext')
    weft_private_deps += dependency('libucontext')
  endif
endif
config.set('WEFT_USE_GUARD_REGIONS',
  get_option('stack_guard') == 'auto' and host_machine.system() == 'linux',
)
config.set('HAVE_VALGRIND', cc.has_header('valgrind/valgrind.h'))
weft_private_deps += dependency('dl', required: false)
config.set('WEFT_FIND_INTERPRETERS',
  cc.has_function('dl_iterate_phdr')
  and cc.has_function('pthread_getattr_np', dependencies: dependency('threads')),
)
weft_private_sources += files('weft-context.c', 'weft-interpreter.c', 'weft-slab.c', 'weft-stack.c')

weft_headers += files('weft-await.h', 'weft-block.h', 'weft-fiber.h', 'weft-gjs.h', 'weft-sleep.h')
weft_sources += files('weft-await.c', 'weft-block.c', 'weft-fiber.c', 'weft-gjs.c', 'weft-sleep.c')
