subdir('python')
subdir('js')

build_vapi = (find_program('vapigen', required: get_option('vapi')).found()
  and add_languages('vala', native: false, required: get_option('vapi')))
if build_vapi
  subdir('vala')
endif
