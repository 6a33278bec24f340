/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-await.h"
#include "weft-error-private.h"
#include "weft-fiber-private.h"

/* The direct form of an operation whose outcome is made by the functions of its future form.
 * @result is left unset if the operation has no value. */
static inline gboolean
weft_waiter_run (WeftWaiter *waiter, const WeftWaiterFuncs *funcs, GValue *result, GError **error)
{
  gboolean ok = weft_waiter_wait (waiter, funcs, error) && funcs->finish (waiter, result, error);

  funcs->clear (waiter);
  return ok;
}

/* What an await does when it has nothing to wait for: fails in a cancelled task, and lets others
 * run if the slice is over. */
static inline gboolean
weft_checkpoint (GError **error)
{
  WeftTask *task = weft_fiber_get_task (error);

  if (task == NULL)
    return FALSE;

  return (!weft_task_is_cancelled_here (task) && !weft_loop_slice_is_over (task->loop)) ||
         weft_yield (error);
}

/* Moves the error at @stored, if there is one, to @error. Returns whether there was none. */
static inline gboolean
weft_pass_error (GError **stored, GError **error)
{
  if (G_LIKELY (*stored == NULL))
    return TRUE;

  g_propagate_error (error, g_steal_pointer (stored));
  return FALSE;
}

/* Sets "@what: <the text of @code>" as a GIOError. Returns FALSE. */
static inline gboolean
weft_fail_errno (GError **error, int code, const char *what)
{
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), "%s: %s", what, g_strerror (code));
  return FALSE;
}

/* Has the context of @loop call @func when @source is ready. */
static inline void
weft_attach_source (WeftLoop *loop, GSource *source, GSourceFunc func, gpointer data)
{
  g_source_set_callback (source, func, data, NULL);
  g_source_attach (source, weft_loop_get_context (loop));
}

static inline void
weft_clear_source (GSource **source)
{
  if (*source == NULL)
    return;

  g_source_destroy (*source);
  g_clear_pointer (source, g_source_unref);
}
