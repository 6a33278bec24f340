/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __clang__
#define COMPILER "Clang " G_STRINGIFY (__clang_major__)
#else
#define COMPILER "GCC " G_STRINGIFY (__GNUC__)
#endif

/* A first call that lasts this long, in nanoseconds, has warmed itself up. */
#define LONG_CALL 250e6

typedef struct
{
  Bench bench;
  const BenchImpl *impl;
  clockid_t clock;
  double started;
  double elapsed;
  guint64 operations;
  gboolean stopped;
  GString *values;
} Sample;

static gboolean would_sleep;

static double
read_clock (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return (double) now.tv_sec * 1e9 + (double) now.tv_nsec;
}

static void
append_key (GString *json, const char *key)
{
  g_string_append_printf (json, "%s\"%s\":", g_str_has_suffix (json->str, "{") ? "" : ",", key);
}

static void
append_text (GString *json, const char *key, const char *text)
{
  if (text == NULL)
    return;

  append_key (json, key);
  g_string_append_c (json, '"');
  for (const char *p = text; *p != '\0'; p++)
    g_string_append_printf (json, *p == '"' || *p == '\\' ? "\\%c" : "%c", *p);
  g_string_append_c (json, '"');
}

static void
append_double (GString *json, double number)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (json, g_ascii_formatd (buffer, sizeof buffer, "%.10g", number));
}

static void
append_number (GString *json, const char *key, double number)
{
  append_key (json, key);
  append_double (json, number);
}

static void
list_row (const BenchRow *row)
{
  g_autoptr (GString) json = g_string_new ("{");

  append_text (json, "row", row->name);
  append_text (json, "about", row->about);
  append_number (json, "target_size", row->target_size);
  append_number (json, "repeats", row->repeats);
  append_number (json, "display", row->display);

  g_string_append (json, ",\"sizes\":[");
  for (guint i = 0; i < G_N_ELEMENTS (row->sizes) && row->sizes[i] != 0; i++)
    g_string_append_printf (json, "%s%u", i > 0 ? "," : "", row->sizes[i]);

  g_string_append (json, "],\"impls\":[");
  for (guint i = 0; i < G_N_ELEMENTS (row->impls) && row->impls[i].name != NULL; i++)
    {
      g_string_append (json, i > 0 ? ",{" : "{");
      append_text (json, "name", row->impls[i].name);
      append_text (json, "versus", row->impls[i].versus);
      append_number (json, "target", row->impls[i].target);
      append_number (json, "absent", row->impls[i].func == NULL);
      g_string_append_c (json, '}');
    }

  g_string_append (json, "],\"metrics\":[");
  for (guint i = 0; i < G_N_ELEMENTS (row->metrics) && row->metrics[i].name != NULL; i++)
    {
      g_string_append (json, i > 0 ? ",{" : "{");
      append_text (json, "name", row->metrics[i].name);
      append_text (json, "unit", row->metrics[i].unit);
      append_number (json, "higher", row->metrics[i].higher);
      append_number (json, "limit", row->metrics[i].limit);
      g_string_append_c (json, '}');
    }

  printf ("%s]}\n", json->str);
}

static gboolean
call_timed (gpointer data, GError **error)
{
  Sample *sample = data;

  sample->stopped = FALSE;
  bench_start (&sample->bench);
  sample->impl->func (&sample->bench);
  if (!sample->stopped)
    bench_stop (&sample->bench, sample->bench.size);

  return TRUE;
}

static void
call_once (Sample *sample)
{
  if (sample->impl->in_task)
    bench_run_future (WEFT_FUTURE (weft_spawn (call_timed, sample, NULL)));
  else
    call_timed (sample, NULL);
}

static void
call_repeatedly (Sample *sample, double duration)
{
  double began = read_clock (CLOCK_MONOTONIC);

  call_once (sample);
  if (read_clock (CLOCK_MONOTONIC) - began >= LONG_CALL)
    return;

  sample->elapsed = 0;
  sample->operations = 0;
  began = read_clock (CLOCK_MONOTONIC);
  do
    call_once (sample);
  while (read_clock (CLOCK_MONOTONIC) - began < duration);
}

/* libdex 1.0 attaches its sources when it is loaded, and they would slow everyone else's turns. */
static void
clear_main_context (void)
{
  guint last = g_idle_add_once (g_free, NULL);

  for (guint id = 1; id <= last; id++)
    if (g_main_context_find_source_by_id (NULL, id) != NULL)
      g_source_remove (id);
}

/* @args are the size, the seed and the seconds to go on for. */
static void
take_sample (const BenchRow *row, const BenchImpl *impl, char **args)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (g_ascii_strtoull (args[1], NULL, 10));
  g_autoptr (GString) values = g_string_new ("{");
  gboolean timed = row->metrics[0].name == NULL;
  const char *directory = g_getenv ("BENCH_DIRECTORY");
  Sample sample = {
    .bench.size = g_ascii_strtoull (args[0], NULL, 10),
    .bench.rand = rand,
    .bench.quick = g_getenv ("BENCH_QUICK") != NULL,
    .bench.directory = directory != NULL ? directory : g_get_tmp_dir (),
    .bench.data = impl->data,
    .impl = impl,
    .clock = row->cpu_time || g_getenv ("BENCH_CPU_TIME") != NULL ? CLOCK_PROCESS_CPUTIME_ID
                                                                  : CLOCK_MONOTONIC,
    .values = values,
  };

#ifdef HAVE_LIBDEX
  if (strstr (impl->name, "dex") != NULL)
    dex_init ();
#endif
  if (strstr (impl->name, "dex") == NULL)
    clear_main_context ();

  if (row->once || !timed)
    call_once (&sample);
  else
    call_repeatedly (&sample, g_ascii_strtod (args[2], NULL) * 1e9);

  if (timed)
    append_number (values, "time", sample.elapsed / (double) sample.operations);
  printf ("%s}\n", values->str);
}

int
bench_main (int argc, char **argv, const BenchRow *rows, gsize n_rows)
{
  if (argc == 1)
    puts ("{\"versions\":{\"compiler\":\"" COMPILER "\"}}");

  for (const BenchRow *row = rows; row < rows + n_rows; row++)
    {
      if (argc == 1)
        list_row (row);
      if (argc != 6 || !g_str_equal (row->name, argv[1]))
        continue;

      for (guint i = 0; i < G_N_ELEMENTS (row->impls); i++)
        if (row->impls[i].func != NULL && g_str_equal (row->impls[i].name, argv[2]))
          {
            take_sample (row, &row->impls[i], argv + 3);
            return EXIT_SUCCESS;
          }
    }

  if (argc == 1)
    return EXIT_SUCCESS;

  g_printerr ("Usage: %s [ROW IMPLEMENTATION SIZE SEED SECONDS]\n"
              "Without arguments it lists the rows and their implementations.\n",
              argv[0]);
  return EXIT_FAILURE;
}

void
bench_start (Bench *bench)
{
  Sample *sample = (Sample *) bench;

  sample->started = read_clock (sample->clock);
}

void
bench_stop (Bench *bench, guint64 operations)
{
  Sample *sample = (Sample *) bench;

  sample->elapsed += read_clock (sample->clock) - sample->started;
  sample->operations += operations;
  sample->stopped = TRUE;
}

void
bench_report (Bench *bench, const char *metric, double value)
{
  append_number (((Sample *) bench)->values, metric, value);
}

void
bench_report_series (Bench *bench, const char *name, GArray *values)
{
  GString *json = ((Sample *) bench)->values;

  append_key (json, name);
  g_string_append_c (json, '[');
  for (guint i = 0; i < values->len; i++)
    {
      g_string_append (json, i > 0 ? "," : "");
      append_double (json, g_array_index (values, double, i));
    }
  g_string_append_c (json, ']');
}

void
bench_iterate (const guint *pending)
{
  while (*pending > 0)
    g_main_context_iteration (NULL, TRUE);
}

static int
poll_without_sleeping (GPollFD *fds, guint n_fds, int timeout)
{
  int n_ready = g_poll (fds, n_fds, 0);

  would_sleep = timeout != 0 && n_ready == 0;
  return n_ready;
}

void
bench_settle_down (void)
{
  g_main_context_set_poll_func (NULL, poll_without_sleeping);
  for (would_sleep = FALSE; !would_sleep;)
    g_main_context_iteration (NULL, TRUE);
  g_main_context_set_poll_func (NULL, NULL);
}

void
bench_run_future (WeftFuture *future)
{
  g_autoptr (GError) error = NULL;

  weft_loop_run_until_complete (weft_loop_get_current (), future, &error);
  g_assert_no_error (error);
  g_object_unref (future);
}

#ifdef HAVE_LIBDEX
void
bench_run_dex_future (DexFuture *future)
{
  g_autoptr (GError) error = NULL;

  while (dex_future_is_pending (future))
    g_main_context_iteration (NULL, TRUE);
  dex_future_get_value (future, &error);
  g_assert_no_error (error);
  dex_unref (future);
}

void
bench_run_dex_fiber (DexFiberFunc func, gpointer data)
{
  bench_run_dex_future (dex_scheduler_spawn (NULL, 0, func, data, NULL));
}

static void
resolve_promise (gpointer promise)
{
  dex_promise_resolve_boolean (promise, TRUE);
  dex_unref (promise);
}

DexFuture *
bench_dex_next_turn (void)
{
  DexPromise *promise = dex_promise_new ();

  dex_scheduler_push (dex_scheduler_get_default (), resolve_promise, dex_ref (promise));
  return DEX_FUTURE (promise);
}

void
bench_dex_yield (void)
{
#if DEX_MINOR_VERSION >= 2
  g_assert_true (dex_fiber_yield (NULL));
#else
  g_assert_true (dex_await (bench_dex_next_turn (), NULL));
#endif
}
#endif

double
bench_read_memory (const char *field)
{
  g_autofree char *label = g_strconcat ("\n", field, ":", NULL);
  g_autofree char *status = NULL;
  g_autoptr (GError) error = NULL;
  const char *line;

  g_file_get_contents ("/proc/self/status", &status, NULL, &error);
  g_assert_no_error (error);
  line = strstr (status, label);
  g_assert_nonnull (line);

  return g_ascii_strtod (line + strlen (label), NULL) * 1024;
}
