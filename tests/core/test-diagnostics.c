/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "test-support.h"

#define MS G_TIME_SPAN_MILLISECOND

static gboolean
fetch (gpointer data, GError **error)
{
  return weft_await_take (weft_sleep_future (WEFT_FOREVER), NULL, error);
}

static gboolean
parse (gpointer data, GError **error)
{
  return weft_await_take (WEFT_FUTURE (weft_spawn (fetch, NULL, NULL)), NULL, error);
}

static gboolean
load_page (gpointer data, GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter (&scope);
  weft_scope_spawn (&scope, parse, NULL, NULL);
  weft_scope_spawn (&scope, test_sleep_forever, NULL, NULL);

  return weft_scope_leave (&scope, error);
}

static void
test_dump_shows_tree (void)
{
  g_autoptr (WeftTask) task = weft_spawn (load_page, NULL, NULL);
  g_autofree char *dump = NULL;

  g_assert_cmpint (weft_task_get_state (task), ==, WEFT_TASK_STATE_READY);
  g_assert_null (weft_task_describe_wait (task));
  test_drain ();
  dump = weft_loop_dump_tasks (weft_loop_get_current ());
  g_test_message ("%s", dump);
  g_assert_true (
      g_pattern_match_simple ("load_page (*test-diagnostics.c:*): waiting for its children\n"
                              "  parse (*): waiting for fetch\n"
                              "    fetch (*): waiting for a timer\n"
                              "  test_sleep_forever (*): waiting for a timer\n",
                              dump));

  weft_future_cancel (WEFT_FUTURE (task));
  test_drain ();
  g_assert_cmpint (weft_task_get_state (task), ==, WEFT_TASK_STATE_DONE);
}

static gboolean
block_twice (gpointer data, GError **error)
{
  g_usleep (20 * MS);
  weft_loop_set_slow_step (weft_loop_get_current (), 20 * MS);
  g_assert_true (weft_yield (NULL));
  weft_loop_set_slow_step (weft_loop_get_current (), 0);
  g_usleep (5 * MS);

  return TRUE;
}

static void
test_slow_step_is_named (void)
{
  g_autoptr (WeftTask) task = weft_spawn (block_twice, NULL, NULL);

  g_assert_false (weft_loop_get_timing (weft_loop_get_current ()));
  weft_loop_set_timing (weft_loop_get_current (), TRUE);
  g_test_expect_message ("Weft", G_LOG_LEVEL_WARNING, "*block_twice (*) blocked the loop for * ms");
  test_drain ();
  g_test_assert_expected_messages ();

  g_assert_cmpint (weft_task_get_longest_step (task), >=, 20 * MS);
  g_assert_cmpint (weft_task_get_run_time (task) - weft_task_get_longest_step (task), >=, 5 * MS);
}

static void
test_environment_turns_dump_on (void)
{
  if (g_test_subprocess ())
    {
      g_setenv ("WEFT_DEBUG", "dump", TRUE);
      weft_spawn_detached (test_sleep_forever, NULL, NULL);
      weft_handle_unref (weft_loop_call_later (weft_loop_get_current (), 2200 * MS,
                                               (WeftCallback) weft_loop_stop,
                                               weft_loop_get_current (), NULL));
      weft_loop_run_forever (weft_loop_get_current ());
      weft_loop_close (weft_loop_get_current (), WEFT_FOREVER, NULL);
      return;
    }

  g_test_trap_subprocess (NULL, 0, 0);
  g_test_trap_assert_passed ();
  g_test_trap_assert_stderr (
      "*test_sleep_forever (*): waiting for a timer, ran * ms, longest step * ms*");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add ("/diagnostics/dump-shows-tree", WEFT_CLOCK_MANUAL, test_dump_shows_tree);
  test_add ("/diagnostics/slow-step-is-named", WEFT_CLOCK_MANUAL, test_slow_step_is_named);
  g_test_add_func ("/diagnostics/environment-turns-dump-on", test_environment_turns_dump_on);

  return g_test_run ();
}
