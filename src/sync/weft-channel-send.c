/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-channel-private.h"

#include "weft-error-private.h"

static gboolean
send_begin (WeftWaiter *waiter)
{
  WeftChannelWait *wait = (WeftChannelWait *) waiter;
  WeftChannel *channel = wait->channel;
  gboolean complete;

  /* Not sooner, since the future form moves the struct. */
  if (wait->op.items == NULL)
    wait->op.items = &wait->item;

  g_mutex_lock (&channel->lock);
  complete = weft_channel_poll_send (channel, &wait->op);
  if (!complete)
    weft_channel_enqueue_sender (channel, &wait->op, waiter);
  g_mutex_unlock (&channel->lock);

  return complete;
}

static gboolean
send_finish (WeftWaiter *waiter, GValue *result, GError **error)
{
  WeftChannelWait *wait = (WeftChannelWait *) waiter;

  return weft_channel_op_finish (&wait->op, error);
}

static inline void
release_unsent_item (WeftChannelWait *wait)
{
  if (G_UNLIKELY (wait->op.n_done == 0))
    weft_item_clear (&wait->item);
}

static void
send_clear (WeftWaiter *waiter)
{
  release_unsent_item ((WeftChannelWait *) waiter);
  weft_channel_wait_clear (waiter);
}

static const WeftWaiterFuncs send_funcs = {
  .name = N_ ("room in a channel"),
  .begin = send_begin,
  .abort = weft_channel_wait_abort,
  .finish = send_finish,
  .clear = send_clear,
  .any_thread = TRUE,
};

/* A future that is cancelled part of the way has committed to those items, and must say so. */
static gboolean
send_many_abort (WeftWaiter *waiter)
{
  WeftChannelWait *wait = (WeftChannelWait *) waiter;

  if (!weft_channel_wait_abort (waiter))
    return FALSE;
  if (wait->op.n_done == 0)
    return TRUE;

  weft_waiter_wake (waiter);
  return FALSE;
}

static gboolean
send_many_finish (WeftWaiter *waiter, GValue *result, GError **error)
{
  WeftChannelWait *wait = (WeftChannelWait *) waiter;

  if (wait->op.n_done == 0 && !send_finish (waiter, result, error))
    return FALSE;

  g_value_set_uint (g_value_init (result, G_TYPE_UINT), wait->op.n_done);
  return TRUE;
}

static void
release_unsent_items (WeftChannelWait *wait)
{
  for (guint i = wait->op.n_done; i < wait->op.n_items; i++)
    weft_item_clear (&wait->op.items[i]);

  if (wait->op.n_items > 0)
    g_free (wait->op.items);
}

static void
send_many_clear (WeftWaiter *waiter)
{
  release_unsent_items ((WeftChannelWait *) waiter);
  weft_channel_wait_clear (waiter);
}

static const WeftWaiterFuncs send_many_future_funcs = {
  .name = N_ ("room in a channel"),
  .begin = send_begin,
  .abort = send_many_abort,
  .finish = send_many_finish,
  .clear = send_many_clear,
  .any_thread = TRUE,
};

static inline gboolean
prepare_one (WeftChannelWait *wait, WeftChannel *self, const GValue *item, GError **error)
{
  if (!weft_channel_check_item (self, item, error))
    return FALSE;

  weft_channel_wait_init (wait, self);
  weft_item_copy (&wait->item, item);
  return TRUE;
}

static gboolean
prepare_many (
    WeftChannelWait *wait, WeftChannel *self, const GValue *items, guint n_items, GError **error)
{
  for (guint i = 0; i < n_items; i++)
    if (!weft_channel_check_item (self, &items[i], error))
      return FALSE;

  weft_channel_wait_init (wait, self);
  wait->op.items = g_new (GValue, n_items);
  wait->op.n_items = n_items;
  for (guint i = 0; i < n_items; i++)
    weft_item_copy (&wait->op.items[i], &items[i]);

  return TRUE;
}

static inline gboolean
wait_for_room (WeftChannelWait *wait, GError **error)
{
  return weft_waiter_wait_anywhere (&wait->waiter, &send_funcs, error) &&
         weft_channel_op_finish (&wait->op, error);
}

/**
 * weft_channel_send: (skip)
 * @self: a channel
 * @item: the item, which is copied
 * @error: return location for an error
 *
 * Sends @item, waiting for room. It fails if the channel is closed, or with
 * `WEFT_ERROR_TYPE_MISMATCH`. Cancellation ends the wait, and sends nothing.
 *
 * Returns: whether the item was sent
 */
gboolean
weft_channel_send (WeftChannel *self, const GValue *item, GError **error)
{
  WeftChannelWait wait;
  gboolean sent;

  g_return_val_if_fail (WEFT_IS_CHANNEL (self), FALSE);
  g_return_val_if_fail (item != NULL, FALSE);

  if (!prepare_one (&wait, self, item, error))
    return FALSE;

  sent = wait_for_room (&wait, error);
  release_unsent_item (&wait);
  return sent;
}

/**
 * weft_channel_send_take: (skip)
 * @self: a channel
 * @item: the item; unset on success, and untouched on failure
 * @error: return location for an error
 *
 * Like [method@Weft.Channel.send], but moves @item instead of copying it. A
 * thread that gives up its only reference this way never finalizes the item.
 *
 * Returns: whether the item was sent
 */
gboolean
weft_channel_send_take (WeftChannel *self, GValue *item, GError **error)
{
  WeftChannelWait wait;

  g_return_val_if_fail (WEFT_IS_CHANNEL (self), FALSE);
  g_return_val_if_fail (item != NULL, FALSE);

  weft_channel_wait_init (&wait, self);
  wait.op.items = item;
  if (!weft_channel_check_item (self, item, error) || !wait_for_room (&wait, error))
    return FALSE;

  *item = (GValue) G_VALUE_INIT;
  return TRUE;
}

/**
 * weft_channel_send_future:
 * @self: a channel
 * @item: the item, which is copied
 *
 * Starts to send @item, and takes its place among the senders at once. If the
 * future ends as cancelled, the item was not sent.
 *
 * Returns: (transfer full): a future with no value
 */
WeftFuture *
weft_channel_send_future (WeftChannel *self, const GValue *item)
{
  WeftChannelWait wait;
  GError *error = NULL;

  g_return_val_if_fail (WEFT_IS_CHANNEL (self), NULL);
  g_return_val_if_fail (item != NULL, NULL);

  if (!prepare_one (&wait, self, item, &error))
    return weft_waiter_refuse (error);

  g_object_ref (self);
  return weft_waiter_start (&wait.waiter, sizeof wait, &send_funcs);
}

/**
 * weft_channel_try_send:
 * @self: a channel
 * @item: the item, which is copied
 * @error: return location for an error
 *
 * Sends @item if there is room, and otherwise fails with
 * `G_IO_ERROR_WOULD_BLOCK`. It never suspends, and ignores cancellation.
 *
 * Returns: whether the item was sent
 */
gboolean
weft_channel_try_send (WeftChannel *self, const GValue *item, GError **error)
{
  WeftChannelWait wait;
  gboolean sent;

  g_return_val_if_fail (WEFT_IS_CHANNEL (self), FALSE);
  g_return_val_if_fail (item != NULL, FALSE);

  if (!prepare_one (&wait, self, item, error))
    return FALSE;

  sent = weft_waiter_try (&wait.waiter, &send_funcs, error) &&
         weft_channel_op_finish (&wait.op, error);
  release_unsent_item (&wait);
  return sent;
}

/**
 * weft_channel_send_many: (skip)
 * @self: a channel
 * @items: (array length=n_items): the items, which are copied
 * @n_items: how many there are
 * @n_sent: (out) (optional): how many were sent, also on failure
 * @error: return location for an error
 *
 * Sends @items in order, with no other sender's items between them. If one has
 * the wrong type, none is sent. Closing or cancellation ends the wait, and
 * leaves the first @n_sent of them sent.
 *
 * Returns: whether all were sent
 */
gboolean
weft_channel_send_many (
    WeftChannel *self, const GValue *items, guint n_items, guint *n_sent, GError **error)
{
  WeftChannelWait wait;
  gboolean sent;

  if (n_sent != NULL)
    *n_sent = 0;

  g_return_val_if_fail (WEFT_IS_CHANNEL (self), FALSE);
  g_return_val_if_fail (items != NULL || n_items == 0, FALSE);

  if (!prepare_many (&wait, self, items, n_items, error))
    return FALSE;

  sent = wait_for_room (&wait, error);
  if (n_sent != NULL)
    *n_sent = wait.op.n_done;
  release_unsent_items (&wait);
  return sent;
}

/**
 * weft_channel_send_many_future:
 * @self: a channel
 * @items: (array length=n_items): the items, which are copied
 * @n_items: how many there are
 *
 * Starts to send @items, as [method@Weft.Channel.send_many] does. The future
 * fails only if none was sent: closing or cancellation part of the way gives a
 * count below @n_items.
 *
 * Returns: (transfer full): a future for the number of items sent, a `guint`
 */
WeftFuture *
weft_channel_send_many_future (WeftChannel *self, const GValue *items, guint n_items)
{
  WeftChannelWait wait;
  GError *error = NULL;

  g_return_val_if_fail (WEFT_IS_CHANNEL (self), NULL);
  g_return_val_if_fail (items != NULL || n_items == 0, NULL);

  if (!prepare_many (&wait, self, items, n_items, &error))
    return weft_waiter_refuse (error);

  g_object_ref (self);
  return weft_waiter_start (&wait.waiter, sizeof wait, &send_many_future_funcs);
}

/**
 * weft_channel_put_back:
 * @self: a channel
 * @item: an item that was received but cannot be used; it is copied
 * @error: return location for an error
 *
 * Makes @item the next one to be received, even if the channel is full or
 * closed. It never suspends. A language binding calls it when its own await is
 * cancelled just after the receive has committed. Put several items back newest
 * first to keep their order.
 *
 * Returns: `FALSE` if @item has the wrong type
 */
gboolean
weft_channel_put_back (WeftChannel *self, const GValue *item, GError **error)
{
  g_autoptr (GMutexLocker) locker = NULL;
  GValue copy;

  g_return_val_if_fail (WEFT_IS_CHANNEL (self), FALSE);
  g_return_val_if_fail (item != NULL, FALSE);

  if (!weft_channel_check_item (self, item, error))
    return FALSE;

  weft_item_copy (&copy, item);
  locker = g_mutex_locker_new (&self->lock);
  if (!weft_channel_hand_over (self, &copy))
    {
      weft_ring_push_front (&self->ring, &copy);
      weft_channel_announce_items (self);
    }

  return TRUE;
}

/**
 * weft_channel_send_int: (skip)
 * @self: a channel
 * @item: an integer
 * @error: return location for an error
 *
 * Calls [method@Weft.Channel.send] with @item.
 *
 * Returns: whether the item was sent
 */
gboolean
weft_channel_send_int (WeftChannel *self, int item, GError **error)
{
  GValue value = weft_item_for_int (item);

  return weft_channel_send (self, &value, error);
}

/**
 * weft_channel_send_string: (skip)
 * @self: a channel
 * @item: (nullable): a string, which is copied
 * @error: return location for an error
 *
 * Calls [method@Weft.Channel.send] with @item.
 *
 * Returns: whether the item was sent
 */
gboolean
weft_channel_send_string (WeftChannel *self, const char *item, GError **error)
{
  GValue value = weft_item_for_string (item);

  return weft_channel_send (self, &value, error);
}

/**
 * weft_channel_send_object: (skip)
 * @self: a channel
 * @item: (type GObject) (nullable): an object, to which the channel adds a reference
 * @error: return location for an error
 *
 * Calls [method@Weft.Channel.send] with @item.
 *
 * Returns: whether the item was sent
 */
gboolean
weft_channel_send_object (WeftChannel *self, gpointer item, GError **error)
{
  GValue value = weft_item_for_object (item);

  return weft_channel_send (self, &value, error);
}
