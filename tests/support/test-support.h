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
