/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <weft.h>

static gboolean
answer (gpointer data, GError **error)
{
  return weft_sleep (G_TIME_SPAN_MILLISECOND, error) && weft_return_int (42);
}

int
main (void)
{
  g_autoptr (WeftTask) task = weft_spawn (answer, NULL, NULL);
  g_autoptr (GError) error = NULL;

  if (!weft_loop_run_until_complete (weft_loop_get_current (), WEFT_FUTURE (task), &error))
    g_error ("%s", error->message);

  g_print ("%d\n", g_value_get_int (weft_future_get_result (WEFT_FUTURE (task), NULL)));

  return 0;
}
