/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "flow-support.h"

static gboolean
succeed_at_third (gpointer data, GError **error)
{
  Work *work = data;

  work->failure = work->starts < 2 ? "bad" : NULL;

  return work_body (work, error);
}

static WeftBackoff *
new_exact_backoff (guint attempts)
{
  WeftBackoff *backoff = weft_backoff_new (attempts, 100 * MS, 500 * MS);

  weft_backoff_set_jitter (backoff, 0);

  return backoff;
}

static void
test_waits_longer_each_time (void)
{
  g_autoptr (WeftBackoff) backoff = new_exact_backoff (5);
  g_auto (GValue) result = G_VALUE_INIT;
  Work work = { 0, 7 };
  gint64 start = now ();

  g_assert_true (weft_retry (backoff, succeed_at_third, &work, &result, NULL));
  g_assert_cmpint (g_value_get_int (&result), ==, 7);
  g_assert_cmpint (now () - start, ==, 300 * MS);
}

static void
test_gives_up_with_the_last_failure (void)
{
  Work work = { MS, .failure = "bad" };
  g_autoptr (WeftFuture) retry = weft_retry_future (NULL, work_start, &work, work_release);

  await_failure (retry, "bad");
  g_assert_cmpint (work.starts, ==, 3);
  g_assert_cmpint (work.releases, ==, 1);
}

static gboolean
allow_only_first (WeftFuture *failed, guint attempt, gpointer data)
{
  g_assert_nonnull (weft_future_get_error (failed));

  return attempt == 1;
}

static void
test_filter_stops_it (void)
{
  WeftBackoff *backoff = new_exact_backoff (0);
  Work work = { MS, .failure = "bad" };
  g_autoptr (WeftFuture) retry = NULL;
  int releases = 0;

  weft_backoff_set_filter (backoff, allow_only_first, &releases, test_count);
  retry = weft_retry_future (backoff, work_start, &work, NULL);
  g_object_unref (backoff);
  await_failure (retry, "bad");
  g_assert_cmpint (work.starts, ==, 2);
  g_assert_cmpint (releases, ==, 1);
}

static void
test_cancelling_ends_the_pause (void)
{
  g_autoptr (WeftBackoff) backoff = new_exact_backoff (0);
  Work work = { 0, .failure = "bad" };
  g_autoptr (WeftFuture) retry = weft_retry_future (backoff, work_start, &work, NULL);
  gint64 start = now ();

  pause_for (150 * MS);
  call_in_thread (weft_future_cancel, retry);
  await_cancelled (retry);
  g_assert_cmpint (work.starts, ==, 2);
  g_assert_cmpint (now () - start, ==, 150 * MS);
}

static WeftFuture *
return_nothing (gpointer data)
{
  return NULL;
}

static void
test_missing_future_is_a_failure (void)
{
  g_autoptr (WeftFuture) retry = weft_retry_future (NULL, return_nothing, NULL, NULL);

  await_error (retry, WEFT_ERROR, WEFT_ERROR_FAILED);
}

static void
test_delays_keep_within_bounds (void)
{
  g_autoptr (WeftBackoff) backoff = new_exact_backoff (0);
  g_autoptr (WeftBackoff) endless = weft_backoff_new (0, 1, WEFT_FOREVER);
  g_autoptr (WeftBackoff) none = weft_backoff_new (0, 0, MS);
  GTimeSpan low = G_MAXINT64, high = 0;

  weft_backoff_set_factor (backoff, 1.5);
  g_assert_cmpint (weft_backoff_get_delay (backoff, 3), ==, 225 * MS);
  g_assert_cmpint (weft_backoff_get_delay (backoff, G_MAXUINT), ==, 500 * MS);
  g_assert_cmpint (weft_backoff_get_delay (endless, G_MAXUINT), >=, WEFT_FOREVER / 2);
  g_assert_cmpint (weft_backoff_get_delay (none, G_MAXUINT), ==, 0);

  weft_backoff_set_jitter (backoff, 0.25);
  for (int i = 0; i < 1000; i++)
    {
      GTimeSpan delay = weft_backoff_get_delay (backoff, 1);

      low = MIN (low, delay);
      high = MAX (high, delay);
    }
  g_assert_true (low >= 75 * MS && low < 80 * MS);
  g_assert_true (high > 95 * MS && high <= 100 * MS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/retry/waits-longer-each-time", WEFT_CLOCK_AUTO, test_waits_longer_each_time);
  test_add_task ("/retry/gives-up-with-the-last-failure", WEFT_CLOCK_AUTO,
                 test_gives_up_with_the_last_failure);
  test_add_task ("/retry/filter-stops-it", WEFT_CLOCK_AUTO, test_filter_stops_it);
  test_add_task ("/retry/cancelling-ends-the-pause", WEFT_CLOCK_AUTO,
                 test_cancelling_ends_the_pause);
  test_add_task ("/retry/missing-future-is-a-failure", WEFT_CLOCK_AUTO,
                 test_missing_future_is_a_failure);
  test_add_task ("/retry/delays-keep-within-bounds", WEFT_CLOCK_AUTO,
                 test_delays_keep_within_bounds);

  return g_test_run ();
}
