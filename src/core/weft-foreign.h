/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-task.h"

G_BEGIN_DECLS

/**
 * WeftResultFunc:
 * @result: (nullable): the result, or `NULL` if there is none
 * @data: (closure): the data given with the function
 *
 * Called after a future succeeds.
 */
typedef void (*WeftResultFunc) (const GValue *result, gpointer data);

/**
 * WeftErrorFunc:
 * @error: the failure
 * @data: (closure): the data given with the function
 *
 * Called after a future fails.
 */
typedef void (*WeftErrorFunc) (const GError *error, gpointer data);

/**
 * WeftForeignStepFunc:
 * @error: (nullable): why the last await failed
 * @data: (closure): the data given with the function
 *
 * A [callback@Weft.StepFunc] that reads results from the futures it awaited.
 *
 * Returns: what one of the `weft_step_` functions returned
 */
typedef WeftStep (*WeftForeignStepFunc) (const GError *error, gpointer data);

WEFT_EXPORT void weft_future_then (WeftFuture *self,
                                   WeftResultFunc on_result,
                                   gpointer result_data,
                                   GDestroyNotify result_notify,
                                   WeftErrorFunc on_error,
                                   gpointer error_data,
                                   GDestroyNotify error_notify);

WEFT_EXPORT WeftTask *weft_task_new_foreign (const char *name, GCancellable *cancellable);
WEFT_EXPORT void
weft_task_finish_foreign (WeftTask *self, const GValue *result, const GError *error);

WEFT_EXPORT WeftCoroutine *
weft_coroutine_new_foreign (WeftForeignStepFunc step, gpointer data, GDestroyNotify notify);

G_END_DECLS
