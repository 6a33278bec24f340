/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Many tasks that wait for one gate: the time to start and end them, their memory, and the time to
 * cancel them. Each sample starts with no stack in any pool. */

#include "bench.h"

/* libdex's default. */
#define SMALL_STACK ((gsize) 128 << 10)
#define LARGE_STACK ((gsize) 8 << 20)

#if defined(HAVE_LIBDEX) && defined(DEX_TYPE_COROUTINE)
#define HAVE_DEX_COROUTINES
#define DEX_COROUTINES(func) func
#else
#define DEX_COROUTINES(func) NULL
#endif

typedef struct _Herd Herd;

typedef struct
{
  gpointer (*make_gate) (void);
  gpointer (*spawn) (Herd *herd);
  void (*release) (Herd *herd, gboolean cancel);
  GDestroyNotify unref;
  gsize stack_size;
} Kind;

struct _Herd
{
  const Kind *kind;
  gpointer gate;
  GPtrArray *tasks;
  guint starting;
  guint running;
  guint failed;
};

static void
count_end (Herd *herd, gboolean succeeded)
{
  herd->failed += !succeeded;
  herd->running--;
}

static gpointer
make_weft_gate (void)
{
  return weft_future_new ();
}

static gboolean
wait_on_fiber (gpointer data, GError **error)
{
  Herd *herd = data;
  gboolean succeeded;

  herd->starting--;
  succeeded = weft_await (herd->gate, error);
  count_end (herd, succeeded);

  return succeeded;
}

static gpointer
spawn_fiber (Herd *herd)
{
  g_autoptr (WeftCoroutine) coroutine = NULL;

  if (herd->kind->stack_size == LARGE_STACK)
    return weft_spawn (wait_on_fiber, herd, NULL);

  coroutine = weft_coroutine_new_with_stack_size (wait_on_fiber, herd, NULL, SMALL_STACK);
  return weft_ensure_future (G_OBJECT (coroutine));
}

static WeftStep
wait_stackless (const GValue *value, const GError *error, gpointer data)
{
  Herd *herd = data;

  if (herd->starting > 0)
    {
      herd->starting--;
      return weft_step_await (herd->gate);
    }

  count_end (herd, error == NULL);
  return error == NULL ? weft_step_return (NULL) : weft_step_fail (error);
}

static gpointer
spawn_stackless (Herd *herd)
{
  return weft_spawn_stackless (wait_stackless, herd, NULL);
}

static void
release_weft (Herd *herd, gboolean cancel)
{
  if (!cancel)
    weft_future_set_result (herd->gate, NULL);

  for (guint i = 0; cancel && i < herd->tasks->len; i++)
    weft_future_cancel (herd->tasks->pdata[i]);
}

static const Kind small = { make_weft_gate, spawn_fiber, release_weft, g_object_unref,
                            SMALL_STACK };
static const Kind large = { make_weft_gate, spawn_fiber, release_weft, g_object_unref,
                            LARGE_STACK };
static const Kind stackless = { make_weft_gate, spawn_stackless, release_weft, g_object_unref };

static gpointer
make_gtask_gate (void)
{
  return g_cancellable_new ();
}

static void
on_gtask_done (GObject *source, GAsyncResult *result, gpointer herd)
{
  count_end (herd, g_task_propagate_boolean (G_TASK (result), NULL));
}

static void
on_gtask_cancelled (GCancellable *cancellable, gpointer task)
{
  g_task_return_error_if_cancelled (task);
}

static gpointer
spawn_gtask (Herd *herd)
{
  GTask *task = g_task_new (NULL, herd->gate, on_gtask_done, herd);

  herd->starting--;
  g_cancellable_connect (herd->gate, G_CALLBACK (on_gtask_cancelled), task, NULL);
  return task;
}

static void
release_gtask (Herd *herd, gboolean cancel)
{
  g_assert_true (cancel);
  g_cancellable_cancel (herd->gate);
}

static const Kind gtask = { make_gtask_gate, spawn_gtask, release_gtask, g_object_unref };

#ifdef HAVE_LIBDEX
static gpointer
make_dex_gate (void)
{
  return dex_promise_new ();
}

static DexFuture *
wait_on_dex_fiber (gpointer data)
{
  Herd *herd = data;

  herd->starting--;
  count_end (herd, dex_await (dex_ref (herd->gate), NULL));
  return dex_future_new_true ();
}

static gpointer
spawn_dex_fiber (Herd *herd)
{
  return dex_scheduler_spawn (NULL, herd->kind->stack_size, wait_on_dex_fiber, herd, NULL);
}

static void
release_dex (Herd *herd, gboolean cancel)
{
  if (cancel)
    dex_promise_reject (herd->gate, g_error_new (G_IO_ERROR, G_IO_ERROR_CANCELLED, "Cancelled"));
  else
    dex_promise_resolve_boolean (herd->gate, TRUE);
}

static const Kind dex_small = { make_dex_gate, spawn_dex_fiber, release_dex, dex_unref };
static const Kind dex_large = { make_dex_gate, spawn_dex_fiber, release_dex, dex_unref,
                                LARGE_STACK };
#endif

#ifdef HAVE_DEX_COROUTINES
static DexFuture *
wait_in_dex_coroutine (DexCoroutineContext *context, gpointer data)
{
  Herd *herd = data;
  gboolean succeeded = FALSE;

  DEX_COROUTINE_BEGIN (context);
  herd->starting--;
  DEX_COROUTINE_SUSPEND_BOOLEAN (&succeeded, NULL, dex_ref (herd->gate));
  count_end (herd, succeeded);
  return dex_future_new_true ();
  DEX_COROUTINE_END;
}

static gpointer
spawn_dex_coroutine (Herd *herd)
{
  return dex_scheduler_spawn_coroutine (NULL, wait_in_dex_coroutine, herd, NULL);
}

static const Kind dex_stackless = { make_dex_gate, spawn_dex_coroutine, release_dex, dex_unref };
#endif

static void
herd_park (Herd *herd, Bench *bench)
{
  const Kind *kind = bench->data;

  *herd = (Herd){ kind, kind->make_gate (), g_ptr_array_new_full (bench->size, kind->unref),
                  bench->size, bench->size };
  for (guint i = 0; i < bench->size; i++)
    g_ptr_array_add (herd->tasks, kind->spawn (herd));
  bench_iterate (&herd->starting);
}

static void
herd_release (Herd *herd, gboolean cancel)
{
  herd->kind->release (herd, cancel);
  bench_iterate (&herd->running);
  g_assert_cmpuint (herd->failed, ==, cancel ? herd->tasks->len : 0);
}

/* libdex unmaps stacks as it goes and Weft when it is idle, so that is timed too. */
static void
run_burst (Bench *bench)
{
  Herd herd;

  herd_park (&herd, bench);
  herd_release (&herd, FALSE);
  g_ptr_array_unref (herd.tasks);
  herd.kind->unref (herd.gate);
  bench_settle_down ();
}

static void
run_cancel (Bench *bench)
{
  static Herd herd;

  herd_park (&herd, bench);
  bench_start (bench);
  herd_release (&herd, TRUE);
  bench_stop (bench, bench->size);
}

static void
run_memory (Bench *bench)
{
  double before = bench_read_memory ("VmRSS") + bench_read_memory ("VmPTE");
  static Herd herd;
  double used;

  herd_park (&herd, bench);
  used = bench_read_memory ("VmRSS") + bench_read_memory ("VmPTE") - before;
  bench_report (bench, "each", used / bench->size - sizeof (gpointer));
}

static const BenchRow rows[] = {
  { "core/fibers",
    "So many fibers with 128 KiB stacks each suspend once, end and are unmapped",
    { 1000, 10000, 25000 },
    { { "weft", run_burst, .data = &small },
      { "libdex", BENCH_DEX (run_burst), 3, .data = BENCH_DEX (&dex_small) } },
    .target_size = 10000,
    .once = TRUE },
  { "core/fibers-8MiB",
    "The same with Weft's default stacks, whose guards are 1 MiB; libdex's are one page",
    { 10000 },
    { { "weft", run_burst, .data = &large },
      { "libdex", BENCH_DEX (run_burst), .data = BENCH_DEX (&dex_large) },
      { "libdex-128KiB", BENCH_DEX (run_burst), .data = BENCH_DEX (&dex_small) } },
    .once = TRUE },
  { "core/stackless",
    "So many stackless tasks each suspend once and end",
    { 1000, 10000, 100000 },
    { { "weft", run_burst, .data = &stackless },
      { "libdex", DEX_COROUTINES (run_burst), 2, .data = DEX_COROUTINES (&dex_stackless) } },
    .target_size = 10000 },
  { "core/cancel",
    "One of so many waiting tasks is cancelled and ends",
    { 1000, 10000, 100000 },
    { { "weft", run_cancel, .data = &small },
      { "weft-stackless", run_cancel, .data = &stackless },
      { "GTask", run_cancel, .versus = "weft-stackless", .data = &gtask },
      { "libdex", BENCH_DEX (run_cancel), .data = BENCH_DEX (&dex_small) } },
    .once = TRUE },
  { "core/parked-fibers",
    "Memory and page tables of a waiting fiber with the default stack, among so many",
    { 20000, 200000 },
    { { "weft", run_memory, .data = &large },
      { "libdex", BENCH_DEX (run_memory), .data = BENCH_DEX (&dex_small) } },
    { { "each", "B", .limit = 10 << 10 } },
    .repeats = 1 },
  { "core/parked-stackless",
    "Memory of a waiting stackless task, among so many",
    { 1000000 },
    { { "weft", run_memory, .data = &stackless },
      { "libdex", DEX_COROUTINES (run_memory), .data = DEX_COROUTINES (&dex_stackless) } },
    { { "each", "B", .limit = 400 } },
    .repeats = 1 },
};

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, rows, G_N_ELEMENTS (rows));
}
