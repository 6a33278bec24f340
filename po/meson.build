if find_program('msgfmt', required: false).found()
  i18n.gettext(gettext_package, preset: 'glib')
endif
