/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-macros.h"

G_BEGIN_DECLS

typedef struct _WeftFuture WeftFuture;
typedef struct _WeftLoop WeftLoop;
typedef struct _WeftTask WeftTask;

/**
 * WeftFunc:
 * @data: (closure): the data given with the function
 * @error: return location for an error; never `NULL`
 *
 * The body of a task or of a thread job. It sets its result, if it has one,
 * with [func@Weft.return_value] or a typed form of it.
 *
 * Returns: `TRUE` on success, `FALSE` with @error set on failure
 */
typedef gboolean (*WeftFunc) (gpointer data, GError **error);

/**
 * WeftCallback:
 * @data: (closure): the data given with the function
 *
 * A function that a loop calls.
 */
typedef void (*WeftCallback) (gpointer data);

/**
 * WEFT_FOREVER:
 *
 * A duration or a deadline that never passes.
 */
#define WEFT_FOREVER G_GINT64_CONSTANT (0x7fffffffffffffff) /* the scanner cannot read G_MAXINT64 */

G_END_DECLS
