/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Bare futures. They are settled in a later turn than they were made in, as real work settles
 * them; that is also GTask's fastest case, in which it needs no idle source. */

#include "bench.h"

#define MIN_OPERATIONS 1000

typedef struct _Batch Batch;

typedef struct
{
  gpointer (*make) (Batch *batch);
  void (*settle) (gpointer future, const GError *error);
} Kind;

struct _Batch
{
  const Kind *kind;
  const GError *error;
  gpointer *futures;
  guint size;
  guint pending;
};

static void
count_outcome (Batch *batch, gboolean succeeded)
{
  g_assert_true (succeeded == (batch->error == NULL));
  batch->pending--;
}

static void
on_weft_done (WeftFuture *future, gpointer batch)
{
  count_outcome (batch, weft_future_get_int (future, NULL) == 1);
}

static gpointer
make_weft (Batch *batch)
{
  WeftFuture *future = weft_future_new ();

  weft_future_add_done_callback (future, on_weft_done, batch, NULL);
  return future;
}

static void
settle_weft (gpointer future, const GError *error)
{
  if (error != NULL)
    weft_future_set_error (future, error);
  else
    weft_future_set_int (future, 1);
  g_object_unref (future);
}

static const Kind weft = { make_weft, settle_weft };

static void
on_gtask_done (GObject *source, GAsyncResult *result, gpointer batch)
{
  count_outcome (batch, g_task_propagate_int ((GTask *) result, NULL) == 1);
}

static gpointer
make_gtask (Batch *batch)
{
  return g_task_new (NULL, NULL, on_gtask_done, batch);
}

static void
settle_gtask (gpointer task, const GError *error)
{
  if (error != NULL)
    g_task_return_error (task, g_error_copy (error));
  else
    g_task_return_int (task, 1);
  g_object_unref (task);
}

static const Kind gtask = { make_gtask, settle_gtask };

#ifdef HAVE_LIBDEX
/* Whoever waits must hold the callback's future, or libdex discards it. */
static GPtrArray *dex_blocks;

static DexFuture *
on_dex_done (DexFuture *future, gpointer batch)
{
  count_outcome (batch, dex_future_get_value (future, NULL) != NULL);
  return NULL;
}

static gpointer
make_dex (Batch *batch)
{
  DexPromise *promise = dex_promise_new ();

  g_ptr_array_add (dex_blocks, dex_future_finally (dex_ref (promise), on_dex_done, batch, NULL));
  return promise;
}

static void
settle_dex (gpointer promise, const GError *error)
{
  if (error != NULL)
    dex_promise_reject (promise, g_error_copy (error));
  else
    dex_promise_resolve_int (promise, 1);
  dex_unref (promise);
}

static const Kind dex = { make_dex, settle_dex };
#define DEX_KIND (&dex)
#else
#define DEX_KIND NULL
#endif

static void
settle_batch (gpointer data)
{
  Batch *batch = data;

  for (guint i = 0; i < batch->size; i++)
    batch->kind->settle (batch->futures[i], batch->error);
}

static void
run_batches (Bench *bench, const GError *error)
{
  g_autofree gpointer *futures = g_new (gpointer, bench->size);
  Batch batch = { bench->data, error, futures, bench->size };
  guint done;

  for (done = 0; done < MIN_OPERATIONS; done += batch.size)
    {
#ifdef HAVE_LIBDEX
      g_autoptr (GPtrArray) blocks = dex_blocks = g_ptr_array_new_full (batch.size, dex_unref);
#endif

      batch.pending = batch.size;
      for (guint i = 0; i < batch.size; i++)
        futures[i] = batch.kind->make (&batch);
      g_idle_add_once (settle_batch, &batch);
      bench_iterate (&batch.pending);
    }

  bench_stop (bench, done);
}

static void
succeed (Bench *bench)
{
  run_batches (bench, NULL);
}

static void
fail (Bench *bench)
{
  g_autoptr (GError) error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_FAILED, "It failed");

  run_batches (bench, error);
}

static const BenchRow rows[] = {
  { "core/future",
    "Make a future, add a callback, settle it, run that, free it; so many at once",
    { 10, 1000, 10000 },
    { { "weft", succeed, .data = &weft },
      { "GTask", succeed, 2, .data = &gtask },
      { "libdex", BENCH_DEX (succeed), 1.3, .data = DEX_KIND } },
    .target_size = 1000 },
  { "core/future-failing",
    "The same with an error",
    { 1000, 10000 },
    { { "weft", fail, .data = &weft },
      { "GTask", fail, .data = &gtask },
      { "libdex", BENCH_DEX (fail), .data = DEX_KIND } } },
};

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, rows, G_N_ELEMENTS (rows));
}
