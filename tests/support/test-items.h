/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "test-support.h"

/* For tests that pass integers around, from a task on a virtual clock. */

#define TEST_INT(n) (&(GValue){ .g_type = G_TYPE_INT, .data = { { .v_int = (n) } } })

/* Asserts that @call, which sets the variable `error`, fails with this error. */
#define test_assert_fails(call, domain, code)                                                      \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (GError) error = NULL;                                                               \
                                                                                                   \
    g_assert_false (call);                                                                         \
    g_assert_error (error, domain, code);                                                          \
  }                                                                                                \
  G_STMT_END

#define test_assert_ok(call)                                                                       \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (GError) error = NULL;                                                               \
    gboolean succeeded = (call);                                                                   \
                                                                                                   \
    g_assert_no_error (error);                                                                     \
    g_assert_true (succeeded);                                                                     \
  }                                                                                                \
  G_STMT_END

/* Lets everything else run until it waits: the clock only jumps when the loop is idle. */
static inline void
test_settle (void)
{
  test_assert_ok (weft_sleep (1, &error));
}

/* Awaits and drops @future. */
static inline gboolean
test_finish (gpointer future, GError **error)
{
  return weft_await_take (future, NULL, error);
}

static inline int
test_finish_int (gpointer future)
{
  GValue result = G_VALUE_INIT;

  test_assert_ok (weft_await_take (future, &result, &error));
  return g_value_get_int (&result);
}

/* Cancels @future, and checks that it ends that way. */
static inline void
test_finish_cancelled (gpointer future)
{
  weft_future_cancel (future);
  test_assert_fails (test_finish (future, &error), G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static inline int
test_receive (WeftChannel *channel)
{
  int item = 0;

  test_assert_ok (weft_channel_receive_int (channel, &item, &error));
  return item;
}

/* A WeftFunc that returns the next integer from a channel. */
static inline gboolean
test_receive_one (gpointer channel, GError **error)
{
  int item;

  return weft_channel_receive_int (channel, &item, error) && weft_return_int (item);
}

typedef struct
{
  WeftFunc func;
  gpointer data;
  gboolean own_loop;
  GThread *thread;
  WeftFuture *done;
} TestRunner;

static inline gpointer
test_runner_main (gpointer data)
{
  TestRunner *runner = data;

  if (runner->own_loop)
    {
      g_autoptr (GMainContext) context = g_main_context_new ();
      g_autoptr (WeftTask) task = NULL;

      g_main_context_push_thread_default (context);
      task = weft_spawn (runner->func, runner->data, NULL);
      test_assert_ok (
          weft_loop_run_until_complete (weft_loop_get_current (), WEFT_FUTURE (task), &error));
      test_assert_ok (weft_loop_close (weft_loop_get_current (), WEFT_FOREVER, &error));
      g_main_context_pop_thread_default (context);
    }
  else
    {
      test_assert_ok (runner->func (runner->data, &error));
    }

  weft_future_set_result (runner->done, NULL);
  return NULL;
}

/* Runs @func on a new thread: as a task of a loop there, or else blocking. */
static inline TestRunner *
test_run_elsewhere (WeftFunc func, gpointer data, gboolean own_loop)
{
  TestRunner *runner = g_new (TestRunner, 1);

  *runner = (TestRunner){ func, data, own_loop, .done = weft_future_new () };
  runner->thread = g_thread_new ("runner", test_runner_main, runner);
  return runner;
}

static inline void
test_join (TestRunner *runner)
{
  test_assert_ok (weft_await (runner->done, &error));
  g_thread_join (runner->thread);
  g_object_unref (runner->done);
  g_free (runner);
}

/* A WeftFunc that drops a reference. */
static inline gboolean
test_unref (gpointer object, GError **error)
{
  g_object_unref (object);
  return TRUE;
}
