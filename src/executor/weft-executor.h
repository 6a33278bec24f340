/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-job.h"

G_BEGIN_DECLS

#define WEFT_TYPE_EXECUTOR (weft_executor_get_type ())
WEFT_EXPORT
G_DECLARE_INTERFACE (WeftExecutor, weft_executor, WEFT, EXECUTOR, GObject)

/**
 * WeftExecutorInterface:
 * @parent_iface: the parent interface
 * @submit: queues a job, on any thread. The executor takes a reference and
 *   later calls [method@Weft.Job.run], or [method@Weft.Job.begin] and
 *   [method@Weft.Job.finish].
 * @cancel: optional; says, on the thread of the job's loop, that a queued or a
 *   running job has been cancelled. A queued one may be dropped.
 * @close: optional; refuses further jobs, and gives a future of the current
 *   loop that succeeds when the last worker has ended
 * @list_jobs: optional; gives the jobs that are queued or running
 *
 * The methods of [iface@Weft.Executor].
 */
struct _WeftExecutorInterface
{
  GTypeInterface parent_iface;

  void (*submit) (WeftExecutor *self, WeftJob *job);
  void (*cancel) (WeftExecutor *self, WeftJob *job);
  WeftFuture *(*close) (WeftExecutor *self);
  GPtrArray *(*list_jobs) (WeftExecutor *self);
};

/**
 * WeftShutdown:
 * @WEFT_SHUTDOWN_DRAIN: queued and running jobs go on until the deadline
 * @WEFT_SHUTDOWN_CANCEL: queued and running jobs are cancelled at once
 *
 * What [method@Weft.Executor.shutdown_future] does with the jobs that are left.
 */
typedef enum
{
  WEFT_SHUTDOWN_DRAIN,
  WEFT_SHUTDOWN_CANCEL,
} WeftShutdown;

WEFT_EXPORT WeftFuture *
weft_executor_run (WeftExecutor *self, WeftFunc func, gpointer data, GDestroyNotify notify);
WEFT_EXPORT WeftFuture *
weft_executor_call (WeftExecutor *self, const char *name, GVariant *argument);
WEFT_EXPORT GPtrArray *weft_executor_list_jobs (WeftExecutor *self);
WEFT_EXPORT WeftFuture *weft_executor_close (WeftExecutor *self);
WEFT_EXPORT gboolean weft_executor_shutdown (WeftExecutor *self,
                                             WeftShutdown mode,
                                             GTimeSpan timeout,
                                             GError **error);
WEFT_EXPORT WeftFuture *
weft_executor_shutdown_future (WeftExecutor *self, WeftShutdown mode, GTimeSpan timeout);

WEFT_EXPORT WeftExecutor *weft_loop_get_default_executor (WeftLoop *self);
WEFT_EXPORT void weft_loop_set_default_executor (WeftLoop *self, WeftExecutor *executor);

WEFT_EXPORT WeftFuture *weft_run_in_executor_at (WeftExecutor *executor,
                                                 WeftFunc func,
                                                 gpointer data,
                                                 GDestroyNotify notify,
                                                 const char *name,
                                                 const char *site);

/**
 * weft_run_in_executor:
 * @executor: an executor, or `NULL` for the current loop's default
 * @func: the job's body
 * @data: data for @func
 * @notify: releases @data when the job ends
 *
 * Calls [func@Weft.run_in_executor_at] with the name of @func and the call site.
 */
#define weft_run_in_executor(executor, func, data, notify)                                         \
  weft_run_in_executor_at (executor, func, data, notify, #func, G_STRLOC)

/**
 * weft_run_in_thread:
 * @func: the job's body, which may block
 * @data: data for @func
 * @notify: releases @data, on the loop's thread, when the job ends
 *
 * Runs @func on the current loop's default executor, and gives a full reference
 * to its future. See [func@Weft.run_in_executor_at].
 */
#define weft_run_in_thread(func, data, notify)                                                     \
  weft_run_in_executor_at (NULL, func, data, notify, #func, G_STRLOC)

G_END_DECLS
