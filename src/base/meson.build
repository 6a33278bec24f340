weft_private_sources += files('weft-heap.c')

use_epoll = get_option('poller') == 'auto' and cc.has_header_symbol('sys/epoll.h', 'epoll_create1')
weft_private_sources += files(
  'weft-poller.c',
  'weft-poller-audit.c',
  use_epoll ? 'weft-poller-epoll.c' : 'weft-poller-glib.c',
)
