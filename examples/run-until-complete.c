/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A task sleeps for a second, and the loop runs until the task is done. */

#include <weft.h>

static gboolean
slow_operation (gpointer data, GError **error)
{
  return weft_sleep (G_TIME_SPAN_SECOND, error) && weft_return_string ("Future is done!");
}

static void
got_result (WeftFuture *future, gpointer data)
{
  g_print ("%s\n", weft_future_get_string (future, NULL));
}

int
main (void)
{
  g_autoptr (WeftTask) task = weft_spawn (slow_operation, NULL, NULL);

  weft_future_add_done_callback (WEFT_FUTURE (task), got_result, NULL, NULL);

  return weft_loop_run_until_complete (weft_loop_get_current (), WEFT_FUTURE (task), NULL) ? 0 : 1;
}
