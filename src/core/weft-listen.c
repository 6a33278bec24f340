/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Those who wait for a future: waiters and done callbacks, in one list and so in one order. */

#include "weft-error-private.h"
#include "weft-task-private.h"

/* Unlike a waiter, it stays in the list until it runs, so that it can be removed until then. */
typedef struct
{
  WeftWaiter waiter; /* its owner is the future, referenced while the callback is queued */
  WeftDoneFunc func;
  gpointer data;
  GDestroyNotify notify;
  gboolean queued;
} Callback;

static void
callback_clear (Callback *callback)
{
  weft_loop_dispose_of (callback->waiter.loop, callback->data, callback->notify);
  weft_loop_release (callback->waiter.loop);
}

static void
callback_run (WeftWork *work)
{
  Callback *queued = weft_container_of (work, Callback, waiter.work);
  WeftFuture *future = queued->waiter.owner;
  WeftFuturePrivate *priv = weft_future_get_private (future);
  Callback callback;
  gboolean wanted;

  g_mutex_lock (&priv->lock);
  wanted = weft_list_holds (&priv->waiters, &queued->waiter.link);
  if (wanted)
    weft_list_remove (&priv->waiters, &queued->waiter.link);
  if (wanted && priv->error != NULL)
    priv->flags |= WEFT_FUTURE_OBSERVED;
  callback = *queued;
  if (priv->spare_callback == NULL)
    priv->spare_callback = g_steal_pointer (&queued);
  g_mutex_unlock (&priv->lock);

  if (queued != NULL)
    g_free (queued);

  /* A failure may have been left to a callback that was then removed. */
  if (wanted)
    callback.func (future, callback.data);
  else
    weft_future_watch_failure (future);

  callback_clear (&callback);
  weft_future_release (future);
}

/* The future is done, and locked. */
static void
callback_queue (Callback *callback)
{
  g_object_ref (callback->waiter.owner);
  callback->queued = TRUE;
  if (!weft_loop_schedule (callback->waiter.loop, &callback->waiter.work, callback_run))
    {
      callback->queued = FALSE;
      g_object_unref (callback->waiter.owner);
    }
}

/* Returns whether a callback has been queued. */
gboolean
weft_future_wake_waiters (WeftFuture *self)
{
  WeftFuturePrivate *priv = weft_future_get_private (self);
  gboolean queued = FALSE;
  WeftLink *next;

  for (WeftLink *link = priv->waiters.head; link != NULL; link = next)
    {
      WeftWaiter *waiter = (WeftWaiter *) link;

      next = link->next;
      if (waiter->work.run == callback_run)
        {
          callback_queue ((Callback *) waiter);
          queued |= ((Callback *) waiter)->queued;
          continue;
        }

      /* A task is sure to look, however long its loop takes to get to it. */
      if (priv->error != NULL && waiter->work.run == weft_task_wake)
        priv->flags |= WEFT_FUTURE_OBSERVED;

      weft_list_remove (&priv->waiters, link);
      weft_waiter_wake (waiter);
    }

  return queued;
}

static void
free_callbacks (WeftList *callbacks)
{
  WeftLink *link;

  while ((link = weft_list_pop (callbacks)) != NULL)
    {
      g_assert (((WeftWaiter *) link)->work.run == callback_run);
      callback_clear ((Callback *) link);
      g_free (link);
    }
}

void
weft_future_drop_callbacks (WeftFuture *self)
{
  free_callbacks (&weft_future_get_private (self)->waiters);
  g_free (weft_future_get_private (self)->spare_callback);
}

static gboolean
future_waiter_begin (WeftWaiter *waiter)
{
  WeftFuture *future = ((WeftFutureWaiter *) waiter)->future;
  WeftFuturePrivate *priv = weft_future_get_private (future);
  gboolean done;

  if (weft_future_has_flag (future, WEFT_FUTURE_DONE))
    return TRUE;

  g_mutex_lock (&priv->lock);
  done = weft_future_has_flag (future, WEFT_FUTURE_DONE);
  if (!done)
    weft_list_append (&priv->waiters, &waiter->link);
  g_mutex_unlock (&priv->lock);

  return done;
}

static gboolean
future_waiter_abort (WeftWaiter *waiter)
{
  WeftFutureWaiter *listener = (WeftFutureWaiter *) waiter;

  if (!weft_future_has_work (listener->future))
    return weft_future_unlisten (listener);

  weft_forward_cancel (listener->future);

  return FALSE;
}

const WeftWaiterFuncs weft_future_waiter_funcs = {
  .name = N_ ("a future"),
  .begin = future_waiter_begin,
  .abort = future_waiter_abort,
  .any_thread = TRUE,
  .joins = TRUE,
};

void
weft_future_listen (WeftFutureWaiter *listener,
                    WeftFuture *future,
                    WeftLoop *loop,
                    WeftWorkFunc done,
                    gpointer owner)
{
  weft_waiter_init (&listener->waiter, &weft_future_waiter_funcs, loop, done, owner);
  listener->future = future;
  if (future_waiter_begin (&listener->waiter))
    weft_waiter_wake (&listener->waiter);
}

gboolean
weft_future_unlisten (WeftFutureWaiter *listener)
{
  WeftFuturePrivate *priv = weft_future_get_private (listener->future);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&priv->lock);

  if (!weft_list_holds (&priv->waiters, &listener->waiter.link))
    return FALSE;

  weft_list_remove (&priv->waiters, &listener->waiter.link);

  return TRUE;
}

/**
 * weft_future_add_done_callback:
 * @self: a future
 * @func: (scope notified) (closure data) (destroy notify): the function to call
 * @data: data for @func
 * @notify: (nullable): releases @data after the call, or when there will be none
 *
 * Has the current loop call @func once the future has settled, never before
 * this returns. Callbacks run in the order they were added, and observe a failure.
 *
 * A callback does not keep a pending future alive: if the future is finalized
 * first, only @notify is called.
 */
void
weft_future_add_done_callback (WeftFuture *self,
                               WeftDoneFunc func,
                               gpointer data,
                               GDestroyNotify notify)
{
  WeftFuturePrivate *priv;
  Callback *callback;
  WeftLoop *loop;

  g_return_if_fail (WEFT_IS_FUTURE (self));
  g_return_if_fail (func != NULL);

  priv = weft_future_get_private (self);
  loop = weft_loop_hold (weft_loop_get_current ());

  g_mutex_lock (&priv->lock);
  callback =
      priv->spare_callback != NULL ? g_steal_pointer (&priv->spare_callback) : g_new (Callback, 1);
  weft_waiter_init (&callback->waiter, NULL, loop, callback_run, self);
  callback->func = func;
  callback->data = data;
  callback->notify = notify;
  callback->queued = FALSE;

  weft_list_append (&priv->waiters, &callback->waiter.link);
  if (weft_future_has_flag (self, WEFT_FUTURE_DONE))
    callback_queue (callback);
  g_mutex_unlock (&priv->lock);
}

/**
 * weft_future_remove_done_callback: (skip)
 * @self: a future
 * @func: the function that was added
 * @data: the data that it was added with
 *
 * Removes each matching callback that has not begun to run, even if the future
 * has settled. Its data is released on its loop's thread.
 *
 * Returns: how many were removed
 */
guint
weft_future_remove_done_callback (WeftFuture *self, WeftDoneFunc func, gpointer data)
{
  WeftFuturePrivate *priv;
  WeftList unqueued = { 0 };
  WeftLink *next;
  guint removed = 0;

  g_return_val_if_fail (WEFT_IS_FUTURE (self), 0);

  priv = weft_future_get_private (self);
  g_mutex_lock (&priv->lock);
  for (WeftLink *link = priv->waiters.head; link != NULL; link = next)
    {
      Callback *callback = (Callback *) link;

      next = link->next;
      if (((WeftWaiter *) link)->work.run != callback_run || callback->func != func ||
          callback->data != data)
        continue;

      weft_list_remove (&priv->waiters, link);
      if (!callback->queued)
        weft_list_append (&unqueued, link);
      removed++;
    }
  g_mutex_unlock (&priv->lock);

  free_callbacks (&unqueued);

  return removed;
}
