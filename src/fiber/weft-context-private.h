/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

/* A function on a stack of its own, which can be left and entered again. */
typedef struct _WeftContext WeftContext;
typedef void (*WeftContextFunc) (gpointer data);

/* Takes a guarded stack of at least @stack_size bytes (0 for the default) from the pool. Fails
 * with WEFT_ERROR_NO_RESOURCES. @func starts at the first resume. */
WeftContext *
weft_context_new (gsize stack_size, WeftContextFunc func, gpointer data, GError **error);

/* Runs @context until it suspends or its function returns. May be called from another context. */
void weft_context_resume (WeftContext *context);

/* Returns from the running @context to whoever resumed it. */
void weft_context_suspend (WeftContext *context);

/* Returns the stack to the pool. The function must have returned. */
void weft_context_free (WeftContext *context);

/* Spends about @duration on giving back the memory of all but a few pooled stacks, and returns
 * whether there is more to give back. With 0 it only asks, which costs a load and a branch. */
gboolean weft_context_trim (GTimeSpan duration);
