/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-lock.h"

#include "weft-error-private.h"
#include "weft-wait-queue-private.h"

/**
 * WeftLock:
 *
 * Mutual exclusion that can be held across awaits, and is granted in the order
 * in which it was asked for. Any thread may call any method.
 *
 * A task that takes the lock with [method@Weft.Lock.acquire] owns it: only that
 * task may release it, and if it ends first the lock is abandoned. A lock that
 * is taken in any other way has no owner until [method@Weft.Lock.adopt].
 */
struct _WeftLock
{
  GObject parent_instance;

  WeftWaitQueue queue;
  WeftTask *_Atomic owner; /* holds a reference to the lock, for the sake of the hook */
  WeftTaskHook hook;
};

G_DEFINE_FINAL_TYPE (WeftLock, weft_lock, G_TYPE_OBJECT)

static const WeftWaiterFuncs acquire_funcs = WEFT_WAIT_QUEUE_FUNCS (N_ ("a lock"));

static inline WeftTask *
get_owner (WeftLock *self)
{
  return atomic_load_explicit (&self->owner, memory_order_relaxed);
}

static void
owner_ended (WeftTaskHook *hook, WeftTask *task)
{
  g_autoptr (WeftLock) self = weft_container_of (hook, WeftLock, hook);

  atomic_store_explicit (&self->owner, NULL, memory_order_relaxed);
  weft_lock_abandon (self, weft_task_get_name (task));
}

/* Takes a reference to @self. */
static inline void
set_owner (WeftLock *self, WeftTask *task)
{
  atomic_store_explicit (&self->owner, task, memory_order_relaxed);
  weft_list_append (&task->hooks, &self->hook.link);
}

static void
weft_lock_finalize (GObject *object)
{
  weft_wait_queue_clear (&WEFT_LOCK (object)->queue);

  G_OBJECT_CLASS (weft_lock_parent_class)->finalize (object);
}

static void
weft_lock_class_init (WeftLockClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_lock_finalize;
}

static void
weft_lock_init (WeftLock *self)
{
  g_mutex_init (&self->queue.lock);
  self->queue.permits = 1;
  self->hook.run = owner_ended;
}

/**
 * weft_lock_new:
 *
 * Makes a lock that is free.
 *
 * Returns: (transfer full): the lock
 */
WeftLock *
weft_lock_new (void)
{
  return g_object_new (WEFT_TYPE_LOCK, NULL);
}

/**
 * weft_lock_acquire: (skip)
 * @self: a lock
 * @error: return location for an error
 *
 * Takes the lock, waiting for it. It suspends a fiber, and blocks a thread that
 * runs no loop. Cancellation ends the wait, unless the lock has been handed
 * over already.
 *
 * It fails with `WEFT_ERROR_DEADLOCK` if the running task owns the lock, and
 * with `WEFT_ERROR_ABANDONED` if a task has ended while it held it.
 *
 * Returns: whether the caller holds the lock
 */
gboolean
weft_lock_acquire (WeftLock *self, GError **error)
{
  WeftTask *task = weft_task_get_current ();
  g_autoptr (WeftLock) held = NULL;

  g_return_val_if_fail (WEFT_IS_LOCK (self), FALSE);

  if (task != NULL && get_owner (self) == task)
    return weft_fail (error, WEFT_ERROR_DEADLOCK, _ ("The task already holds this lock"));

  held = g_object_ref (self);
  if (!weft_wait_queue_pass (&self->queue, &acquire_funcs, NULL, error))
    return FALSE;

  if (task != NULL)
    set_owner (g_steal_pointer (&held), task);
  return TRUE;
}

/**
 * weft_lock_acquire_future:
 * @self: a lock
 *
 * Starts to take the lock, for no owner. If the future succeeds, even after it
 * was cancelled, the caller must release the lock.
 *
 * Returns: (transfer full): a future with no value
 */
WeftFuture *
weft_lock_acquire_future (WeftLock *self)
{
  g_return_val_if_fail (WEFT_IS_LOCK (self), NULL);

  return weft_wait_queue_pass_future (&self->queue, &acquire_funcs, self);
}

/**
 * weft_lock_try_acquire:
 * @self: a lock
 *
 * Takes the lock, for no owner, if it is free. It never suspends, and ignores
 * cancellation.
 *
 * Returns: whether the caller holds the lock
 */
gboolean
weft_lock_try_acquire (WeftLock *self)
{
  g_return_val_if_fail (WEFT_IS_LOCK (self), FALSE);

  return weft_wait_queue_try_pass (&self->queue);
}

/**
 * weft_lock_hold: (skip)
 * @self: a lock, which must outlive the guard
 * @error: return location for an error
 *
 * Calls [method@Weft.Lock.acquire] for a `g_auto (WeftLockGuard)` variable,
 * which releases the lock at the end of its block.
 *
 * Returns: (transfer none): the guard, or `NULL` on failure
 */
WeftLock *
weft_lock_hold (WeftLock *self, GError **error)
{
  return weft_lock_acquire (self, error) ? self : NULL;
}

/**
 * weft_lock_release:
 * @self: a lock that the caller holds
 *
 * Hands the lock to the oldest waiter, or else frees it.
 */
void
weft_lock_release (WeftLock *self)
{
  WeftTask *owner;

  g_return_if_fail (WEFT_IS_LOCK (self));

  owner = get_owner (self);
  if (owner != NULL && owner != weft_thread.frame.task)
    {
      g_critical ("Cannot release a lock that another task owns");
      return;
    }

  if (owner != NULL)
    {
      weft_list_remove (&owner->hooks, &self->hook.link);
      atomic_store_explicit (&self->owner, NULL, memory_order_relaxed);
    }

  if (!weft_wait_queue_add_permit (&self->queue, 1))
    g_critical ("Cannot release a lock that is not held");
  if (owner != NULL)
    g_object_unref (self);
}

/**
 * weft_lock_is_locked:
 * @self: a lock
 *
 * Asks whether the lock is held, or abandoned.
 *
 * Returns: whether it cannot be taken now
 */
gboolean
weft_lock_is_locked (WeftLock *self)
{
  g_return_val_if_fail (WEFT_IS_LOCK (self), FALSE);

  return weft_wait_queue_get_permits (&self->queue) == 0;
}

/**
 * weft_lock_adopt:
 * @self: a lock that the caller holds, and that has no owner
 *
 * Makes the running task the owner, so that its end abandons the lock.
 */
void
weft_lock_adopt (WeftLock *self)
{
  g_return_if_fail (weft_lock_is_locked (self));
  g_return_if_fail (get_owner (self) == NULL);
  g_return_if_fail (weft_task_get_current () != NULL);

  set_owner (g_object_ref (self), weft_task_get_current ());
}

/**
 * weft_lock_abandon:
 * @self: a lock that is held, and that has no owner
 * @holder: (nullable): the name of the task that held it
 *
 * Declares that the holder has ended without releasing the lock. Those who wait
 * for it, now or later, fail with a `WEFT_ERROR_ABANDONED` that names @holder.
 * This is for language bindings whose tasks are not Weft's.
 */
void
weft_lock_abandon (WeftLock *self, const char *holder)
{
  GError *error = NULL;

  g_return_if_fail (weft_lock_is_locked (self));
  g_return_if_fail (get_owner (self) == NULL);

  if (holder != NULL)
    weft_fail (&error, WEFT_ERROR_ABANDONED, _ ("Task “%s” ended while it held the lock"), holder);
  else
    weft_fail (&error, WEFT_ERROR_ABANDONED, _ ("A task ended while it held the lock"));
  weft_wait_queue_break (&self->queue, error);
}

/**
 * weft_lock_recover:
 * @self: a lock
 *
 * Takes an abandoned lock, for no owner. The caller repairs what the lock
 * protects and releases it, after which it works as before.
 *
 * Returns: whether the lock was abandoned, and the caller now holds it
 */
gboolean
weft_lock_recover (WeftLock *self)
{
  g_return_val_if_fail (WEFT_IS_LOCK (self), FALSE);

  return weft_wait_queue_mend (&self->queue);
}
