/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "io-support.h"

static gboolean
greet (gpointer name, GError **error)
{
  g_autofree char *greeting = g_strconcat ("Hello, ", name, NULL);

  return weft_yield (error) && weft_return_string (greeting);
}

static void
greet_async (GObject *self,
             const char *name,
             GCancellable *cancellable,
             GAsyncReadyCallback callback,
             gpointer data)
{
  weft_export_take (weft_spawn (greet, g_strdup (name), g_free), self, cancellable, callback, data);
}

static char *
greet_finish (GAsyncResult *result, GError **error)
{
  return g_strdup (weft_future_get_string (weft_export_get_future (result), error));
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer slot)
{
  g_assert_null (*(GAsyncResult **) slot);
  *(GAsyncResult **) slot = g_object_ref (result);
}

/* As a caller that knows nothing of Weft waits. */
static void
iterate_until_set (GAsyncResult **result)
{
  g_assert_null (*result);
  while (*result == NULL)
    g_main_context_iteration (g_main_context_get_thread_default (), TRUE);
}

static gpointer
greet_on_private_context (gpointer data)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GAsyncResult) result = NULL;
  GObject *source = g_object_new (G_TYPE_OBJECT, NULL);

  g_main_context_push_thread_default (context);
  greet_async (source, "Ada", NULL, keep_result, &result);
  g_object_unref (source);
  iterate_until_set (&result);
  g_main_context_pop_thread_default (context);

  g_assert_true (g_task_is_valid (result, source));
  return greet_finish (result, NULL);
}

static void
test_plain_caller (void)
{
  g_autofree char *here = greet_on_private_context (NULL);
  g_autofree char *there = g_thread_join (g_thread_new ("caller", greet_on_private_context, NULL));

  g_assert_cmpstr (here, ==, "Hello, Ada");
  g_assert_cmpstr (there, ==, "Hello, Ada");
}

static void
test_settled_future_calls_back_later (void)
{
  g_autoptr (WeftFuture) future = weft_future_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;

  weft_future_set_result (future, NULL);
  g_cancellable_cancel (cancellable);
  weft_export (future, NULL, cancellable, keep_result, &result);
  iterate_until_set (&result);

  g_assert_true (weft_export_finish (result, NULL));
}

static void
test_failure (void)
{
  GPtrArray *reports = test_capture_reports ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  weft_export_take (weft_spawn (test_fail, "unheard", NULL), NULL, NULL, NULL, NULL);
  weft_export_take (weft_spawn (test_fail, "heard", NULL), NULL, NULL, keep_result, &result);
  iterate_until_set (&result);

  g_assert_true (g_task_had_error (G_TASK (result)));
  g_assert_false (weft_export_finish (result, &error));
  g_assert_cmpstr (error->message, ==, "heard");
  g_assert_cmpuint (reports->len, ==, 1);
  g_assert_cmpstr (reports->pdata[0], ==, "test_fail: unheard");
}

static gboolean
clean_up_slowly (gpointer data, GError **error)
{
  g_auto (WeftScope) shield = WEFT_SCOPE_INIT;
  gboolean ok = weft_sleep (WEFT_FOREVER, error);

  weft_scope_enter_shielded (&shield, WEFT_FOREVER);
  weft_sleep (G_TIME_SPAN_SECOND, NULL);
  test_note ("cleaned");
  weft_scope_leave (&shield, NULL);

  return ok;
}

static gpointer
cancel (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
test_cancel_waits_for_clean_up (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  weft_export_take (weft_spawn (clean_up_slowly, NULL, NULL), NULL, cancellable, keep_result,
                    &result);
  test_drain ();
  g_thread_join (g_thread_new ("canceller", cancel, cancellable));
  iterate_until_set (&result);

  test_assert_trail ("cleaned");
  weft_export_finish (result, &error);
  test_assert_cancelled (error);
}

static void
test_round_trip_through_call (void)
{
  g_auto (WeftCall) call = WEFT_CALL_INIT;
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autofree char *greeting = NULL;
  g_autoptr (GError) error = NULL;

  greet_async (NULL, "Bo", WEFT_ASYNC (&call));
  greeting = greet_finish (weft_call_wait (&call), NULL);
  g_assert_cmpstr (greeting, ==, "Hello, Bo");

  weft_scope_enter (&scope);
  weft_scope_cancel (&scope);
  greet_async (NULL, "Cy", WEFT_ASYNC (&call));
  g_assert_null (greet_finish (weft_call_wait (&call), &error));
  test_assert_cancelled (error);
}

int
main (int argc, char **argv)
{
  io_test_init (&argc, &argv);

  test_add ("/export/serves-a-plain-caller-on-any-thread", WEFT_CLOCK_REAL, test_plain_caller);
  test_add ("/export/settled-future-calls-back-later", WEFT_CLOCK_AUTO,
            test_settled_future_calls_back_later);
  test_add ("/export/failure-reaches-callback-or-handler", WEFT_CLOCK_AUTO, test_failure);
  test_add ("/export/cancel-waits-for-clean-up", WEFT_CLOCK_AUTO, test_cancel_waits_for_clean_up);
  test_add_task ("/export/round-trip-through-a-call", WEFT_CLOCK_AUTO,
                 test_round_trip_through_call);

  return g_test_run ();
}
