/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <weft.h>

/* Each test runs on a context and a loop of its own, which is closed afterwards. A task that is
 * left behind, or a failure that nobody observed, fails the test. */
void test_add (const char *path, WeftClock clock, GTestFunc func);

/* The same, with @func as the body of a task, so that it can await. */
void test_add_task (const char *path, WeftClock clock, GTestFunc func);

/* Collects the loop's reports of unobserved failures, as "name: message", instead of failing.
 * The array lives as long as the loop. */
GPtrArray *test_capture_reports (void);

/* A GDestroyNotify or WeftCallback that counts its calls in the int that @data points to. */
void test_count (gpointer data);

/* A WeftFunc that sleeps until it is cancelled. */
gboolean test_sleep_forever (gpointer data, GError **error);

/* A WeftFunc that fails with G_IO_ERROR_FAILED and the message @data. */
gboolean test_fail (gpointer data, GError **error);

/* Notes @text on the running test's trail, which test_assert_trail() compares, with a space between
 * notes, and empties. A WeftCallback; the loop's thread only. */
void test_note (gpointer text);
char *test_take_trail (void);

#define test_assert_trail(expected)                                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *trail = test_take_trail ();                                                   \
    g_assert_cmpstr (trail, ==, expected);                                                         \
  }                                                                                                \
  G_STMT_END

/* Checks the error in the variable @error and clears it. */
#define test_assert_error(error, domain, code)                                                     \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_assert_error (error, domain, code);                                                          \
    g_clear_error (&(error));                                                                      \
  }                                                                                                \
  G_STMT_END

#define test_assert_cancelled(error) test_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED)

/* Runs the current loop until it is idle. */
void test_drain (void);
