/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Timers: firing them, and what pending ones cost a busy loop and an idle one. */

#include "bench.h"

#define SPREAD_MSEC 100
#define NEVER_MSEC 600000
#define TURNS 50
#define IDLE_MSEC 300

typedef void (*AddTimer) (guint msec, guint *pending);

static guint n_sleeps;

static void
count_down (gpointer pending)
{
  (*(guint *) pending)--;
}

static void
add_weft (guint msec, guint *pending)
{
  weft_handle_unref (weft_loop_call_later (weft_loop_get_current (), msec * G_TIME_SPAN_MILLISECOND,
                                           count_down, pending, NULL));
}

static void
on_slept (WeftFuture *future, gpointer pending)
{
  count_down (pending);
}

static void
add_weft_future (guint msec, guint *pending)
{
  g_autoptr (WeftFuture) future = weft_sleep_future (msec * G_TIME_SPAN_MILLISECOND);

  weft_future_add_done_callback (future, on_slept, pending, NULL);
}

static void
add_glib (guint msec, guint *pending)
{
  g_timeout_add_once (msec, count_down, pending);
}

#ifdef HAVE_LIBDEX
static DexFuture *
on_dex_timeout (DexFuture *future, gpointer pending)
{
  count_down (pending);
  return dex_future_new_true ();
}

static void
add_dex (guint msec, guint *pending)
{
  dex_future_disown (
      dex_future_finally (dex_timeout_new_msec ((int) msec), on_dex_timeout, pending, NULL));
}
#endif

static void
fire (Bench *bench)
{
  guint pending = bench->size;

  for (guint i = 0; i < bench->size; i++)
    ((AddTimer) bench->data) (g_rand_int_range (bench->rand, 1, SPREAD_MSEC), &pending);
  bench_iterate (&pending);
}

#ifdef HAVE_LIBUV
static void
on_uv_timer (uv_timer_t *timer)
{
  uv_close ((uv_handle_t *) timer, (uv_close_cb) g_free);
}

static void
fire_uv (Bench *bench)
{
  for (guint i = 0; i < bench->size; i++)
    {
      uv_timer_t *timer = g_new (uv_timer_t, 1);

      uv_timer_init (uv_default_loop (), timer);
      uv_timer_start (timer, on_uv_timer, g_rand_int_range (bench->rand, 1, SPREAD_MSEC), 0);
    }
  uv_run (uv_default_loop (), UV_RUN_DEFAULT);
}
#endif

static void
add_distant_timers (Bench *bench)
{
  static guint pending;

  for (; pending < bench->size; pending++)
    ((AddTimer) bench->data) (g_rand_int_range (bench->rand, NEVER_MSEC, 2 * NEVER_MSEC), &pending);
  bench_settle_down ();
}

static void
turn (Bench *bench)
{
  add_distant_timers (bench);
  bench_start (bench);
  for (guint i = 0; i < TURNS; i++)
    g_main_context_iteration (NULL, FALSE);
  bench_stop (bench, TURNS);
}

static int
poll_counting (GPollFD *fds, guint n_fds, int timeout)
{
  n_sleeps++;
  return g_poll (fds, n_fds, timeout);
}

static void
idle (Bench *bench)
{
  guint pending = 1;

  /* Adding a source wakes the context, so this one comes before things settle down. */
  add_distant_timers (bench);
  g_timeout_add_once (IDLE_MSEC, count_down, &pending);
  bench_settle_down ();

  g_main_context_set_poll_func (NULL, poll_counting);
  bench_iterate (&pending);
  bench_report (bench, "wake-ups", MAX (n_sleeps, 1) - 1);
}

static const BenchRow rows[] = {
  { "core/timers",
    "CPU time of one of so many timers that fire over 100 ms",
    { 1000, 10000 },
    { { "weft", fire, .data = add_weft },
      { "weft-future", fire, .data = add_weft_future },
      { "GLib", fire, 8, .data = add_glib },
      { "libdex", BENCH_DEX (fire), 8, .data = BENCH_DEX (add_dex) },
      { "libuv", BENCH_UV (fire_uv) } },
    .target_size = 10000,
    .cpu_time = TRUE,
    .once = TRUE },
  { "core/turn",
    "One turn of the main loop with so many timers pending",
    { 10, 1000, 10000 },
    { { "weft", turn, .data = add_weft },
      { "GLib", turn, 200, .data = add_glib },
      { "libdex", BENCH_DEX (turn), 200, .data = BENCH_DEX (add_dex) } },
    .target_size = 10000 },
  { "core/idle",
    "Wake-ups in 300 ms with so many timers pending",
    { 1000 },
    { { "weft", idle, .data = add_weft_future },
      { "libdex", BENCH_DEX (idle), .data = BENCH_DEX (add_dex) } },
    { { "wake-ups", .limit = BENCH_ZERO } },
    .repeats = 1 },
};

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, rows, G_N_ELEMENTS (rows));
}
