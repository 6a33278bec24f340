gallery_resources = gnome.compile_resources('gallery-resources',
  '../../data/ui/gallery.gresource.xml',
  source_dir: '../../data/ui',
)

# A library of its own, so that tests and benchmarks can open the window too.
gallery_dep = declare_dependency(
  link_whole: static_library('gallery',
    'gallery-folder.c', 'gallery-thumbnails.c', 'gallery-tile.c', 'gallery-window.c',
    gallery_resources,
    include_directories: config_inc,
    dependencies: weft_gtk_dep,
  ),
  include_directories: [config_inc, include_directories('.')],
  dependencies: weft_gtk_dep,
)

gallery = executable('weft-gallery', 'main.c', dependencies: gallery_dep, install: true)
