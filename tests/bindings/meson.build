if build_python
  subdir('python')
endif
