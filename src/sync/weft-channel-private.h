/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-channel.h"
#include "weft-item-private.h"
#include "weft-ring-private.h"
#include "weft-wait-private.h"

/* Receivers wait only while the ring is empty, and senders only while it is full. Items are moved
 * under the lock but never copied or released, since that runs code of the user's. */
struct _WeftChannel
{
  GObject parent_instance;

  GType item_type;
  guint capacity;
  WeftLoop *loop; /* releases the items that are left over; NULL if they need no releasing */

  GMutex lock;
  WeftRing ring;
  WeftList senders;
  WeftList receivers;
  WeftList watchers; /* wait for an item without taking it */
  GError *closed;    /* set once */
};

/* One party to a channel. Once it is complete it has no more need of the channel, so an owner may
 * close and drop that under a parked task, and a wait costs no reference. */
typedef struct
{
  WeftLink link;
  WeftList *_Atomic list; /* where it waits, or NULL */
  WeftWaiter *waiter;
  gpointer _Atomic *winner; /* shared by the cases of a select, of which only one may commit */
  GValue *items;            /* those before @n_done have been moved */
  guint n_items;
  guint n_done;
  GError *error; /* set if it met a closed channel */
} WeftChannelOp;

/* A wait on one channel. */
typedef struct
{
  WeftWaiter waiter;
  WeftChannel *channel; /* a reference in the future form */
  WeftChannelOp op;
  GValue item;
} WeftChannelWait;

gboolean weft_channel_wait_abort (WeftWaiter *waiter);
void weft_channel_wait_clear (WeftWaiter *waiter);

/* Fills in the fields that the wait's begin function does not, leaving @item unset. */
static inline void
weft_channel_wait_init (WeftChannelWait *wait, WeftChannel *channel)
{
  wait->channel = channel;
  wait->op = (WeftChannelOp){ .n_items = 1 };
  wait->item = (GValue) G_VALUE_INIT;
}

/* Whether a complete @op did all that it was to do. Takes its error. */
static inline gboolean
weft_channel_op_finish (WeftChannelOp *op, GError **error)
{
  if (G_LIKELY (op->error == NULL))
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&op->error));
  return FALSE;
}

gboolean weft_channel_check_other_type (WeftChannel *self, const GValue *item, GError **error);

static inline gboolean
weft_channel_check_item (WeftChannel *self, const GValue *item, GError **error)
{
  return G_LIKELY (item->g_type == self->item_type) ||
         weft_channel_check_other_type (self, item, error);
}

/* The rest is called under the channel's lock. */

gboolean weft_channel_has_items (WeftChannel *self);
void weft_channel_wake_watchers (WeftChannel *self);

static inline void
weft_channel_op_enqueue (WeftChannelOp *op, WeftList *list, WeftWaiter *waiter)
{
  atomic_store_explicit (&op->list, list, memory_order_relaxed);
  op->waiter = waiter;
  weft_list_append (list, &op->link);
}

/* Returns whether @op was waiting. */
static inline gboolean
weft_channel_op_dequeue (WeftChannelOp *op)
{
  WeftList *list = atomic_load_explicit (&op->list, memory_order_relaxed);

  if (list == NULL)
    return FALSE;

  weft_list_remove (list, &op->link);
  atomic_store_explicit (&op->list, NULL, memory_order_relaxed);
  return TRUE;
}

/* The oldest party of @list, which the caller must then serve. */
static inline WeftChannelOp *
weft_channel_claim_first (WeftList *list)
{
  while (!weft_list_is_empty (list))
    {
      WeftChannelOp *op = weft_container_of (list->head, WeftChannelOp, link);
      gpointer nobody = NULL;

      if (op->winner == NULL || atomic_compare_exchange_strong (op->winner, &nobody, op))
        return op;

      weft_channel_op_dequeue (op);
    }

  return NULL;
}

/* Counts an item as moved to or from a claimed @op, which may be gone afterwards. */
static inline void
weft_channel_op_advance (WeftChannelOp *op)
{
  if (++op->n_done < op->n_items)
    return;

  weft_channel_op_dequeue (op);
  weft_waiter_wake (op->waiter);
}

static inline gboolean
weft_channel_hand_over (WeftChannel *self, const GValue *item)
{
  WeftChannelOp *receiver = weft_channel_claim_first (&self->receivers);

  if (receiver == NULL)
    return FALSE;

  *receiver->items = *item;
  weft_channel_op_advance (receiver);
  return TRUE;
}

static inline void
weft_channel_announce_items (WeftChannel *self)
{
  if (G_UNLIKELY (!weft_list_is_empty (&self->watchers)))
    weft_channel_wake_watchers (self);
}

/* Returns whether the channel is closed, which completes @op. */
static inline gboolean
weft_channel_poll_closed (WeftChannel *self, WeftChannelOp *op)
{
  if (G_LIKELY (self->closed == NULL))
    return FALSE;

  op->error = g_error_copy (self->closed);
  return TRUE;
}

/* Sends what can be sent without waiting. Returns whether @op is complete. */
static inline gboolean
weft_channel_poll_send (WeftChannel *self, WeftChannelOp *op)
{
  if (weft_channel_poll_closed (self, op))
    return TRUE;

  for (; op->n_done < op->n_items; op->n_done++)
    {
      if (weft_channel_hand_over (self, &op->items[op->n_done]))
        continue;
      if (self->ring.length >= self->capacity)
        return FALSE;

      weft_ring_push (&self->ring, &op->items[op->n_done]);
      weft_channel_announce_items (self);
    }

  return TRUE;
}

static inline void
weft_channel_enqueue_sender (WeftChannel *self, WeftChannelOp *op, WeftWaiter *waiter)
{
  weft_channel_op_enqueue (op, &self->senders, waiter);
  weft_channel_announce_items (self);
}

/* Moves the oldest item, if there is one, to @item, and lets a sender fill the gap. */
static inline gboolean
weft_channel_take (WeftChannel *self, GValue *item)
{
  gboolean queued = self->ring.length > 0;
  WeftChannelOp *sender;

  if (queued)
    {
      weft_ring_pop (&self->ring, item);

      /* Items that were put back can have the ring past its capacity. */
      if (self->ring.length >= self->capacity)
        return TRUE;
    }

  sender = weft_channel_claim_first (&self->senders);
  if (sender == NULL)
    return queued;

  if (queued)
    weft_ring_push (&self->ring, &sender->items[sender->n_done]);
  else
    *item = sender->items[sender->n_done];
  weft_channel_op_advance (sender);
  return TRUE;
}

/* Returns whether @op is complete. */
static inline gboolean
weft_channel_poll_receive (WeftChannel *self, WeftChannelOp *op)
{
  op->n_done = weft_channel_take (self, op->items);
  return op->n_done > 0 || weft_channel_poll_closed (self, op);
}
