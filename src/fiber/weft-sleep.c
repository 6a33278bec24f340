/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-sleep.h"

#include "weft-await.h"
#include "weft-error-private.h"
#include "weft-fiber-private.h"

typedef struct
{
  WeftWaiter waiter;
  WeftTimer timer;
  gint64 time; /* G_MININT64 for the loop's next turn */
} Sleep;

static void
sleep_expire (WeftTimer *timer)
{
  weft_waiter_wake (&weft_container_of (timer, Sleep, timer)->waiter);
}

static gboolean
sleep_begin (WeftWaiter *waiter)
{
  Sleep *sleep = (Sleep *) waiter;

  if (sleep->time == G_MININT64 && weft_thread.frame.loop == waiter->loop)
    weft_loop_schedule_yielded (waiter->loop, waiter->lane, &waiter->work);
  else if (sleep->time == G_MININT64)
    weft_waiter_wake (waiter);
  else
    weft_loop_start_timer (waiter->loop, &sleep->timer, sleep->time, sleep_expire);

  return FALSE;
}

static gboolean
sleep_abort (WeftWaiter *waiter)
{
  return weft_loop_stop_timer (waiter->loop, &((Sleep *) waiter)->timer);
}

static const WeftWaiterFuncs sleep_funcs = {
  .name = N_ ("a timer"),
  .begin = sleep_begin,
  .abort = sleep_abort,
};

static gint64
time_after (WeftLoop *loop, GTimeSpan duration)
{
  return duration > 0 ? weft_clock_add (weft_loop_get_time (loop), duration) : G_MININT64;
}

/**
 * weft_sleep: (skip)
 * @duration: how long, in microseconds; zero or less is a [func@Weft.yield]
 * @error: return location for an error
 *
 * Suspends the running task for at least @duration on its loop's clock. Only in a fiber.
 *
 * Returns: `FALSE` if the sleep was cancelled
 */
gboolean
weft_sleep (GTimeSpan duration, GError **error)
{
  if (duration <= 0 || weft_thread.frame.loop == NULL)
    return weft_yield (error);

  return weft_sleep_until (time_after (weft_thread.frame.loop, duration), error);
}

/**
 * weft_sleep_until: (skip)
 * @time: a time on the clock of [method@Weft.Loop.get_time]
 * @error: return location for an error
 *
 * Suspends the running task until @time. Only in a fiber.
 *
 * Returns: `FALSE` if the sleep was cancelled
 */
gboolean
weft_sleep_until (gint64 time, GError **error)
{
  Sleep sleep = { .time = time };

  return weft_waiter_wait (&sleep.waiter, &sleep_funcs, error);
}

/**
 * weft_sleep_future:
 * @duration: how long, in microseconds; zero or less waits as [func@Weft.yield] does
 *
 * Starts a sleep on the current loop. Cancelling the future ends it. Any thread.
 *
 * Returns: (transfer full): a future that succeeds, with no result, after @duration
 */
WeftFuture *
weft_sleep_future (GTimeSpan duration)
{
  return weft_sleep_until_future (time_after (weft_loop_get_current (), duration));
}

/**
 * weft_sleep_until_future:
 * @time: a time on the clock of [method@Weft.Loop.get_time]
 *
 * Starts a sleep on the current loop. Cancelling the future ends it. Any thread.
 *
 * Returns: (transfer full): a future that succeeds, with no result, at @time
 */
WeftFuture *
weft_sleep_until_future (gint64 time)
{
  Sleep sleep = { .time = time };

  return weft_waiter_start (&sleep.waiter, sizeof sleep, &sleep_funcs);
}
