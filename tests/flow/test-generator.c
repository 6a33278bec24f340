/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "test-items.h"

/* What a body has done so far. */
typedef struct
{
  int n_items; /* how many it is to yield */
  int yielded;
  int cleaned;
  int released;
  gboolean clean_up_fails;
  WeftGenerator *inner;
} Trace;

static void
trace_release (gpointer data)
{
  ((Trace *) data)->released++;
}

static gboolean
clean_up (Trace *trace, GError **error)
{
  g_auto (WeftScope) shield = WEFT_SCOPE_INIT;

  weft_scope_enter_shielded (&shield, WEFT_FOREVER);
  g_assert_true (weft_sleep (1000, NULL));
  trace->cleaned++;

  if (trace->clean_up_fails)
    {
      g_clear_error (error);
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE, "Full");
    }

  return *error == NULL;
}

static gboolean
count_slowly (gpointer data, GError **error)
{
  Trace *trace = data;

  while (trace->yielded < trace->n_items && weft_sleep (100, error) &&
         weft_generator_yield_int (trace->yielded++, error))
    continue;

  return clean_up (trace, error) && weft_return_int (-1);
}

/* Yields the sum of what was sent; a thrown G_IO_ERROR_BUSY zeroes it, and a plain next ends it. */
static gboolean
add_up (gpointer data, GError **error)
{
  GValue sent = G_VALUE_INIT;
  int sum = 0;

  while (TRUE)
    {
      if (weft_generator_yield (TEST_INT (sum), &sent, error))
        {
          if (!G_IS_VALUE (&sent))
            return weft_return_int (sum);
          sum += g_value_get_int (&sent);
          continue;
        }

      if (!g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_BUSY))
        return FALSE;
      g_clear_error (error);
      sum = 0;
    }
}

/* The same without a stack; the sum starts at -1. */
static WeftStep
add_up_step (const GValue *value, const GError *error, gpointer data)
{
  int *sum = data;

  if (*sum < 0 || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_BUSY))
    *sum = 0;
  else if (error != NULL)
    return weft_step_fail (error);
  else if (value == NULL || !G_IS_VALUE (value))
    return weft_step_return (TEST_INT (*sum));
  else
    *sum += g_value_get_int (value);

  return weft_step_yield (TEST_INT (*sum));
}

static gboolean
delegate (gpointer inner, GError **error)
{
  GValue result = G_VALUE_INIT;

  return weft_generator_delegate (inner, &result, error) && weft_return_value (&result);
}

static WeftStep
delegate_step (const GValue *value, const GError *error, gpointer data)
{
  g_autoptr (WeftGenerator) inner = g_steal_pointer (&((Trace *) data)->inner);
  g_autoptr (WeftFuture) done = NULL;

  if (inner == NULL)
    return error != NULL ? weft_step_fail (error) : weft_step_return (value);

  done = weft_generator_delegate_future (inner);
  return weft_step_await (done);
}

static WeftGenerator *
new_stackless (WeftStepFunc step, gpointer data)
{
  g_autoptr (WeftCoroutine) coroutine = weft_coroutine_new_stackless (step, data, NULL);

  return weft_generator_new_for_coroutine (coroutine);
}

static int
next (WeftGenerator *generator)
{
  GValue item = G_VALUE_INIT;

  test_assert_ok (weft_generator_next (generator, &item, &error));
  return g_value_get_int (&item);
}

#define assert_next_fails(generator, domain, code)                                                 \
  test_assert_fails (weft_generator_next (generator, NULL, &error), domain, code)

static int
get_returned (WeftGenerator *generator)
{
  return weft_future_get_int (WEFT_FUTURE (weft_generator_get_task (generator)), NULL);
}

static void
test_lazy (void)
{
  Trace trace = { .n_items = 3 };
  g_autoptr (WeftGenerator) generator = weft_generator_new (count_slowly, &trace, trace_release);

  for (int i = 0; i < 3; i++)
    {
      test_assert_ok (weft_sleep (5000, &error));
      g_assert_cmpint (trace.yielded, ==, i);
      g_assert_cmpint (next (generator), ==, i);
    }

  assert_next_fails (generator, WEFT_ERROR, WEFT_ERROR_CLOSED);
  assert_next_fails (generator, WEFT_ERROR, WEFT_ERROR_CLOSED);
  g_assert_cmpint (get_returned (generator), ==, -1);
  g_assert_cmpint (trace.released, ==, 1);
  test_assert_ok (weft_generator_close (generator, &error));
}

static void
converse (WeftGenerator *taken)
{
  g_autoptr (WeftGenerator) generator = taken;
  g_autoptr (GError) busy = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_BUSY, "Busy");
  GValue item = G_VALUE_INIT;

  test_assert_fails (weft_generator_send (generator, TEST_INT (1), NULL, &error), WEFT_ERROR,
                     WEFT_ERROR_INVALID_STATE);
  g_assert_cmpint (next (generator), ==, 0);
  test_assert_ok (weft_generator_send (generator, TEST_INT (2), &item, &error));
  g_assert_cmpint (g_value_get_int (&item), ==, 2);
  g_assert_cmpint (test_finish_int (weft_generator_send_future (generator, TEST_INT (3))), ==, 5);
  g_assert_cmpint (test_finish_int (weft_generator_throw_future (generator, busy)), ==, 0);
  g_assert_cmpint (test_finish_int (weft_generator_send_future (generator, TEST_INT (7))), ==, 7);
  assert_next_fails (generator, WEFT_ERROR, WEFT_ERROR_CLOSED);
  g_assert_cmpint (get_returned (generator), ==, 7);
  test_assert_fails (weft_generator_throw (generator, busy, NULL, &error), G_IO_ERROR,
                     G_IO_ERROR_BUSY);
}

static void
test_send_and_throw (void)
{
  int sum = -1;

  converse (weft_generator_new (add_up, NULL, NULL));
  converse (new_stackless (add_up_step, &sum));
}

static void
test_delegate (void)
{
  Trace trace = { .inner = weft_generator_new (add_up, NULL, NULL) };
  int sum = -1;

  converse (weft_generator_new (delegate, new_stackless (add_up_step, &sum), g_object_unref));
  converse (new_stackless (delegate_step, &trace));
}

static void
test_failure (void)
{
  g_autoptr (WeftGenerator) generator = weft_generator_new (add_up, NULL, NULL);
  g_autoptr (GError) closed = g_error_new_literal (WEFT_ERROR, WEFT_ERROR_CLOSED, "Pool closed");

  next (generator);
  test_assert_fails (weft_generator_throw (generator, closed, NULL, &error), WEFT_ERROR,
                     WEFT_ERROR_FAILED);
  assert_next_fails (generator, WEFT_ERROR, WEFT_ERROR_FAILED);
}

static void
test_close (void)
{
  Trace trace = { .n_items = 9 };
  g_autoptr (WeftGenerator) generator = weft_generator_new (
      delegate, weft_generator_new (count_slowly, &trace, trace_release), g_object_unref);
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  next (generator);
  weft_scope_enter (&scope);
  weft_scope_cancel (&scope);
  test_assert_ok (weft_generator_close (generator, &error));
  g_assert_true (trace.cleaned == 1 && trace.released == 1);
  weft_scope_leave (&scope, NULL);
  assert_next_fails (generator, WEFT_ERROR, WEFT_ERROR_CLOSED);
}

static void
test_failed_clean_up (void)
{
  GPtrArray *reports = test_capture_reports ();
  Trace traces[] = { { 9, .clean_up_fails = TRUE }, { 9, .clean_up_fails = TRUE } };
  g_autoptr (WeftGenerator) closed = weft_generator_new (count_slowly, &traces[0], NULL);
  WeftGenerator *dropped = weft_generator_new (count_slowly, &traces[1], trace_release);

  next (closed);
  test_assert_fails (test_finish (weft_generator_close_future (closed), &error), G_IO_ERROR,
                     G_IO_ERROR_NO_SPACE);

  next (dropped);
  g_object_unref (dropped);
  test_assert_ok (weft_sleep (G_TIME_SPAN_SECOND, &error));
  g_assert_true (traces[1].cleaned == 1 && traces[1].released == 1);
  g_assert_cmpuint (reports->len, ==, 1);
  g_assert_cmpstr (reports->pdata[0], ==, "count_slowly: Full");
}

static void
test_unstarted (void)
{
  Trace trace = { .n_items = 9 };
  g_autoptr (WeftGenerator) generator = weft_generator_new (count_slowly, &trace, trace_release);

  g_object_unref (weft_generator_new (count_slowly, &trace, trace_release));
  test_assert_ok (weft_generator_close (generator, &error));
  g_assert_true (trace.released == 2 && trace.cleaned == 0);
}

static void
test_timeout (void)
{
  Trace trace = { .n_items = 9 };
  g_autoptr (WeftGenerator) generator = weft_generator_new (count_slowly, &trace, NULL);
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter_timeout (&scope, 50);
  test_assert_fails (weft_generator_next (generator, NULL, &error) ||
                         weft_scope_leave (&scope, &error),
                     G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  g_assert_cmpint (trace.cleaned, ==, 1);
  assert_next_fails (generator, WEFT_ERROR, WEFT_ERROR_INVALID_STATE);
}

static void
test_overlap (void)
{
  Trace trace = { .n_items = 2 };
  g_autoptr (WeftGenerator) generator = weft_generator_new (count_slowly, &trace, NULL);
  WeftFuture *requests[4];

  for (int i = 0; i < 4; i++)
    requests[i] = weft_generator_next_future (generator);

  test_finish_cancelled (requests[1]);
  g_assert_cmpint (test_finish_int (requests[2]), ==, 1);
  g_assert_cmpint (test_finish_int (requests[0]), ==, 0);
  test_assert_fails (test_finish (requests[3], &error), WEFT_ERROR, WEFT_ERROR_CLOSED);
}

static void
test_channel (void)
{
  g_autoptr (WeftChannel) channel = weft_channel_new (G_TYPE_INT, 4);
  g_autoptr (WeftGenerator) cancelled = weft_generator_new_for_channel (channel);
  g_autoptr (WeftGenerator) generator = weft_generator_new_for_channel (channel);
  WeftFuture *request = weft_generator_next_future (cancelled);

  test_settle ();
  test_assert_ok (weft_channel_try_send (channel, TEST_INT (1), &error));
  test_assert_ok (weft_channel_try_send (channel, TEST_INT (2), &error));
  weft_future_cancel (request);
  g_assert_cmpint (test_finish_int (request), ==, 1);

  weft_channel_close (channel);
  g_assert_cmpint (next (generator), ==, 2);
  assert_next_fails (generator, WEFT_ERROR, WEFT_ERROR_CLOSED);
}

static gboolean
yield_under_deadline (gpointer data, GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter_timeout (&scope, 10);
  g_assert_false (weft_generator_yield_string ("first", NULL));
  weft_scope_leave (&scope, NULL);

  weft_scope_enter_shielded (&scope, WEFT_FOREVER);
  return weft_generator_yield_object (data, error);
}

static void
test_scopes_in_body (void)
{
  g_autoptr (GObject) object = g_object_new (G_TYPE_OBJECT, NULL);
  g_autoptr (WeftGenerator) generator = weft_generator_new (yield_under_deadline, object, NULL);
  g_auto (GValue) item = G_VALUE_INIT;

  test_assert_ok (weft_generator_next (generator, &item, &error));
  g_assert_cmpstr (g_value_get_string (&item), ==, "first");
  test_assert_ok (weft_sleep (100, &error));
  test_assert_ok (weft_generator_next (generator, &item, &error));
  g_assert_true (g_value_get_object (&item) == object);
  test_assert_ok (weft_generator_close (generator, &error));
}

static gboolean
ask_self (gpointer data, GError **error)
{
  return weft_generator_next (((Trace *) data)->inner, NULL, error);
}

static void
test_misuse (void)
{
  Trace trace = { 0 };
  g_autoptr (WeftGenerator) generator = weft_generator_new (ask_self, &trace, NULL);

  trace.inner = generator;
  assert_next_fails (generator, WEFT_ERROR, WEFT_ERROR_DEADLOCK);
  test_assert_fails (weft_generator_yield_int (1, &error), WEFT_ERROR, WEFT_ERROR_INVALID_STATE);
  test_assert_fails (test_finish (weft_generator_yield_future (NULL), &error), WEFT_ERROR,
                     WEFT_ERROR_INVALID_STATE);
  test_assert_fails (test_finish (weft_generator_delegate_future (generator), &error), WEFT_ERROR,
                     WEFT_ERROR_INVALID_STATE);
}

static void
test_dropped_elsewhere (void)
{
  Trace trace = { .n_items = 9 };
  WeftGenerator *generator = weft_generator_new (count_slowly, &trace, trace_release);

  next (generator);
  test_join (test_run_elsewhere (test_unref, generator, FALSE));
  test_assert_ok (weft_sleep (G_TIME_SPAN_SECOND, &error));
  g_assert_true (trace.cleaned == 1 && trace.released == 1);
}

static gboolean
use_from_another_loop (gpointer data, GError **unused)
{
  gpointer *foreign = data;

  assert_next_fails (foreign[0], WEFT_ERROR, WEFT_ERROR_INVALID_STATE);
  test_assert_fails (weft_generator_close (foreign[0], &error), WEFT_ERROR,
                     WEFT_ERROR_INVALID_STATE);
  test_assert_fails (test_finish (weft_ticker_wait_future (foreign[1]), &error), WEFT_ERROR,
                     WEFT_ERROR_INVALID_STATE);
  return TRUE;
}

static void
test_another_loop (void)
{
  g_autoptr (WeftTicker) ticker = weft_ticker_new (10);
  g_autoptr (WeftGenerator) generator = weft_generator_new_for_ticker (ticker);
  gpointer foreign[] = { generator, ticker };

  test_join (test_run_elsewhere (use_from_another_loop, foreign, TRUE));
  test_assert_ok (weft_generator_next (generator, NULL, &error));
}

static gboolean
yield_once (gpointer data, GError **error)
{
  return weft_generator_yield_int (1, error);
}

static void
test_dropping_stops_a_task_that_a_wait_started (void)
{
  WeftGenerator *generator = weft_generator_new (yield_once, NULL, NULL);
  g_autoptr (WeftFuture) end =
      weft_shield_future (WEFT_FUTURE (weft_generator_get_task (generator)));

  test_drain ();
  g_object_unref (generator);
  test_drain ();
  g_assert_true (weft_future_is_cancelled (end));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/generator/runs-only-when-asked", WEFT_CLOCK_AUTO, test_lazy);
  test_add_task ("/generator/takes-values-and-errors", WEFT_CLOCK_AUTO, test_send_and_throw);
  test_add_task ("/generator/delegate-passes-everything-on", WEFT_CLOCK_AUTO, test_delegate);
  test_add_task ("/generator/failure-is-not-the-end", WEFT_CLOCK_AUTO, test_failure);
  test_add_task ("/generator/close-joins-the-delegate", WEFT_CLOCK_AUTO, test_close);
  test_add_task ("/generator/failed-clean-up-is-heard", WEFT_CLOCK_AUTO, test_failed_clean_up);
  test_add_task ("/generator/unstarted-never-runs", WEFT_CLOCK_AUTO, test_unstarted);
  test_add_task ("/generator/timeout-waits-for-clean-up", WEFT_CLOCK_AUTO, test_timeout);
  test_add_task ("/generator/overlapping-requests-queue", WEFT_CLOCK_AUTO, test_overlap);
  test_add_task ("/generator/cancel-loses-no-channel-item", WEFT_CLOCK_AUTO, test_channel);
  test_add_task ("/generator/yields-inside-scopes", WEFT_CLOCK_AUTO, test_scopes_in_body);
  test_add_task ("/generator/misuse-is-an-error", WEFT_CLOCK_AUTO, test_misuse);
  test_add_task ("/generator/refuses-another-loop", WEFT_CLOCK_AUTO, test_another_loop);
  test_add_task ("/generator/dropped-on-another-thread", WEFT_CLOCK_AUTO, test_dropped_elsewhere);
  test_add ("/generator/dropping-stops-a-task-that-a-wait-started", WEFT_CLOCK_MANUAL,
            test_dropping_stops_a_task_that_a_wait_started);

  return g_test_run ();
}
