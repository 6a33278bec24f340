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
