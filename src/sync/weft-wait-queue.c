/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-wait-queue-private.h"

static inline gboolean
admit (WeftWaitQueue *queue)
{
  if (queue->permits == 0)
    return queue->open;

  queue->permits--;
  return TRUE;
}

static inline gboolean
commit_first (WeftWaitQueue *queue)
{
  WeftLink *link = weft_list_pop (&queue->waiters);
  WeftQueueWait *wait;

  if (link == NULL)
    return FALSE;

  wait = weft_container_of (link, WeftQueueWait, waiter.link);
  if (G_UNLIKELY (queue->broken != NULL))
    wait->error = g_error_copy (queue->broken);
  weft_waiter_wake (&wait->waiter);
  return TRUE;
}

gboolean
weft_queue_wait_begin (WeftWaiter *waiter)
{
  WeftQueueWait *wait = (WeftQueueWait *) waiter;
  WeftWaitQueue *queue = wait->queue;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  if (G_UNLIKELY (queue->broken != NULL))
    {
      wait->error = g_error_copy (queue->broken);
      return TRUE;
    }

  if (admit (queue))
    return TRUE;

  weft_list_append (&queue->waiters, &waiter->link);
  return FALSE;
}

gboolean
weft_queue_wait_abort (WeftWaiter *waiter)
{
  WeftWaitQueue *queue = ((WeftQueueWait *) waiter)->queue;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  if (!weft_list_holds (&queue->waiters, &waiter->link))
    return FALSE;

  weft_list_remove (&queue->waiters, &waiter->link);
  return TRUE;
}

gboolean
weft_queue_wait_finish (WeftWaiter *waiter, GValue *result, GError **error)
{
  WeftQueueWait *wait = (WeftQueueWait *) waiter;

  if (G_LIKELY (wait->error == NULL))
    return TRUE;

  g_propagate_error (error, g_steal_pointer (&wait->error));
  return FALSE;
}

void
weft_queue_wait_clear (WeftWaiter *waiter)
{
  WeftQueueWait *wait = (WeftQueueWait *) waiter;

  g_clear_error (&wait->error);
  g_object_unref (wait->object);
}

void
weft_wait_queue_clear (WeftWaitQueue *queue)
{
  g_clear_error (&queue->broken);
  g_mutex_clear (&queue->lock);
}

gboolean
weft_wait_queue_pass (WeftWaitQueue *queue,
                      const WeftWaiterFuncs *funcs,
                      gpointer object,
                      GError **error)
{
  g_autoptr (GObject) held G_GNUC_UNUSED = object != NULL ? g_object_ref (object) : NULL;
  WeftQueueWait wait;

  wait.queue = queue;
  wait.error = NULL;
  return weft_waiter_wait_anywhere (&wait.waiter, funcs, error) &&
         weft_queue_wait_finish (&wait.waiter, NULL, error);
}

WeftFuture *
weft_wait_queue_pass_future (WeftWaitQueue *queue, const WeftWaiterFuncs *funcs, gpointer object)
{
  WeftQueueWait wait = { .queue = queue, .object = g_object_ref (object) };

  return weft_waiter_start (&wait.waiter, sizeof wait, funcs);
}

gboolean
weft_wait_queue_try_pass (WeftWaitQueue *queue)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  return admit (queue);
}

gboolean
weft_wait_queue_add_permit (WeftWaitQueue *queue, guint limit)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  if (queue->permits >= limit || queue->broken != NULL)
    return FALSE;

  /* Were the permit counted first, a task that releases and acquires in a loop would always win it
   * from those who have waited. */
  if (!commit_first (queue))
    queue->permits++;

  return TRUE;
}

guint
weft_wait_queue_get_permits (WeftWaitQueue *queue)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  return queue->permits;
}

void
weft_wait_queue_set_open (WeftWaitQueue *queue, gboolean open)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  queue->open = open;
  while (open && commit_first (queue))
    continue;
}

gboolean
weft_wait_queue_is_open (WeftWaitQueue *queue)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  return queue->open;
}

void
weft_wait_queue_break (WeftWaitQueue *queue, GError *error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);

  g_clear_error (&queue->broken);
  queue->broken = error;
  queue->permits = 0;
  while (commit_first (queue))
    continue;
}

gboolean
weft_wait_queue_mend (WeftWaitQueue *queue)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);
  g_autoptr (GError) broken = g_steal_pointer (&queue->broken);

  return broken != NULL;
}
