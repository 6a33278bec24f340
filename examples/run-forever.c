/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A task sleeps for a second, and its done callback stops the loop. */

#include <weft.h>

static gboolean
slow_operation (gpointer data, GError **error)
{
  return weft_sleep (G_TIME_SPAN_SECOND, error) && weft_return_string ("Future is done!");
}

static void
got_result (WeftFuture *future, gpointer loop)
{
  g_print ("%s\n", weft_future_get_string (future, NULL));
  weft_loop_stop (loop);
}

int
main (void)
{
  WeftLoop *loop = weft_loop_get_current ();
  g_autoptr (WeftTask) task = weft_spawn (slow_operation, NULL, NULL);

  weft_future_add_done_callback (WEFT_FUTURE (task), got_result, loop, NULL);
  weft_loop_run_forever (loop);

  return 0;
}
