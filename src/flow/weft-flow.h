/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future.h"

G_BEGIN_DECLS

/**
 * WeftFutureFunc:
 * @data: (closure): the data given with the function
 *
 * Starts a piece of work. It runs on the loop's thread, outside any task, and
 * does not suspend. Returning `NULL` fails the work with `WEFT_ERROR_FAILED`.
 *
 * Returns: (transfer full) (nullable): the future of the work
 */
typedef WeftFuture *(*WeftFutureFunc) (gpointer data);

WEFT_EXPORT WeftFuture *weft_future_get_origin (WeftFuture *self);

G_END_DECLS
