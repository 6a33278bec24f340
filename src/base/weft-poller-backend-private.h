/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <sys/types.h>

#include "weft-poller-private.h"

/* What the poller knows about one descriptor number. A slot never moves. */
typedef struct
{
  WeftList watches;
  GPollFD poll;       /* its events are those that the backend looks for */
  guint64 file_id;    /* of the file that the backend has under this number, if known */
  guint32 generation; /* tells that file's events from those of an earlier one */
  WeftLink link;      /* for the backend */
  guint32 news;       /* the events collected since weft_poller_take_quiet() */
  dev_t device;
  ino_t inode;
} WeftPollSlot;

struct _WeftPoller
{
  GSource *source;
  GSource *audit;
  GPtrArray *slots; /* by descriptor number */
  guint n_watches;

  /* For the backend. */
  GPollFD poll;
  WeftList polled;
};

static inline WeftPollSlot *
weft_poller_get_slot (WeftPoller *poller, int fd)
{
  return (guint) fd < poller->slots->len ? poller->slots->pdata[fd] : NULL;
}

GIOCondition weft_poll_slot_get_events (WeftPollSlot *slot);
void weft_poller_fire (WeftPoller *poller, WeftPollSlot *slot, GIOCondition ready);
void weft_poller_start_polling (WeftPoller *poller, GPollFD *poll);
void weft_poller_stop_polling (WeftPoller *poller, GPollFD *poll);

void weft_poller_start_audit (WeftPoller *poller);
void weft_poller_stop_audit (WeftPoller *poller);

/* A backend defines these, and weft_poller_take_quiet(), _is_ready() and _collect(). */

/* Prepares for @watch, which is not in @slot yet. Returns 0, EPERM for a file that is always
 * ready, or another errno value. */
int weft_poller_backend_arm (WeftPoller *poller, WeftPollSlot *slot, WeftWatch *watch);

/* Called after watches have left @slot. */
void weft_poller_backend_relax (WeftPoller *poller, WeftPollSlot *slot);

/* Whether the number of @slot, which has watches, still stands for the file that they are on. */
gboolean weft_poller_backend_verify (WeftPoller *poller, WeftPollSlot *slot);

void weft_poller_backend_attach (WeftPoller *poller);
void weft_poller_backend_close (WeftPoller *poller);
