/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Running tasks: spawning, yielding, and scopes with and without a timeout. */

#include "bench.h"

#define STEPS 50000
#define MIN_STEPS_EACH 10
#define NEVER_MSEC 60000

/* Many tasks that each take steps until all of them together have taken enough. */
typedef struct
{
  gboolean with_timeout;
  guint steps_left;
  guint pending;
  guint warm_at;
  Bench *bench;
} Crowd;

typedef struct
{
  Crowd *crowd;
  guint timeout_id;
} Chain;

static gboolean
return_one (gpointer data, GError **error)
{
  return weft_return_int (1);
}

static void
spawn_weft (Bench *bench)
{
  WeftStart start = GPOINTER_TO_INT (bench->data);

  for (guint i = 0; i < bench->size; i++)
    {
      g_autoptr (WeftFuture) task =
          (WeftFuture *) weft_spawn_at (start, return_one, NULL, NULL, "return_one", G_STRLOC);

      weft_await (task, NULL);
      g_assert_true (weft_future_get_int (task, NULL) == 1);
    }
}

static void
spawn_next_gtask (GObject *source, GAsyncResult *result, gpointer data)
{
  guint *pending = data;
  g_autoptr (GTask) task = NULL;

  if (result != NULL)
    *pending -= g_task_propagate_int ((GTask *) result, NULL);
  if (*pending == 0)
    return;

  task = g_task_new (NULL, NULL, spawn_next_gtask, pending);
  g_task_return_int (task, 1);
}

static void
spawn_gtask (Bench *bench)
{
  guint pending = bench->size;

  spawn_next_gtask (NULL, NULL, &pending);
  bench_iterate (&pending);
}

/* The clock runs from when every task has started until the first one ends. */
static gboolean
crowd_takes_step (Crowd *crowd)
{
  if (crowd->steps_left == 0)
    {
      crowd->pending--;
      return FALSE;
    }

  if (crowd->steps_left == crowd->warm_at)
    bench_start (crowd->bench);
  if (--crowd->steps_left == 0)
    bench_stop (crowd->bench, crowd->warm_at);

  return TRUE;
}

static void
run_crowd (Bench *bench, void (*start_one) (Crowd *crowd))
{
  guint steps = MAX (STEPS, bench->size * MIN_STEPS_EACH);
  Crowd crowd = { bench->data != NULL, steps + bench->size, bench->size, steps, bench };

  for (guint i = 0; i < bench->size; i++)
    start_one (&crowd);
  bench_iterate (&crowd.pending);
}

static gboolean
yield_within_timeout (GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter_timeout (&scope, NEVER_MSEC * G_TIME_SPAN_MILLISECOND);
  weft_yield (error);
  return weft_scope_leave (&scope, error);
}

static gboolean
step_fiber (gpointer data, GError **error)
{
  Crowd *crowd = data;

  while (crowd_takes_step (crowd))
    if (!(crowd->with_timeout ? yield_within_timeout (error) : weft_yield (error)))
      return FALSE;

  return TRUE;
}

static void
start_fiber (Crowd *crowd)
{
  weft_spawn_detached (step_fiber, crowd, NULL);
}

static void
crowd_weft (Bench *bench)
{
  run_crowd (bench, start_fiber);
}

static WeftStep
step_stackless (const GValue *value, const GError *error, gpointer crowd)
{
  return crowd_takes_step (crowd) ? weft_step_pause () : weft_step_return (NULL);
}

static void
start_stackless (Crowd *crowd)
{
  g_object_unref (weft_spawn_stackless (step_stackless, crowd, NULL));
}

static void
crowd_stackless (Bench *bench)
{
  run_crowd (bench, start_stackless);
}

static void
never_called (gpointer data)
{
  g_assert_not_reached ();
}

static gboolean
step_idle (gpointer data)
{
  Chain *chain = data;

  g_clear_handle_id (&chain->timeout_id, g_source_remove);
  if (!crowd_takes_step (chain->crowd))
    return G_SOURCE_REMOVE;

  if (chain->crowd->with_timeout)
    chain->timeout_id = g_timeout_add_once (NEVER_MSEC, never_called, NULL);
  return G_SOURCE_CONTINUE;
}

static void
start_idle (Crowd *crowd)
{
  Chain chain = { crowd };

  g_idle_add_full (G_PRIORITY_DEFAULT, step_idle, g_memdup2 (&chain, sizeof chain), g_free);
}

static void
crowd_glib (Bench *bench)
{
  run_crowd (bench, start_idle);
}

#ifdef HAVE_LIBDEX
static DexFuture *
return_one_dex (gpointer data)
{
  return dex_future_new_for_int (1);
}

static DexFuture *
spawn_all_dex (gpointer data)
{
  Bench *bench = data;

  for (guint i = 0; i < bench->size; i++)
    g_assert_true (dex_await_int (dex_scheduler_spawn (NULL, 0, return_one_dex, NULL, NULL), NULL));

  return dex_future_new_true ();
}

static void
spawn_dex (Bench *bench)
{
  bench_run_dex_fiber (spawn_all_dex, bench);
}

static DexFuture *
step_dex (gpointer data)
{
  Crowd *crowd = data;

  while (crowd_takes_step (crowd))
    if (crowd->with_timeout)
      dex_await (dex_future_first (bench_dex_next_turn (), dex_timeout_new_msec (NEVER_MSEC), NULL),
                 NULL);
    else
      bench_dex_yield ();

  return dex_future_new_true ();
}

static void
start_dex (Crowd *crowd)
{
  dex_future_disown (dex_scheduler_spawn (NULL, 0, step_dex, crowd, NULL));
}

static void
crowd_dex (Bench *bench)
{
  run_crowd (bench, start_dex);
}
#endif

/* The outermost scope is cancelled from the innermost, where the task then tries to yield. */
static gboolean
nest (guint depth, WeftScope *outermost, GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter_timeout (&scope, NEVER_MSEC * G_TIME_SPAN_MILLISECOND);
  if (outermost == NULL)
    outermost = &scope;
  if (depth == 1)
    weft_scope_cancel (outermost);

  if (weft_yield (error) && depth > 1)
    nest (depth - 1, outermost, error);

  return weft_scope_leave (&scope, error);
}

static void
nest_weft (Bench *bench)
{
  g_autoptr (GError) error = NULL;

  nest (bench->size, NULL, &error);
  g_assert_true (weft_check_cancelled (NULL));
}

#define TIMED "with a timeout"

static const BenchRow rows[] = {
  { "core/spawn",
    "Spawn a task and await it, one at a time",
    { 1000 },
    { { "weft", spawn_weft, .in_task = TRUE, .data = GINT_TO_POINTER (WEFT_START_LAZY) },
      { "weft-eager", spawn_weft, .in_task = TRUE, .data = GINT_TO_POINTER (WEFT_START_EAGER) },
      { "GTask", spawn_gtask },
      { "libdex", BENCH_DEX (spawn_dex), 5 } } },
  { "core/yield-alone",
    "The only task yields; GLib's is an idle source that repeats",
    { 1 },
    { { "weft", crowd_weft },
      { "weft-stackless", crowd_stackless },
      { "GLib", crowd_glib },
      { "libdex", BENCH_DEX (crowd_dex), 10 } } },
  { "core/yield",
    "One of so many tasks yields",
    { 100, 1000, 10000 },
    { { "weft", crowd_weft },
      { "weft-stackless", crowd_stackless },
      { "GLib", crowd_glib },
      { "libdex", BENCH_DEX (crowd_dex), 2 } },
    .target_size = 1000,
    .once = TRUE },
  { "core/timeout-unused",
    "One of so many tasks yields within a timeout that never fires",
    { 1, 100, 1000 },
    { { "weft", crowd_weft, .data = TIMED },
      { "GLib", crowd_glib, .data = TIMED },
      { "libdex", BENCH_DEX (crowd_dex), .data = TIMED } },
    .once = TRUE },
  { "core/scope-nesting",
    "Enter a timed scope, yield and leave it cancelled, nested so deep",
    { 100, 1000, 10000 },
    { { "weft", nest_weft, .in_task = TRUE } } },
};

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, rows, G_N_ELEMENTS (rows));
}
