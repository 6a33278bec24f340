/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The C half of the JavaScript tests. */

#include "peer.h"

static gboolean
relay (gpointer future, GError **error)
{
  return weft_await (future, error) && weft_return_value (weft_future_get_result (future, NULL));
}

/**
 * peer_relay:
 * @future: a future
 *
 * Returns: (transfer full): a fiber that awaits @future, and has its outcome
 */
WeftFuture *
peer_relay (WeftFuture *future)
{
  return WEFT_FUTURE (weft_spawn (relay, g_object_ref (future), g_object_unref));
}

static gboolean
sleep_forever (gpointer data, GError **error)
{
  return weft_sleep (WEFT_FOREVER, error);
}

/**
 * peer_sleep_forever:
 *
 * Returns: (transfer full): a fiber that ends when it is cancelled
 */
WeftFuture *
peer_sleep_forever (void)
{
  return WEFT_FUTURE (weft_spawn (sleep_forever, NULL, NULL));
}

/**
 * peer_describe:
 * @future: a future that has settled
 *
 * Returns: the type of its result, or its error, as C sees them
 */
char *
peer_describe (WeftFuture *future)
{
  const GError *error = weft_future_get_error (future);

  if (error == NULL)
    return g_strdup (g_type_name (weft_future_get_result_type (future)));

  return g_strdup_printf ("%s %d %s", g_quark_to_string (error->domain), error->code,
                          error->message);
}

/**
 * peer_result:
 * @kind: "pointer", "null", "strv", "array", "latin1" or "none"
 *
 * Returns: (transfer full): a future with a result of that kind
 */
WeftFuture *
peer_result (const char *kind)
{
  static const char *const words[] = { "a", "b", NULL };
  WeftFuture *future = weft_future_new ();
  g_auto (GValue) value = G_VALUE_INIT;

  if (g_str_equal (kind, "pointer"))
    g_value_set_pointer (g_value_init (&value, G_TYPE_POINTER), future);
  else if (g_str_equal (kind, "null"))
    g_value_init (&value, G_TYPE_OBJECT);
  else if (g_str_equal (kind, "strv"))
    g_value_set_boxed (g_value_init (&value, G_TYPE_STRV), words);
  else if (g_str_equal (kind, "array"))
    g_value_take_boxed (g_value_init (&value, G_TYPE_PTR_ARRAY), g_ptr_array_new ());
  else if (g_str_equal (kind, "latin1"))
    g_value_set_string (g_value_init (&value, G_TYPE_STRING), "caf\xe9");

  weft_future_set_result (future, G_IS_VALUE (&value) ? &value : NULL);

  return future;
}

static gboolean
activate (gpointer action, GError **error)
{
  g_action_activate (action, NULL);

  return TRUE;
}

/**
 * peer_activate:
 * @action: an action
 *
 * Returns: (transfer full): a fiber that activates @action
 */
WeftFuture *
peer_activate (GAction *action)
{
  return WEFT_FUTURE (weft_spawn (activate, g_object_ref (action), g_object_unref));
}

static gboolean
flood (gpointer channel, GError **error)
{
  for (int i = 0; weft_channel_send_int (channel, i, error); i++)
    ;

  return weft_clear_closed_error (error);
}

/**
 * peer_flood:
 * @channel: a channel of integers
 *
 * Returns: (transfer full): a thread job that counts into @channel until it is closed
 */
WeftFuture *
peer_flood (WeftChannel *channel)
{
  return weft_run_in_thread (flood, g_object_ref (channel), g_object_unref);
}

static gboolean
count (gpointer last, GError **error)
{
  for (int i = 1; i <= GPOINTER_TO_INT (last); i++)
    if (!weft_generator_yield_int (i, error))
      return FALSE;

  return TRUE;
}

/**
 * peer_count:
 * @last: where to stop
 *
 * Returns: (transfer full): a generator on a fiber, of 1 to @last
 */
WeftGenerator *
peer_count (int last)
{
  return weft_generator_new (count, GINT_TO_POINTER (last), NULL);
}
