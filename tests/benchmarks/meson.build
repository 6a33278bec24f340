bench_deps = [weft_dep, gio_unix_dep, cc.find_library('m', required: false)]
bench_args = []
foreach name, macro: {'libdex-1': '-DHAVE_LIBDEX', 'libuv': '-DHAVE_LIBUV'}
  peer_dep = dependency(name, required: false, include_type: 'system')
  if peer_dep.found()
    bench_deps += peer_dep
    bench_args += macro
  endif
endforeach

bench_dep = declare_dependency(
  link_with: static_library('bench', 'bench.c', c_args: bench_args, dependencies: bench_deps),
  compile_args: bench_args,
  dependencies: bench_deps,
)
bench_env = {'GIO_USE_VFS': 'local', 'GSETTINGS_BACKEND': 'memory', 'LC_ALL': 'C.UTF-8'}

# 'future' is bench-future.c; the value is what else it depends on.
c_benchmarks = {'future': [], 'task': [], 'parked': [], 'timer': []}
c_benchmarks += {'echo': [], 'io': []}
c_benchmarks += {'sync': []}
c_benchmarks += {'executor': [], 'files': []}
peer_script = meson.current_source_dir() / 'process-pool-peer.py'
c_benchmarks += {'processes': declare_dependency(compile_args: '-DPEER_SCRIPT="@0@"'.format(peer_script))}
if gtk_dep.found()
  key_deps = [dependency('xtst', required: false), dependency('x11', required: false)]
  if key_deps[0].found() and key_deps[1].found()
    key_deps += declare_dependency(compile_args: '-DHAVE_XTEST')
  endif
  c_benchmarks += {'frames': [gtk_dep, key_deps]}
endif
c_benchmarks += {'flow': []}
if is_variable('gallery_dep')
  c_benchmarks += {'gtk': gallery_dep}
endif

# run.py runs every test of the suite 'benchmarks'. As a test, a program only lists its rows.
foreach name, dependencies: c_benchmarks
  program = executable('bench-' + name, 'bench-' + name + '.c',
    dependencies: [bench_dep, dependencies],
  )
  test('bench-' + name, program, suite: 'benchmarks', env: bench_env)
endforeach

benchmark('all', find_program('run.py'),
  args: [meson.project_build_root(), '--compile'],
  timeout: 0,
  verbose: true,
)
