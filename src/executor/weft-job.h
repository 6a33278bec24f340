/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future.h"

G_BEGIN_DECLS

#define WEFT_TYPE_JOB (weft_job_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftJob, weft_job, WEFT, JOB, WeftFuture)

/**
 * WeftJobFunc:
 * @argument: the job's argument
 * @data: (closure): the data given with the function
 * @error: return location for an error; never `NULL`
 *
 * The body of a named job. It runs on a worker thread or in a worker process,
 * where [func@Weft.report_progress] and [func@Weft.check_cancelled] work.
 *
 * Returns: (transfer full) (nullable): the result, which may be floating, or
 *   `NULL` with @error set
 */
typedef GVariant *(*WeftJobFunc) (GVariant *argument, gpointer data, GError **error);

WEFT_EXPORT void weft_register_job (const char *name,
                                    const char *argument_type,
                                    WeftJobFunc func,
                                    gpointer data,
                                    GDestroyNotify notify);

WEFT_EXPORT const char *weft_job_get_name (WeftJob *self);
WEFT_EXPORT GVariant *weft_job_get_argument (WeftJob *self);
WEFT_EXPORT void weft_job_run (WeftJob *self);
WEFT_EXPORT gboolean weft_job_begin (WeftJob *self);
WEFT_EXPORT void weft_job_finish (WeftJob *self, const GValue *result, const GError *error);

WEFT_EXPORT gboolean weft_job_wait_for (WeftFuture *future, GError **error);
WEFT_EXPORT gboolean weft_job_call_in_loop (WeftFunc func,
                                            gpointer data,
                                            GValue *result,
                                            GError **error);

G_END_DECLS
