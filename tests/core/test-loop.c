/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <glib-unix.h>

#include "test-support.h"

#define MS G_TIME_SPAN_MILLISECOND
#define N_POSTS 20000

static void
soon (const char *text)
{
  weft_handle_unref (
      weft_loop_call_soon (weft_loop_get_current (), test_note, (gpointer) text, NULL));
}

static void
later (GTimeSpan delay, const char *text)
{
  weft_handle_unref (
      weft_loop_call_later (weft_loop_get_current (), delay, test_note, (gpointer) text, NULL));
}

static void
test_one_for_each_context (void)
{
  WeftLoop *loop = weft_loop_get_current ();

  g_assert_true (weft_loop_get_context (loop) == g_main_context_get_thread_default ());
  g_assert_true (weft_loop_get_for_context (weft_loop_get_context (loop)) == loop);
  g_assert_true (weft_loop_get_for_context (NULL) != loop);
  g_assert_true (weft_loop_get_context (weft_loop_get_for_context (NULL)) ==
                 g_main_context_default ());
}

static void
queue_more (gpointer data)
{
  soon ("d");
  test_note ("b");
}

static void
test_calls_run_in_order (void)
{
  soon ("a");
  weft_loop_post (weft_loop_get_current (), queue_more, NULL, NULL);
  soon ("c");
  test_assert_trail ("");

  test_drain ();
  test_assert_trail ("a b c d");
}

static void
test_timers_run_in_order (void)
{
  WeftLoop *loop = weft_loop_get_current ();

  later (30 * MS, "d");
  later (10 * MS, "b");
  later (10 * MS, "c");
  weft_handle_unref (weft_loop_call_at (loop, G_MININT64, test_note, "a", NULL));
  later (WEFT_FOREVER, "never");

  weft_loop_advance (loop, 10 * MS - 1);
  test_assert_trail ("a");
  weft_loop_advance (loop, 1);
  test_assert_trail ("b c");
  weft_loop_advance (loop, G_TIME_SPAN_DAY);
  test_assert_trail ("d");
}

static void
check_due (gpointer data)
{
  g_assert_cmpint (weft_loop_get_time (weft_loop_get_current ()), ==, *(gint64 *) data);
  *(gint64 *) data = 0;
}

static void
test_many_timers_fire_on_time (void)
{
  WeftLoop *loop = weft_loop_get_current ();
  g_autoptr (GPtrArray) handles =
      g_ptr_array_new_with_free_func ((GDestroyNotify) weft_handle_unref);
  gint64 due[2000];

  for (guint i = 0; i < G_N_ELEMENTS (due); i++)
    {
      due[i] = weft_loop_get_time (loop) + g_test_rand_int_range (1, 500);
      g_ptr_array_add (handles, weft_loop_call_at (loop, due[i], check_due, &due[i], NULL));
    }

  weft_loop_advance (loop, 0);
  for (guint i = 0; i < G_N_ELEMENTS (due); i += 3)
    g_assert_true (weft_handle_cancel (handles->pdata[i]));

  weft_loop_advance (loop, 500);
  for (guint i = 0; i < G_N_ELEMENTS (due); i++)
    g_assert_cmpint (due[i] != 0, ==, i % 3 == 0);
}

static void
test_cancelled_call_is_released (void)
{
  WeftLoop *loop = weft_loop_get_current ();
  g_autoptr (WeftHandle) queued =
      weft_loop_call_soon (loop, (WeftCallback) abort, "queued", test_note);
  g_autoptr (WeftHandle) unarmed =
      weft_loop_call_later (loop, MS, (WeftCallback) abort, "unarmed", test_note);
  g_autoptr (WeftHandle) armed =
      weft_loop_call_later (loop, MS, (WeftCallback) abort, "armed", test_note);
  g_autoptr (WeftHandle) made = weft_loop_call_soon (loop, test_note, "made", NULL);

  g_assert_true (weft_handle_cancel (queued));
  g_assert_false (weft_handle_cancel (queued));
  g_assert_true (weft_handle_cancel (unarmed));
  test_drain ();
  g_assert_true (weft_handle_cancel (armed));
  g_assert_false (weft_handle_cancel (made));

  weft_loop_advance (loop, MS);
  test_assert_trail ("queued unarmed made armed");
}

static void
note_thread (gpointer data)
{
  *(GThread **) data = g_thread_self ();
}

static gpointer
cancel_handle (gpointer handle)
{
  return GINT_TO_POINTER (weft_handle_cancel (handle));
}

static void
test_cancel_from_thread (void)
{
  GThread *released_on = NULL;
  g_autoptr (WeftHandle) handle = weft_loop_call_later (
      weft_loop_get_current (), MS, (WeftCallback) abort, &released_on, note_thread);

  test_drain ();
  g_assert_nonnull (g_thread_join (g_thread_new ("cancel", cancel_handle, handle)));
  weft_loop_advance (weft_loop_get_current (), MS);
  g_assert_true (released_on == g_thread_self ());
}

static guint received;

static void
receive (gpointer number)
{
  g_assert_cmpuint (GPOINTER_TO_UINT (number), ==, received++);
}

static gpointer
post_numbers (gpointer loop)
{
  for (guint i = 0; i < N_POSTS; i++)
    g_assert_true (weft_loop_post (loop, receive, GUINT_TO_POINTER (i), NULL));
  weft_loop_post (loop, (WeftCallback) weft_loop_stop, loop, NULL);

  return NULL;
}

static void
test_posts_from_thread_keep_order (void)
{
  GThread *thread = g_thread_new ("post", post_numbers, weft_loop_get_current ());

  weft_loop_run_forever (weft_loop_get_current ());
  g_thread_join (thread);
  g_assert_cmpuint (received, ==, N_POSTS);
}

static gpointer
run_main_loop (gpointer main_loop)
{
  g_main_loop_run (main_loop);

  return NULL;
}

static void
check_worker (gpointer main_loop)
{
  g_assert_true (weft_loop_get_context (weft_loop_get_current ()) ==
                 g_main_loop_get_context (main_loop));
  g_assert_true (g_main_context_get_thread_default () == g_main_loop_get_context (main_loop));
  g_main_loop_quit (main_loop);
}

static void
test_worker_main_loop_drives_it (void)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GMainLoop) main_loop = g_main_loop_new (context, FALSE);
  GThread *thread = g_thread_new ("worker", run_main_loop, main_loop);
  int released = 0;

  weft_handle_unref (weft_loop_call_later (weft_loop_get_for_context (context), WEFT_FOREVER,
                                           (WeftCallback) abort, &released, test_count));
  weft_handle_unref (weft_loop_call_later (weft_loop_get_for_context (context), MS, check_worker,
                                           main_loop, NULL));
  g_thread_join (thread);

  g_clear_pointer (&main_loop, g_main_loop_unref);
  g_clear_pointer (&context, g_main_context_unref);
  g_assert_cmpint (released, ==, 1);
}

static void
test_timer_after_blocking_is_not_early (void)
{
  gint64 start;

  g_usleep (30 * MS);
  start = g_get_monotonic_time ();
  g_assert_true (weft_sleep (30 * MS, NULL));
  g_assert_cmpint (g_get_monotonic_time () - start, >=, 30 * MS);
}

static gpointer
stop_loop (gpointer loop)
{
  weft_loop_stop (loop);

  return NULL;
}

static void
test_stop (void)
{
  WeftLoop *loop = weft_loop_get_current ();
  g_autoptr (WeftFuture) future = weft_future_new ();
  g_autoptr (GError) error = NULL;
  GThread *thread;

  soon ("ready");
  weft_loop_stop (loop);
  weft_loop_run_forever (loop);
  test_assert_trail ("ready");

  thread = g_thread_new ("stop", stop_loop, loop);
  g_assert_false (weft_loop_run_until_complete (loop, future, &error));
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_STOPPED);
  g_assert_false (weft_future_is_done (future));
  g_thread_join (thread);
}

static gpointer
run_elsewhere (gpointer future)
{
  GError *error = NULL;

  weft_loop_run_until_complete (weft_future_get_loop (future), future, &error);

  return error;
}

static void
test_second_thread_is_refused (void)
{
  g_autoptr (WeftFuture) future = weft_future_new ();
  g_autoptr (GError) error = g_thread_join (g_thread_new ("second", run_elsewhere, future));

  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_INVALID_STATE);
}

static void
test_clock_change_keeps_timers (void)
{
  WeftLoop *loop = weft_loop_get_current ();
  g_autoptr (WeftFuture) sleep = weft_sleep_future (G_TIME_SPAN_HOUR + MS);
  gint64 start = weft_loop_get_time (loop);

  weft_loop_advance (loop, G_TIME_SPAN_HOUR);
  g_assert_false (weft_future_is_done (sleep));

  weft_loop_set_clock (loop, WEFT_CLOCK_REAL);
  g_assert_cmpint (weft_loop_get_clock (loop), ==, WEFT_CLOCK_REAL);
  g_assert_true (weft_loop_run_until_complete (loop, sleep, NULL));
  g_assert_cmpint (weft_loop_get_time (loop) - start, >=, G_TIME_SPAN_HOUR + MS);
}

static void
read_one (int fd, GIOCondition ready, gpointer data)
{
  WeftHandle **handle = data;
  char byte[2] = "";

  if (read (fd, byte, 1) == 1)
    test_note (byte);
  else if (weft_handle_cancel (*handle))
    test_note (ready & G_IO_HUP ? "end" : "error");
}

static void
note_released (gpointer data)
{
  test_note ("released");
}

static void
test_watch_follows_level (void)
{
  WeftLoop *loop = weft_loop_get_current ();
  g_autoptr (WeftHandle) handle = NULL;
  g_autoptr (GError) error = NULL;
  int fds[2];

  g_assert_true (g_unix_open_pipe (fds, FD_CLOEXEC, NULL));
  handle = weft_loop_watch_fd (loop, fds[0], G_IO_IN, read_one, &handle, note_released, NULL);
  test_drain ();
  test_assert_trail ("");

  g_assert_cmpint (write (fds[1], "ab", 2), ==, 2);
  close (fds[1]);
  test_drain ();
  test_assert_trail ("a b end released");

  close (fds[0]);
  g_assert_null (weft_loop_watch_fd (loop, fds[0], G_IO_IN, read_one, NULL, note_released, &error));
  g_assert_nonnull (error);
  test_assert_trail ("released");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add ("/loop/one-for-each-context", WEFT_CLOCK_MANUAL, test_one_for_each_context);
  test_add ("/loop/calls-run-in-order", WEFT_CLOCK_MANUAL, test_calls_run_in_order);
  test_add ("/loop/timers-run-in-order", WEFT_CLOCK_MANUAL, test_timers_run_in_order);
  test_add ("/loop/many-timers-fire-on-time", WEFT_CLOCK_MANUAL, test_many_timers_fire_on_time);
  test_add ("/loop/cancelled-call-is-released", WEFT_CLOCK_MANUAL, test_cancelled_call_is_released);
  test_add ("/loop/cancel-from-thread", WEFT_CLOCK_MANUAL, test_cancel_from_thread);
  test_add ("/loop/posts-from-thread-keep-order", WEFT_CLOCK_REAL,
            test_posts_from_thread_keep_order);
  test_add ("/loop/worker-main-loop-drives-it", WEFT_CLOCK_REAL, test_worker_main_loop_drives_it);
  test_add_task ("/loop/timer-after-blocking-is-not-early", WEFT_CLOCK_REAL,
                 test_timer_after_blocking_is_not_early);
  test_add ("/loop/stop", WEFT_CLOCK_REAL, test_stop);
  test_add ("/loop/second-thread-is-refused", WEFT_CLOCK_REAL, test_second_thread_is_refused);
  test_add ("/loop/clock-change-keeps-timers", WEFT_CLOCK_MANUAL, test_clock_change_keeps_timers);
  test_add ("/loop/watch-follows-level", WEFT_CLOCK_MANUAL, test_watch_follows_level);

  return g_test_run ();
}
