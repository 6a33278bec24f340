/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <errno.h>
#include <signal.h>

#include "test-support.h"

/* Holds thread jobs until the test opens it. All zeros is a closed gate. */
typedef struct
{
  GMutex lock;
  GCond changed;
  gboolean open;
  int arrived;
} Gate;

/* Sleeps in short steps until @condition holds; the test's time limit is the only deadline. */
#define test_wait_until(condition)                                                                 \
  while (!(condition))                                                                             \
  g_assert_true (weft_sleep (G_TIME_SPAN_MILLISECOND, NULL))

/* A WeftFunc that ignores cancellation. */
static inline gboolean
gate_pass (gpointer data, GError **error)
{
  Gate *gate = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gate->lock);

  g_atomic_int_inc (&gate->arrived);
  while (!gate->open)
    g_cond_wait (&gate->changed, &gate->lock);

  return TRUE;
}

static inline void
gate_open (Gate *gate)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gate->lock);

  gate->open = TRUE;
  g_cond_broadcast (&gate->changed);
}

static inline void
gate_await_arrivals (Gate *gate, int count)
{
  test_wait_until (g_atomic_int_get (&gate->arrived) >= count);
}

static inline GPtrArray *
gate_fill (Gate *gate, WeftExecutor *executor, guint count)
{
  GPtrArray *jobs = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < count; i++)
    g_ptr_array_add (jobs, weft_run_in_executor (executor, gate_pass, gate, NULL));

  return jobs;
}

static inline void
gate_release (Gate *gate, GPtrArray *jobs)
{
  gate_open (gate);
  for (guint i = 0; i < jobs->len; i++)
    g_assert_true (weft_await (jobs->pdata[i], NULL));
}

/* Awaits @future, which it drops and which must fail. Gives the message. */
static inline char *
await_failure (WeftFuture *future, GQuark domain, int code)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (weft_await_take (future, NULL, &error));
  g_assert_error (error, domain, code);

  return g_strdup (error->message);
}

#define assert_fails(future, domain, code) g_free (await_failure (future, domain, code))

#define assert_fails_saying(future, domain, code, pattern)                                         \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *message = await_failure (future, domain, code);                               \
    if (!g_pattern_match_simple (pattern, message))                                                \
      g_assert_cmpstr (message, ==, pattern);                                                      \
  }                                                                                                \
  G_STMT_END

static inline void
assert_succeeds (WeftFuture *future)
{
  g_autoptr (GError) error = NULL;

  weft_await_take (future, NULL, &error);
  g_assert_no_error (error);
}

/* Whether there is such a process, and it is more than a zombie. */
static inline gboolean
is_running (int pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/stat", pid);
  g_autofree char *stat = NULL;

  return g_file_get_contents (path, &stat, NULL, NULL) && strstr (stat, ") Z ") == NULL;
}

#define assert_reaped(pid) g_assert_true (kill (pid, 0) < 0 && errno == ESRCH)

static inline guint
count_descriptors (void)
{
  g_autoptr (GDir) dir = g_dir_open ("/proc/self/fd", 0, NULL);
  guint count = 0;

  while (g_dir_read_name (dir) != NULL)
    count++;

  return count;
}
