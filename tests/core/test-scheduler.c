/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "test-support.h"

#define MS G_TIME_SPAN_MILLISECOND

/* GTK draws at this priority. */
#define PRIORITY_REDRAW (G_PRIORITY_HIGH_IDLE + 20)

static GSource *
attach (GSource *source, int priority, GSourceFunc func, gpointer data)
{
  g_source_set_priority (source, priority);
  g_source_set_callback (source, func, data, NULL);
  g_source_attach (source, g_main_context_get_thread_default ());
  g_source_unref (source);

  return source;
}

static void
iterate_until (const int *count, int wanted)
{
  while (*count < wanted)
    g_main_context_iteration (g_main_context_get_thread_default (), TRUE);
}

static gboolean
count_frame (gpointer frames)
{
  test_count (frames);

  return G_SOURCE_CONTINUE;
}

static gboolean
paint_slowly (gpointer frames)
{
  g_usleep (10 * MS);

  return count_frame (frames);
}

static gboolean
count_turns (gpointer turns, GError **error)
{
  while (weft_yield (error))
    test_count (turns);

  return FALSE;
}

/* Runs @func as a task until five frames have been drawn beside it. */
static void
assert_frames_pass (WeftFunc func, gboolean *stop)
{
  g_autoptr (WeftTask) task = weft_spawn (func, stop, NULL);
  int frames = 0;
  GSource *painter = attach (g_timeout_source_new (2), PRIORITY_REDRAW, count_frame, &frames);

  iterate_until (&frames, 5);
  g_assert_false (weft_future_is_done (WEFT_FUTURE (task)));

  g_source_destroy (painter);
  *stop = TRUE;
  g_assert_true (weft_loop_run_until_complete (weft_loop_get_current (), WEFT_FUTURE (task), NULL));
}

static gboolean
keep_yielding (gpointer stop, GError **error)
{
  while (!*(gboolean *) stop)
    g_assert_true (weft_yield (NULL));

  return TRUE;
}

static gboolean
keep_awaiting_ready (gpointer stop, GError **error)
{
  g_autoptr (WeftFuture) future = weft_future_new ();

  weft_future_set_result (future, NULL);
  while (!*(gboolean *) stop)
    g_assert_true (weft_await (future, NULL));

  return TRUE;
}

static gboolean
keep_ignoring_cancellation (gpointer stop, GError **error)
{
  weft_future_cancel (WEFT_FUTURE (weft_task_get_current ()));
  while (!*(gboolean *) stop)
    g_assert_false (weft_sleep (G_TIME_SPAN_HOUR, NULL));

  return TRUE;
}

static void
test_yielding_task_lets_frames_pass (void)
{
  assert_frames_pass (keep_yielding, &(gboolean){ FALSE });
}

static void
test_ready_awaits_let_frames_pass (void)
{
  assert_frames_pass (keep_awaiting_ready, &(gboolean){ FALSE });
}

static void
test_failing_awaits_let_frames_pass (void)
{
  assert_frames_pass (keep_ignoring_cancellation, &(gboolean){ FALSE });
}

static void
test_slow_painter_leaves_time (void)
{
  int turns = 0;
  int frames = 0;
  g_autoptr (WeftTask) task = weft_spawn (count_turns, &turns, NULL);
  GSource *painter = attach (g_idle_source_new (), PRIORITY_REDRAW, paint_slowly, &frames);

  iterate_until (&frames, 2);
  for (int i = 3; i < 6; i++)
    {
      int before = turns;

      iterate_until (&frames, i);
      g_assert_cmpint (turns, >, before);
    }

  g_source_destroy (painter);
  weft_future_cancel (WEFT_FUTURE (task));
  test_drain ();
}

static void
test_idle_loop_never_wakes (void)
{
  GMainContext *context = g_main_context_get_thread_default ();
  g_autoptr (WeftTask) task = weft_spawn (test_sleep_forever, NULL, NULL);
  GPollFD fds[8];
  int priority;
  int timeout;
  int n_fds;

  test_drain ();
  g_assert_false (g_main_context_prepare (context, &priority));
  n_fds = g_main_context_query (context, priority, &timeout, fds, G_N_ELEMENTS (fds));
  g_assert_cmpint (timeout, ==, -1);
  g_assert_cmpint (g_poll (fds, n_fds, 0), ==, 0);
  g_assert_false (g_main_context_check (context, priority, fds, n_fds));

  weft_future_cancel (WEFT_FUTURE (task));
}

static gboolean
settle (gpointer future)
{
  weft_future_set_result (future, NULL);

  return G_SOURCE_REMOVE;
}

static void
test_handler_wakes_waiter (void)
{
  g_autoptr (WeftFuture) future = weft_future_new ();

  attach (g_timeout_source_new (5), G_PRIORITY_DEFAULT, settle, future);
  g_assert_true (weft_await (future, NULL));
}

static void
test_priorities_share_turns (void)
{
  g_autoptr (GPtrArray) tasks = g_ptr_array_new_with_free_func (g_object_unref);
  int turns[3] = { 0 };

  for (int i = 0; i < 3; i++)
    {
      g_ptr_array_add (tasks, weft_spawn (count_turns, &turns[i], NULL));
      weft_task_set_priority (tasks->pdata[i], WEFT_PRIORITY_LOW + i);
      g_assert_cmpint (weft_task_get_priority (tasks->pdata[i]), ==, WEFT_PRIORITY_LOW + i);
    }

  iterate_until (&turns[0], 100);
  g_assert_cmpfloat_with_epsilon ((double) turns[1] / turns[0], 8, 0.5);
  g_assert_cmpfloat_with_epsilon ((double) turns[2] / (turns[0] + turns[1]), 8, 0.5);

  g_ptr_array_foreach (tasks, (GFunc) (GCallback) weft_future_cancel, NULL);
  test_drain ();
}

static gboolean
work_and_yield (gpointer turns, GError **error)
{
  do
    {
      g_usleep (100);
      test_count (turns);
    }
  while (weft_yield (error));

  return FALSE;
}

/* A step takes a tenth of a slice or more, so a slice has ten at most. */
static void
test_fresh_work_passes_backlog (void)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  int turns = 0;
  int before;

  weft_scope_enter (&scope);
  for (int i = 0; i < 200; i++)
    weft_scope_spawn (&scope, work_and_yield, &turns, NULL);

  g_assert_true (weft_yield (NULL));
  g_assert_cmpint (turns, >=, 200);
  while (turns < 400)
    g_assert_true (weft_yield (NULL));

  before = turns;
  g_assert_true (weft_sleep (1, NULL));
  g_assert_cmpint (turns - before, <, 100);

  before = turns;
  g_assert_true (weft_yield (NULL));
  g_assert_cmpint (turns - before, >=, 200);
}

static void
test_budget_sets_slice (void)
{
  WeftLoop *loop = weft_loop_get_current ();

  g_assert_cmpint (weft_loop_get_budget (loop), ==, MS);
  g_usleep (5 * MS);
  g_assert_true (weft_loop_should_yield (loop));

  weft_loop_set_budget (loop, G_TIME_SPAN_HOUR);
  g_assert_true (weft_yield (NULL));
  g_assert_cmpint (weft_loop_get_busy_time (loop), >=, 5 * MS);
  g_usleep (5 * MS);
  g_assert_false (weft_loop_should_yield (loop));
}

static gboolean
note_thrice (gpointer text, GError **error)
{
  for (int i = 0; i < 3; i++)
    {
      test_note (text);
      g_assert_true (weft_sleep (MS, NULL));
    }

  return TRUE;
}

static gboolean
try_to_await (gpointer data)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (weft_task_get_current ());
  g_assert_false (weft_yield (&error));
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_NESTED_DISPATCH);
  test_note ("refused");

  return G_SOURCE_REMOVE;
}

static void
quit (WeftFuture *future, gpointer main_loop)
{
  g_main_loop_quit (main_loop);
}

static void
test_nested_main_loop (void)
{
  g_autoptr (GMainLoop) nested = g_main_loop_new (g_main_context_get_thread_default (), FALSE);
  g_autoptr (WeftTask) a = weft_spawn (note_thrice, "a", NULL);
  g_autoptr (WeftTask) b = weft_spawn (note_thrice, "b", NULL);
  WeftTask *self = weft_task_get_current ();

  attach (g_idle_source_new (), G_PRIORITY_HIGH, try_to_await, NULL);
  weft_future_add_done_callback (WEFT_FUTURE (b), quit, nested, NULL);
  g_main_loop_run (nested);

  test_assert_trail ("refused a b a b a b");
  g_assert_true (weft_task_get_current () == self);
  g_assert_true (weft_await (WEFT_FUTURE (a), NULL));
  g_assert_true (weft_sleep (MS, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add ("/scheduler/yielding-task-lets-frames-pass", WEFT_CLOCK_REAL,
            test_yielding_task_lets_frames_pass);
  test_add ("/scheduler/ready-awaits-let-frames-pass", WEFT_CLOCK_REAL,
            test_ready_awaits_let_frames_pass);
  test_add ("/scheduler/failing-awaits-let-frames-pass", WEFT_CLOCK_REAL,
            test_failing_awaits_let_frames_pass);
  test_add ("/scheduler/slow-painter-leaves-time", WEFT_CLOCK_REAL, test_slow_painter_leaves_time);
  test_add ("/scheduler/idle-loop-never-wakes", WEFT_CLOCK_REAL, test_idle_loop_never_wakes);
  test_add_task ("/scheduler/handler-wakes-waiter", WEFT_CLOCK_REAL, test_handler_wakes_waiter);
  test_add ("/scheduler/priorities-share-turns", WEFT_CLOCK_MANUAL, test_priorities_share_turns);
  test_add_task ("/scheduler/fresh-work-passes-backlog", WEFT_CLOCK_REAL,
                 test_fresh_work_passes_backlog);
  test_add_task ("/scheduler/budget-sets-slice", WEFT_CLOCK_REAL, test_budget_sets_slice);
  test_add_task ("/scheduler/nested-main-loop", WEFT_CLOCK_AUTO, test_nested_main_loop);

  return g_test_run ();
}
