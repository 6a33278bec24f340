/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "flow-support.h"

static gboolean
run_nth (const GValue *item, guint index, gpointer works, GError **error)
{
  g_assert_null (item);

  return work_body (&((Work *) works)[index], error);
}

static WeftMap *
map_works (guint limit, WeftMapFlags flags, Work *works, guint n_works)
{
  WeftMap *map = weft_map_new_with_body (limit, flags, run_nth, works, work_release);

  weft_map_set_count (map, n_works);

  return map;
}

static void
assert_next (WeftMap *map, guint expected)
{
  guint index = G_MAXUINT;
  g_autoptr (WeftFuture) item = weft_map_next (map, &index, NULL);

  g_assert_true (weft_future_is_done (item));
  g_assert_cmpuint (index, ==, expected);
}

static void
assert_end (WeftMap *map, GQuark domain, int code)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (weft_map_next (map, NULL, &error));
  g_assert_error (error, domain, code);
}

static void
test_ordered_stream_is_lazy (void)
{
  Work works[] = { { 30 * MS }, { 10 * MS }, { 20 * MS }, { MS } };
  g_autoptr (WeftMap) map = map_works (2, WEFT_MAP_DEFAULT, works, 4);

  pause_for (MS);
  g_assert_cmpint (works[0].starts, ==, 0);
  assert_next (map, 0);
  pause_for (G_TIME_SPAN_SECOND);
  g_assert_cmpuint (weft_map_get_n_done (map), ==, 3);
  g_assert_cmpfloat (weft_map_get_progress (map), ==, 0.75);

  for (guint i = 1; i < 4; i++)
    assert_next (map, i);
  assert_end (map, WEFT_ERROR, WEFT_ERROR_CLOSED);
  g_assert_cmpint (works[0].releases, ==, 1);
}

static void
test_unordered_stream_keeps_going (void)
{
  Work works[] = { { 30 * MS }, { 10 * MS, .failure = "bad" }, { MS } };
  g_autoptr (WeftMap) map = map_works (2, WEFT_MAP_UNORDERED | WEFT_MAP_KEEP_GOING, works, 3);
  g_autoptr (WeftFuture) next = weft_map_next_future (map);

  g_assert_true (weft_await (next, NULL));
  await_failure (weft_future_get_object (next, NULL), "bad");
  assert_next (map, 2);
  assert_next (map, 0);
  g_assert_true (weft_map_close (map, NULL));
}

static void
test_failure_follows_the_outcomes_before_it (void)
{
  Work works[] = {
    { MS }, { 2 * MS }, { WEFT_FOREVER, .cleanup = MS }, { 5 * MS, .failure = "bad" }, { 0 }, { 0 }
  };
  g_autoptr (WeftMap) map = map_works (4, WEFT_MAP_DEFAULT, works, 6);

  assert_next (map, 0);
  pause_for (G_TIME_SPAN_SECOND);
  assert_next (map, 1);
  assert_end (map, G_IO_ERROR, G_IO_ERROR_FAILED);
  g_assert_true (works[2].cancelled);
  g_assert_cmpint (works[5].starts, ==, 0);
  await_failure (weft_map_get_failed (map), "bad");
  g_assert_true (weft_map_close (map, NULL));
}

static void
test_unread_failure_is_not_lost (void)
{
  GPtrArray *reports = test_capture_reports ();
  Work works[] = { { MS }, { 2 * MS, .failure = "bad" } };
  WeftMapFlags flags[] = { WEFT_MAP_DEFAULT, WEFT_MAP_KEEP_GOING };

  for (int i = 0; i < 4; i++)
    {
      WeftMap *map = map_works (2, flags[i % 2], works, 2);
      g_autoptr (WeftFuture) closing = NULL;

      assert_next (map, 0);
      pause_for (G_TIME_SPAN_SECOND);
      if (i >= 2)
        closing = weft_map_close_future (map);
      g_object_unref (map);

      if (i == 2)
        await_failure (closing, "bad");
      else
        assert_one_report (reports, "bad");
      g_ptr_array_set_size (reports, 0);
    }
}

static void
test_collect_is_not_held_up_by_a_slow_item (void)
{
  Work works[] = { { 30 * MS, 0 }, { 10 * MS, 1 }, { 10 * MS, 2 }, { 10 * MS, 3 } };
  g_autoptr (WeftMap) map = map_works (2, WEFT_MAP_DEFAULT, works, 4);
  gint64 start = now ();
  g_autoptr (WeftResults) results = weft_map_collect (map, NULL);

  g_assert_cmpint (now () - start, ==, 30 * MS);
  for (int i = 0; i < 4; i++)
    g_assert_cmpint (await_int (weft_results_get_future (results, i)), ==, i);
  assert_end (map, WEFT_ERROR, WEFT_ERROR_INVALID_STATE);
}

static void
test_run_reports_each_failure (void)
{
  GPtrArray *reports = test_capture_reports ();
  Work works[] = { { MS, .failure = "bad" }, { MS } };
  g_autoptr (WeftMap) map = map_works (1, WEFT_MAP_KEEP_GOING, works, 2);

  g_assert_true (weft_map_run (map, NULL));
  g_assert_cmpint (works[1].ends, ==, 1);
  assert_one_report (reports, "bad");
}

static void
test_another_thread_cancels_a_run_whose_handle_is_gone (void)
{
  Work works[] = { { WEFT_FOREVER, .cleanup = MS }, { 0 } };
  WeftMap *map = map_works (1, WEFT_MAP_KEEP_GOING, works, 2);
  g_autoptr (WeftFuture) run = weft_map_collect_future (map);

  g_object_unref (map);
  pause_for (MS);
  g_assert_false (weft_future_is_done (run));
  call_in_thread (weft_future_cancel, run);
  await_cancelled (run);
  g_assert_cmpint (works[0].ends, ==, 1);
  g_assert_cmpint (works[1].starts, ==, 0);
}

static void
test_cancelled_reader_outlives_the_items (void)
{
  for (GTimeSpan timeout = 0; timeout <= MS; timeout += MS)
    {
      Work works[] = { { MS }, { WEFT_FOREVER, .cleanup = 5 * MS } };
      g_autoptr (WeftMap) map = map_works (2, WEFT_MAP_DEFAULT, works, 2);
      g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
      g_autoptr (GError) error = NULL;

      assert_next (map, 0);
      weft_scope_enter_timeout (&scope, timeout);
      g_assert_null (weft_map_next (map, NULL, &error));
      g_assert_cmpint (works[1].ends, ==, 1);
      g_assert_false (weft_scope_leave (&scope, &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
    }
}

static void
test_dropping_a_stream_cancels_it (void)
{
  Work works[] = { { MS }, { WEFT_FOREVER } };
  WeftMap *map = map_works (2, WEFT_MAP_DEFAULT, works, 2);

  assert_next (map, 0);
  g_object_unref (map);
  pause_for (MS);
  g_assert_true (works[1].cancelled);
  g_assert_cmpint (works[0].releases, ==, 1);
}

static void
test_empty_and_missing_inputs (void)
{
  g_autoptr (WeftMap) empty = weft_map_new_with_body (1, 0, run_nth, NULL, NULL);
  g_autoptr (WeftMap) none = weft_as_completed (NULL, 0);
  g_autoptr (WeftResults) results = NULL;
  g_autoptr (WeftFuture) early = weft_map_run_future (empty);

  await_error (early, WEFT_ERROR, WEFT_ERROR_INVALID_STATE);
  weft_map_set_count (empty, 0);
  results = weft_map_collect (empty, NULL);
  g_assert_cmpuint (weft_results_get_length (results), ==, 0);
  assert_end (none, WEFT_ERROR, WEFT_ERROR_CLOSED);
}

static void
test_as_completed_gives_the_inputs_and_closes (void)
{
  Work works[] = { { 20 * MS }, { WEFT_FOREVER, .cleanup = MS }, { 10 * MS, .failure = "bad" } };
  g_autoptr (GPtrArray) inputs = work_start_all (works, 3);
  g_autoptr (WeftMap) map = weft_as_completed (FUTURES (inputs));
  g_autoptr (WeftFuture) first = NULL;

  pause_for (G_TIME_SPAN_SECOND);
  first = weft_map_next (map, NULL, NULL);
  g_assert_true (first == inputs->pdata[2]);
  assert_next (map, 0);
  g_assert_true (weft_map_close (map, NULL));
  g_assert_cmpint (works[1].ends, ==, 1);
  assert_end (map, WEFT_ERROR, WEFT_ERROR_CLOSED);
}

static WeftFuture *
echo (const GValue *item, guint index, gpointer data)
{
  WeftFuture *future = weft_future_new ();

  weft_future_set_result (future, item);

  return future;
}

static void
test_array_items_are_typed (void)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static ("x", 1);
  g_autoptr (GVariant) variant = g_variant_ref_sink (g_variant_new_int32 (1));
  g_autoptr (GCancellable) object = g_cancellable_new ();
  GType types[] = { G_TYPE_STRING, G_TYPE_BYTES, G_TYPE_VARIANT, G_TYPE_POINTER,
                    G_TYPE_CANCELLABLE };
  gpointer items[] = { (gpointer) "text", bytes, variant, &types, object };

  for (guint i = 0; i < G_N_ELEMENTS (types); i++)
    {
      g_autoptr (GPtrArray) array = g_ptr_array_new ();
      g_autoptr (WeftMap) map = weft_map_new (1, 0, echo, NULL, NULL);
      g_autoptr (WeftResults) results = NULL;
      const GValue *value;

      g_ptr_array_add (array, items[i]);
      weft_map_set_array (map, array, types[i]);
      results = weft_map_collect (map, NULL);
      value = weft_results_get_value (results, 0, NULL);
      g_assert_true (G_VALUE_TYPE (value) == types[i]);
      if (types[i] == G_TYPE_STRING)
        g_assert_cmpstr (g_value_get_string (value), ==, items[i]);
      else
        g_assert_true (g_value_peek_pointer (value) == items[i]);
    }
}

static WeftFuture *
remove_visited (const GValue *item, guint index, gpointer store)
{
  g_list_store_remove (store, 0);

  return new_int_future (GPOINTER_TO_INT (g_object_get_data (g_value_get_object (item), "n")));
}

static void
test_model_may_change_behind_the_map (void)
{
  g_autoptr (GListStore) store = g_list_store_new (G_TYPE_OBJECT);
  g_autoptr (WeftMap) map = weft_map_new (2, 0, remove_visited, store, NULL);
  g_autoptr (WeftResults) results = NULL;

  weft_map_set_model (map, G_LIST_MODEL (store));
  for (int i = 0; i < 5; i++)
    {
      g_autoptr (GObject) item = g_object_new (G_TYPE_OBJECT, NULL);

      g_object_set_data (item, "n", GINT_TO_POINTER (i));
      g_list_store_append (store, item);
    }

  results = weft_map_collect (map, NULL);
  g_assert_cmpuint (weft_results_get_length (results), ==, 5);
  for (int i = 0; i < 5; i++)
    g_assert_cmpint (await_int (weft_results_get_future (results, i)), ==, i);
}

typedef struct
{
  int left;
  int made;
  int freed;
  int most_alive;
  gboolean fails;
  gboolean cleaned_up;
} Source;

static gboolean
yield_counted (gpointer data, GError **error)
{
  Source *source = data;
  gboolean ok = TRUE;

  while (ok && source->left-- > 0)
    {
      g_autoptr (GObject) item = g_object_new (G_TYPE_OBJECT, NULL);

      g_object_set_data_full (item, "freed", &source->freed, test_count);
      source->made++;
      source->most_alive = MAX (source->most_alive, source->made - source->freed);
      ok = weft_generator_yield_object (item, error);
    }

  pause_for (MS);
  source->cleaned_up = TRUE;
  if (ok && source->fails)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "gone");

  return *error == NULL;
}

static gboolean
echo_slowly (const GValue *item, guint index, gpointer data, GError **error)
{
  return weft_sleep (index % 7 * MS, error) && weft_return_value (item);
}

static WeftMap *
map_source (Source *source, WeftMapFlags flags)
{
  g_autoptr (WeftGenerator) generator = weft_generator_new (yield_counted, source, NULL);
  WeftMap *map = weft_map_new_with_body (8, flags, echo_slowly, NULL, NULL);

  weft_map_set_generator (map, generator);

  return map;
}

static void
test_memory_follows_the_limit (void)
{
  for (int i = 0; i < 3; i++)
    {
      Source source = { 3000 };
      g_autoptr (WeftMap) map = map_source (&source, i == 1 ? WEFT_MAP_UNORDERED : 0);
      WeftFuture *item;

      if (i == 2)
        g_assert_true (weft_map_run (map, NULL));
      while (i < 2 && (item = weft_map_next (map, NULL, NULL)) != NULL)
        g_object_unref (item);

      g_assert_cmpuint (weft_map_get_n_done (map), ==, 3000);
      g_assert_cmpint (source.most_alive, <=, 8 + 2);
      g_assert_cmpint (source.freed, ==, 3000);
    }
}

static void
test_closing_joins_the_generator (void)
{
  Source source = { 100 };
  g_autoptr (WeftMap) map = map_source (&source, WEFT_MAP_DEFAULT);

  assert_next (map, 0);
  pause_for (100 * MS);
  g_assert_true (weft_map_close (map, NULL));
  g_assert_true (source.cleaned_up);
  g_assert_cmpint (source.made, ==, 9);
}

static void
test_generator_failure_ends_it (void)
{
  Source source = { 1, .fails = TRUE };
  g_autoptr (WeftMap) map = map_source (&source, WEFT_MAP_KEEP_GOING);

  assert_next (map, 0);
  assert_end (map, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/map/ordered-stream-is-lazy", WEFT_CLOCK_AUTO, test_ordered_stream_is_lazy);
  test_add_task ("/map/unordered-stream-keeps-going", WEFT_CLOCK_AUTO,
                 test_unordered_stream_keeps_going);
  test_add_task ("/map/failure-follows-the-outcomes-before-it", WEFT_CLOCK_AUTO,
                 test_failure_follows_the_outcomes_before_it);
  test_add_task ("/map/unread-failure-is-not-lost", WEFT_CLOCK_AUTO,
                 test_unread_failure_is_not_lost);
  test_add_task ("/map/collect-is-not-held-up-by-a-slow-item", WEFT_CLOCK_AUTO,
                 test_collect_is_not_held_up_by_a_slow_item);
  test_add_task ("/map/run-reports-each-failure", WEFT_CLOCK_AUTO, test_run_reports_each_failure);
  test_add_task ("/map/another-thread-cancels-a-run-whose-handle-is-gone", WEFT_CLOCK_AUTO,
                 test_another_thread_cancels_a_run_whose_handle_is_gone);
  test_add_task ("/map/cancelled-reader-outlives-the-items", WEFT_CLOCK_AUTO,
                 test_cancelled_reader_outlives_the_items);
  test_add_task ("/map/dropping-a-stream-cancels-it", WEFT_CLOCK_AUTO,
                 test_dropping_a_stream_cancels_it);
  test_add_task ("/map/empty-and-missing-inputs", WEFT_CLOCK_AUTO, test_empty_and_missing_inputs);
  test_add_task ("/map/as-completed-gives-the-inputs-and-closes", WEFT_CLOCK_AUTO,
                 test_as_completed_gives_the_inputs_and_closes);
  test_add_task ("/map/array-items-are-typed", WEFT_CLOCK_AUTO, test_array_items_are_typed);
  test_add_task ("/map/model-may-change-behind-the-map", WEFT_CLOCK_AUTO,
                 test_model_may_change_behind_the_map);
  test_add_task ("/map/memory-follows-the-limit", WEFT_CLOCK_AUTO, test_memory_follows_the_limit);
  test_add_task ("/map/closing-joins-the-generator", WEFT_CLOCK_AUTO,
                 test_closing_joins_the_generator);
  test_add_task ("/map/generator-failure-ends-it", WEFT_CLOCK_AUTO, test_generator_failure_ends_it);

  return g_test_run ();
}
