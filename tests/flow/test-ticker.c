/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "test-items.h"

static gint64
now (void)
{
  return weft_loop_get_time (weft_loop_get_current ());
}

static gint64
wait_tick (WeftTicker *ticker)
{
  gint64 tick = 0;

  test_assert_ok (weft_ticker_wait (ticker, &tick, &error));
  return tick;
}

static gint64
finish_tick (WeftFuture *future)
{
  GValue tick = G_VALUE_INIT;

  test_assert_ok (weft_await_take (future, &tick, &error));
  return g_value_get_int64 (&tick);
}

static void
test_no_drift (void)
{
  g_autoptr (WeftTicker) ticker = weft_ticker_new (100);
  gint64 start = now ();

  for (gint64 i = 1; i <= 1000; i++)
    {
      g_assert_cmpint (wait_tick (ticker), ==, i);
      g_assert_cmpint (now () - start, ==, i * weft_ticker_get_interval (ticker));
      test_assert_ok (weft_sleep (i % 100, &error));
    }
}

static void
test_missed (void)
{
  g_autoptr (WeftTicker) ticker = weft_ticker_new (100);
  gint64 start = now ();

  test_assert_ok (weft_sleep (350, &error));
  g_assert_cmpint (wait_tick (ticker), ==, 3);
  g_assert_cmpint (now () - start, ==, 350);
  g_assert_cmpint (wait_tick (ticker), ==, 4);
  g_assert_cmpint (now () - start, ==, 400);
}

static void
test_waiters (void)
{
  g_autoptr (WeftTicker) ticker = weft_ticker_new (100);
  g_autoptr (WeftTicker) never = weft_ticker_new (WEFT_FOREVER);
  WeftFuture *endless = weft_ticker_wait_future (never);
  WeftFuture *other;

  test_finish_cancelled (weft_ticker_wait_future (ticker));
  other = weft_ticker_wait_future (ticker);
  test_finish_cancelled (weft_ticker_wait_future (ticker));
  g_assert_cmpint (wait_tick (ticker), ==, 1);
  g_assert_cmpint (finish_tick (other), ==, 1);
  test_finish_cancelled (endless);
}

static void
test_reset (void)
{
  g_autoptr (WeftTicker) ticker = weft_ticker_new (100);
  g_autoptr (WeftGenerator) ticks = weft_generator_new_for_ticker (ticker);
  gint64 start = now ();
  WeftFuture *second;

  g_assert_cmpint (finish_tick (weft_generator_next_future (ticks)), ==, 1);
  second = weft_generator_next_future (ticks);
  test_assert_ok (weft_sleep (70, &error));
  weft_ticker_reset (ticker);
  g_assert_cmpint (finish_tick (second), ==, 1);
  g_assert_cmpint (now () - start, ==, 270);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/ticker/does-not-drift", WEFT_CLOCK_AUTO, test_no_drift);
  test_add_task ("/ticker/skips-missed-ticks", WEFT_CLOCK_AUTO, test_missed);
  test_add_task ("/ticker/waiters-are-independent", WEFT_CLOCK_AUTO, test_waiters);
  test_add_task ("/ticker/reset-moves-the-wait", WEFT_CLOCK_AUTO, test_reset);

  return g_test_run ();
}
