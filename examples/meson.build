first_examples = {}
foreach name: ['run-forever', 'run-until-complete']
  first_examples += {name: executable(name, name + '.c', dependencies: weft_dep)}
endforeach

echo_server = executable('echo-server', 'echo-server.c', dependencies: weft_dep)
checksum_example = executable('checksum', 'checksum.c', dependencies: weft_dep)

if gtk_dep.found()
  subdir('gallery')
endif
