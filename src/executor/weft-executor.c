/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-error-private.h"

#include "weft-await.h"
#include "weft-handle.h"
#include "weft-job-private.h"
#include "weft-thread-pool.h"

#define MAX_NAMED_STRAGGLERS 8

/**
 * WeftExecutor:
 *
 * Something that runs jobs away from the loop: a [class@Weft.ThreadPool], a
 * [class@Weft.ProcessPool], or a class of your own.
 *
 * An executor belongs to no loop. Each job settles on the loop that was current
 * when it was submitted, and keeps its executor alive until then.
 */
G_DEFINE_INTERFACE (WeftExecutor, weft_executor, G_TYPE_OBJECT)

/* Zero until some loop has a default of its own, which spares most programs the look-up. */
static _Atomic GQuark default_executor_quark;

typedef struct
{
  WeftFutureWaiter listener; /* a done callback would count as seeing the failure */
  WeftExecutor *executor;
  WeftFuture *future;
  WeftFuture *closed;
  WeftHandle *deadline;
} Shutdown;

static gpointer
ref_executor (gpointer executor, gpointer data)
{
  return executor != NULL ? g_object_ref (executor) : NULL;
}

static WeftExecutor *
dup_default_executor (WeftLoop *loop)
{
  GQuark quark = default_executor_quark;
  WeftExecutor *executor =
      quark != 0 ? g_object_dup_qdata (G_OBJECT (loop), quark, ref_executor, NULL) : NULL;

  return executor != NULL ? executor : g_object_ref (weft_thread_pool_get_blocking ());
}

static WeftFuture *
submit (WeftExecutor *executor, WeftJob *job)
{
  WeftLoop *loop = weft_future_get_private (job)->loop;
  g_autoptr (WeftExecutor) held = NULL;

  executor = executor != NULL ? g_object_ref (executor) : dup_default_executor (loop);
  job->executor = executor;

  /* A loop that closes on another thread can end the job, and so drop its reference, at any time. */
  if (G_UNLIKELY (!weft_loop_is_home (loop)))
    held = g_object_ref (executor);

  if (G_LIKELY (weft_future_begin_work (job)))
    WEFT_EXECUTOR_GET_IFACE (executor)->submit (executor, job);
  else
    weft_job_discard (job);

  return WEFT_FUTURE (job);
}

static char *
describe_jobs (GPtrArray *jobs)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < MIN (jobs->len, MAX_NAMED_STRAGGLERS); i++)
    {
      g_autofree char *job = weft_future_describe (jobs->pdata[i]);

      g_string_append_printf (text, "%s%s", i > 0 ? ", " : "", job);
    }

  if (jobs->len > MAX_NAMED_STRAGGLERS)
    g_string_append (text, ", …");

  return g_string_free (text, FALSE);
}

/* Newest first, so that no worker that is set free starts a job which is about to be cancelled. */
static void
cancel_jobs (GPtrArray *jobs)
{
  for (guint i = jobs->len; i-- > 0;)
    weft_future_cancel (jobs->pdata[i]);
}

static void
on_deadline (gpointer data)
{
  Shutdown *shutdown = data;
  g_autoptr (GPtrArray) jobs = weft_executor_list_jobs (shutdown->executor);
  g_autofree char *names = describe_jobs (jobs);
  g_autoptr (GError) error = NULL;

  cancel_jobs (jobs);

  /* With no job left the workers are on their way out, and nothing is lost by not waiting. */
  if (jobs->len == 0)
    {
      weft_future_set_result (shutdown->future, NULL);
      return;
    }

  g_set_error (&error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
               _ ("The executor had jobs left at its deadline: %s"), names);
  weft_future_set_error (shutdown->future, error);
}

static void
on_closed (WeftFuture *closed, gpointer future)
{
  weft_future_set_from (future, closed);
}

static void
on_shut_down (WeftWork *work)
{
  g_autofree Shutdown *shutdown = weft_container_of (work, Shutdown, listener.waiter.work);

  weft_future_remove_done_callback (shutdown->closed, on_closed, shutdown->future);
  if (shutdown->deadline != NULL)
    weft_handle_cancel (shutdown->deadline);

  g_clear_pointer (&shutdown->deadline, weft_handle_unref);
  g_object_unref (shutdown->closed);
  g_object_unref (shutdown->executor);
  g_object_unref (shutdown->future);
}

static void
weft_executor_default_init (WeftExecutorInterface *iface)
{
}

/**
 * weft_run_in_executor_at: (skip)
 * @executor: (nullable): an executor, or `NULL` for the current loop's default
 * @func: the job's body
 * @data: data for @func
 * @notify: (nullable): releases @data, on the loop's thread, when the job ends
 * @name: (nullable): a static string that names the job in reports
 * @site: (nullable): a static string that says where it was submitted
 *
 * Runs @func on @executor. Any thread may call it.
 *
 * The body sets its result with [func@Weft.return_value] or a typed form of it,
 * and may call [func@Weft.report_progress] and [func@Weft.Job.call_in_loop].
 * [class@Weft.Job] says what cancelling does.
 *
 * Returns: (transfer full): the job's future, which belongs to the current loop
 */
WeftFuture *
weft_run_in_executor_at (WeftExecutor *executor,
                         WeftFunc func,
                         gpointer data,
                         GDestroyNotify notify,
                         const char *name,
                         const char *site)
{
  g_return_val_if_fail (executor == NULL || WEFT_IS_EXECUTOR (executor), NULL);
  g_return_val_if_fail (func != NULL, NULL);

  return submit (executor, weft_job_new (func, data, notify, name, site));
}

/**
 * weft_executor_run:
 * @self: an executor
 * @func: (scope notified) (closure data) (destroy notify): the job's body
 * @data: data for @func
 * @notify: releases @data, on the loop's thread, when the job ends
 *
 * The form of [func@Weft.run_in_executor_at] for language bindings. Any thread
 * may call it. GJS cannot run code on another thread, so it uses
 * [method@Weft.Executor.call] on a process pool.
 *
 * Returns: (transfer full): the job's future, which belongs to the current loop
 */
WeftFuture *
weft_executor_run (WeftExecutor *self, WeftFunc func, gpointer data, GDestroyNotify notify)
{
  g_return_val_if_fail (self != NULL, NULL);

  return weft_run_in_executor_at (self, func, data, notify, G_STRFUNC, NULL);
}

/**
 * weft_executor_call:
 * @self: an executor
 * @name: a name given to [func@Weft.register_job]
 * @argument: (nullable): the argument, or `NULL` for the empty tuple; a floating
 *   reference is taken
 *
 * Runs a named job, which works alike on a thread pool and on a process pool.
 * Any thread may call it. [class@Weft.Job] and [class@Weft.ProcessPool] say what
 * cancelling does.
 *
 * The job fails with `WEFT_ERROR_UNKNOWN_JOB` if the name is not registered, and
 * with `WEFT_ERROR_TYPE_MISMATCH` if the argument is not of the registered type.
 *
 * Returns: (transfer full): a future of the current loop for the job's `GVariant`
 */
WeftFuture *
weft_executor_call (WeftExecutor *self, const char *name, GVariant *argument)
{
  g_return_val_if_fail (WEFT_IS_EXECUTOR (self), NULL);
  g_return_val_if_fail (name != NULL && g_utf8_validate (name, -1, NULL), NULL);

  return submit (self,
                 weft_job_new_named (name, argument != NULL ? argument : g_variant_new ("()")));
}

/**
 * weft_executor_list_jobs: (virtual list_jobs)
 * @self: an executor
 *
 * Lists the jobs that are running, then those that are queued. Any thread may
 * call it.
 *
 * Returns: (transfer container) (element-type WeftJob): the jobs
 */
GPtrArray *
weft_executor_list_jobs (WeftExecutor *self)
{
  WeftExecutorInterface *iface;
  GPtrArray *jobs;

  g_return_val_if_fail (WEFT_IS_EXECUTOR (self), NULL);

  iface = WEFT_EXECUTOR_GET_IFACE (self);
  jobs = iface->list_jobs != NULL ? iface->list_jobs (self) : NULL;

  return jobs != NULL ? jobs : g_ptr_array_new ();
}

/**
 * weft_executor_close: (virtual close)
 * @self: an executor
 *
 * Has further jobs fail with `WEFT_ERROR_CLOSED`; those submitted already go on.
 * Any thread may call it. Cancelling the future only ends the wait.
 *
 * Returns: (transfer full): a future that succeeds when the last worker has
 *   ended, or fails with `G_IO_ERROR_NOT_SUPPORTED` if the executor cannot close
 */
WeftFuture *
weft_executor_close (WeftExecutor *self)
{
  WeftExecutorInterface *iface;
  WeftFuture *closed;

  g_return_val_if_fail (WEFT_IS_EXECUTOR (self), NULL);

  iface = WEFT_EXECUTOR_GET_IFACE (self);
  closed = iface->close != NULL ? iface->close (self) : NULL;
  if (closed != NULL)
    return closed;

  closed = weft_future_new ();
  weft_future_settle (closed, NULL,
                      g_error_new (G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                                   _ ("An executor of type %s cannot be closed"),
                                   G_OBJECT_TYPE_NAME (self)));

  return closed;
}

/**
 * weft_executor_shutdown_future:
 * @self: an executor
 * @mode: what becomes of the jobs that are left
 * @timeout: how long to wait for them, or %WEFT_FOREVER
 *
 * Closes the executor and waits for its workers to end. Call it on the thread of
 * the current loop.
 *
 * Jobs that are left at the deadline are cancelled, and the future fails at once
 * with `G_IO_ERROR_TIMED_OUT` and their names. A thread that ignores the request
 * is left to run; it does not keep the process from exiting.
 *
 * Cancelling the future ends the wait and drops the deadline. The executor stays
 * closed.
 *
 * Returns: (transfer full): a future with no result
 */
WeftFuture *
weft_executor_shutdown_future (WeftExecutor *self, WeftShutdown mode, GTimeSpan timeout)
{
  WeftFuture *future;
  Shutdown *shutdown;

  g_return_val_if_fail (WEFT_IS_EXECUTOR (self), NULL);

  future = weft_future_new ();
  shutdown = g_new0 (Shutdown, 1);
  shutdown->executor = g_object_ref (self);
  shutdown->future = g_object_ref (future);
  shutdown->closed = weft_executor_close (self);

  if (mode == WEFT_SHUTDOWN_CANCEL)
    {
      g_autoptr (GPtrArray) jobs = weft_executor_list_jobs (self);

      cancel_jobs (jobs);
    }

  if (timeout != WEFT_FOREVER && !weft_future_is_done (shutdown->closed))
    shutdown->deadline =
        weft_loop_call_later (weft_future_get_loop (future), timeout, on_deadline, shutdown, NULL);

  weft_future_add_done_callback (shutdown->closed, on_closed, g_object_ref (future),
                                 g_object_unref);
  weft_future_listen (&shutdown->listener, future, weft_future_get_loop (future), on_shut_down,
                      NULL);

  return future;
}

/**
 * weft_executor_shutdown: (skip)
 * @self: an executor
 * @mode: what becomes of the jobs that are left
 * @timeout: how long to wait for them, or %WEFT_FOREVER
 * @error: return location for an error
 *
 * Awaits [method@Weft.Executor.shutdown_future]. Only a task may call it.
 *
 * Returns: whether every job ended before the deadline
 */
gboolean
weft_executor_shutdown (WeftExecutor *self, WeftShutdown mode, GTimeSpan timeout, GError **error)
{
  g_autoptr (WeftFuture) future = NULL;

  g_return_val_if_fail (WEFT_IS_EXECUTOR (self), FALSE);

  future = weft_executor_shutdown_future (self, mode, timeout);

  return weft_await (future, error);
}

/**
 * weft_loop_get_default_executor:
 * @self: a loop
 *
 * Gets the executor that [func@Weft.run_in_thread] uses on this loop. Call it on
 * the loop's thread.
 *
 * Returns: (transfer none): the executor; [func@Weft.ThreadPool.get_blocking]
 *   unless it has been replaced
 */
WeftExecutor *
weft_loop_get_default_executor (WeftLoop *self)
{
  WeftExecutor *executor;

  g_return_val_if_fail (WEFT_IS_LOOP (self), NULL);

  executor = g_object_get_qdata (G_OBJECT (self), default_executor_quark);

  return executor != NULL ? executor : weft_thread_pool_get_blocking ();
}

/**
 * weft_loop_set_default_executor:
 * @self: a loop
 * @executor: (nullable): an executor that can run functions, or `NULL` for the
 *   shared pool
 *
 * Replaces the executor that [func@Weft.run_in_thread] uses on this loop. Jobs
 * that were submitted already stay where they are. Call it on the loop's thread.
 */
void
weft_loop_set_default_executor (WeftLoop *self, WeftExecutor *executor)
{
  g_return_if_fail (WEFT_IS_LOOP (self));
  g_return_if_fail (executor == NULL || WEFT_IS_EXECUTOR (executor));

  default_executor_quark = g_quark_from_static_string ("weft-default-executor");
  g_object_set_qdata_full (G_OBJECT (self), default_executor_quark, ref_executor (executor, NULL),
                           executor != NULL ? g_object_unref : NULL);
}
