/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The method that makes a future awaitable in JavaScript. */

#include "weft-error-private.h"
#include "weft-foreign.h"
#include "weft-task-private.h"

typedef struct
{
  WeftResultFunc on_result;
  gpointer result_data;
  GDestroyNotify result_notify;
  WeftErrorFunc on_error;
  gpointer error_data;
  GDestroyNotify error_notify;
} Reaction;

/* A binding that cannot convert an argument skips the call, and its await would never end. */
static gboolean
describes_itself (const GValue *value)
{
  GType type = G_VALUE_TYPE (value);

  if (type == G_TYPE_ARRAY || type == G_TYPE_PTR_ARRAY || type == G_TYPE_HASH_TABLE)
    return FALSE;
  if (!g_value_fits_pointer (value) || g_value_peek_pointer (value) == NULL)
    return TRUE;
  if (type == G_TYPE_STRING)
    return g_utf8_validate (g_value_get_string (value), -1, NULL);
  if (type == G_TYPE_VALUE)
    return describes_itself (g_value_get_boxed (value));

  return type == G_TYPE_GTYPE || !G_VALUE_HOLDS_POINTER (value);
}

static void
reaction_run (WeftFuture *future, gpointer data)
{
  Reaction *reaction = data;
  const GValue *result = weft_future_peek_value (future);
  g_autoptr (GError) error = NULL;

  if (weft_future_get_result (future, &error) != NULL && result != NULL &&
      !describes_itself (result))
    weft_fail (&error, WEFT_ERROR_TYPE_MISMATCH, _ ("This result of type %s can be read only in C"),
               G_VALUE_TYPE_NAME (result));

  if (error == NULL && reaction->on_result != NULL)
    reaction->on_result (result, reaction->result_data);
  else if (error != NULL && reaction->on_error != NULL)
    reaction->on_error (error, reaction->error_data);
  else if (error != NULL && !weft_error_is_cancelled (error))
    weft_loop_report_error (weft_loop_get_current (), future, error);
}

static void
reaction_free (gpointer data)
{
  g_autofree Reaction *reaction = data;

  if (reaction->result_notify != NULL)
    reaction->result_notify (reaction->result_data);
  if (reaction->error_notify != NULL)
    reaction->error_notify (reaction->error_data);
}

/**
 * weft_future_then:
 * @self: a future
 * @on_result: (nullable) (scope notified) (closure result_data) (destroy result_notify): called
 *   after a success
 * @result_data: data for @on_result
 * @result_notify: (nullable): releases @result_data
 * @on_error: (nullable) (scope notified) (closure error_data) (destroy error_notify): called
 *   after a failure; without it the failure is reported
 * @error_data: data for @on_error
 * @error_notify: (nullable): releases @error_data
 *
 * Calls one of two functions, as [method@Weft.Future.add_done_callback] would.
 * This is the method that JavaScript's `await` looks for. Like any await, it
 * starts a task that has not been started. Any thread.
 *
 * A result that only C can read goes to @on_error as `WEFT_ERROR_TYPE_MISMATCH`:
 * a pointer, a `GArray`, a `GPtrArray`, a `GHashTable`, or a string that is not UTF-8.
 */
void
weft_future_then (WeftFuture *self,
                  WeftResultFunc on_result,
                  gpointer result_data,
                  GDestroyNotify result_notify,
                  WeftErrorFunc on_error,
                  gpointer error_data,
                  GDestroyNotify error_notify)
{
  Reaction reaction = { on_result, result_data, result_notify, on_error, error_data, error_notify };

  g_return_if_fail (WEFT_IS_FUTURE (self));

  weft_future_add_done_callback (self, reaction_run, g_memdup2 (&reaction, sizeof reaction),
                                 reaction_free);
  weft_task_ensure_started (self);
}
