if build_python
  subdir('python')
endif
if gjs_program.found()
  subdir('js')
endif
if build_vapi
  subdir('vala')
endif
