/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-job-private.h"

#define WEFT_CREW_IDLE_TIMEOUT (10 * G_TIME_SPAN_SECOND)
#define WEFT_CREW_BATCH 32

/* A pool's queue and threads. The threads keep the crew alive, but not the pool. */
typedef struct _WeftCrew WeftCrew;

/* Both are called on a thread of the crew. @slot is that thread's own, and starts as NULL. */
typedef struct
{
  void (*execute) (WeftJob *job, gpointer *slot, gpointer data);
  GDestroyNotify clear_slot;
  GDestroyNotify free_data;
} WeftCrewFuncs;

struct _WeftCrew
{
  GMutex lock;
  WeftList queue;
  gboolean calling;     /* a thread is on its way to the queue, and will call the next one */
  gboolean standing_by; /* that thread is waiting to see whether it is needed */
  gboolean blocked;     /* more threads than processors have lately been needed */
  gboolean closed;
  guint n_finished;
  WeftJob *finished[WEFT_CREW_BATCH]; /* yet to be delivered */
  guint n_taken;                      /* jobs, since @counted_from */
  gint64 counted_from;
  guint n_workers; /* the threads that still take jobs */
  guint n_busy;
  WeftList idle;    /* the last to become so is at the tail */
  GPtrArray *seats; /* one for each thread there has been at a time */
  GSList *closings; /* futures to settle when the last thread has ended */

  /* These may be read without the lock. */
  atomic_uint n_threads;
  atomic_uint max_workers;
  _Atomic GTimeSpan idle_timeout;

  /* These do not change after the first job. */
  guint n_processors;
  gboolean gives_way;         /* its threads run at a lower priority than the main one */
  const WeftCrewFuncs *funcs; /* NULL to run the jobs' own bodies */
  gpointer data;
};

WeftCrew *weft_crew_new (void);
void weft_crew_unref (WeftCrew *self);

/* The crew holds no reference to a job: its loop does, until it is delivered or withdrawn. */
gboolean weft_crew_push (WeftCrew *self, WeftJob *job, GError **error);
void weft_crew_withdraw (WeftCrew *self, WeftJob *job);
GPtrArray *weft_crew_list_jobs (WeftCrew *self);

/* Follows a change of @max_workers or @idle_timeout. */
void weft_crew_apply_limits (WeftCrew *self);

/* @closed may be NULL. */
void weft_crew_close (WeftCrew *self, WeftFuture *closed);
