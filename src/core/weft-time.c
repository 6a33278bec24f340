/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A loop's clock and timers. */

#include "weft-loop-private.h"

/* Timers also change outside slices: from another source's prepare function, or under a foreign
 * main loop that has already asked GLib how long to sleep. */
static void
note_change (WeftLoop *self)
{
  if (G_UNLIKELY (atomic_load_explicit (&self->sleeping, memory_order_relaxed)))
    {
      self->sleeping = FALSE;
      weft_loop_wake (self);
    }
}

void
weft_loop_start_timer (WeftLoop *self, WeftTimer *timer, gint64 time, WeftTimerFunc fire)
{
  weft_loop_stop_timer (self, timer);
  timer->fire = fire;
  weft_heap_insert (&self->timers, timer, time);
  note_change (self);
}

gboolean
weft_loop_stop_timer (WeftLoop *self, WeftTimer *timer)
{
  if (!weft_timer_is_running (timer))
    return FALSE;

  weft_heap_remove (&self->timers, timer);

  return TRUE;
}

/**
 * weft_loop_get_time:
 * @self: a loop
 *
 * Reads the loop's clock. It equals [func@GLib.get_monotonic_time] unless the
 * loop has been on a virtual clock. Any thread.
 *
 * Returns: the time, in microseconds
 */
gint64
weft_loop_get_time (WeftLoop *self)
{
  g_return_val_if_fail (WEFT_IS_LOOP (self), 0);

  return self->clock_value + (self->clock == WEFT_CLOCK_REAL ? g_get_monotonic_time () : 0);
}

/**
 * weft_loop_get_clock:
 * @self: a loop
 *
 * Gets the clock that the loop's timers follow. The loop's thread.
 *
 * Returns: the clock
 */
WeftClock
weft_loop_get_clock (WeftLoop *self)
{
  g_return_val_if_fail (WEFT_IS_LOOP (self), WEFT_CLOCK_REAL);

  return self->clock;
}

/**
 * weft_loop_set_clock:
 * @self: a loop
 * @clock: the clock
 *
 * Changes the clock. The time carries on from where it stood, so timers keep
 * what they had left. GLib's own timeouts stay on the real clock.
 *
 * The loop's thread, while no other thread uses the loop.
 */
void
weft_loop_set_clock (WeftLoop *self, WeftClock clock)
{
  gint64 now;

  g_return_if_fail (WEFT_IS_LOOP (self));

  if (clock == self->clock)
    return;

  now = weft_loop_get_time (self);
  self->clock = clock;
  self->clock_value = now - (clock == WEFT_CLOCK_REAL ? g_get_monotonic_time () : 0);
  note_change (self);
}

/**
 * weft_loop_advance:
 * @self: a loop on a virtual clock
 * @duration: how far, in microseconds
 *
 * Moves a virtual clock forward, stopping at each timer on the way to run the
 * loop until it is idle.
 *
 * Called from a task or a callback it runs nothing: the clock jumps, as if the
 * caller had blocked for @duration. The loop's thread.
 */
void
weft_loop_advance (WeftLoop *self, GTimeSpan duration)
{
  WeftClock clock;
  gint64 target;

  g_return_if_fail (WEFT_IS_LOOP (self));
  g_return_if_fail (self->clock != WEFT_CLOCK_REAL);
  g_return_if_fail (duration >= 0);

  clock = self->clock;
  target = MIN (weft_clock_add (self->clock_value, duration), G_MAXINT64 - 1);
  if (weft_thread.frame.loop == self)
    {
      self->clock_value = target;
      return;
    }

  self->clock = WEFT_CLOCK_MANUAL;
  weft_loop_run_until_idle (self);
  while (self->clock_value < target)
    {
      self->clock_value =
          CLAMP (weft_heap_get_deadline (&self->timers), self->clock_value + 1, target);
      weft_loop_run_until_idle (self);
    }
  self->clock = clock;
}
