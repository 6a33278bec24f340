/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where a future meets GIO's conventions: cancellables and _async/_finish pairs. */

#include "weft-error-private.h"
#include "weft-task-private.h"

G_DECLARE_FINAL_TYPE (
    WeftCancellableFuture, weft_cancellable_future, WEFT, CANCELLABLE_FUTURE, WeftFuture)

struct _WeftCancellableFuture
{
  WeftFuture parent_instance;

  GCancellable *cancellable;
};

G_DEFINE_FINAL_TYPE (WeftCancellableFuture, weft_cancellable_future, WEFT_TYPE_FUTURE)

typedef struct
{
  GTask *task;
  gulong handler;
} Wait;

static void
weft_cancellable_future_request_stop (WeftFuture *future)
{
  g_cancellable_cancel (WEFT_CANCELLABLE_FUTURE (future)->cancellable);
}

static void
weft_cancellable_future_finalize (GObject *object)
{
  WeftCancellableFuture *self = WEFT_CANCELLABLE_FUTURE (object);

  weft_loop_dispose_of (weft_future_get_private (self)->loop, self->cancellable, g_object_unref);

  G_OBJECT_CLASS (weft_cancellable_future_parent_class)->finalize (object);
}

static void
weft_cancellable_future_class_init (WeftCancellableFutureClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_cancellable_future_finalize;
  WEFT_FUTURE_CLASS (klass)->request_stop = weft_cancellable_future_request_stop;
}

static void
weft_cancellable_future_init (WeftCancellableFuture *self)
{
}

/**
 * weft_future_new_with_cancellable:
 * @cancellable: stops the work
 *
 * Makes a pending future for work that the caller runs. Cancelling the future
 * cancels @cancellable, on the thread of the future's loop; the caller settles
 * the future when the work has stopped.
 *
 * Returns: (transfer full): the future
 */
WeftFuture *
weft_future_new_with_cancellable (GCancellable *cancellable)
{
  WeftCancellableFuture *self;

  g_return_val_if_fail (G_IS_CANCELLABLE (cancellable), NULL);

  self = g_object_new (weft_cancellable_future_get_type (), NULL);
  self->cancellable = g_object_ref (cancellable);

  return WEFT_FUTURE (self);
}

static void
wait_cancelled (GCancellable *cancellable, gpointer operation)
{
  weft_future_cancel (operation);
}

static void
wait_ended (WeftFuture *operation, gpointer data)
{
  g_autofree Wait *wait = data;
  g_autoptr (GTask) task = wait->task;
  WeftFuture *future = g_task_get_source_object (task);
  const GError *error = weft_future_get_error (operation);

  g_cancellable_disconnect (g_task_get_cancellable (task), wait->handler);
  if (error == NULL)
    error = weft_future_get_error (future);

  if (error != NULL)
    g_task_return_error (task, g_error_copy (error));
  else
    g_task_return_boolean (task, TRUE);
}

/**
 * weft_future_wait_async:
 * @self: a future
 * @cancellable: (nullable): cancels the wait
 * @callback: (scope async) (closure data): called when the wait has ended
 * @data: data for @callback
 *
 * Waits for the future in GIO's style, on the thread-default main context.
 *
 * Cancelling works as it does for [func@Weft.await]: work behind the future is
 * asked to stop and waited for, a plain future is left as it is, and a result
 * that came first is delivered.
 */
void
weft_future_wait_async (WeftFuture *self,
                        GCancellable *cancellable,
                        GAsyncReadyCallback callback,
                        gpointer data)
{
  g_autoptr (WeftFuture) operation = NULL;
  WeftFutureWaiter waiter = { .future = self };
  Wait *wait;

  g_return_if_fail (WEFT_IS_FUTURE (self));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  wait = g_new0 (Wait, 1);
  wait->task = g_task_new (self, cancellable, callback, data);
  g_task_set_source_tag (wait->task, weft_future_wait_async);
  g_task_set_check_cancellable (wait->task, FALSE);

  weft_task_ensure_started (self);
  operation = weft_waiter_start (&waiter.waiter, sizeof waiter, &weft_future_waiter_funcs);
  if (cancellable != NULL)
    wait->handler = g_cancellable_connect (cancellable, G_CALLBACK (wait_cancelled),
                                           g_object_ref (operation), g_object_unref);
  weft_future_add_done_callback (operation, wait_ended, wait, NULL);
}

/**
 * weft_future_wait_finish:
 * @self: a future
 * @result: the result that the callback received
 * @error: return location for an error
 *
 * Finishes [method@Weft.Future.wait_async].
 *
 * Returns: (transfer none): what [method@Weft.Future.get_result] gives, or `NULL` on error
 */
const GValue *
weft_future_wait_finish (WeftFuture *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);

  return g_task_propagate_boolean (G_TASK (result), error) ? weft_future_get_result (self, error)
                                                           : NULL;
}
