/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The two sources that give a loop its time.
 *
 * At default priority a busy loop would never let a frame be drawn; at idle priority a slow painter
 * would starve it. So the front source, at default priority, runs work until the budget is spent.
 * The loop is then backlogged: the front stands back, and the back source, at idle priority, runs
 * one slice each time that everything else has had its turn. If that turn does not come, the front
 * takes a longer slice of its own. */

#include "weft-loop-private.h"

#define LONGEST_WAIT (8 * G_TIME_SPAN_MILLISECOND)
#define GUARANTEED_SLICE (4 * G_TIME_SPAN_MILLISECOND)
#define TRIM_INTERVAL G_TIME_SPAN_SECOND
#define TRIM_STEP (G_TIME_SPAN_MILLISECOND / 2)
#define SPARES_KEPT 64
#define SPARES_TRIMMED_AT_ONCE 2048
#define SEAL_ROUNDS 64

typedef struct
{
  GSource source;
  WeftLoop *loop;
  gboolean orphaned;
} LoopSource;

gboolean (*_Atomic weft_loop_trim_stacks) (GTimeSpan duration);

gboolean
weft_loop_read_slice_clock (WeftLoop *self)
{
  self->last_ticks = weft_clock_get_ticks ();
  self->slice_over = g_get_monotonic_time () >= self->slice_end;

  return self->slice_over;
}

void
weft_loop_begin_slice (WeftLoop *self, WeftSlice *slice, GTimeSpan length)
{
  GMainContext *current = g_main_context_get_thread_default ();

  slice->outer = weft_thread.frame;
  slice->nested = weft_thread.frame.loop == self;
  slice->start = g_get_monotonic_time ();
  slice->pushed = NULL;

  /* GIO sends each callback to the thread-default context, which a dispatch does not set. */
  if (self->context != (current != NULL ? current : g_main_context_default ()))
    {
      slice->pushed = self->context;
      g_main_context_push_thread_default (slice->pushed);
    }

  weft_thread.frame = (WeftFrame){ .loop = self, .depth = g_main_depth () };
  atomic_store_explicit (&self->home, &weft_thread, memory_order_relaxed);
  self->slice_end = weft_clock_add (slice->start, length);
  self->slice_over = FALSE;
  self->last_ticks = weft_clock_get_ticks ();

  weft_loop_drain_inbox (self, NULL);
}

void
weft_loop_end_slice (WeftLoop *self, WeftSlice *slice)
{
  gint64 now = g_get_monotonic_time ();

  self->last_run = now;
  self->spent += now - slice->start;
  self->backlogged = self->spent >= self->budget;
  if (!slice->nested)
    self->busy_time += now - slice->start;

  /* A slice that held this one ends too. */
  self->slice_end = 0;
  self->slice_over = TRUE;

  weft_thread.frame = slice->outer;
  if (slice->pushed != NULL)
    g_main_context_pop_thread_default (slice->pushed);
}

static void
backlog_shut (WeftLoop *self, WeftBacklog *backlog)
{
  backlog->admitted = backlog->tail;
  backlog->slice_end = 0;
  weft_queue_push (&self->queue, backlog - self->backlogs, &backlog->gate);
}

/* Lets one task through. The gate keeps its place for those that were already waiting when it
 * joined the lane, but for one slice only. It is back in the lane before the task runs, since the
 * task may run a nested main loop. */
static void
backlog_open (WeftWork *gate)
{
  WeftLoop *self = weft_thread.frame.loop;
  WeftBacklog *backlog = (WeftBacklog *) gate;
  WeftWork *work = backlog->head;

  if (backlog->slice_end != 0 && backlog->slice_end != self->slice_end)
    {
      backlog_shut (self, backlog);
      return;
    }

  backlog->head = work->next;
  backlog->slice_end = self->slice_end;
  if (work != backlog->admitted)
    weft_queue_push_front (&self->queue, backlog - self->backlogs, gate);
  else if (backlog->head != NULL)
    backlog_shut (self, backlog);

  work->run (work);
}

void
weft_loop_schedule_yielded (WeftLoop *self, guint lane, WeftWork *work)
{
  WeftBacklog *backlog = &self->backlogs[lane];

  /* On a virtual clock the order must not depend on how fast the machine is. */
  if (backlog->head == NULL &&
      (!self->backlogged || self->clock != WEFT_CLOCK_REAL || weft_queue_is_empty (&self->queue)))
    {
      weft_queue_push (&self->queue, lane, work);
      return;
    }

  work->next = NULL;
  if (backlog->head != NULL)
    {
      backlog->tail = backlog->tail->next = work;
      return;
    }

  backlog->head = backlog->tail = work;
  backlog->gate.run = backlog_open;
  backlog_shut (self, backlog);
}

static gint64
loop_time_at (WeftLoop *self, gint64 real_time)
{
  return self->clock_value + (self->clock == WEFT_CLOCK_REAL ? real_time : 0);
}

static void
fire_timers (WeftLoop *self, gint64 now)
{
  while (weft_heap_get_deadline (&self->timers) <= now)
    {
      WeftTimer *timer = self->timers.entries[0].timer;

      weft_heap_remove (&self->timers, timer);
      timer->fire (timer);
      if (self->clock == WEFT_CLOCK_REAL && weft_loop_slice_is_over (self))
        break;
    }
}

/* Another look costs less than a round through GLib, which the slice has time to put off. */
static gboolean
find_more_work (WeftLoop *self)
{
  weft_loop_drain_inbox (self, NULL);
  if (weft_queue_is_empty (&self->queue))
    weft_poller_collect (self->poller);

  return !weft_queue_is_empty (&self->queue);
}

static void
run_slice (WeftLoop *self, GTimeSpan length)
{
  WeftSlice slice;

  weft_loop_begin_slice (self, &slice, length);
  fire_timers (self, loop_time_at (self, slice.start));
  if (weft_poller_is_ready (self->poller))
    weft_poller_collect (self->poller);

  while (!weft_queue_is_empty (&self->queue) || find_more_work (self))
    {
      WeftWork *work = weft_queue_pop (&self->queue);

      work->run (work);
      if (weft_loop_slice_is_over (self))
        break;
    }

  weft_loop_end_slice (self, &slice);
}

/* How long until the front source is ready, not counting descriptors. */
static GTimeSpan
front_get_wait (GSource *source)
{
  WeftLoop *self = ((LoopSource *) source)->loop;
  gint64 deadline = weft_heap_get_deadline (&self->timers);
  GTimeSpan wait;

  if (self->backlogged)
    return self->last_run + LONGEST_WAIT - g_source_get_time (source);
  if (weft_loop_has_ready_work (self))
    return 0;
  if (deadline == G_MAXINT64)
    return G_MAXINT64;

  wait = MAX (deadline, 0) - loop_time_at (self, g_source_get_time (source));

  return wait > 0 && self->clock != WEFT_CLOCK_REAL ? G_MAXINT64 : wait;
}

static gboolean
front_prepare (GSource *source, int *timeout)
{
  WeftLoop *self = ((LoopSource *) source)->loop;
  GTimeSpan wait;

  atomic_store_explicit (&self->home, &weft_thread, memory_order_relaxed);
  self->sleeping = !self->backlogged;
  wait = front_get_wait (source);
  *timeout = wait == G_MAXINT64 ? -1 : (int) MIN ((MAX (wait, 1) - 1) / 1000 + 1, G_MAXINT);

  return wait <= 0;
}

static gboolean
front_check (GSource *source)
{
  WeftLoop *self = ((LoopSource *) source)->loop;

  atomic_store_explicit (&self->sleeping, FALSE, memory_order_relaxed);

  return front_get_wait (source) <= 0 || (!self->backlogged && weft_poller_is_ready (self->poller));
}

static gboolean
front_dispatch (GSource *source, GSourceFunc callback, gpointer data)
{
  WeftLoop *self = ((LoopSource *) source)->loop;

  atomic_store_explicit (&self->sleeping, FALSE, memory_order_relaxed);
  if (g_source_get_time (source) - self->last_run >= LONGEST_WAIT)
    {
      self->spent = 0;
      run_slice (self, self->backlogged ? MAX (GUARANTEED_SLICE, self->budget) : self->budget);
    }
  else if (!self->backlogged)
    {
      run_slice (self, self->budget - self->spent);
    }

  return G_SOURCE_CONTINUE;
}

static gboolean
may_jump (WeftLoop *self)
{
  return self->clock == WEFT_CLOCK_AUTO && !weft_loop_has_ready_work (self) &&
         weft_heap_get_deadline (&self->timers) != G_MAXINT64;
}

/* Gives back a little of what a burst of work left, or with @ask_only nothing. Returns whether there
 * is more. */
static gboolean
trim_step (WeftLoop *self, gboolean ask_only)
{
  gboolean (*trim_stacks) (GTimeSpan duration) = weft_loop_trim_stacks;

  return weft_loop_trim_spares (self, SPARES_KEPT, ask_only ? 0 : SPARES_TRIMMED_AT_ONCE) ||
         (trim_stacks != NULL && trim_stacks (ask_only ? 0 : TRIM_STEP));
}

/* A loop whose bursts follow each other closely keeps what they share, and comes back for it.
 * Returns for how many milliseconds the loop may sleep. */
static int
trim (WeftLoop *self, GSource *source)
{
  GTimeSpan wait;

  if (G_LIKELY (!trim_step (self, TRUE)))
    return -1;

  wait = self->last_trim + TRIM_INTERVAL - g_source_get_time (source);
  if (wait > 0)
    return (int) (wait / G_TIME_SPAN_MILLISECOND) + 1;
  if (trim_step (self, FALSE))
    return 0;

  self->last_trim = g_source_get_time (source);

  return -1;
}

static gboolean
back_prepare (GSource *source, int *timeout)
{
  WeftLoop *self = ((LoopSource *) source)->loop;

  if (self->backlogged || may_jump (self))
    return TRUE;

  *timeout = trim (self, source);

  return FALSE;
}

static gboolean
back_dispatch (GSource *source, GSourceFunc callback, gpointer data)
{
  WeftLoop *self = ((LoopSource *) source)->loop;

  if (may_jump (self))
    self->clock_value = MAX (self->clock_value, weft_heap_get_deadline (&self->timers));

  self->spent = 0;
  run_slice (self, self->budget);

  return G_SOURCE_CONTINUE;
}

static void
leave_context (WeftLoop *self)
{
  self->front = self->back = NULL;
  weft_poller_set_source (self->poller, NULL);
  weft_loop_set_context (self, NULL);
}

/* The last moment at which a context that is being freed can still be woken. */
static void
front_destroyed (gpointer data)
{
  LoopSource *front = data;

  if (front->loop->front != &front->source)
    return;

  front->orphaned = TRUE;
  leave_context (front->loop);
}

static void
source_finalize (GSource *source)
{
  LoopSource *loop_source = (LoopSource *) source;

  if (loop_source->orphaned)
    weft_loop_close_orphan (loop_source->loop);

  weft_loop_release (loop_source->loop);
}

static GSource *
source_new (WeftLoop *self, GSourceFuncs *funcs, int priority, const char *name)
{
  GSource *source = g_source_new (funcs, sizeof (LoopSource));

  ((LoopSource *) source)->loop = weft_loop_hold (self);
  g_source_set_priority (source, priority);
  g_source_set_static_name (source, name);

  /* Otherwise a nested main loop would freeze every task. */
  g_source_set_can_recurse (source, TRUE);

  return source;
}

void
weft_loop_attach (WeftLoop *self, GMainContext *context)
{
  static GSourceFuncs front_funcs = { front_prepare, front_check, front_dispatch, source_finalize };
  static GSourceFuncs back_funcs = { back_prepare, NULL, back_dispatch, source_finalize };
  g_autoptr (GSource) front = source_new (self, &front_funcs, G_PRIORITY_DEFAULT, "Weft front");
  g_autoptr (GSource) back = source_new (self, &back_funcs, G_PRIORITY_DEFAULT_IDLE, "Weft back");

  self->front = front;
  self->back = back;
  g_source_set_callback (front, NULL, front, front_destroyed);
  weft_poller_set_source (self->poller, front);
  g_source_attach (back, context);
  g_source_attach (front, context);
}

/* Refuses new work, runs what was accepted, and takes the loop off its context. */
void
weft_loop_seal (WeftLoop *self)
{
  GSource *front = self->front;
  GSource *back = self->back;
  WeftSlice slice;

  weft_loop_begin_slice (self, &slice, 0);
  self->closed = TRUE;
  weft_loop_drain_inbox (self, &weft_loop_closed_mark);

  /* Counted in rounds, since a straggler may queue itself for ever. */
  for (int round = 0; round < SEAL_ROUNDS && !weft_queue_is_empty (&self->queue); round++)
    {
      WeftQueue queue = self->queue;

      self->queue = (WeftQueue){ 0 };
      while (!weft_queue_is_empty (&queue))
        {
          WeftWork *work = weft_queue_pop (&queue);

          work->run (work);
        }

      weft_loop_cancel_handles (self);
    }

  weft_loop_cancel_handles (self);
  weft_loop_flush_reports (self);
  weft_loop_end_slice (self, &slice);

  leave_context (self);
  g_source_destroy (front);
  g_source_destroy (back);
}
