/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "test-support.h"

#define CLOSE_TIMEOUT (20 * G_TIME_SPAN_SECOND)

typedef struct
{
  WeftClock clock;
  GTestFunc func;
  gboolean in_task;
} Case;

static char *notes;

static gboolean
run_case_body (gpointer data, GError **error)
{
  ((Case *) data)->func ();

  return TRUE;
}

static void
run_case (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GPtrArray) left = NULL;
  g_autoptr (WeftLoop) loop = NULL;
  g_autoptr (GError) error = NULL;

  g_main_context_push_thread_default (context);
  loop = g_object_ref (weft_loop_get_current ());
  weft_loop_set_clock (loop, test->clock);

  if (test->in_task)
    {
      g_autoptr (WeftTask) task = weft_spawn (run_case_body, (gpointer) test, NULL);

      weft_loop_run_until_complete (loop, WEFT_FUTURE (task), &error);
      g_assert_no_error (error);
    }
  else
    {
      test->func ();
    }

  /* Tasks that have been cancelled get to clean up; one that has not was left behind. */
  left = weft_loop_list_tasks (loop);
  for (guint i = 0; i < left->len && !weft_loop_is_closed (loop); i++)
    if (!weft_future_is_cancelling (left->pdata[i]) &&
        weft_task_get_parent (left->pdata[i]) == NULL)
      g_error ("The test left the task %s behind", weft_task_get_name (left->pdata[i]));
  g_clear_pointer (&left, g_ptr_array_unref);

  weft_loop_close (loop, CLOSE_TIMEOUT, &error);
  g_assert_no_error (error);
  g_main_context_pop_thread_default (context);
}

static void
add_case (const char *path, Case test)
{
  /* GLib would free only the cases that it runs. */
  static GSList *cases;

  cases = g_slist_prepend (cases, g_memdup2 (&test, sizeof test));
  g_test_add_data_func (path, cases->data, run_case);
}

void
test_add (const char *path, WeftClock clock, GTestFunc func)
{
  add_case (path, (Case){ clock, func, FALSE });
}

void
test_add_task (const char *path, WeftClock clock, GTestFunc func)
{
  add_case (path, (Case){ clock, func, TRUE });
}

static void
capture_report (WeftLoop *loop, WeftFuture *future, const GError *error, gpointer reports)
{
  const char *name = WEFT_IS_TASK (future) ? weft_task_get_name (WEFT_TASK (future)) : "future";

  g_ptr_array_add (reports, g_strdup_printf ("%s: %s", name, error->message));
}

GPtrArray *
test_capture_reports (void)
{
  GPtrArray *reports = g_ptr_array_new_with_free_func (g_free);

  weft_loop_set_error_handler (weft_loop_get_current (), capture_report, reports,
                               (GDestroyNotify) g_ptr_array_unref);

  return reports;
}

void
test_count (gpointer data)
{
  g_atomic_int_inc ((int *) data);
}

gboolean
test_sleep_forever (gpointer data, GError **error)
{
  return weft_sleep (WEFT_FOREVER, error);
}

gboolean
test_fail (gpointer data, GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, data);

  return FALSE;
}

void
test_note (gpointer text)
{
  char *longer = notes != NULL ? g_strjoin (" ", notes, text, NULL) : g_strdup (text);

  g_free (notes);
  notes = longer;
}

char *
test_take_trail (void)
{
  return notes != NULL ? g_steal_pointer (&notes) : g_strdup ("");
}

void
test_drain (void)
{
  weft_loop_run_until_idle (weft_loop_get_current ());
}
