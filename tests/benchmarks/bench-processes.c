/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The program is its own worker. Python times itself, in process-pool-peer.py, so rows report a metric. */

#include "bench.h"

#define N_WORKERS 2

typedef struct
{
  guint bytes;
  guint at_once;
  guint rounds;
} Load;

static GVariant *
echo (GVariant *argument, gpointer data, GError **error)
{
  return g_variant_ref (argument);
}

static Load
choose_load (Bench *bench)
{
  if (bench->data != NULL)
    return (Load){ 8, bench->size, MAX (2000 / bench->size, 1) };

  return (Load){ bench->size, 1, CLAMP ((32 << 20) / bench->size, 1, 500) };
}

static void
run_round (WeftExecutor *pool, GVariant *argument, guint at_once)
{
  g_autofree WeftFuture **jobs = g_new (WeftFuture *, at_once);

  for (guint i = 0; i < at_once; i++)
    jobs[i] = weft_executor_call (pool, "echo", argument);

  for (guint i = 0; i < at_once; i++)
    {
      g_auto (GValue) result = G_VALUE_INIT;

      g_assert_true (weft_await_take (jobs[i], &result, NULL));
      g_assert_true (g_variant_get_size (g_value_get_variant (&result)) ==
                     g_variant_get_size (argument));
    }
}

static void
echo_weft (Bench *bench)
{
  Load load = choose_load (bench);
  g_autoptr (WeftExecutor) pool = weft_process_pool_new (NULL, N_WORKERS);
  g_autoptr (GBytes) bytes = g_bytes_new_take (g_strnfill (load.bytes, 'x'), load.bytes);
  g_autoptr (GVariant) argument =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, bytes, TRUE));
  g_autoptr (GVariant) nothing = g_variant_ref_sink (g_variant_new ("()"));
  gint64 start;

  run_round (pool, nothing, 100);
  start = g_get_monotonic_time ();
  for (guint i = 0; i < load.rounds; i++)
    run_round (pool, argument, load.at_once);

  bench_report (bench, "round trip",
                (double) (g_get_monotonic_time () - start) / load.rounds / load.at_once);
  g_assert_true (weft_executor_shutdown (pool, WEFT_SHUTDOWN_DRAIN, WEFT_FOREVER, NULL));
}

static void
echo_python (Bench *bench)
{
  Load load = choose_load (bench);
  g_autofree char *numbers =
      g_strdup_printf ("%u,%u,%u,%u", N_WORKERS, load.bytes, load.at_once, load.rounds);
  g_autoptr (GError) error = NULL;
  g_autoptr (WeftProcessOutput) output = weft_run_command (
      (const char *[]){ "python3", PEER_SCRIPT, numbers, NULL }, WEFT_FOREVER, &error);

  g_assert_no_error (error);
  bench_report (
      bench, "round trip",
      g_ascii_strtod (g_bytes_get_data (weft_process_output_get_stdout (output), NULL), NULL));
}

static const BenchRow rows[] = {
  { "processes/round-trip",
    "A worker process echoes a message, one at a time; the size counts bytes",
    { 8, 1 << 20, 32 << 20 },
    { { "weft", echo_weft, .in_task = TRUE },
      { "ProcessPoolExecutor", echo_python, .target = 2, .in_task = TRUE } },
    { { "round trip", "µs" } },
    .repeats = 3 },
  { "processes/many",
    "Two worker processes echo 8 bytes; the size counts jobs submitted at once",
    { 2000 },
    { { "weft", echo_weft, .in_task = TRUE, .data = "many" },
      { "ProcessPoolExecutor", echo_python, .target = 2, .in_task = TRUE, .data = "many" } },
    { { "round trip", "µs" } },
    .repeats = 3 },
};

int
main (int argc, char **argv)
{
  weft_register_job ("echo", NULL, echo, NULL, NULL);

  return weft_is_worker () ? weft_run_worker ()
                           : bench_main (argc, argv, rows, G_N_ELEMENTS (rows));
}
