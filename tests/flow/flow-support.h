/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "test-support.h"

#define MS G_TIME_SPAN_MILLISECOND

/* A scripted piece of work: it takes @delay, and then returns @value or fails with @failure. If it
 * is cancelled it takes @cleanup to stop, and with @stubborn goes on to its outcome even so. */
typedef struct
{
  GTimeSpan delay;
  int value;
  const char *failure;
  GTimeSpan cleanup;
  gboolean stubborn;

  int starts;
  int ends;
  int releases;
  gboolean cancelled;
  gint64 started_at;
} Work;

static inline gint64
now (void)
{
  return weft_loop_get_time (weft_loop_get_current ());
}

static inline void
pause_for (GTimeSpan duration)
{
  g_auto (WeftScope) shield = WEFT_SCOPE_INIT;

  weft_scope_enter_shielded (&shield, WEFT_FOREVER);
  g_assert_true (weft_sleep (duration, NULL));
  g_assert_true (weft_scope_leave (&shield, NULL));
}

static inline gboolean
work_body (gpointer data, GError **error)
{
  Work *work = data;

  work->starts++;
  work->started_at = now ();
  work->cancelled = !weft_sleep (work->delay, NULL);
  if (work->cancelled)
    pause_for (work->cleanup);
  work->ends++;

  if (work->cancelled && !work->stubborn)
    return weft_check_cancelled (error);
  if (work->failure == NULL)
    return weft_return_int (work->value);

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, work->failure);

  return FALSE;
}

static inline void
work_release (gpointer work)
{
  ((Work *) work)->releases++;
}

static inline WeftFuture *
work_start (gpointer work)
{
  return WEFT_FUTURE (weft_spawn (work_body, work, NULL));
}

static inline GPtrArray *
work_start_all (Work *works, guint n_works)
{
  GPtrArray *futures = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < n_works; i++)
    g_ptr_array_add (futures, work_start (&works[i]));

  return futures;
}

#define FUTURES(array) (WeftFuture **) (array)->pdata, (array)->len

static inline WeftFuture *
new_int_future (int value)
{
  WeftFuture *future = weft_future_new ();

  weft_future_set_int (future, value);

  return future;
}

static inline int
await_int (WeftFuture *future)
{
  g_autoptr (GError) error = NULL;

  weft_await (future, &error);
  g_assert_no_error (error);

  return weft_future_get_int (future, NULL);
}

static inline void
await_error (WeftFuture *future, GQuark domain, int code)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (weft_await (future, &error));
  g_assert_error (error, domain, code);
}

static inline void
await_cancelled (WeftFuture *future)
{
  await_error (future, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static inline void
await_failure (WeftFuture *future, const char *message)
{
  await_error (future, G_IO_ERROR, G_IO_ERROR_FAILED);
  g_assert_cmpstr (weft_future_get_error (future)->message, ==, message);
}

/* Waits out the time that a failure has to be observed. */
static inline void
assert_one_report (GPtrArray *reports, const char *message)
{
  pause_for (G_TIME_SPAN_SECOND);
  g_assert_cmpuint (reports->len, ==, 1);
  g_assert_true (g_str_has_suffix (reports->pdata[0], message));
}

/* Calls @func with @data on another thread, and waits for it to return. */
#define call_in_thread(func, data)                                                                 \
  g_thread_join (g_thread_new ("canceller", (GThreadFunc) (GCallback) (func), (data)))
