/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-export.h"

#include "weft-error-private.h"
#include "weft-task-private.h"

typedef struct
{
  WeftFuture *future;
  gulong handler;
  gboolean has_callback;
} Export;

static void
export_free (gpointer data)
{
  Export *export = data;

  weft_future_release (export->future);
  g_free (export);
}

static void
on_cancelled (GCancellable *cancellable, gpointer future)
{
  weft_future_cancel (future);
}

static void
on_done (WeftFuture *future, gpointer task)
{
  Export *export = g_task_get_task_data (task);
  const GError *error = weft_future_get_error (future);

  /* Not g_cancellable_disconnect(), which would hold up the loop while another thread cancels. */
  if (export->handler != 0)
    g_signal_handler_disconnect (g_task_get_cancellable (task), export->handler);

  if (error != NULL && !export->has_callback && !weft_error_is_cancelled (error))
    weft_loop_report_error (weft_loop_get_current (), future, error);

  if (error != NULL)
    g_task_return_error (task, g_error_copy (error));
  else
    g_task_return_boolean (task, TRUE);
}

/**
 * weft_export:
 * @future: the work
 * @source_object: (type GObject) (nullable): the object that the `_async` function
 *   was called on, which is kept alive until the callback has returned
 * @cancellable: (nullable): cancels @future
 * @callback: (nullable) (scope async) (closure data): called after @future has settled
 * @data: data for @callback
 *
 * Makes @future the body of an ordinary `_async` function, so that a library can
 * use Weft without showing it. Pass on the function's last three arguments. The
 * `_finish` function gets the outcome from [func@Weft.export_finish] or
 * [func@Weft.export_get_future].
 *
 * @callback is called on the thread-default main context, never before this
 * returns, with a `GTask` of @source_object. After a cancellation it is called
 * when the work has stopped, and a result that the work still gave is kept.
 * Without @callback, a failure goes to the loop's error handler.
 *
 * Any thread may call this.
 */
void
weft_export (WeftFuture *future,
             gpointer source_object,
             GCancellable *cancellable,
             GAsyncReadyCallback callback,
             gpointer data)
{
  Export *export;
  GTask *task;

  g_return_if_fail (WEFT_IS_FUTURE (future));
  g_return_if_fail (source_object == NULL || G_IS_OBJECT (source_object));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  export = g_new0 (Export, 1);
  export->future = g_object_ref (future);
  export->has_callback = callback != NULL;

  task = g_task_new (source_object, cancellable, callback, data);
  (g_task_set_source_tag) (task, weft_export);
  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, export, export_free);

  weft_task_ensure_started (future);
  if (cancellable != NULL)
    export->handler = g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled),
                                             g_object_ref (future), g_object_unref);
  weft_future_add_done_callback (future, on_done, task, g_object_unref);
}

/**
 * weft_export_take: (skip)
 * @future: (transfer full) (type WeftFuture): the work, such as what [func@Weft.spawn] gives
 * @source_object: (type GObject) (nullable): the object that the `_async` function was called on
 * @cancellable: (nullable): cancels @future
 * @callback: (nullable) (scope async) (closure data): called after @future has settled
 * @data: data for @callback
 *
 * Like [func@Weft.export], but takes the reference to @future. Any thread may
 * call this.
 */
void
weft_export_take (gpointer future,
                  gpointer source_object,
                  GCancellable *cancellable,
                  GAsyncReadyCallback callback,
                  gpointer data)
{
  g_autoptr (WeftFuture) taken = future;

  weft_export (taken, source_object, cancellable, callback, data);
}

/**
 * weft_export_get_future:
 * @result: what the callback of [func@Weft.export] was given
 *
 * Gets the future, from which a `_finish` function reads the value or the error.
 * Any thread may call this.
 *
 * Returns: (transfer none): the future, which has settled
 */
WeftFuture *
weft_export_get_future (GAsyncResult *result)
{
  g_return_val_if_fail (G_IS_TASK (result) && g_async_result_is_tagged (result, weft_export), NULL);

  return ((Export *) g_task_get_task_data (G_TASK (result)))->future;
}

/**
 * weft_export_finish:
 * @result: what the callback of [func@Weft.export] was given
 * @error: return location for an error
 *
 * The whole `_finish` function of work that has no value. Any thread may call this.
 *
 * Returns: `TRUE` if the future succeeded
 */
gboolean
weft_export_finish (GAsyncResult *result, GError **error)
{
  WeftFuture *future = weft_export_get_future (result);

  g_return_val_if_fail (future != NULL, FALSE);

  return weft_future_peek_error (future) == NULL ||
         weft_fail_with_copy (error, weft_future_get_error (future));
}
