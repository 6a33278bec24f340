/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How work reaches a loop from outside its slices. */

#include "weft-loop-private.h"

WeftWork weft_loop_closed_mark;

typedef struct
{
  WeftWork work;
  gpointer data;
  GDestroyNotify notify;
} Disposal;

/* The lane travels in the low bits of the link, which alignment leaves free. */
#define LANE_MASK ((guintptr) 3)
G_STATIC_ASSERT (WEFT_N_LANES <= LANE_MASK + 1);

static inline WeftWork *
untag (WeftWork *tagged)
{
  return (WeftWork *) ((char *) tagged - ((guintptr) tagged & LANE_MASK));
}

static void
disposal_run (WeftWork *work)
{
  g_autofree Disposal *disposal = (Disposal *) work;

  disposal->notify (disposal->data);
}

void
weft_loop_wake (WeftLoop *self)
{
  g_mutex_lock (&self->lock);
  if (self->context != NULL)
    g_main_context_wakeup (self->context);
  g_mutex_unlock (&self->lock);
}

/* Moves the inbox to the queue, oldest first, and leaves @replacement in it. */
void
weft_loop_drain_inbox (WeftLoop *self, WeftWork *replacement)
{
  WeftWork *newest = atomic_load_explicit (&self->inbox, memory_order_relaxed);
  WeftWork *oldest = NULL;

  if (newest == replacement || newest == &weft_loop_closed_mark)
    return;

  newest = atomic_exchange (&self->inbox, replacement);
  while (newest != NULL)
    {
      WeftWork *older = untag (newest)->next;

      untag (newest)->next = oldest;
      oldest = newest;
      newest = older;
    }

  while (oldest != NULL)
    {
      WeftWork *newer = untag (oldest)->next;

      weft_queue_push (&self->queue, (guintptr) oldest & LANE_MASK, untag (oldest));
      oldest = newer;
    }
}

gboolean
weft_loop_schedule_from_outside (WeftLoop *self, guint lane, WeftWork *work)
{
  WeftWork *newest = atomic_load_explicit (&self->inbox, memory_order_relaxed);
  gboolean pushed = FALSE;

  /* Once the work is in, it may run and drop the last reference to the loop. */
  weft_loop_hold (self);
  while (!pushed && newest != &weft_loop_closed_mark)
    {
      work->next = newest;
      pushed =
          atomic_compare_exchange_weak (&self->inbox, &newest, (WeftWork *) ((char *) work + lane));
    }

  /* The loop sets @sleeping before its last look at the inbox, so one side sees the other. */
  if (pushed && newest == NULL && self->sleeping)
    weft_loop_wake (self);
  weft_loop_release (self);

  return pushed;
}

void
weft_loop_dispose_of (WeftLoop *self, gpointer data, GDestroyNotify notify)
{
  Disposal *disposal;

  if (notify == NULL)
    return;

  if (weft_loop_is_home (self) || weft_loop_is_local (self))
    {
      notify (data);
      return;
    }

  disposal = g_new (Disposal, 1);
  disposal->data = data;
  disposal->notify = notify;
  if (!weft_loop_schedule (self, &disposal->work, disposal_run))
    disposal_run (&disposal->work);
}
