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

/* One party to a channel. It has met a closed channel if it is complete with items still to go. */
typedef struct
{
  WeftLink link;
  WeftList *list; /* where it waits, or NULL */
  WeftWaiter *waiter;
  gpointer _Atomic *winner; /* shared by the cases of a select, of which only one may commit */
  GValue *items;            /* those before @n_done have been moved */
  guint n_items;
  guint n_done;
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

gboolean weft_channel_fail_closed (WeftChannel *self, GError **error);

/* Whether a complete @op did all that it was to do. */
static inline gboolean
weft_channel_check_op (WeftChannel *self, const WeftChannelOp *op, GError **error)
{
  return G_LIKELY (op->n_done == op->n_items) || weft_channel_fail_closed (self, error);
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
  op->list = list;
  op->waiter = waiter;
  weft_list_append (list, &op->link);
}

/* Returns whether @op was waiting. */
static inline gboolean
weft_channel_op_dequeue (WeftChannelOp *op)
{
  if (op->list == NULL)
    return FALSE;

  weft_list_remove (g_steal_pointer (&op->list), &op->link);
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

/* Sends what can be sent without waiting. Returns whether @op is complete. */
static inline gboolean
weft_channel_poll_send (WeftChannel *self, WeftChannelOp *op)
{
  if (G_UNLIKELY (self->closed != NULL))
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
  return op->n_done > 0 || self->closed != NULL;
}
