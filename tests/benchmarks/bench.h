/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <weft.h>

/* A benchmark program declares rows and takes one sample a process. See README.md. */

#ifdef HAVE_LIBDEX
#include <libdex.h>
#define BENCH_DEX(func) func
#else
#define BENCH_DEX(func) NULL
#endif

#ifdef HAVE_LIBUV
#include <uv.h>
#define BENCH_UV(func) func
#else
#define BENCH_UV(func) NULL
#endif

/* The limit of a metric that must be 0. */
#define BENCH_ZERO G_MINDOUBLE

typedef struct
{
  guint size;
  GRand *rand;           /* seeded alike for every implementation */
  gboolean quick;        /* shorten whatever runs for a fixed time */
  const char *directory; /* scratch space that all samples of a run share; the runner removes it */
  gconstpointer data;    /* the implementation's */
} Bench;

typedef void (*BenchFunc) (Bench *bench);

typedef struct
{
  const char *name;   /* Weft's own start with "weft", and libdex's hold "dex" */
  BenchFunc func;     /* NULL for an absent peer */
  double target;      /* on a peer: how many times better Weft should be */
  const char *versus; /* on a peer: which form of Weft that is about, if not the first */
  gboolean in_task;   /* call @func on a Weft fiber, so that it can await */
  gconstpointer data;
} BenchImpl;

typedef struct
{
  const char *name;
  const char *unit;
  gboolean higher; /* more is better */
  double limit;    /* the worst value that meets the target, or 0 */
} BenchMetric;

typedef struct
{
  const char *name;  /* "area/what" */
  const char *about; /* what one operation is, and what the size counts */
  guint sizes[4];
  BenchImpl impls[8];
  BenchMetric metrics[6]; /* none for the time per operation; peers' targets are about the first */
  guint target_size;      /* the one size that the targets are about, or 0 for all */
  guint repeats;          /* at most this many samples, or 0 for the runner's number */
  gboolean cpu_time;      /* count the process's CPU time instead of the wall clock's */
  gboolean once;          /* no warm-up, and one call a sample; implied by @metrics */
  gboolean display;       /* needs an X server */
} BenchRow;

int bench_main (int argc, char **argv, const BenchRow *rows, gsize n_rows);

/* These leave set-up out of the time. Without them the whole call is @size operations. */
void bench_start (Bench *bench);
void bench_stop (Bench *bench, guint64 operations);

/* Gives the value of one of the row's metrics, or a series of doubles for a plot. */
void bench_report (Bench *bench, const char *metric, double value);
void bench_report_series (Bench *bench, const char *name, GArray *values);

/* Iterates the default main context until the callbacks have counted @pending down to 0. */
void bench_iterate (const guint *pending);

/* Iterates it until it would go to sleep. */
void bench_settle_down (void);

/* Runs @future to its end, which must be success, and drops it. */
void bench_run_future (WeftFuture *future);

#ifdef HAVE_LIBDEX
/* The same for libdex, and for a function on a libdex fiber of the default scheduler. */
void bench_run_dex_future (DexFuture *future);
void bench_run_dex_fiber (DexFiberFunc func, gpointer data);

/* The quickest ways that the libdex at hand has to resolve on the next turn, and to yield. */
DexFuture *bench_dex_next_turn (void);
void bench_dex_yield (void);
#endif

/* A field of /proc/self/status that is a size, such as "VmRSS" or "VmHWM", in bytes. */
double bench_read_memory (const char *field);
