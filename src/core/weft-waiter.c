/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Aborting waiters, and the form of an operation that blocks a thread. */

#include "weft-error-private.h"
#include "weft-future.h"
#include "weft-waiter-private.h"

typedef struct
{
  GMutex lock;
  GCond changed;
  gboolean woken;
  gboolean cancelled;
} Blocker;

void
weft_forward_cancel (gpointer target)
{
  g_queue_push_tail (&weft_thread.forwards, g_object_ref (target));
}

void
weft_forward_flush (void)
{
  WeftFrame outer;
  GObject *target;

  if (weft_thread.frame.forwarding || weft_thread.forwards.length == 0)
    return;

  /* A handler is no part of the task that cancels. Were it to suspend that task, every other
   * cancellation would wait here with it. */
  outer = weft_thread.frame;
  if (outer.task != NULL)
    weft_thread.frame = (WeftFrame){ .loop = outer.loop, .depth = outer.depth };

  weft_thread.frame.forwarding = TRUE;
  while ((target = g_queue_pop_head (&weft_thread.forwards)) != NULL)
    {
      if (WEFT_IS_FUTURE (target))
        weft_future_cancel (WEFT_FUTURE (target));
      else
        g_cancellable_cancel (G_CANCELLABLE (target));

      g_object_unref (target);
    }
  weft_thread.frame = outer;
}

void
weft_waiter_abort (WeftWaiter *waiter)
{
  if (waiter->aborting || waiter->funcs->abort == NULL)
    return;

  waiter->aborting = TRUE;
  if (waiter->funcs->abort (waiter))
    {
      waiter->aborted = TRUE;
      weft_waiter_wake (waiter);
    }
}

static void
blocker_raise (Blocker *blocker, gboolean *flag)
{
  g_mutex_lock (&blocker->lock);
  *flag = TRUE;
  g_cond_signal (&blocker->changed);
  g_mutex_unlock (&blocker->lock);
}

static void
blocker_wake (WeftWork *work)
{
  Blocker *blocker = weft_container_of (work, WeftWaiter, work)->owner;

  blocker_raise (blocker, &blocker->woken);
}

static void
blocker_cancel (GCancellable *cancellable, Blocker *blocker)
{
  blocker_raise (blocker, &blocker->cancelled);
}

/* Returns whether the waiter was woken, rather than cancelled. */
static gboolean
blocker_wait (Blocker *blocker, gboolean cancellable)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&blocker->lock);

  while (!blocker->woken && !(cancellable && blocker->cancelled))
    g_cond_wait (&blocker->changed, &blocker->lock);

  return blocker->woken;
}

gboolean
weft_waiter_block (WeftWaiter *waiter,
                   const WeftWaiterFuncs *funcs,
                   GCancellable *cancellable,
                   GError **error)
{
  Blocker blocker = { 0 };
  gulong handler = 0;

  if (g_cancellable_is_cancelled (cancellable))
    return weft_fail_cancelled (error);

  g_mutex_init (&blocker.lock);
  g_cond_init (&blocker.changed);
  weft_waiter_init (waiter, funcs, NULL, blocker_wake, &blocker);

  if (!funcs->begin (waiter))
    {
      if (cancellable != NULL)
        handler = g_cancellable_connect (cancellable, G_CALLBACK (blocker_cancel), &blocker, NULL);

      if (!blocker_wait (&blocker, TRUE))
        {
          weft_waiter_abort (waiter);
          weft_forward_flush ();
          blocker_wait (&blocker, FALSE);
        }

      g_cancellable_disconnect (cancellable, handler);
    }

  g_cond_clear (&blocker.changed);
  g_mutex_clear (&blocker.lock);

  return !waiter->aborted || weft_fail_cancelled (error);
}

gboolean
weft_thread_may_block (void)
{
  WeftLoop *loop;

  if (weft_thread.frame.loop != NULL || g_main_depth () > 0)
    return FALSE;
  if (weft_thread.frame.body != NULL)
    return TRUE;

  loop = weft_loop_get_current ();

  return !weft_loop_is_home (loop) && !weft_loop_is_local (loop);
}
