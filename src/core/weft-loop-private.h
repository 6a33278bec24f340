/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <stdatomic.h>

#include "weft-clock-private.h"
#include "weft-heap-private.h"
#include "weft-loop.h"
#include "weft-poller-private.h"
#include "weft-queue-private.h"
#include "weft-thread-private.h"

/* Finished futures of these kinds are used again. */
typedef enum
{
  WEFT_SPARE_NONE,
  WEFT_SPARE_PLAIN,
  WEFT_SPARE_TASK,
  WEFT_SPARE_OPERATION,
  WEFT_SPARE_JOB,
  WEFT_SPARE_FLOW,
  WEFT_N_SPARE_KINDS,
} WeftSpareKind;

/* Where tasks that yield wait while the loop is overloaded, so that a timer or a click does not
 * queue behind thousands of them. @gate stands in the lane for them all. */
typedef struct
{
  WeftWork gate;
  WeftWork *head;
  WeftWork *tail;
  WeftWork *admitted; /* the last one that was here when the gate joined the lane */
  gint64 slice_end;   /* tells the slice in which the gate opened; 0 while it is shut */
} WeftBacklog;

struct _WeftLoop
{
  GObject parent_instance;

  /* These belong to the thread that runs the loop. */
  WeftQueue queue;
  gint64 slice_end;
  guint64 last_ticks; /* when the clock was last compared with @slice_end */
  guint n_prefetched; /* queued fibers whose stacks have been prefetched */
  gboolean slice_over;
  gboolean backlogged; /* the budget is spent: other sources come first */
  WeftBacklog backlogs[WEFT_N_LANES];
  gint64 last_run; /* when the last slice ended */
  GTimeSpan spent; /* since sources of lower priority last had their turn */
  GTimeSpan budget;
  GTimeSpan busy_time;
  WeftHeap timers;
  WeftPoller *poller;
  WeftClock clock;
  _Atomic gint64 clock_value; /* the virtual time, or the real clock's offset */
  GSource *front;
  GSource *back;
  WeftList handles;
  WeftList reports;
  gint64 last_trim; /* when all that was left over had last been given back */
  gboolean timing;
  GTimeSpan slow_step;
  WeftErrorHandler error_handler;
  gpointer error_data;
  GDestroyNotify error_notify;
  atomic_int holds;

  /* These are shared with other threads. */
  GMutex lock;
  GMainContext *_Atomic context; /* not a reference; changes under @lock */
  WeftList active;               /* futures with work behind them; under @lock */
  WeftThread *_Atomic home;      /* the thread that last ran the loop */
  WeftWork *_Atomic inbox;       /* newest first */
  struct
  {
    WeftList list;
    atomic_uint length;
  } spares[WEFT_N_SPARE_KINDS];
  atomic_flag spares_busy; /* whoever finds this set does without spares */
  atomic_bool sleeping;
  atomic_bool stopping;
  atomic_bool closed;
  WeftLink link; /* among all loops */
};

/* Any thread. */

/* A reference that is cheaper than GObject's. */
static inline WeftLoop *
weft_loop_hold (WeftLoop *self)
{
  if (G_UNLIKELY (atomic_fetch_add_explicit (&self->holds, 1, memory_order_relaxed) == 0))
    g_object_ref (self);

  return self;
}

static inline void
weft_loop_release (WeftLoop *self)
{
  if (G_UNLIKELY (atomic_fetch_sub_explicit (&self->holds, 1, memory_order_acq_rel) == 1))
    g_object_unref (self);
}

gboolean weft_loop_owns_context (WeftLoop *self);

/* Whether the caller is running the loop's context now. FALSE on the main thread before its main
 * loop has started, where thread-safe calls take the same way as from any other thread. */
static inline gboolean
weft_loop_is_local (WeftLoop *self)
{
  return G_LIKELY (weft_thread.frame.loop == self) || weft_loop_owns_context (self);
}

/* Whether the caller is the thread that runs the loop, even if it is not running it now. */
static inline gboolean
weft_loop_is_home (WeftLoop *self)
{
  return atomic_load_explicit (&self->home, memory_order_relaxed) == &weft_thread;
}

/* Keeps other threads from running the loop, if the caller is its thread, so that what belongs to
 * that thread can be touched between runs too. Returns the context to release, or NULL. */
GMainContext *weft_loop_claim (WeftLoop *self);

gboolean weft_loop_schedule_from_outside (WeftLoop *self, guint lane, WeftWork *work);

/* Queues @work, never runs it. Returns FALSE, and does nothing, once the loop is closed. */
static inline gboolean
weft_loop_schedule_in_lane (WeftLoop *self, guint lane, WeftWork *work)
{
  if (G_UNLIKELY (weft_thread.frame.loop != self))
    return weft_loop_schedule_from_outside (self, lane, work);

  weft_queue_push (&self->queue, lane, work);
  return TRUE;
}

static inline gboolean
weft_loop_schedule (WeftLoop *self, WeftWork *work, WeftWorkFunc run)
{
  work->run = run;
  return weft_loop_schedule_in_lane (self, WEFT_LANE_DEFAULT, work);
}

/* Calls @notify on the loop's thread: at once if this is it, or if the loop is closed. */
void weft_loop_dispose_of (WeftLoop *self, gpointer data, GDestroyNotify notify);

/* The loop's thread only. */

/* @fire only queues work or cancels. A timer that is running is moved. */
void weft_loop_start_timer (WeftLoop *self, WeftTimer *timer, gint64 time, WeftTimerFunc fire);

/* Returns whether the timer was running. */
gboolean weft_loop_stop_timer (WeftLoop *self, WeftTimer *timer);

/* Queues work that gave up its turn: behind everything that is queued, and under load also behind
 * what arrives meanwhile. */
void weft_loop_schedule_yielded (WeftLoop *self, guint lane, WeftWork *work);

gboolean weft_loop_read_slice_clock (WeftLoop *self);

/* Whether the running slice has used up its time. */
static inline gboolean
weft_loop_slice_is_over (WeftLoop *self)
{
  if (G_LIKELY (weft_clock_get_ticks () - self->last_ticks < WEFT_CLOCK_QUIET_TICKS))
    return self->slice_over;

  return weft_loop_read_slice_clock (self);
}

/* Between the files of the loop. */

typedef struct
{
  WeftFrame outer;
  GMainContext *pushed;
  gint64 start;
  gboolean nested;
} WeftSlice;

/* Makes the loop current on a thread that owns its context. */
void weft_loop_begin_slice (WeftLoop *self, WeftSlice *slice, GTimeSpan length);
void weft_loop_end_slice (WeftLoop *self, WeftSlice *slice);

void weft_loop_attach (WeftLoop *self, GMainContext *context);
void weft_loop_set_context (WeftLoop *self, GMainContext *context);
void weft_loop_close_orphan (WeftLoop *self);
void weft_loop_seal (WeftLoop *self);
void weft_loop_wake (WeftLoop *self);
void weft_loop_drain_inbox (WeftLoop *self, WeftWork *replacement);
gboolean weft_loop_acquire (WeftLoop *self, GError **error);
void weft_loop_collect_tasks (WeftLoop *self);
void weft_loop_cancel_handles (WeftLoop *self);
void weft_loop_flush_reports (WeftLoop *self);
gboolean weft_loop_trim_spares (WeftLoop *self, guint keep, guint most);
void weft_loop_init_diagnostics (WeftLoop *self);

/* In the inbox of a closed loop. */
extern WeftWork weft_loop_closed_mark;

/* Set by the fiber layer; see weft_context_trim(). */
extern gboolean (*_Atomic weft_loop_trim_stacks) (GTimeSpan duration);
