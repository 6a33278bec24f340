weft_headers += files(
  'weft-body.h',
  'weft-coroutine.h',
  'weft-diagnostics.h',
  'weft-error.h',
  'weft-foreign.h',
  'weft-future.h',
  'weft-handle.h',
  'weft-loop.h',
  'weft-macros.h',
  'weft-scope.h',
  'weft-task.h',
  'weft-typed.h',
  'weft-types.h',
)

weft_sources += files(
  'weft-body.c',
  'weft-close.c',
  'weft-coroutine.c',
  'weft-diagnostics.c',
  'weft-error.c',
  'weft-foreign.c',
  'weft-future.c',
  'weft-future-gio.c',
  'weft-handle.c',
  'weft-listen.c',
  'weft-loop.c',
  'weft-report.c',
  'weft-run.c',
  'weft-scope.c',
  'weft-settle.c',
  'weft-step.c',
  'weft-task.c',
  'weft-then.c',
  'weft-time.c',
  'weft-typed-body.c',
  'weft-typed-future.c',
)

weft_private_sources += files(
  'weft-inbox.c',
  'weft-operation.c',
  'weft-scheduler.c',
  'weft-spares.c',
  'weft-waiter.c',
)

sysprof_dep = dependency('sysprof-capture-4', required: get_option('sysprof'))
config.set('HAVE_SYSPROF', sysprof_dep.found())
weft_private_deps += sysprof_dep
