/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "test-support.h"

#define MS G_TIME_SPAN_MILLISECOND

static gboolean
save (gpointer data, GError **error)
{
  g_assert_true (weft_sleep (5 * MS, NULL));
  test_note ("saved");

  return TRUE;
}

static void
save_shielded (void)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter_shielded (&scope, WEFT_FOREVER);
  weft_scope_spawn (&scope, save, NULL, NULL);
  g_assert_true (weft_await_take (WEFT_FUTURE (weft_spawn (save, NULL, NULL)), NULL, NULL));
  g_assert_true (weft_scope_leave (&scope, NULL));
}

static gboolean
clean_up_when_cancelled (gpointer data, GError **error)
{
  g_assert_false (test_sleep_forever (NULL, error));
  save_shielded ();
  weft_spawn_detached (test_sleep_forever, "latecomer", test_note);

  return FALSE;
}

static gboolean
save_now (gpointer data, GError **error)
{
  save_shielded ();

  return TRUE;
}

static gboolean
never_stop (gpointer data, GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter_shielded (&scope, WEFT_FOREVER);
  while (weft_yield (error))
    ;

  return weft_scope_leave (&scope, error);
}

static void
close_in_time (void)
{
  g_autoptr (GError) error = NULL;

  weft_loop_close (weft_loop_get_current (), G_TIME_SPAN_MINUTE, &error);
  g_assert_no_error (error);
}

static void
test_clean_up_runs_to_its_end (void)
{
  weft_spawn_detached (clean_up_when_cancelled, "released", test_note);
  test_drain ();
  close_in_time ();
  test_assert_trail ("saved saved released latecomer");
}

static void
test_shielded_work_is_spared (void)
{
  weft_spawn_detached (save_now, NULL, NULL);
  test_drain ();
  close_in_time ();
  test_assert_trail ("saved saved");
}

static void
test_stragglers_are_named (void)
{
  WeftLoop *loop = weft_loop_get_current ();
  g_autoptr (GError) error = NULL;

  g_object_unref (weft_spawn_eager (never_stop, NULL, NULL));
  g_assert_false (weft_loop_close (loop, 10 * MS, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  g_assert_true (g_pattern_match_simple ("*never_stop (*test-close.c:*)", error->message));
  g_assert_true (weft_loop_is_closed (loop));
}

static void
test_closed_loop_refuses_work (void)
{
  g_autoptr (WeftLoop) loop = g_object_ref (weft_loop_get_current ());
  g_autoptr (WeftCoroutine) coroutine = weft_coroutine_new (save, "task", test_note);
  g_autoptr (WeftTask) task = weft_task_new (coroutine, loop);
  g_autoptr (WeftHandle) timer =
      weft_loop_call_later (loop, WEFT_FOREVER, (WeftCallback) abort, "timer", test_note);
  g_autoptr (WeftHandle) late = NULL;
  g_autoptr (GError) error = NULL;

  weft_loop_post (loop, test_note, "posted", NULL);
  close_in_time ();
  g_assert_false (weft_handle_cancel (timer));
  g_assert_null (weft_loop_get_context (loop));
  g_assert_true (weft_loop_get_current () != loop);

  g_assert_false (weft_loop_post (loop, (WeftCallback) abort, "post", test_note));
  late = weft_loop_call_soon (loop, (WeftCallback) abort, "call", test_note);
  g_assert_false (weft_handle_cancel (late));
  weft_future_mark_observed (WEFT_FUTURE (task));
  g_assert_false (weft_loop_run_until_complete (loop, WEFT_FUTURE (task), &error));
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_CLOSED);
  g_assert_error (weft_future_get_error (WEFT_FUTURE (task)), WEFT_ERROR, WEFT_ERROR_CLOSED);
  test_assert_trail ("posted timer post call task");
}

static void
test_freeing_context_cleans_up (void)
{
  GMainContext *context = g_main_context_new ();
  g_autoptr (WeftFuture) sleep = NULL;

  g_main_context_push_thread_default (context);
  weft_spawn_detached (clean_up_when_cancelled, "released", test_note);
  sleep = weft_sleep_future (G_TIME_SPAN_HOUR);
  test_drain ();
  g_main_context_pop_thread_default (context);

  g_main_context_unref (context);
  test_assert_trail ("saved saved released latecomer");
  g_assert_true (weft_future_is_cancelled (sleep));
  g_assert_true (weft_loop_is_closed (weft_future_get_loop (sleep)));
}

static void
test_task_can_cancel_all_others (void)
{
  g_autoptr (GError) error = NULL;

  g_object_unref (weft_spawn_eager (clean_up_when_cancelled, NULL, NULL));
  g_assert_true (
      weft_await_take (weft_loop_cancel_all (weft_loop_get_current (), WEFT_FOREVER), NULL, NULL));
  test_assert_trail ("saved saved latecomer");

  g_assert_false (weft_loop_close (weft_loop_get_current (), 0, &error));
  g_assert_error (error, WEFT_ERROR, WEFT_ERROR_INVALID_STATE);
}

static gboolean
save_and_yield (gpointer data, GError **error)
{
  return save (NULL, error) && weft_generator_yield_int (1, error);
}

static gboolean
save_with_timeout (gpointer data, GError **error)
{
  g_autoptr (WeftTask) task = weft_spawn (save, NULL, NULL);

  return weft_timeout (WEFT_FUTURE (task), G_TIME_SPAN_HOUR, error);
}

static gboolean
save_with_retry (gpointer data, GError **error)
{
  return weft_retry (NULL, save, NULL, NULL, error);
}

static gboolean
save_in_generator (gpointer data, GError **error)
{
  g_autoptr (WeftGenerator) generator = weft_generator_new (save_and_yield, NULL, NULL);

  return weft_generator_next (generator, NULL, error);
}

static gboolean
call_shielded (gpointer func, GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter_shielded (&scope, WEFT_FOREVER);
  ((WeftFunc) func) (NULL, error);

  return weft_scope_leave (&scope, error);
}

static WeftFuture *
start_saving (WeftFuture *source, gpointer data)
{
  return WEFT_FUTURE (weft_spawn (save, NULL, NULL));
}

static void
test_shield_covers_indirect_work (void)
{
  g_autoptr (WeftFuture) turn = weft_sleep_future (0);

  g_object_unref (weft_future_and_finally (turn, start_saving, NULL, NULL));
  weft_spawn_detached (call_shielded, save_with_timeout, NULL);
  weft_spawn_detached (call_shielded, save_with_retry, NULL);
  weft_spawn_detached (call_shielded, save_in_generator, NULL);
  test_drain ();
  close_in_time ();
  test_assert_trail ("saved saved saved saved");
}

static void
test_children_of_caller_keep_their_shields (void)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter (&scope);
  weft_scope_spawn (&scope, save_now, NULL, NULL);
  weft_scope_spawn (&scope, test_sleep_forever, NULL, NULL);
  g_assert_true (weft_sleep (MS, NULL));
  g_assert_true (
      weft_await_take (weft_loop_cancel_all (weft_loop_get_current (), WEFT_FOREVER), NULL, NULL));
  test_assert_trail ("saved saved");
  g_assert_true (weft_scope_leave (&scope, NULL));
}

static gboolean
cancel_all_from_idle (gpointer outcome)
{
  *(WeftFuture **) outcome = weft_loop_cancel_all (weft_loop_get_current (), WEFT_FOREVER);

  return G_SOURCE_REMOVE;
}

static gboolean
run_nested_until_cancelled (gpointer outcome, GError **error)
{
  GMainContext *context = g_main_context_get_thread_default ();
  g_autoptr (GSource) idle = g_idle_source_new ();

  g_source_set_callback (idle, cancel_all_from_idle, outcome, NULL);
  g_source_attach (idle, context);
  while (*(WeftFuture **) outcome == NULL)
    g_main_context_iteration (context, TRUE);

  return weft_sleep (G_TIME_SPAN_HOUR, error);
}

static void
test_nested_callback_is_not_the_task (void)
{
  g_autoptr (WeftFuture) outcome = NULL;
  g_autoptr (WeftTask) task = weft_spawn (run_nested_until_cancelled, &outcome, NULL);

  test_drain ();
  g_assert_true (weft_future_is_cancelled (WEFT_FUTURE (task)));
  g_assert_true (weft_future_is_done (outcome));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add ("/close/clean-up-runs-to-its-end", WEFT_CLOCK_MANUAL, test_clean_up_runs_to_its_end);
  test_add ("/close/shielded-work-is-spared", WEFT_CLOCK_MANUAL, test_shielded_work_is_spared);
  test_add ("/close/closed-loop-refuses-work", WEFT_CLOCK_MANUAL, test_closed_loop_refuses_work);
  test_add ("/close/freeing-context-cleans-up", WEFT_CLOCK_MANUAL, test_freeing_context_cleans_up);
  test_add_task ("/close/task-can-cancel-all-others", WEFT_CLOCK_AUTO,
                 test_task_can_cancel_all_others);
  test_add ("/close/nested-callback-is-not-the-task", WEFT_CLOCK_MANUAL,
            test_nested_callback_is_not_the_task);
  test_add ("/close/stragglers-are-named", WEFT_CLOCK_REAL, test_stragglers_are_named);
  test_add ("/close/shield-covers-indirect-work", WEFT_CLOCK_MANUAL,
            test_shield_covers_indirect_work);
  test_add_task ("/close/children-of-caller-keep-their-shields", WEFT_CLOCK_AUTO,
                 test_children_of_caller_keep_their_shields);

  return g_test_run ();
}
