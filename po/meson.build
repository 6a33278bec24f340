# After changing a text: meson compile -C BUILD weft-1-update-po, and translate what is new.
xgettext_args = [
  '--from-code=UTF-8',
  '--add-comments=Translators',
  '--add-location=file',
  '--keyword=_',
  '--keyword=N_',
  '--keyword=C_:1c,2',
  '--keyword=NC_:1c,2',
  '--keyword=g_dngettext:2,3',
]

catalogs = []
if find_program('msgfmt', required: false).found()
  catalogs = i18n.gettext(gettext_package, args: xgettext_args)[0]
endif
