/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-ticker.h"

#include "weft-error-private.h"
#include "weft-wait-private.h"

/**
 * WeftTicker:
 *
 * A series of moments at a fixed interval. Tick number n is due n intervals
 * after the start, however long the work between ticks takes, so it never
 * drifts. Ticks that were missed are skipped rather than delivered in a burst.
 *
 * A ticker has no timer while nobody waits for it. It belongs to the loop that
 * is current when it is made, and to that loop's thread.
 */
struct _WeftTicker
{
  GObject parent_instance;

  WeftLoop *loop;
  GTimeSpan interval;
  gint64 start;
  gint64 last_tick;
  WeftTimer timer;
  WeftList waiters;
};

typedef struct
{
  WeftWaiter waiter;
  WeftTicker *ticker;
  gint64 tick; /* 0 if the wait was refused */
} TickWait;

G_DEFINE_FINAL_TYPE (WeftTicker, weft_ticker, G_TYPE_OBJECT)

static gint64
get_due_tick (WeftTicker *self)
{
  return (weft_loop_get_time (self->loop) - self->start) / self->interval;
}

static void
fire (WeftTimer *timer)
{
  WeftTicker *self = weft_container_of (timer, WeftTicker, timer);
  WeftLink *link;

  self->last_tick = MAX (get_due_tick (self), self->last_tick + 1);
  while ((link = weft_list_pop (&self->waiters)) != NULL)
    {
      TickWait *wait = weft_container_of (link, TickWait, waiter.link);

      wait->tick = self->last_tick;
      weft_waiter_wake (&wait->waiter);
    }
}

static void
start_timer (WeftTicker *self)
{
  gint64 last = self->start + self->last_tick * self->interval;

  weft_loop_start_timer (self->loop, &self->timer, weft_clock_add (last, self->interval), fire);
}

/* An overdue tick goes through the timer too, so that everybody who waits for it gets it. */
static gboolean
tick_begin (WeftWaiter *waiter)
{
  WeftTicker *self = ((TickWait *) waiter)->ticker;

  if (waiter->loop != self->loop)
    return TRUE;

  if (weft_list_is_empty (&self->waiters))
    start_timer (self);
  weft_list_append (&self->waiters, &waiter->link);
  return FALSE;
}

static gboolean
tick_abort (WeftWaiter *waiter)
{
  WeftTicker *self = ((TickWait *) waiter)->ticker;

  if (!weft_list_holds (&self->waiters, &waiter->link))
    return FALSE;

  weft_list_remove (&self->waiters, &waiter->link);
  if (weft_list_is_empty (&self->waiters))
    weft_loop_stop_timer (self->loop, &self->timer);
  return TRUE;
}

static gboolean
check_tick (TickWait *wait, GError **error)
{
  return wait->tick > 0 ||
         weft_fail (error, WEFT_ERROR_INVALID_STATE, _ ("The ticker belongs to another loop"));
}

static gboolean
tick_finish (WeftWaiter *waiter, GValue *result, GError **error)
{
  TickWait *wait = (TickWait *) waiter;

  if (!check_tick (wait, error))
    return FALSE;

  g_value_set_int64 (g_value_init (result, G_TYPE_INT64), wait->tick);
  return TRUE;
}

static void
tick_clear (WeftWaiter *waiter)
{
  g_object_unref (((TickWait *) waiter)->ticker);
}

static const WeftWaiterFuncs tick_funcs = {
  .name = N_ ("a tick"),
  .begin = tick_begin,
  .abort = tick_abort,
  .finish = tick_finish,
  .clear = tick_clear,
};

static void
weft_ticker_finalize (GObject *object)
{
  weft_loop_release (WEFT_TICKER (object)->loop);

  G_OBJECT_CLASS (weft_ticker_parent_class)->finalize (object);
}

static void
weft_ticker_class_init (WeftTickerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_ticker_finalize;
}

static void
weft_ticker_init (WeftTicker *self)
{
  self->loop = weft_loop_hold (weft_loop_get_current ());
  self->interval = G_TIME_SPAN_SECOND;
  self->start = weft_loop_get_time (self->loop);
}

/**
 * weft_ticker_new:
 * @interval: the time between ticks, above 0
 *
 * Makes a ticker that starts now, so that tick 1 is due after @interval.
 *
 * Returns: (transfer full): the ticker
 */
WeftTicker *
weft_ticker_new (GTimeSpan interval)
{
  WeftTicker *self;

  g_return_val_if_fail (interval > 0, NULL);

  self = g_object_new (WEFT_TYPE_TICKER, NULL);
  self->interval = interval;
  return self;
}

/**
 * weft_ticker_get_interval:
 * @self: a ticker
 *
 * Gets the time between ticks.
 *
 * Returns: the interval
 */
GTimeSpan
weft_ticker_get_interval (WeftTicker *self)
{
  g_return_val_if_fail (WEFT_IS_TICKER (self), 0);

  return self->interval;
}

/**
 * weft_ticker_reset:
 * @self: a ticker
 *
 * Starts again from now and from tick 1, also for those who are waiting.
 */
void
weft_ticker_reset (WeftTicker *self)
{
  g_return_if_fail (WEFT_IS_TICKER (self));

  self->start = weft_loop_get_time (self->loop);
  self->last_tick = 0;
  if (!weft_list_is_empty (&self->waiters))
    start_timer (self);
}

/**
 * weft_ticker_wait: (skip)
 * @self: a ticker
 * @tick: (out) (optional): gets the number of the tick; a gap shows missed ones
 * @error: return location for an error
 *
 * Suspends until the next tick, or gives the latest one if that is overdue.
 * Everybody who waits gets the same tick. Cancellation ends the wait, and leaves
 * the ticker as it is.
 *
 * Returns: whether the tick came
 */
gboolean
weft_ticker_wait (WeftTicker *self, gint64 *tick, GError **error)
{
  TickWait wait = { .ticker = self };
  gboolean ticked;

  g_return_val_if_fail (WEFT_IS_TICKER (self), FALSE);

  g_object_ref (self);
  ticked = weft_waiter_wait (&wait.waiter, &tick_funcs, error) && check_tick (&wait, error);
  g_object_unref (self);

  if (ticked && tick != NULL)
    *tick = wait.tick;
  return ticked;
}

/**
 * weft_ticker_wait_future:
 * @self: a ticker
 *
 * Starts [method@Weft.Ticker.wait]. Cancelling the future leaves the ticker as
 * it is.
 *
 * Returns: (transfer full): a future for the number of the tick, a `gint64`
 */
WeftFuture *
weft_ticker_wait_future (WeftTicker *self)
{
  TickWait wait = { .ticker = self };

  g_return_val_if_fail (WEFT_IS_TICKER (self), NULL);

  g_object_ref (self);
  return weft_waiter_start (&wait.waiter, sizeof wait, &tick_funcs);
}
