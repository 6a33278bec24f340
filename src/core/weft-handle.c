/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-handle.h"

#include "weft-error-private.h"
#include "weft-loop-private.h"

/**
 * WeftHandle:
 *
 * A call that a loop has been asked to make, and the means to take it back.
 * Dropping the handle does not cancel the call.
 */

typedef struct
{
  WeftWork work;
  WeftCallback func;
  gpointer data;
  GDestroyNotify notify;
} Post;

struct _WeftHandle
{
  Post post;
  gatomicrefcount ref_count; /* one is the loop's, while the handle is queued or armed */
  atomic_bool spent;         /* cancelled, or called for the last time */
  gboolean calling;
  WeftLoop *loop;
  WeftLink link; /* in the loop's list while the timer or the watch is armed */
  gint64 time;
  WeftTimer timer;
  WeftWatch watch;
  WeftFdFunc fd_func;
  GIOCondition ready;
};

G_DEFINE_BOXED_TYPE (WeftHandle, weft_handle, weft_handle_ref, weft_handle_unref)

static void
post_release (Post *post)
{
  GDestroyNotify notify = post->notify;

  post->notify = NULL;
  if (notify != NULL)
    notify (post->data);
}

static void
post_run (WeftWork *work)
{
  g_autofree Post *post = (Post *) work;

  post->func (post->data);
  post_release (post);
}

static WeftHandle *
handle_new (WeftLoop *loop, WeftCallback func, gpointer data, GDestroyNotify notify)
{
  WeftHandle *self = g_new (WeftHandle, 1);

  *self = (WeftHandle){ .post = { .func = func, .data = data, .notify = notify },
                        .loop = weft_loop_hold (loop) };
  g_atomic_ref_count_init (&self->ref_count);

  return weft_handle_ref (self);
}

/* Drops the loop's reference, which ends the call. */
static void
handle_end (WeftHandle *self)
{
  self->spent = TRUE;
  post_release (&self->post);
  weft_handle_unref (self);
}

/* Takes a reference to a handle that has been cancelled. One that is queued ends in its turn. */
static void
handle_withdraw (gpointer data)
{
  g_autoptr (WeftHandle) self = data;

  if (weft_list_holds (&self->loop->handles, &self->link))
    {
      weft_list_remove (&self->loop->handles, &self->link);
      if (!weft_loop_stop_timer (self->loop, &self->timer))
        weft_poller_remove (self->loop->poller, &self->watch);
      handle_end (self);
    }
  else if (!self->calling)
    {
      post_release (&self->post);
    }
}

static void
handle_call (WeftWork *work)
{
  WeftHandle *self = (WeftHandle *) work;

  if (!atomic_exchange (&self->spent, TRUE))
    self->post.func (self->post.data);

  handle_end (self);
}

static void
handle_queue (WeftHandle *self, WeftWorkFunc run)
{
  if (!weft_loop_schedule (self->loop, &self->post.work, run))
    handle_end (self);
}

static void
handle_timer_fired (WeftTimer *timer)
{
  WeftHandle *self = weft_container_of (timer, WeftHandle, timer);

  weft_list_remove (&self->loop->handles, &self->link);
  handle_queue (self, handle_call);
}

static void
handle_arm_timer (WeftWork *work)
{
  WeftHandle *self = (WeftHandle *) work;

  if (self->spent)
    {
      handle_end (self);
      return;
    }

  weft_list_append (&self->loop->handles, &self->link);
  weft_loop_start_timer (self->loop, &self->timer, self->time, handle_timer_fired);
}

static gboolean
handle_arm_watch (WeftHandle *self, GError **error)
{
  if (!weft_poller_add (self->loop->poller, &self->watch, error))
    return FALSE;

  weft_list_append (&self->loop->handles, &self->link);

  return TRUE;
}

static void
handle_call_fd (WeftWork *work)
{
  WeftHandle *self = (WeftHandle *) work;

  self->calling = TRUE;
  if (!self->spent)
    self->fd_func (self->watch.fd, self->ready, self->post.data);

  if (!self->spent && (self->ready & G_IO_NVAL) == 0 && !self->loop->closed)
    {
      if (handle_arm_watch (self, NULL))
        {
          self->calling = FALSE;
          return;
        }

      self->fd_func (self->watch.fd, G_IO_NVAL, self->post.data);
    }

  handle_end (self);
}

static void
handle_watch_fired (WeftWatch *watch, GIOCondition ready)
{
  WeftHandle *self = weft_container_of (watch, WeftHandle, watch);

  self->ready = ready;
  weft_list_remove (&self->loop->handles, &self->link);
  handle_queue (self, handle_call_fd);
}

void
weft_loop_cancel_handles (WeftLoop *self)
{
  while (!weft_list_is_empty (&self->handles))
    handle_withdraw (weft_handle_ref (weft_container_of (self->handles.head, WeftHandle, link)));
}

/**
 * weft_handle_ref:
 * @self: a handle
 *
 * Takes a reference. Any thread.
 *
 * Returns: (transfer full): @self
 */
WeftHandle *
weft_handle_ref (WeftHandle *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_atomic_ref_count_inc (&self->ref_count);

  return self;
}

/**
 * weft_handle_unref:
 * @self: (transfer full): a handle
 *
 * Drops a reference. Any thread.
 */
void
weft_handle_unref (WeftHandle *self)
{
  g_return_if_fail (self != NULL);

  if (!g_atomic_ref_count_dec (&self->ref_count))
    return;

  weft_loop_release (self->loop);
  g_free (self);
}

/**
 * weft_handle_cancel:
 * @self: a handle
 *
 * Takes the call back, and releases its data on the loop's thread. Any thread,
 * but a watch is sure to be off its descriptor only when this is called on the loop's.
 *
 * Returns: `FALSE` if the call has already begun or been cancelled
 */
gboolean
weft_handle_cancel (WeftHandle *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  if (atomic_exchange (&self->spent, TRUE))
    return FALSE;

  weft_loop_dispose_of (self->loop, weft_handle_ref (self), handle_withdraw);

  return TRUE;
}

/**
 * weft_loop_post:
 * @self: a loop
 * @func: (scope notified) (closure data) (destroy notify): the function to call
 * @data: data for @func
 * @notify: (nullable): releases @data after the call
 *
 * Has the loop call @func, after everything that this thread queued before.
 * It is [method@Weft.Loop.call_soon] without the handle. Any thread.
 *
 * Returns: `FALSE` if the loop is closed; @data has then been released
 */
gboolean
weft_loop_post (WeftLoop *self, WeftCallback func, gpointer data, GDestroyNotify notify)
{
  Post *post;

  g_return_val_if_fail (WEFT_IS_LOOP (self), FALSE);
  g_return_val_if_fail (func != NULL, FALSE);

  post = g_new (Post, 1);
  *post = (Post){ .func = func, .data = data, .notify = notify };
  if (!self->closed && weft_loop_schedule (self, &post->work, post_run))
    return TRUE;

  post_release (post);
  g_free (post);

  return FALSE;
}

/**
 * weft_loop_call_soon:
 * @self: a loop
 * @func: (scope notified) (closure data) (destroy notify): the function to call
 * @data: data for @func
 * @notify: (nullable): releases @data after the call, or when it is cancelled
 *
 * Has the loop call @func, after everything that this thread queued before.
 * On a closed loop the call is cancelled at once. Any thread.
 *
 * Returns: (transfer full): the handle
 */
WeftHandle *
weft_loop_call_soon (WeftLoop *self, WeftCallback func, gpointer data, GDestroyNotify notify)
{
  WeftHandle *handle;

  g_return_val_if_fail (WEFT_IS_LOOP (self), NULL);
  g_return_val_if_fail (func != NULL, NULL);

  handle = handle_new (self, func, data, notify);
  handle_queue (handle, handle_call);

  return handle;
}

/**
 * weft_loop_call_at:
 * @self: a loop
 * @time: a time on the clock of [method@Weft.Loop.get_time]
 * @func: (scope notified) (closure data) (destroy notify): the function to call
 * @data: data for @func
 * @notify: (nullable): releases @data after the call, or when it is cancelled
 *
 * Has the loop call @func at @time, never earlier. Calls with the same time
 * are made in the order they were asked for. Any thread.
 *
 * Returns: (transfer full): the handle
 */
WeftHandle *
weft_loop_call_at (
    WeftLoop *self, gint64 time, WeftCallback func, gpointer data, GDestroyNotify notify)
{
  WeftHandle *handle;

  g_return_val_if_fail (WEFT_IS_LOOP (self), NULL);
  g_return_val_if_fail (func != NULL, NULL);

  handle = handle_new (self, func, data, notify);
  handle->time = time;

  /* Outside a slice, an earlier call from this thread may still be in the inbox. */
  if (weft_thread.frame.loop == self)
    handle_arm_timer (&handle->post.work);
  else
    handle_queue (handle, handle_arm_timer);

  return handle;
}

/**
 * weft_loop_call_later:
 * @self: a loop
 * @delay: how long from now, in microseconds
 * @func: (scope notified) (closure data) (destroy notify): the function to call
 * @data: data for @func
 * @notify: (nullable): releases @data after the call, or when it is cancelled
 *
 * Has the loop call @func after @delay, never earlier. Any thread.
 *
 * Returns: (transfer full): the handle
 */
WeftHandle *
weft_loop_call_later (
    WeftLoop *self, GTimeSpan delay, WeftCallback func, gpointer data, GDestroyNotify notify)
{
  g_return_val_if_fail (WEFT_IS_LOOP (self), NULL);

  return weft_loop_call_at (self, weft_clock_add (weft_loop_get_time (self), delay), func, data,
                            notify);
}

/**
 * weft_loop_watch_fd:
 * @self: a loop
 * @fd: a descriptor, which stays open until the handle is cancelled
 * @events: what to wait for; hang-ups and errors are always reported
 * @func: (scope notified) (closure data) (destroy notify): the function to call
 * @data: data for @func
 * @notify: (nullable): releases @data when the watch ends or cannot be made
 * @error: return location for an error
 *
 * Has the loop call @func for as long as @fd is ready, until the handle is
 * cancelled. If @fd is found closed, a last call has `G_IO_NVAL`. The loop's thread.
 *
 * Returns: (transfer full): the handle, or `NULL` if @fd cannot be watched
 */
WeftHandle *
weft_loop_watch_fd (WeftLoop *self,
                    int fd,
                    GIOCondition events,
                    WeftFdFunc func,
                    gpointer data,
                    GDestroyNotify notify,
                    GError **error)
{
  g_autoptr (WeftHandle) handle = NULL;

  g_return_val_if_fail (WEFT_IS_LOOP (self), NULL);
  g_return_val_if_fail (func != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  handle = handle_new (self, NULL, data, notify);
  handle->fd_func = func;
  handle->watch = (WeftWatch){ .fire = handle_watch_fired, .fd = fd, .events = events };
  if (self->closed)
    weft_fail (error, WEFT_ERROR_CLOSED, _ ("The loop is closed"));
  else if (handle_arm_watch (handle, error))
    return g_steal_pointer (&handle);

  handle_end (handle);

  return NULL;
}
