/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-channel-private.h"

#include "weft-batch-private.h"
#include "weft-error-private.h"

typedef gboolean (*WaitFunc) (WeftWaiter *waiter, const WeftWaiterFuncs *funcs, GError **error);

typedef struct
{
  WeftChannelWait wait;
  guint limit;
} BatchWait;

static gboolean
receive_begin (WeftWaiter *waiter)
{
  WeftChannelWait *wait = (WeftChannelWait *) waiter;
  WeftChannel *channel = wait->channel;
  gboolean complete;

  wait->op.items = &wait->item;

  g_mutex_lock (&channel->lock);
  complete = weft_channel_poll_receive (channel, &wait->op);
  if (!complete)
    weft_channel_op_enqueue (&wait->op, &channel->receivers, waiter);
  g_mutex_unlock (&channel->lock);

  return complete;
}

static inline gboolean
receive_finish (WeftWaiter *waiter, GValue *result, GError **error)
{
  WeftChannelWait *wait = (WeftChannelWait *) waiter;

  if (!weft_channel_op_finish (&wait->op, error))
    return FALSE;

  weft_item_deliver (&wait->item, result);
  return TRUE;
}

/* An item is left only if the loop was closed before the future could take it. */
static void
receive_clear (WeftWaiter *waiter)
{
  weft_item_clear (&((WeftChannelWait *) waiter)->item);
  weft_channel_wait_clear (waiter);
}

static const WeftWaiterFuncs receive_funcs = {
  .name = N_ ("an item from a channel"),
  .begin = receive_begin,
  .abort = weft_channel_wait_abort,
  .finish = receive_finish,
  .clear = receive_clear,
  .any_thread = TRUE,
};

/* The wait is for one item. The rest are taken only now, so that what arrived while the receiver
 * was queued to run comes along. */
static WeftBatch *
collect_batch (WeftChannelWait *wait, guint limit, GError **error)
{
  WeftChannel *channel = wait->channel;
  g_autoptr (GMutexLocker) locker = NULL;
  GValue item = G_VALUE_INIT;
  GValue *items = NULL;
  gsize size = 0;
  guint length = 0;

  if (!receive_finish (&wait->waiter, &item, error))
    return NULL;

  locker = g_mutex_locker_new (&channel->lock);
  do
    {
      if (length == size)
        {
          size = MIN (size * 2 + channel->ring.length + 1, limit);
          items = g_renew (GValue, items, size);
        }
      items[length++] = item;
    }
  while (length < limit && weft_channel_take (channel, &item));

  return weft_batch_new_take (items, length);
}

static gboolean
batch_finish (WeftWaiter *waiter, GValue *result, GError **error)
{
  BatchWait *batch_wait = (BatchWait *) waiter;
  WeftBatch *batch = collect_batch (&batch_wait->wait, batch_wait->limit, error);

  if (batch != NULL)
    g_value_take_boxed (g_value_init (result, WEFT_TYPE_BATCH), batch);

  return batch != NULL;
}

static const WeftWaiterFuncs batch_funcs = {
  .name = N_ ("an item from a channel"),
  .begin = receive_begin,
  .abort = weft_channel_wait_abort,
  .finish = batch_finish,
  .clear = receive_clear,
  .any_thread = TRUE,
};

static gboolean
watch_begin (WeftWaiter *waiter)
{
  WeftChannelWait *wait = (WeftChannelWait *) waiter;
  WeftChannel *channel = wait->channel;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&channel->lock);

  wait->op.n_done = weft_channel_has_items (channel);
  if (wait->op.n_done > 0 || weft_channel_poll_closed (channel, &wait->op))
    return TRUE;

  weft_channel_op_enqueue (&wait->op, &channel->watchers, waiter);
  return FALSE;
}

static const WeftWaiterFuncs watch_funcs = {
  .name = N_ ("an item from a channel"),
  .begin = watch_begin,
  .abort = weft_channel_wait_abort,
  .finish = receive_finish,
  .clear = weft_channel_wait_clear,
  .any_thread = TRUE,
};

/* Inlined because, after a switch of stacks, the processor mispredicts each return. */
G_ALWAYS_INLINE static inline gboolean
receive_one (
    WeftChannel *self, WaitFunc how, const WeftWaiterFuncs *funcs, GValue *item, GError **error)
{
  WeftChannelWait wait;

  g_return_val_if_fail (WEFT_IS_CHANNEL (self), FALSE);

  weft_channel_wait_init (&wait, self);
  return how (&wait.waiter, funcs, error) && receive_finish (&wait.waiter, item, error);
}

static WeftBatch *
receive_many (WeftChannel *self, WaitFunc how, guint limit, GError **error)
{
  WeftChannelWait wait;
  WeftBatch *batch = NULL;

  g_return_val_if_fail (WEFT_IS_CHANNEL (self), NULL);
  g_return_val_if_fail (limit > 0, NULL);

  /* Unlike the other waits, this one comes back to the channel afterwards. */
  weft_channel_wait_init (&wait, g_object_ref (self));
  if (how (&wait.waiter, &receive_funcs, error))
    batch = collect_batch (&wait, limit, error);
  weft_channel_wait_clear (&wait.waiter);

  return batch;
}

static WeftFuture *
start (WeftChannel *self, const WeftWaiterFuncs *funcs, guint limit)
{
  BatchWait wait;

  g_return_val_if_fail (WEFT_IS_CHANNEL (self), NULL);
  g_return_val_if_fail (limit > 0, NULL);

  weft_channel_wait_init (&wait.wait, g_object_ref (self));
  wait.limit = limit;
  return weft_waiter_start (&wait.wait.waiter, sizeof wait, funcs);
}

/* The type is checked first, so that a mismatch consumes nothing. */
G_ALWAYS_INLINE static inline gboolean
receive_as (WeftChannel *self, GType type, GValue *item, GError **error)
{
  g_return_val_if_fail (WEFT_IS_CHANNEL (self), FALSE);

  if (self->item_type != type && !g_type_is_a (self->item_type, type))
    return weft_fail_type_mismatch (error, type, self->item_type);

  return receive_one (self, weft_waiter_wait_anywhere, &receive_funcs, item, error);
}

/**
 * weft_channel_receive: (skip)
 * @self: a channel
 * @item: (out caller-allocates) (optional): gets the item. It is `G_VALUE_INIT`,
 *   or holds an earlier value, which is released.
 * @error: return location for an error
 *
 * Takes the oldest item, waiting for one. Once a closed channel is empty it
 * fails with `WEFT_ERROR_CLOSED`, or with the error that the channel was closed
 * with. Cancellation ends the wait, and takes nothing.
 *
 * Returns: whether an item was received
 */
gboolean
weft_channel_receive (WeftChannel *self, GValue *item, GError **error)
{
  return receive_one (self, weft_waiter_wait_anywhere, &receive_funcs, item, error);
}

/**
 * weft_channel_receive_future:
 * @self: a channel
 *
 * Starts to receive an item, and takes its place among the receivers at once.
 * Cancel the future to give that place up; dropping it is not enough. If it has
 * an item by then, it still succeeds: see [method@Weft.Channel.put_back].
 *
 * Returns: (transfer full): a future for the item
 */
WeftFuture *
weft_channel_receive_future (WeftChannel *self)
{
  return start (self, &receive_funcs, 1);
}

/**
 * weft_channel_try_receive:
 * @self: a channel
 * @item: (out caller-allocates) (optional): gets the item
 * @error: return location for an error
 *
 * Like [method@Weft.Channel.receive], but fails with `G_IO_ERROR_WOULD_BLOCK`
 * rather than wait. It never suspends, and ignores cancellation.
 *
 * Returns: whether an item was received
 */
gboolean
weft_channel_try_receive (WeftChannel *self, GValue *item, GError **error)
{
  return receive_one (self, weft_waiter_try, &receive_funcs, item, error);
}

/**
 * weft_channel_receive_many: (skip)
 * @self: a channel
 * @limit: the most items to take, at least 1
 * @error: return location for an error
 *
 * Waits for an item as [method@Weft.Channel.receive] does, and takes with it
 * those that need no more waiting, also from senders that are blocked.
 *
 * Returns: (transfer full): the items, or `NULL` on failure
 */
WeftBatch *
weft_channel_receive_many (WeftChannel *self, guint limit, GError **error)
{
  return receive_many (self, weft_waiter_wait_anywhere, limit, error);
}

/**
 * weft_channel_receive_many_future:
 * @self: a channel
 * @limit: the most items to take, at least 1
 *
 * Starts [method@Weft.Channel.receive_many]. It is cancelled as
 * [method@Weft.Channel.receive_future] is.
 *
 * Returns: (transfer full): a future for a [struct@Weft.Batch]
 */
WeftFuture *
weft_channel_receive_many_future (WeftChannel *self, guint limit)
{
  return start (self, &batch_funcs, limit);
}

/**
 * weft_channel_try_receive_many:
 * @self: a channel
 * @limit: the most items to take, at least 1
 * @error: return location for an error
 *
 * Like [method@Weft.Channel.receive_many], but fails with
 * `G_IO_ERROR_WOULD_BLOCK` if there is no item. It never suspends, and ignores
 * cancellation.
 *
 * Returns: (transfer full): the items, or `NULL` on failure
 */
WeftBatch *
weft_channel_try_receive_many (WeftChannel *self, guint limit, GError **error)
{
  return receive_many (self, weft_waiter_try, limit, error);
}

/**
 * weft_channel_wait_readable: (skip)
 * @self: a channel
 * @error: return location for an error
 *
 * Waits until there is an item, without taking it, so another receiver may get
 * to it first. It fails as [method@Weft.Channel.receive] does.
 *
 * Returns: whether there was an item
 */
gboolean
weft_channel_wait_readable (WeftChannel *self, GError **error)
{
  return receive_one (self, weft_waiter_wait_anywhere, &watch_funcs, NULL, error);
}

/**
 * weft_channel_wait_readable_future:
 * @self: a channel
 *
 * Starts [method@Weft.Channel.wait_readable]. The future never holds an item,
 * so none is lost if it is cancelled or loses a race.
 *
 * Returns: (transfer full): a future with no value
 */
WeftFuture *
weft_channel_wait_readable_future (WeftChannel *self)
{
  return start (self, &watch_funcs, 1);
}

/**
 * weft_channel_receive_int: (skip)
 * @self: a channel of integers
 * @item: (out): gets the integer
 * @error: return location for an error
 *
 * A typed [method@Weft.Channel.receive]. On a channel of another type it fails
 * with `WEFT_ERROR_TYPE_MISMATCH`, and takes nothing.
 *
 * Returns: whether an item was received
 */
gboolean
weft_channel_receive_int (WeftChannel *self, int *item, GError **error)
{
  GValue value = G_VALUE_INIT;

  g_return_val_if_fail (item != NULL, FALSE);

  if (!receive_as (self, G_TYPE_INT, &value, error))
    return FALSE;

  *item = value.data[0].v_int;
  return TRUE;
}

/**
 * weft_channel_receive_string: (skip)
 * @self: a channel of strings
 * @item: (out) (transfer full): gets the string
 * @error: return location for an error
 *
 * A typed [method@Weft.Channel.receive]. On a channel of another type it fails
 * with `WEFT_ERROR_TYPE_MISMATCH`, and takes nothing.
 *
 * Returns: whether an item was received
 */
gboolean
weft_channel_receive_string (WeftChannel *self, char **item, GError **error)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_return_val_if_fail (item != NULL, FALSE);

  if (!receive_as (self, G_TYPE_STRING, &value, error))
    return FALSE;

  *item = g_value_dup_string (&value);
  return TRUE;
}

/**
 * weft_channel_receive_object: (skip)
 * @self: a channel of objects
 * @item: the address of an object pointer, which gets a full reference
 * @error: return location for an error
 *
 * A typed [method@Weft.Channel.receive]. On a channel of another type it fails
 * with `WEFT_ERROR_TYPE_MISMATCH`, and takes nothing.
 *
 * Returns: whether an item was received
 */
gboolean
weft_channel_receive_object (WeftChannel *self, gpointer item, GError **error)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_return_val_if_fail (item != NULL, FALSE);

  if (!receive_as (self, G_TYPE_OBJECT, &value, error))
    return FALSE;

  *(gpointer *) item = g_value_dup_object (&value);
  return TRUE;
}
