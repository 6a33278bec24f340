/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-flow.h"

G_BEGIN_DECLS

#define WEFT_TYPE_BACKOFF (weft_backoff_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftBackoff, weft_backoff, WEFT, BACKOFF, GObject)

/**
 * WeftRetryFilter:
 * @failed: the attempt, which has failed
 * @attempt: its number, from 1
 * @data: (closure): the data given with the function
 *
 * Decides whether a failure is worth another attempt.
 *
 * Returns: `TRUE` to try again
 */
typedef gboolean (*WeftRetryFilter) (WeftFuture *failed, guint attempt, gpointer data);

WEFT_EXPORT WeftBackoff *
weft_backoff_new (guint max_attempts, GTimeSpan first_delay, GTimeSpan max_delay);
WEFT_EXPORT void weft_backoff_set_factor (WeftBackoff *self, double factor);
WEFT_EXPORT void weft_backoff_set_jitter (WeftBackoff *self, double jitter);
WEFT_EXPORT void weft_backoff_set_filter (WeftBackoff *self,
                                          WeftRetryFilter filter,
                                          gpointer data,
                                          GDestroyNotify notify);
WEFT_EXPORT GTimeSpan weft_backoff_get_delay (WeftBackoff *self, guint attempt);

WEFT_EXPORT WeftFuture *
weft_retry_future (WeftBackoff *backoff, WeftFutureFunc func, gpointer data, GDestroyNotify notify);
WEFT_EXPORT gboolean
weft_retry (WeftBackoff *backoff, WeftFunc func, gpointer data, GValue *result, GError **error);

G_END_DECLS
