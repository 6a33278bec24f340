/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-event.h"

#include "weft-error-private.h"
#include "weft-wait-queue-private.h"

/**
 * WeftEvent:
 *
 * A flag that any number of tasks and threads can wait for. Unlike a future, it
 * can be cleared and set again. Any thread may call any method.
 */
struct _WeftEvent
{
  GObject parent_instance;

  WeftWaitQueue queue;
};

G_DEFINE_FINAL_TYPE (WeftEvent, weft_event, G_TYPE_OBJECT)

static const WeftWaiterFuncs wait_funcs = WEFT_WAIT_QUEUE_FUNCS (N_ ("an event"));

static void
weft_event_finalize (GObject *object)
{
  weft_wait_queue_clear (&WEFT_EVENT (object)->queue);

  G_OBJECT_CLASS (weft_event_parent_class)->finalize (object);
}

static void
weft_event_class_init (WeftEventClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_event_finalize;
}

static void
weft_event_init (WeftEvent *self)
{
  g_mutex_init (&self->queue.lock);
}

/**
 * weft_event_new:
 *
 * Makes an event that is not set.
 *
 * Returns: (transfer full): the event
 */
WeftEvent *
weft_event_new (void)
{
  return g_object_new (WEFT_TYPE_EVENT, NULL);
}

/**
 * weft_event_set:
 * @self: an event
 *
 * Sets the event. Those who wait resume in the order of their arrival, even if
 * it is cleared before they run.
 */
void
weft_event_set (WeftEvent *self)
{
  g_return_if_fail (WEFT_IS_EVENT (self));

  weft_wait_queue_set_open (&self->queue, TRUE);
}

/**
 * weft_event_clear:
 * @self: an event
 *
 * Makes later waits last until the event is set again.
 */
void
weft_event_clear (WeftEvent *self)
{
  g_return_if_fail (WEFT_IS_EVENT (self));

  weft_wait_queue_set_open (&self->queue, FALSE);
}

/**
 * weft_event_is_set:
 * @self: an event
 *
 * Asks whether the event is set.
 *
 * Returns: whether it is set
 */
gboolean
weft_event_is_set (WeftEvent *self)
{
  g_return_val_if_fail (WEFT_IS_EVENT (self), FALSE);

  return weft_wait_queue_is_open (&self->queue);
}

/**
 * weft_event_wait: (skip)
 * @self: an event
 * @error: return location for an error
 *
 * Waits until the event is set, or the caller is cancelled. It suspends a
 * fiber, and blocks a thread that runs no loop.
 *
 * Returns: whether the event was set
 */
gboolean
weft_event_wait (WeftEvent *self, GError **error)
{
  g_return_val_if_fail (WEFT_IS_EVENT (self), FALSE);

  return weft_wait_queue_pass (&self->queue, &wait_funcs, self, error);
}

/**
 * weft_event_wait_future:
 * @self: an event
 *
 * Starts [method@Weft.Event.wait]. Cancelling the future affects no other waiter.
 *
 * Returns: (transfer full): a future with no value
 */
WeftFuture *
weft_event_wait_future (WeftEvent *self)
{
  g_return_val_if_fail (WEFT_IS_EVENT (self), NULL);

  return weft_wait_queue_pass_future (&self->queue, &wait_funcs, self);
}
