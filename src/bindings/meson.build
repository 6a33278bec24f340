subdir('python')
subdir('js')
