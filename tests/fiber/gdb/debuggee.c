/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Brings a task into each state, stops for the debugger, and then ends them all. */

#include <weft.h>

#define VISIBLE __attribute__ ((noinline)) static

static volatile int n_stops;

VISIBLE void
stop_here (void)
{
  n_stops++;
}

VISIBLE gboolean
nap (int marker, GError **error)
{
  volatile int kept_local = marker + 1;

  return weft_sleep (G_TIME_SPAN_HOUR, error) && kept_local != 0;
}

VISIBLE gboolean
sleeper (gpointer data, GError **error)
{
  return nap (GPOINTER_TO_INT (data), error) && n_stops > 0;
}

static WeftStep
stepper (const GValue *value, const GError *error, gpointer gate)
{
  return error == NULL ? weft_step_await (gate) : weft_step_fail (error);
}

VISIBLE gboolean
runner (gpointer data, GError **error)
{
  g_autoptr (WeftTask) latecomer = weft_spawn (sleeper, NULL, NULL);

  weft_task_set_name (latecomer, "latecomer é");
  stop_here ();
  return TRUE;
}

int
main (void)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (WeftFuture) gate = weft_future_new ();
  g_autoptr (WeftTask) task = NULL;
  WeftLoop *other;

  stop_here ();

  g_main_context_push_thread_default (context);
  other = weft_loop_get_current ();
  weft_spawn_detached (sleeper, GINT_TO_POINTER (4241), NULL);
  weft_loop_run_until_idle (other);
  g_main_context_pop_thread_default (context);

  g_object_unref (weft_spawn_stackless (stepper, gate, NULL));
  task = weft_spawn (runner, NULL, NULL);
  g_assert_true (weft_loop_run_until_complete (weft_loop_get_current (), WEFT_FUTURE (task), NULL));

  g_assert_true (weft_loop_close (other, WEFT_FOREVER, NULL));
  g_assert_true (weft_loop_close (weft_loop_get_current (), WEFT_FOREVER, NULL));

  return 0;
}
