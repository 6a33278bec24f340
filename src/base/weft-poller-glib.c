/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The portable backend: each descriptor that has a watch is one of those that GLib polls. */

#include <errno.h>
#include <sys/stat.h>

#include "weft-poller-backend-private.h"

#define BATCH_SIZE 256

static WeftPollSlot *
slot_from_link (WeftLink *link)
{
  return weft_container_of (link, WeftPollSlot, link);
}

gboolean
weft_poller_backend_verify (WeftPoller *poller, WeftPollSlot *slot)
{
  struct stat status;

  return fstat (slot->poll.fd, &status) == 0 && status.st_dev == slot->device &&
         status.st_ino == slot->inode;
}

int
weft_poller_backend_arm (WeftPoller *poller, WeftPollSlot *slot, WeftWatch *watch)
{
  struct stat status;

  if (!weft_list_is_empty (&slot->watches) && !weft_poller_backend_verify (poller, slot))
    weft_poller_fire (poller, slot, G_IO_NVAL);

  if (fstat (slot->poll.fd, &status) < 0)
    return errno;

  slot->device = status.st_dev;
  slot->inode = status.st_ino;
  slot->poll.events |= watch->events | G_IO_HUP | G_IO_ERR;

  if (!weft_list_holds (&poller->polled, &slot->link))
    {
      weft_list_append (&poller->polled, &slot->link);
      weft_poller_start_polling (poller, &slot->poll);
    }

  return 0;
}

void
weft_poller_backend_relax (WeftPoller *poller, WeftPollSlot *slot)
{
  slot->poll.events = weft_poll_slot_get_events (slot) | G_IO_HUP | G_IO_ERR;

  if (weft_list_is_empty (&slot->watches) && weft_list_holds (&poller->polled, &slot->link))
    {
      weft_list_remove (&poller->polled, &slot->link);
      weft_poller_stop_polling (poller, &slot->poll);
    }
}

void
weft_poller_backend_attach (WeftPoller *poller)
{
  weft_list_foreach (link, &poller->polled)
    weft_poller_start_polling (poller, &slot_from_link (link)->poll);
}

void
weft_poller_backend_close (WeftPoller *poller)
{
  weft_list_foreach (link, &poller->polled)
    weft_poller_stop_polling (poller, &slot_from_link (link)->poll);
}

gboolean
weft_poller_take_quiet (WeftPoller *poller, WeftWatch *watch)
{
  return FALSE;
}

gboolean
weft_poller_is_ready (WeftPoller *poller)
{
  weft_list_foreach (link, &poller->polled)
    {
      if (slot_from_link (link)->poll.revents != 0)
        return TRUE;
    }

  return FALSE;
}

void
weft_poller_collect (WeftPoller *poller)
{
  WeftLink *next = poller->polled.head;

  while (next != NULL)
    {
      GPollFD polls[BATCH_SIZE];
      guint n_polls = 0;

      for (; next != NULL && n_polls < BATCH_SIZE; next = next->next)
        {
          slot_from_link (next)->poll.revents = 0;
          polls[n_polls++] = slot_from_link (next)->poll;
        }

      if (g_poll (polls, n_polls, 0) <= 0)
        continue;

      for (guint i = 0; i < n_polls; i++)
        {
          WeftPollSlot *slot = weft_poller_get_slot (poller, polls[i].fd);

          if (polls[i].revents != 0)
            weft_poller_fire (poller, slot,
                              weft_poller_backend_verify (poller, slot) ? polls[i].revents
                                                                        : G_IO_NVAL);
        }
    }
}
