/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench.h"

#define LIMIT 16

typedef WeftFuture *(*Combinator) (WeftFuture **futures, guint n_futures);

static gboolean
count_body (gpointer count, GError **error)
{
  ++*(guint *) count;

  return TRUE;
}

static gboolean
sleep_body (gpointer data, GError **error)
{
  return weft_sleep (WEFT_FOREVER, error);
}

static WeftFuture *
new_done (int value)
{
  WeftFuture *future = weft_future_new ();

  weft_future_set_int (future, value);

  return future;
}

static WeftFuture *
count_start (gpointer count)
{
  return new_done (++*(guint *) count);
}

/* Combines pending futures, and settles all of them or one. */
static void
combine_weft (Bench *bench, Combinator combine, gboolean settle_all)
{
  g_autofree WeftFuture **inputs = g_new (WeftFuture *, bench->size);
  guint first = settle_all ? 0 : g_rand_int_range (bench->rand, 0, bench->size);
  WeftFuture *whole;

  for (guint i = 0; i < bench->size; i++)
    inputs[i] = weft_future_new ();
  whole = combine (inputs, bench->size);
  for (guint i = 0; i < bench->size; i++)
    {
      if (settle_all || i == first)
        weft_future_set_int (inputs[i], i);
      g_object_unref (inputs[i]);
    }

  g_assert_true (weft_await_take (whole, NULL, NULL));
}

static void
all_weft (Bench *bench)
{
  combine_weft (bench, weft_all_future, TRUE);
}

static void
race_weft (Bench *bench)
{
  combine_weft (bench, weft_race_future, FALSE);
}

static WeftFuture *
add_one (WeftFuture *source, gpointer data)
{
  return new_done (weft_future_get_int (source, NULL) + 1);
}

static void
chain_weft (Bench *bench)
{
  g_autoptr (WeftFuture) last = new_done (0);

  for (guint i = 0; i < bench->size; i++)
    {
      g_autoptr (WeftFuture) before = last;

      last = weft_future_and_then (before, add_one, NULL, NULL);
    }

  g_assert_true (weft_await (last, NULL));
  g_assert_cmpint (weft_future_get_int (last, NULL), ==, bench->size);
}

static void
timeout_weft (Bench *bench)
{
  for (guint i = 0; i < bench->size; i++)
    {
      g_autoptr (WeftFuture) input = weft_future_new ();
      WeftFuture *limited = weft_timeout_future (input, G_TIME_SPAN_MINUTE);

      weft_future_set_int (input, i);
      g_assert_true (weft_await_take (limited, NULL, NULL));
    }
}

static WeftFuture *
count_item (const GValue *item, guint index, gpointer count)
{
  return count_start (count);
}

static gboolean
count_item_body (const GValue *item, guint index, gpointer count, GError **error)
{
  return count_body (count, error);
}

static void
map_weft (Bench *bench)
{
  guint count = 0;
  g_autoptr (WeftMap) map = bench->data != NULL
                                ? weft_map_new_with_body (LIMIT, 0, count_item_body, &count, NULL)
                                : weft_map_new (LIMIT, 0, count_item, &count, NULL);

  weft_map_set_count (map, bench->size);
  g_assert_true (weft_map_run (map, NULL));
  g_assert_cmpuint (count, ==, bench->size);
}

static void
map_stream_weft (Bench *bench)
{
  guint count = 0;
  g_autoptr (WeftMap) map = weft_map_new (LIMIT, 0, count_item, &count, NULL);
  WeftFuture *item;

  weft_map_set_count (map, bench->size);
  while ((item = weft_map_next (map, NULL, NULL)) != NULL)
    g_object_unref (item);
  g_assert_cmpuint (count, ==, bench->size);
}

static void
group_weft (Bench *bench)
{
  g_autoptr (WeftTaskGroup) group =
      weft_task_group_new_full (WEFT_GROUP_CANCEL_ON_ERROR, GPOINTER_TO_UINT (bench->data));
  guint count = 0;

  for (guint i = 0; i < bench->size; i++)
    weft_task_group_spawn (group, count_body, &count, NULL);
  g_assert_true (weft_task_group_wait (group, NULL));
  g_assert_cmpuint (count, ==, bench->size);
}

static void
group_cancel_weft (Bench *bench)
{
  g_autoptr (WeftTaskGroup) group = weft_task_group_new ();

  for (guint i = 0; i < bench->size; i++)
    {
      g_autoptr (WeftFuture) sleep = weft_sleep_future (WEFT_FOREVER);

      weft_task_group_add (group, sleep);
    }

  weft_task_group_cancel (group);
  g_assert_true (weft_task_group_wait (group, NULL));
}

static void
slot_replace_weft (Bench *bench)
{
  g_autoptr (WeftTaskSlot) slot = weft_task_slot_new (WEFT_SLOT_REPLACE, 0);
  guint count = 0;

  for (guint i = 1; i < bench->size; i++)
    {
      weft_task_slot_spawn (slot, sleep_body, NULL, NULL);
      g_assert_true (weft_yield (NULL));
    }

  weft_task_slot_spawn (slot, count_body, &count, NULL);
  g_assert_true (weft_task_slot_wait (slot, NULL));
  g_assert_cmpuint (count, ==, 1);
}

static void
slot_queue_weft (Bench *bench)
{
  g_autoptr (WeftTaskSlot) slot = weft_task_slot_new (WEFT_SLOT_QUEUE, 0);
  guint count = 0;

  for (guint i = 0; i < bench->size; i++)
    weft_task_slot_spawn (slot, count_body, &count, NULL);
  g_assert_true (weft_task_slot_wait (slot, NULL));
  g_assert_cmpuint (count, ==, bench->size);
}

#ifdef HAVE_LIBDEX
static void
combine_dex (Bench *bench, gboolean settle_all)
{
  g_autofree DexFuture **inputs = g_new (DexFuture *, bench->size);
  guint first = settle_all ? 0 : g_rand_int_range (bench->rand, 0, bench->size);
  DexFuture *whole;

  for (guint i = 0; i < bench->size; i++)
    inputs[i] = DEX_FUTURE (dex_promise_new ());
  whole = (settle_all ? dex_future_all_racev : dex_future_firstv) (inputs, bench->size);
  for (guint i = 0; i < bench->size; i++)
    {
      if (settle_all || i == first)
        dex_promise_resolve_int (DEX_PROMISE (inputs[i]), i);
      dex_unref (inputs[i]);
    }

  bench_run_dex_future (whole);
}

static void
all_dex (Bench *bench)
{
  combine_dex (bench, TRUE);
}

static void
race_dex (Bench *bench)
{
  combine_dex (bench, FALSE);
}

static DexFuture *
add_one_dex (DexFuture *source, gpointer data)
{
  return dex_future_new_for_int (g_value_get_int (dex_future_get_value (source, NULL)) + 1);
}

static void
chain_dex (Bench *bench)
{
  DexPromise *first = dex_promise_new ();
  DexFuture *last = dex_ref (first);

  for (guint i = 0; i < bench->size; i++)
    last = dex_future_then (last, add_one_dex, NULL, NULL);
  dex_promise_resolve_int (first, 0);
  dex_unref (first);
  bench_run_dex_future (last);
}

static DexFuture *
timeout_fiber_dex (gpointer data)
{
  for (guint i = 0; i < ((Bench *) data)->size; i++)
    {
      DexPromise *input = dex_promise_new ();
      DexFuture *limited = dex_future_first (dex_ref (input), dex_timeout_new_seconds (60), NULL);

      dex_promise_resolve_int (input, i);
      dex_unref (input);
      g_assert_true (dex_await (limited, NULL));
    }

  return dex_future_new_true ();
}

static void
timeout_dex (Bench *bench)
{
  bench_run_dex_fiber (timeout_fiber_dex, bench);
}

static DexFuture *
count_fiber_dex (gpointer count)
{
  ++*(guint *) count;

  return dex_future_new_true ();
}

static void
group_dex (Bench *bench)
{
  g_autoptr (GPtrArray) fibers = g_ptr_array_new_full (bench->size, dex_unref);
  guint count = 0;

  for (guint i = 0; i < bench->size; i++)
    g_ptr_array_add (fibers, dex_scheduler_spawn (NULL, 0, count_fiber_dex, &count, NULL));
  bench_run_dex_future (dex_future_all_racev ((DexFuture **) fibers->pdata, fibers->len));
  g_assert_cmpuint (count, ==, bench->size);
}
#endif

/* clang-format off */
static const BenchRow rows[] = {
  { "flow/all", "Make a future, wait for it with the others, settle it; the size counts inputs",
    { 1000, 100000 },
    { { "weft", all_weft, .in_task = TRUE }, { "libdex", BENCH_DEX (all_dex) } } },
  { "flow/race", "Make a future and race it, with one winner; the size counts inputs",
    { 1000, 100000 },
    { { "weft", race_weft, .in_task = TRUE }, { "libdex", BENCH_DEX (race_dex) } } },
  { "flow/chain", "One link that adds 1; the size counts links", { 100, 1000, 10000 },
    { { "weft", chain_weft, .in_task = TRUE }, { "libdex", BENCH_DEX (chain_dex) } } },
  { "flow/timeout", "Await a future under a timeout that never fires; the size counts awaits",
    { 1000, 10000 },
    { { "weft", timeout_weft, .in_task = TRUE }, { "libdex", BENCH_DEX (timeout_dex) } } },
  { "flow/map", "One item of a map with a limit of 16; the size counts items", { 1000, 100000 },
    { { "weft", map_weft, .in_task = TRUE },
      { "weft-fibers", map_weft, .in_task = TRUE, .data = "fibers" },
      { "weft-stream", map_stream_weft, .in_task = TRUE } } },
  { "flow/group", "Spawn a child fiber and wait for all; the size counts children",
    { 1000, 10000 },
    { { "weft", group_weft, .in_task = TRUE },
      { "weft-limited", group_weft, .in_task = TRUE, .data = GUINT_TO_POINTER (LIMIT) },
      { "libdex", BENCH_DEX (group_dex) } } },
  { "flow/group-cancel", "Add a sleeping child, cancel and join it; the size counts children",
    { 1000, 100000 }, { { "weft", group_cancel_weft, .in_task = TRUE } } },
  { "flow/slot", "Offer a task to a slot; the size counts tasks", { 1000, 10000 },
    { { "weft-replace", slot_replace_weft, .in_task = TRUE },
      { "weft-queue", slot_queue_weft, .in_task = TRUE } } },
};
/* clang-format on */

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, rows, G_N_ELEMENTS (rows));
}
