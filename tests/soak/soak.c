/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* See README.md. The program is its own worker. */

#include <gio/gunixsocketaddress.h>
#include <glib/gstdio.h>
#include <malloc.h>
#include <unistd.h>

#include "soak.h"
#include "test-jobs.h"

#define N_ROUNDS 20
#define N_DRIVERS 16 /* on each loop */
#define N_ALL_DRIVERS (SOAK_N_LOOPS * N_DRIVERS)
#define MEBIBYTE (1 << 20)

typedef struct
{
  double heap;
  double resident;
} Memory;

typedef struct
{
  GRand *rand;
  gint64 n_operations;
} Driver;

Soak soak;

static gint64 seed = -1;
static gint64 n_operations = 10000000;

static gpointer
run_loop (gpointer data)
{
  GMainContext *context = data;
  g_autoptr (GMainContextPusher) pusher = g_main_context_pusher_new (context);
  g_autoptr (GError) error = NULL;

  weft_loop_run_forever (weft_loop_get_current ());
  weft_loop_close (weft_loop_get_current (), WEFT_FOREVER, &error);
  g_assert_no_error (error);

  return NULL;
}

static void
stop_loop (gpointer data)
{
  weft_loop_stop (weft_loop_get_current ());
}

static WeftFuture *
spawn_on (WeftLoop *loop, WeftFunc func, gpointer data, GDestroyNotify notify)
{
  g_autoptr (WeftCoroutine) coroutine = weft_coroutine_new (func, data, notify);
  WeftTask *task = weft_task_new (coroutine, loop);

  weft_task_start (task, WEFT_START_LAZY);

  return WEFT_FUTURE (task);
}

static gboolean
serve (gpointer listener, GError **error)
{
  return weft_serve (listener, 0, soak_serve_connection, NULL, error);
}

static gboolean
drive (gpointer data, GError **error)
{
  Driver *driver = data;

  for (gint64 i = 0; i < driver->n_operations; i++)
    soak_run_operation (driver->rand);

  return TRUE;
}

static Memory
measure_memory (void)
{
  struct mallinfo2 heap = mallinfo2 ();
  g_autofree char *pages = NULL;

  g_assert_true (g_file_get_contents ("/proc/self/statm", &pages, NULL, NULL));

  return (Memory){ (double) (heap.uordblks + heap.hblkhd) / MEBIBYTE,
                   g_ascii_strtod (strchr (pages, ' '), NULL) * getpagesize () / MEBIBYTE };
}

static Memory
average_quarter (const Memory *rounds, int quarter)
{
  const int length = N_ROUNDS / 4;
  Memory mean = { 0 };

  for (int i = quarter * length; i < (quarter + 1) * length; i++)
    {
      mean.heap += rounds[i].heap / length;
      mean.resident += rounds[i].resident / length;
    }

  return mean;
}

static void
retire_workers (WeftPool *pool)
{
  weft_pool_set_idle_timeout (pool, 0);
  while (weft_pool_get_n_workers (pool) > 0)
    weft_sleep (G_TIME_SPAN_MILLISECOND, NULL);

  weft_pool_set_idle_timeout (pool, G_TIME_SPAN_SECOND);
}

static gboolean
run_round (Driver *drivers, GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_auto (GValue) item = G_VALUE_INIT;

  weft_scope_enter (&scope);
  for (int i = 0; i < N_ALL_DRIVERS; i++)
    {
      g_autoptr (WeftFuture) task =
          spawn_on (soak.loops[i % SOAK_N_LOOPS], drive, &drivers[i], NULL);

      weft_scope_add (&scope, task);
    }

  if (!weft_scope_leave (&scope, error))
    return FALSE;

  while (weft_channel_try_receive (soak.channel, &item, NULL))
    soak.channel_balance -= g_value_get_int (&item);

  g_assert_cmpint (soak.channel_balance, ==, 0);
  g_assert_cmpint (soak.open_tickets, ==, 0);
  g_assert_cmpuint (weft_semaphore_get_permits (soak.semaphore), ==, SOAK_PERMITS);
  retire_workers (WEFT_POOL (soak.processes));
  retire_workers (WEFT_POOL (soak.threads));

  return TRUE;
}

/* The servers may still be closing their ends of the last connections. */
static guint
count_settled_descriptors (guint expected)
{
  for (int i = 0; i < 200 && count_descriptors () > expected; i++)
    weft_sleep (G_TIME_SPAN_MILLISECOND * (expected == 0 ? 1 : 50), NULL);

  return count_descriptors ();
}

static gboolean
run_rounds (gpointer data, GError **error)
{
  Driver drivers[N_ALL_DRIVERS];
  gint64 each = MAX ((n_operations - 1) / N_ROUNDS / N_ALL_DRIVERS + 1, 1);
  Memory rounds[N_ROUNDS];
  guint descriptors = 0;
  gboolean ok = TRUE;

  for (int i = 0; i < N_ALL_DRIVERS; i++)
    drivers[i] = (Driver){ g_rand_new_with_seed_array ((guint32[]){ seed, i }, 2), each };

  g_print ("operations  cancelled  deaths    drops  heap MiB  resident MiB  descriptors\n");
  for (int i = 0; i < N_ROUNDS && (ok = run_round (drivers, error)); i++)
    {
      guint now_open = count_settled_descriptors (descriptors);

      rounds[i] = measure_memory ();
      g_print ("%10.0f %10.0f %7.0f %8.0f %9.2f %13.2f %12u\n",
               (double) (i + 1) * each * N_ALL_DRIVERS, (double) soak.n_cancelled,
               (double) soak.n_deaths, (double) soak.n_drops, rounds[i].heap, rounds[i].resident,
               now_open);
      g_assert_true (i == 0 || now_open <= descriptors);
      descriptors = i == 0 ? now_open : descriptors;
    }

  for (int i = 0; i < N_ALL_DRIVERS; i++)
    g_rand_free (drivers[i].rand);

  if (ok && n_operations >= 1000000)
    {
      g_assert_cmpfloat (average_quarter (rounds, 3).heap, <, average_quarter (rounds, 1).heap + 1);
      g_assert_cmpfloat (average_quarter (rounds, 3).resident, <,
                         average_quarter (rounds, 1).resident + 8);
    }

  return ok;
}

/* Its socket has no name in the file system, so it cannot be left behind. */
static void
start_server (int index)
{
  g_autofree char *name = g_strdup_printf ("weft-soak-%d-%d", getpid (), index);
  g_autoptr (GError) error = NULL;
  GSocket *listener;

  soak.servers[index] =
      g_unix_socket_address_new_with_type (name, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT);
  listener = weft_listen (soak.servers[index], &error);
  g_assert_no_error (error);
  g_object_unref (spawn_on (soak.loops[index], serve, listener, g_object_unref));
}

static void
run (void)
{
  g_autofree char *folder = g_dir_make_tmp ("weft-soak-XXXXXX", NULL);
  GMainContext *contexts[SOAK_N_LOOPS];
  GThread *threads[SOAK_N_LOOPS];
  g_autoptr (WeftTask) task = NULL;
  g_autoptr (GError) error = NULL;

  soak.threads = weft_thread_pool_new (3);
  soak.processes = weft_process_pool_new (NULL, 3);
  soak.channel = weft_channel_new (G_TYPE_INT, 4);
  soak.semaphore = weft_semaphore_new (SOAK_PERMITS);
  soak.folder = g_file_new_for_path (folder);

  for (int i = 0; i < SOAK_N_LOOPS; i++)
    {
      contexts[i] = g_main_context_new ();
      soak.loops[i] = weft_loop_get_for_context (contexts[i]);
      start_server (i);
      threads[i] = g_thread_new ("loop", run_loop, contexts[i]);
    }

  task = weft_spawn (run_rounds, NULL, NULL);
  weft_loop_run_until_complete (weft_loop_get_current (), WEFT_FUTURE (task), &error);
  g_assert_no_error (error);

  for (int i = 0; i < SOAK_N_LOOPS; i++)
    {
      weft_loop_post (soak.loops[i], stop_loop, NULL, NULL);
      g_thread_join (threads[i]);
      g_main_context_unref (contexts[i]);
    }

  /* This fails if a cancelled save has left a draft. */
  g_assert_no_errno (g_rmdir (folder));
}

int
main (int argc, char **argv)
{
  const GOptionEntry options[] = {
    { "seed", 0, 0, G_OPTION_ARG_INT64, &seed, "Repeat the run that had this seed", "N" },
    { "operations", 0, 0, G_OPTION_ARG_INT64, &n_operations, "Run at least this many", "N" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;

  g_log_set_always_fatal (G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
  soak_register_jobs ();
  if (weft_is_worker ())
    return weft_run_worker ();

  g_option_context_add_main_entries (context, options, NULL);
  if (!g_option_context_parse (context, &argc, &argv, &error))
    {
      g_printerr ("%s\n", error->message);
      return 2;
    }

  seed = seed >= 0 ? seed : g_random_int ();
  g_print ("seed %" G_GINT64_FORMAT "\n", seed);
  run ();

  return 0;
}
