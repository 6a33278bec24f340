/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>

#include "weft-poller-backend-private.h"

#define ALWAYS_REPORTED (G_IO_HUP | G_IO_ERR | G_IO_NVAL)

static gboolean
has_live_source (WeftPoller *poller)
{
  return poller->source != NULL && !g_source_is_destroyed (poller->source);
}

static WeftPollSlot *
ensure_slot (WeftPoller *poller, int fd)
{
  WeftPollSlot *slot = weft_poller_get_slot (poller, fd);

  if (G_LIKELY (slot != NULL))
    return slot;

  /* A made-up number must not size the table. */
  if (fcntl (fd, F_GETFD) < 0)
    return NULL;

  if ((guint) fd >= poller->slots->len)
    g_ptr_array_set_size (poller->slots, fd + 1);

  slot = g_new0 (WeftPollSlot, 1);
  slot->poll.fd = fd;
  poller->slots->pdata[fd] = slot;

  return slot;
}

GIOCondition
weft_poll_slot_get_events (WeftPollSlot *slot)
{
  GIOCondition events = 0;

  weft_list_foreach (link, &slot->watches)
    events |= weft_container_of (link, WeftWatch, link)->events;

  return events;
}

void
weft_poller_fire (WeftPoller *poller, WeftPollSlot *slot, GIOCondition ready)
{
  WeftLink *next;

  for (WeftLink *link = slot->watches.head; link != NULL; link = next)
    {
      WeftWatch *watch = weft_container_of (link, WeftWatch, link);
      GIOCondition wanted = ready & (watch->events | ALWAYS_REPORTED);

      next = link->next;
      if (wanted == 0)
        continue;

      weft_list_remove (&slot->watches, link);
      poller->n_watches--;
      watch->fire (watch, wanted);
    }

  weft_poller_backend_relax (poller, slot);
}

void
weft_poller_start_polling (WeftPoller *poller, GPollFD *poll)
{
  poll->revents = 0;
  if (has_live_source (poller))
    g_source_add_poll (poller->source, poll);
}

void
weft_poller_stop_polling (WeftPoller *poller, GPollFD *poll)
{
  if (has_live_source (poller))
    g_source_remove_poll (poller->source, poll);
}

guint64
weft_poller_new_file_id (void)
{
  static _Atomic guint64 last_id;

  return ++last_id;
}

WeftPoller *
weft_poller_new (void)
{
  WeftPoller *poller = g_new0 (WeftPoller, 1);

  poller->slots = g_ptr_array_new_with_free_func (g_free);
  poller->poll.fd = -1;

  return poller;
}

void
weft_poller_free (WeftPoller *poller)
{
  weft_poller_stop_audit (poller);
  weft_poller_backend_close (poller);
  g_ptr_array_unref (poller->slots);
  g_free (poller);
}

void
weft_poller_set_source (WeftPoller *poller, GSource *source)
{
  weft_poller_stop_audit (poller);
  poller->source = source;
  weft_poller_backend_attach (poller);

  if (poller->n_watches > 0 && has_live_source (poller))
    weft_poller_start_audit (poller);
}

gboolean
weft_poller_add (WeftPoller *poller, WeftWatch *watch, GError **error)
{
  WeftPollSlot *slot = ensure_slot (poller, watch->fd);
  int code = slot != NULL ? weft_poller_backend_arm (poller, slot, watch) : EBADF;

  watch->link = (WeftLink){ NULL, NULL };

  if (G_LIKELY (code == 0))
    {
      weft_list_append (&slot->watches, &watch->link);
      poller->n_watches++;
      if (G_UNLIKELY (poller->audit == NULL) && has_live_source (poller))
        weft_poller_start_audit (poller);
      return TRUE;
    }

  if (code == EPERM)
    {
      watch->fire (watch, watch->events & (G_IO_IN | G_IO_OUT));
      return TRUE;
    }

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
               _ ("Cannot wait for descriptor %d: %s"), watch->fd, g_strerror (code));
  return FALSE;
}

void
weft_poller_remove (WeftPoller *poller, WeftWatch *watch)
{
  WeftPollSlot *slot = weft_poller_get_slot (poller, watch->fd);

  if (slot == NULL || !weft_list_holds (&slot->watches, &watch->link))
    return;

  weft_list_remove (&slot->watches, &watch->link);
  poller->n_watches--;
  weft_poller_backend_relax (poller, slot);
}
