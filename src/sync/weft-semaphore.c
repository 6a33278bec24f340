/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-semaphore.h"

#include "weft-error-private.h"
#include "weft-wait-queue-private.h"

/**
 * WeftSemaphore:
 *
 * A count of permits, given out in the order in which they were asked for. A
 * permit has no owner, so anyone may release one. Any thread may call any method.
 */
struct _WeftSemaphore
{
  GObject parent_instance;

  WeftWaitQueue queue;
};

G_DEFINE_FINAL_TYPE (WeftSemaphore, weft_semaphore, G_TYPE_OBJECT)

static const WeftWaiterFuncs acquire_funcs = WEFT_WAIT_QUEUE_FUNCS (N_ ("a semaphore"));

static void
weft_semaphore_finalize (GObject *object)
{
  weft_wait_queue_clear (&WEFT_SEMAPHORE (object)->queue);

  G_OBJECT_CLASS (weft_semaphore_parent_class)->finalize (object);
}

static void
weft_semaphore_class_init (WeftSemaphoreClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_semaphore_finalize;
}

static void
weft_semaphore_init (WeftSemaphore *self)
{
  g_mutex_init (&self->queue.lock);
}

/**
 * weft_semaphore_new:
 * @permits: how many permits it starts with
 *
 * Makes a semaphore.
 *
 * Returns: (transfer full): the semaphore
 */
WeftSemaphore *
weft_semaphore_new (guint permits)
{
  WeftSemaphore *self = g_object_new (WEFT_TYPE_SEMAPHORE, NULL);

  self->queue.permits = permits;
  return self;
}

/**
 * weft_semaphore_acquire: (skip)
 * @self: a semaphore
 * @error: return location for an error
 *
 * Takes a permit, waiting for one. It suspends a fiber, and blocks a thread
 * that runs no loop. Cancellation ends the wait, unless a permit has been
 * handed over already.
 *
 * Returns: whether the caller has a permit
 */
gboolean
weft_semaphore_acquire (WeftSemaphore *self, GError **error)
{
  g_return_val_if_fail (WEFT_IS_SEMAPHORE (self), FALSE);

  return weft_wait_queue_pass (&self->queue, &acquire_funcs, self, error);
}

/**
 * weft_semaphore_acquire_future:
 * @self: a semaphore
 *
 * Starts [method@Weft.Semaphore.acquire]. If the future succeeds, even after it
 * was cancelled, the caller has a permit to release.
 *
 * Returns: (transfer full): a future with no value
 */
WeftFuture *
weft_semaphore_acquire_future (WeftSemaphore *self)
{
  g_return_val_if_fail (WEFT_IS_SEMAPHORE (self), NULL);

  return weft_wait_queue_pass_future (&self->queue, &acquire_funcs, self);
}

/**
 * weft_semaphore_try_acquire:
 * @self: a semaphore
 *
 * Takes a permit if one is free. It never suspends, and ignores cancellation.
 *
 * Returns: whether the caller has a permit
 */
gboolean
weft_semaphore_try_acquire (WeftSemaphore *self)
{
  g_return_val_if_fail (WEFT_IS_SEMAPHORE (self), FALSE);

  return weft_wait_queue_try_pass (&self->queue);
}

/**
 * weft_semaphore_hold: (skip)
 * @self: a semaphore, which must outlive the guard
 * @error: return location for an error
 *
 * Calls [method@Weft.Semaphore.acquire] for a `g_auto (WeftSemaphoreGuard)`
 * variable, which releases the permit at the end of its block.
 *
 * Returns: (transfer none): the guard, or `NULL` on failure
 */
WeftSemaphore *
weft_semaphore_hold (WeftSemaphore *self, GError **error)
{
  return weft_semaphore_acquire (self, error) ? self : NULL;
}

/**
 * weft_semaphore_release:
 * @self: a semaphore
 *
 * Hands a permit to the oldest waiter, or else adds it to the free ones. There
 * may be more of those than the semaphore started with.
 */
void
weft_semaphore_release (WeftSemaphore *self)
{
  g_return_if_fail (WEFT_IS_SEMAPHORE (self));

  if (!weft_wait_queue_add_permit (&self->queue, G_MAXUINT))
    g_critical ("The semaphore cannot count more permits");
}

/**
 * weft_semaphore_get_permits:
 * @self: a semaphore
 *
 * Counts the free permits.
 *
 * Returns: the number of permits
 */
guint
weft_semaphore_get_permits (WeftSemaphore *self)
{
  g_return_val_if_fail (WEFT_IS_SEMAPHORE (self), 0);

  return weft_wait_queue_get_permits (&self->queue);
}
