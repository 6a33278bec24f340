/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Nothing tells a poller that a descriptor was closed under a watch: epoll forgets the file, and
 * poll() may see another one in its place. So the watches are looked over a moment after the
 * context has run, since that is when a descriptor gets closed. An idle context is left asleep. */

#include "weft-poller-backend-private.h"

#define INTERVAL (100 * G_TIME_SPAN_MILLISECOND)
#define BATCH_SIZE 256

typedef struct
{
  GSource source;
  WeftPoller *poller;
  gint64 due; /* of the next batch; 0 if there is none */
  guint cursor;
  guint remaining; /* slots not looked at since the context last ran */
} Audit;

static gboolean
fail_stale_watches (Audit *audit)
{
  WeftPoller *poller = audit->poller;
  gboolean found = FALSE;

  for (guint n_verified = 0; audit->remaining > 0 && n_verified < BATCH_SIZE; audit->remaining--)
    {
      WeftPollSlot *slot;

      audit->cursor = (audit->cursor + 1) % poller->slots->len;
      slot = weft_poller_get_slot (poller, audit->cursor);
      if (slot == NULL || weft_list_is_empty (&slot->watches))
        continue;

      n_verified++;
      if (!weft_poller_backend_verify (poller, slot))
        {
          weft_poller_fire (poller, slot, G_IO_NVAL);
          found = TRUE;
        }
    }

  return found;
}

/* The work is done here, not in a dispatch, so that it follows all that the last turn has run. */
static gboolean
audit_prepare (GSource *source, int *timeout)
{
  Audit *audit = (Audit *) source;
  gboolean found = FALSE;
  gint64 now;

  *timeout = -1;
  if (audit->poller == NULL || audit->poller->n_watches == 0)
    {
      audit->due = 0;
      return FALSE;
    }

  now = g_source_get_time (source);
  if (audit->due == 0 || now < audit->due)
    {
      audit->remaining = audit->poller->slots->len;
    }
  else
    {
      found = fail_stale_watches (audit);
      audit->due = 0;
    }

  if (audit->due == 0 && audit->remaining > 0)
    audit->due = now + INTERVAL;

  if (found)
    *timeout = 0;
  else if (audit->due != 0)
    *timeout = (audit->due - now) / G_TIME_SPAN_MILLISECOND + 1;

  return FALSE;
}

void
weft_poller_start_audit (WeftPoller *poller)
{
  static GSourceFuncs funcs = { .prepare = audit_prepare };

  poller->audit = g_source_new (&funcs, sizeof (Audit));
  ((Audit *) poller->audit)->poller = poller;
  g_source_set_static_name (poller->audit, "Weft descriptor audit");
  g_source_set_can_recurse (poller->audit, TRUE);
  g_source_add_child_source (poller->source, poller->audit);
}

/* The audit's source ends with its parent. */
void
weft_poller_stop_audit (WeftPoller *poller)
{
  if (poller->audit == NULL)
    return;

  ((Audit *) poller->audit)->poller = NULL;
  g_clear_pointer (&poller->audit, g_source_unref);
}
