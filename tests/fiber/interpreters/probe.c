/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A C library that knows nothing of interpreters, and emits a signal from its tasks. */

#include "probe.h"

#include <weft.h>

typedef struct
{
  GAction *action;
  gboolean nested;
} Job;

static gboolean
activate_twice (gpointer data, GError **error)
{
  Job *job = data;

  if (job->nested)
    {
      Job inner = { job->action, FALSE };
      g_autoptr (WeftTask) task = weft_spawn_eager (activate_twice, &inner, NULL);

      g_action_activate (job->action, NULL);
      return weft_await (WEFT_FUTURE (task), error);
    }

  g_action_activate (job->action, NULL);
  if (!weft_sleep (1, error))
    return FALSE;
  g_action_activate (job->action, NULL);

  return TRUE;
}

/**
 * probe_activate:
 * @action: activated on a fiber, before and after that suspends
 * @stack_size: of the fiber
 * @nested: whether that fiber is started from within another, which then activates @action too
 */
void
probe_activate (GAction *action, gsize stack_size, gboolean nested)
{
  Job job = { action, nested };
  g_autoptr (WeftCoroutine) coroutine =
      weft_coroutine_new_with_stack_size (activate_twice, &job, NULL, stack_size);
  g_autoptr (WeftFuture) task = weft_ensure_future (G_OBJECT (coroutine));
  g_autoptr (GError) error = NULL;

  weft_loop_run_until_complete (weft_loop_get_current (), task, &error);
  g_assert_no_error (error);
}

static gpointer
run_thread (gpointer action)
{
  g_autoptr (GMainContext) context = g_main_context_new ();

  g_main_context_push_thread_default (context);
  probe_activate (action, 0, FALSE);
  g_assert_true (weft_loop_close (weft_loop_get_current (), WEFT_FOREVER, NULL));
  g_main_context_pop_thread_default (context);

  return NULL;
}

/**
 * probe_activate_in_thread:
 * @action: activated twice on a fiber of a new thread, which this call waits for
 */
void
probe_activate_in_thread (GAction *action)
{
  g_thread_join (g_thread_new ("probe", run_thread, action));
}
