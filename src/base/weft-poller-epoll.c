/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every descriptor is edge-triggered, and stays registered after its wait. A file that is closed
 * here but open elsewhere cannot be taken out of the set, and would otherwise keep the loop awake.
 * A wait that needs the present state gets it from EPOLL_CTL_MOD, which looks at the file anew. */

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "weft-poller-backend-private.h"

#define MAX_EVENTS 256

/* These may come with the last data, and are not announced again after it has been read. */
#define ENDINGS (EPOLLRDHUP | EPOLLHUP | EPOLLERR)

G_STATIC_ASSERT ((int) G_IO_IN == EPOLLIN && (int) G_IO_OUT == EPOLLOUT &&
                 (int) G_IO_PRI == EPOLLPRI && (int) G_IO_ERR == EPOLLERR &&
                 (int) G_IO_HUP == EPOLLHUP);

static int
control (WeftPoller *poller, int operation, WeftPollSlot *slot, GIOCondition events)
{
  guint32 generation = slot->generation + 1;
  struct epoll_event event = {
    .events = events | EPOLLET | (events & G_IO_IN ? EPOLLRDHUP : 0),
    .data.u64 = (guint64) generation << 32 | (guint32) slot->poll.fd,
  };

  if (epoll_ctl (poller->poll.fd, operation, slot->poll.fd, &event) < 0)
    return errno;

  slot->generation = generation;
  slot->poll.events = events;
  return 0;
}

static int
open_epoll (WeftPoller *poller)
{
  poller->poll.fd = epoll_create1 (EPOLL_CLOEXEC);
  if (poller->poll.fd < 0)
    return errno;

  poller->poll.events = G_IO_IN;
  weft_poller_backend_attach (poller);
  return 0;
}

int
weft_poller_backend_arm (WeftPoller *poller, WeftPollSlot *slot, WeftWatch *watch)
{
  gboolean same_file = watch->file_id != 0 && watch->file_id == slot->file_id;
  int code;

  if (G_LIKELY (same_file && (watch->events & ~slot->poll.events) == 0))
    return 0;

  if (poller->poll.fd < 0 && (code = open_epoll (poller)) != 0)
    return code;

  slot->file_id = 0;
  code = control (poller, EPOLL_CTL_MOD, slot,
                  watch->events | weft_poll_slot_get_events (slot) |
                      (same_file ? slot->poll.events : 0));

  /* The kernel does not know this file, so any other watch here is on one that was closed. */
  if (code != 0)
    weft_poller_fire (poller, slot, G_IO_NVAL);
  if (code == ENOENT)
    {
      slot->news = 0;
      code = control (poller, EPOLL_CTL_ADD, slot, watch->events);
    }
  if (code == 0)
    slot->file_id = watch->file_id;

  return code;
}

void
weft_poller_backend_relax (WeftPoller *poller, WeftPollSlot *slot)
{
}

gboolean
weft_poller_backend_verify (WeftPoller *poller, WeftPollSlot *slot)
{
  /* Only what is waited for: an earlier wait's condition may hold, and would wake the loop. */
  if (control (poller, EPOLL_CTL_MOD, slot, weft_poll_slot_get_events (slot)) == 0)
    return TRUE;

  slot->file_id = 0;
  return FALSE;
}

void
weft_poller_backend_attach (WeftPoller *poller)
{
  if (poller->poll.fd >= 0)
    weft_poller_start_polling (poller, &poller->poll);
}

void
weft_poller_backend_close (WeftPoller *poller)
{
  if (poller->poll.fd < 0)
    return;

  weft_poller_stop_polling (poller, &poller->poll);
  close (poller->poll.fd);
}

gboolean
weft_poller_take_quiet (WeftPoller *poller, WeftWatch *watch)
{
  WeftPollSlot *slot = weft_poller_get_slot (poller, watch->fd);
  guint32 news;

  if (slot == NULL || slot->file_id != watch->file_id || !(slot->poll.events & G_IO_IN))
    return FALSE;

  news = slot->news;
  slot->news &= ENDINGS;

  return (news & (EPOLLIN | ENDINGS)) == 0;
}

gboolean
weft_poller_is_ready (WeftPoller *poller)
{
  return poller->poll.revents != 0;
}

void
weft_poller_collect (WeftPoller *poller)
{
  struct epoll_event events[MAX_EVENTS];
  int n_events;

  if (poller->n_watches == 0 && poller->poll.revents == 0)
    return;

  poller->poll.revents = 0;
  n_events = epoll_wait (poller->poll.fd, events, MAX_EVENTS, 0);

  for (int i = 0; i < n_events; i++)
    {
      WeftPollSlot *slot = weft_poller_get_slot (poller, (guint32) events[i].data.u64);

      if (slot->generation != events[i].data.u64 >> 32)
        continue;

      slot->news |= events[i].events;

      /* Somebody else uses the file now, and its traffic must not wake this loop. */
      if (slot->file_id == 0 && weft_list_is_empty (&slot->watches))
        control (poller, EPOLL_CTL_DEL, slot, 0);
      else
        weft_poller_fire (poller, slot, events[i].events);
    }
}
