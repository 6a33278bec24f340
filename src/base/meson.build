weft_private_sources += files('weft-heap.c')

use_epoll = get_option('poller') == 'auto' and cc.has_header_symbol('sys/epoll.h', 'epoll_create1')
config.set10('HAVE_EPOLL', use_epoll)
weft_poller_sources = files('weft-poller.c', use_epoll ? 'weft-poller-epoll.c' : 'weft-poller-glib.c')
weft_private_sources += weft_poller_sources
