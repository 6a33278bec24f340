switch_folder = meson.project_source_root() / 'src' / 'fiber'
switch_sources = {
  'aarch64': files(switch_folder / 'weft-switch-aarch64.S'),
  'x86_64': files(switch_folder / 'weft-switch-x86_64.S'),
  'ucontext': files(switch_folder / 'weft-switch-ucontext.c'),
}
switch_names = context_switch == 'ucontext' ? ['ucontext'] : [context_switch, 'ucontext']

# Sanitizers must be told of each switch, which is the job of the layer above.
foreach name: switch_names
  program = executable('test-switch-' + name, 'test-switch.c', switch_sources[name],
    include_directories: weft_inc,
    dependencies: cc.find_library('m', required: false),
    override_options: ['b_sanitize=none'],
  )
  test('switch-' + name, program, suite: 'fiber', protocol: 'tap')
endforeach

cross_cc = find_program('aarch64-linux-gnu-gcc', required: false)
emulator = find_program('qemu-aarch64', required: false)
if cross_cc.found() and emulator.found()
  program = custom_target('test-switch-emulated',
    input: ['test-switch.c', switch_sources['aarch64']],
    output: 'test-switch-emulated',
    command: [cross_cc, '-O2', '-static', '-I', switch_folder, '@INPUT@', '-lm', '-o', '@OUTPUT@'],
  )
  test('switch-aarch64-emulated', emulator, args: program, suite: 'fiber', protocol: 'tap')
endif
