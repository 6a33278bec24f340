/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-channel-private.h"

#include "weft-error-private.h"

/**
 * WeftChannel:
 *
 * A queue of values of one type, from any number of senders to any number of
 * receivers. Each item goes to one receiver, and waiting parties are served in
 * the order of their arrival.
 *
 * Any thread may call any method. A call that has to wait suspends a fiber, and
 * blocks a thread job or a thread that runs no loop. On a loop's thread outside
 * a fiber it fails with `WEFT_ERROR_NOT_IN_TASK` instead of waiting.
 *
 * A send or receive that fails has moved nothing, and one that has moved an
 * item succeeds even if it is cancelled before it resumes.
 *
 * A task may be waiting when its own loop's thread drops the last reference,
 * which closes the channel. Every other thread needs a reference of its own.
 */

enum
{
  PROP_ITEM_TYPE = 1,
  PROP_CAPACITY,
  N_PROPS,
};

G_DEFINE_FINAL_TYPE (WeftChannel, weft_channel, G_TYPE_OBJECT)

static gboolean
has_live_party (WeftList *list)
{
  weft_list_foreach (link, list)
    {
      WeftChannelOp *op = weft_container_of (link, WeftChannelOp, link);

      if (op->winner == NULL || atomic_load (op->winner) == NULL)
        return TRUE;
    }

  return FALSE;
}

static void
dismiss_all (WeftChannel *self, WeftList *list)
{
  WeftChannelOp *op;

  while ((op = weft_channel_claim_first (list)) != NULL)
    {
      weft_channel_poll_closed (self, op);
      weft_channel_op_dequeue (op);
      weft_waiter_wake (op->waiter);
    }
}

gboolean
weft_channel_has_items (WeftChannel *self)
{
  return self->ring.length > 0 || has_live_party (&self->senders);
}

void
weft_channel_wake_watchers (WeftChannel *self)
{
  WeftChannelOp *op;

  while ((op = weft_channel_claim_first (&self->watchers)) != NULL)
    weft_channel_op_advance (op);
}

gboolean
weft_channel_check_other_type (WeftChannel *self, const GValue *item, GError **error)
{
  GType type = G_VALUE_TYPE (item);

  if (!G_IS_VALUE (item))
    return weft_fail (error, WEFT_ERROR_TYPE_MISMATCH, _ ("Expected a value of type %s, got none"),
                      g_type_name (self->item_type));

  if (self->item_type == G_TYPE_VALUE || g_type_is_a (type, self->item_type))
    return TRUE;

  /* Bindings wrap any object as a plain GObject, so it is the instance that counts. */
  if (G_VALUE_HOLDS_OBJECT (item) && g_type_is_a (self->item_type, G_TYPE_OBJECT))
    {
      GObject *object = g_value_get_object (item);

      if (object == NULL || G_TYPE_CHECK_INSTANCE_TYPE (object, self->item_type))
        return TRUE;
      type = G_OBJECT_TYPE (object);
    }

  return weft_fail_type_mismatch (error, self->item_type, type);
}

gboolean
weft_channel_wait_abort (WeftWaiter *waiter)
{
  WeftChannelWait *wait = (WeftChannelWait *) waiter;
  g_autoptr (GMutexLocker) locker = NULL;

  /* The channel of a task that has been woken may be gone. */
  if (waiter->loop != NULL && wait->op.list == NULL)
    return FALSE;

  locker = g_mutex_locker_new (&wait->channel->lock);
  return weft_channel_op_dequeue (&wait->op);
}

void
weft_channel_wait_clear (WeftWaiter *waiter)
{
  WeftChannelWait *wait = (WeftChannelWait *) waiter;

  g_clear_error (&wait->op.error);
  g_object_unref (wait->channel);
}

static void
weft_channel_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  WeftChannel *self = WEFT_CHANNEL (object);

  if (id == PROP_ITEM_TYPE)
    g_value_set_gtype (value, self->item_type);
  else
    g_value_set_uint (value, self->capacity);
}

static void
set_item_type (WeftChannel *self, GType item_type)
{
  /* A GType property that is left out is G_TYPE_NONE. */
  self->item_type = item_type == G_TYPE_NONE ? G_TYPE_VALUE : item_type;
  if (!weft_item_type_is_plain (self->item_type))
    self->loop = weft_loop_hold (weft_loop_get_current ());
}

static void
weft_channel_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  WeftChannel *self = WEFT_CHANNEL (object);

  if (id == PROP_ITEM_TYPE)
    set_item_type (self, g_value_get_gtype (value));
  else
    self->capacity = g_value_get_uint (value);
}

static void
weft_channel_finalize (GObject *object)
{
  WeftChannel *self = WEFT_CHANNEL (object);

  if (!weft_list_is_empty (&self->senders) || !weft_list_is_empty (&self->receivers) ||
      !weft_list_is_empty (&self->watchers))
    weft_channel_close (self);

  if (self->loop != NULL && self->ring.length > 0)
    weft_loop_dispose_of (self->loop, g_memdup2 (&self->ring, sizeof self->ring), weft_ring_free);
  else
    g_free (self->ring.slots);

  g_clear_pointer (&self->loop, weft_loop_release);
  g_clear_error (&self->closed);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (weft_channel_parent_class)->finalize (object);
}

static void
weft_channel_class_init (WeftChannelClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;
  GParamSpec *props[N_PROPS] = { NULL };

  object_class->get_property = weft_channel_get_property;
  object_class->set_property = weft_channel_set_property;
  object_class->finalize = weft_channel_finalize;

  /**
   * WeftChannel:item-type:
   *
   * The type of the items. `G_TYPE_VALUE`, the default, lets any type through.
   */
  props[PROP_ITEM_TYPE] = g_param_spec_gtype ("item-type", NULL, NULL, G_TYPE_NONE, flags);

  /**
   * WeftChannel:capacity:
   *
   * How many items the channel holds before senders wait.
   */
  props[PROP_CAPACITY] = g_param_spec_uint ("capacity", NULL, NULL, 0, G_MAXUINT, 0, flags);

  g_object_class_install_properties (object_class, N_PROPS, props);
}

static void
weft_channel_init (WeftChannel *self)
{
  g_mutex_init (&self->lock);
}

/**
 * weft_channel_new:
 * @item_type: the type of the items, or `G_TYPE_VALUE` for any
 * @capacity: how many items it holds before senders wait. With 0, a sender waits
 *   for a receiver; with [const@Weft.CHANNEL_UNBOUNDED], it never waits.
 *
 * Makes a channel. Its memory follows the items in it, not @capacity. Items
 * that are left when it is finalized are released on the thread of the loop
 * that is current now.
 *
 * Returns: (transfer full): the channel
 */
WeftChannel *
weft_channel_new (GType item_type, guint capacity)
{
  g_return_val_if_fail (item_type == G_TYPE_NONE || G_TYPE_IS_VALUE (item_type), NULL);

  return g_object_new (WEFT_TYPE_CHANNEL, "item-type", item_type, "capacity", capacity, NULL);
}

/**
 * weft_channel_get_item_type:
 * @self: a channel
 *
 * Gets [property@Weft.Channel:item-type].
 *
 * Returns: the type of the items
 */
GType
weft_channel_get_item_type (WeftChannel *self)
{
  g_return_val_if_fail (WEFT_IS_CHANNEL (self), G_TYPE_INVALID);

  return self->item_type;
}

/**
 * weft_channel_get_capacity:
 * @self: a channel
 *
 * Gets [property@Weft.Channel:capacity].
 *
 * Returns: the capacity
 */
guint
weft_channel_get_capacity (WeftChannel *self)
{
  g_return_val_if_fail (WEFT_IS_CHANNEL (self), 0);

  return self->capacity;
}

/**
 * weft_channel_get_length:
 * @self: a channel
 *
 * Counts the queued items, without those of senders that are waiting.
 *
 * Returns: the number of items
 */
guint
weft_channel_get_length (WeftChannel *self)
{
  g_autoptr (GMutexLocker) locker = NULL;

  g_return_val_if_fail (WEFT_IS_CHANNEL (self), 0);

  locker = g_mutex_locker_new (&self->lock);
  return MIN (self->ring.length, G_MAXUINT);
}

/**
 * weft_channel_is_readable:
 * @self: a channel
 *
 * Asks whether there is an item to receive, which another thread may take first.
 *
 * Returns: whether a receive would get an item without waiting
 */
gboolean
weft_channel_is_readable (WeftChannel *self)
{
  g_autoptr (GMutexLocker) locker = NULL;

  g_return_val_if_fail (WEFT_IS_CHANNEL (self), FALSE);

  locker = g_mutex_locker_new (&self->lock);
  return weft_channel_has_items (self);
}

/**
 * weft_channel_is_writable:
 * @self: a channel
 *
 * Asks whether there is room for an item, which another thread may take first.
 *
 * Returns: whether a send would succeed without waiting
 */
gboolean
weft_channel_is_writable (WeftChannel *self)
{
  g_autoptr (GMutexLocker) locker = NULL;

  g_return_val_if_fail (WEFT_IS_CHANNEL (self), FALSE);

  locker = g_mutex_locker_new (&self->lock);
  return self->closed == NULL &&
         (self->ring.length < self->capacity || has_live_party (&self->receivers));
}

/**
 * weft_channel_is_closed:
 * @self: a channel
 *
 * Asks whether the channel is closed. It may still hold items.
 *
 * Returns: whether it is closed
 */
gboolean
weft_channel_is_closed (WeftChannel *self)
{
  g_autoptr (GMutexLocker) locker = NULL;

  g_return_val_if_fail (WEFT_IS_CHANNEL (self), FALSE);

  locker = g_mutex_locker_new (&self->lock);
  return self->closed != NULL;
}

/**
 * weft_channel_close:
 * @self: a channel
 *
 * Closes the channel. Sends fail with `WEFT_ERROR_CLOSED`, also those that are
 * waiting. Receivers get the queued items, and then that error. Closing a
 * closed channel does nothing.
 */
void
weft_channel_close (WeftChannel *self)
{
  weft_channel_close_with_error (self, NULL);
}

/**
 * weft_channel_close_with_error:
 * @self: a channel
 * @error: (nullable): why no more items come, or are wanted
 *
 * Like [method@Weft.Channel.close], with @error in place of `WEFT_ERROR_CLOSED`
 * unless it is `NULL`.
 */
void
weft_channel_close_with_error (WeftChannel *self, const GError *error)
{
  g_autoptr (GError) reason = NULL;
  g_autoptr (GMutexLocker) locker = NULL;

  g_return_if_fail (WEFT_IS_CHANNEL (self));

  if (error != NULL)
    reason = g_error_copy (error);
  else
    weft_fail (&reason, WEFT_ERROR_CLOSED, _ ("The channel is closed"));

  locker = g_mutex_locker_new (&self->lock);
  if (self->closed != NULL)
    return;

  self->closed = g_steal_pointer (&reason);
  dismiss_all (self, &self->receivers);
  dismiss_all (self, &self->watchers);
  dismiss_all (self, &self->senders);
}

/**
 * weft_clear_closed_error: (skip)
 * @error: the error that ended a loop over a channel or a generator
 *
 * Clears @error if it is `WEFT_ERROR_CLOSED`, the normal end of the items. A
 * body can end with `return weft_clear_closed_error (error)`. Any thread may
 * call it.
 *
 * Returns: `TRUE` unless another error is left in @error
 */
gboolean
weft_clear_closed_error (GError **error)
{
  g_return_val_if_fail (error != NULL, FALSE);

  if (g_error_matches (*error, WEFT_ERROR, WEFT_ERROR_CLOSED))
    g_clear_error (error);

  return *error == NULL;
}
