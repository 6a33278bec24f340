/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-await.h"
#include "weft-fiber-private.h"
#include "weft-map-private.h"

/**
 * WeftMap:
 *
 * Runs a piece of work for each item of an input, a limited number at a time.
 *
 * Give it one input, and then use one consumer: [method@Weft.Map.next_future] for
 * the outcomes one by one, [method@Weft.Map.collect_future] for all of them, or
 * [method@Weft.Map.run_future] for none. Nothing runs before that, and an item is
 * read only when there is room for it.
 *
 * Dropping a map that is being read one by one cancels it without waiting.
 *
 * It belongs to the loop that is current when it is made. Call its methods on
 * that loop's thread; any thread may cancel the futures that they give.
 */
struct _WeftMap
{
  GObject parent_instance;

  WeftMapping *run;
};

G_DEFINE_FINAL_TYPE (WeftMap, weft_map, G_TYPE_OBJECT)

/* g_object_new() alone makes a map with nothing to run. */
#define IS_MAP(self) (WEFT_IS_MAP (self) && (self)->run != NULL)

static gboolean
check_next (WeftWaiter *waiter, GValue *result, GError **error)
{
  WeftMapReader *reader = (WeftMapReader *) waiter;

  if (!weft_map_reader_check (reader, error))
    return FALSE;

  g_value_set_object (g_value_init (result, WEFT_TYPE_FUTURE), reader->outcome);

  return TRUE;
}

static gboolean
check_close (WeftWaiter *waiter, GValue *result, GError **error)
{
  WeftMapping *run = ((WeftMapReader *) waiter)->run;
  const GError *failure = weft_future_peek_error (run->flow.future);

  if (run->mode != WEFT_MAP_STREAM || run->failure_taken || failure == NULL ||
      weft_error_is_cancelled (failure))
    return TRUE;

  run->failure_taken = TRUE;

  return weft_fail_with_copy (error, failure);
}

static void
clear_reader (WeftWaiter *waiter)
{
  WeftMapReader *reader = (WeftMapReader *) waiter;

  g_clear_object (&reader->outcome);
  g_clear_object (&reader->map);
}

static const WeftWaiterFuncs next_funcs = {
  .name = N_ ("the next item of a map"),
  .begin = weft_map_reader_begin,
  .abort = weft_map_reader_abort,
  .finish = check_next,
  .clear = clear_reader,
};

static const WeftWaiterFuncs close_funcs = {
  .name = N_ ("the end of a map"),
  .begin = weft_map_reader_begin,
  .abort = weft_map_reader_abort,
  .finish = check_close,
  .clear = clear_reader,
  .joins = TRUE,
};

static WeftMap *
map_wrap (WeftMapping *run)
{
  WeftMap *self = g_object_new (WEFT_TYPE_MAP, NULL);

  self->run = run;
  weft_flow_start (&run->flow);

  return self;
}

/* Returns FALSE if the map is over, and would never release an input. */
static gboolean
claim_input (WeftMap *self)
{
  g_return_val_if_fail (IS_MAP (self), FALSE);
  g_return_val_if_fail (!self->run->has_input, FALSE);

  self->run->has_input = TRUE;

  return !self->run->flow.ended;
}

static gboolean
choose_consumer (WeftMap *self, WeftMapMode mode, GError **error)
{
  WeftMapping *run = self->run;

  if (!run->has_input)
    return weft_fail (error, WEFT_ERROR_INVALID_STATE, _ ("The map has been given no input"));

  if (run->mode == WEFT_MAP_IDLE)
    weft_mapping_set_mode (run, mode);
  else if (run->mode != mode)
    return weft_fail (error, WEFT_ERROR_INVALID_STATE, _ ("The map is being read in another way"));

  return TRUE;
}

static WeftFuture *
consume_whole (WeftMap *self, WeftMapMode mode)
{
  GError *error = NULL;

  g_return_val_if_fail (IS_MAP (self), NULL);

  if (!choose_consumer (self, mode, &error))
    return weft_flow_new_failure (error);

  return g_object_ref (self->run->flow.future);
}

static WeftMapReader
begin_closing (WeftMap *self)
{
  weft_mapping_close (self->run);
  weft_forward_flush ();

  return (WeftMapReader){ .run = self->run, .wants_end = TRUE };
}

static void
weft_map_finalize (GObject *object)
{
  g_clear_pointer (&WEFT_MAP (object)->run, weft_mapping_abandon);

  G_OBJECT_CLASS (weft_map_parent_class)->finalize (object);
}

static void
weft_map_class_init (WeftMapClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_map_finalize;
}

static void
weft_map_init (WeftMap *self)
{
}

/**
 * weft_map_new:
 * @limit: how many items may be under way, or 0 for no limit. An outcome that
 *   waits for [method@Weft.Map.next_future] counts too.
 * @flags: how to treat the outcomes
 * @func: (scope notified) (closure data) (destroy notify): starts the work for an item
 * @data: data for @func
 * @notify: releases @data after the last item
 *
 * Creates a map that has no input yet.
 *
 * Returns: (transfer full): the map
 */
WeftMap *
weft_map_new (
    guint limit, WeftMapFlags flags, WeftMapFunc func, gpointer data, GDestroyNotify notify)
{
  WeftMapping *run;

  g_return_val_if_fail (func != NULL, NULL);

  run = weft_mapping_new (limit, flags, data, notify);
  run->func = func;

  return map_wrap (run);
}

/**
 * weft_map_new_with_body: (skip)
 * @limit: how many items may be under way, or 0 for no limit
 * @flags: how to treat the outcomes
 * @body: the body of the task for an item
 * @data: data for @body
 * @notify: releases @data after the last item
 *
 * Like [ctor@Weft.Map.new], with a task for each item.
 *
 * Returns: (transfer full): the map
 */
WeftMap *
weft_map_new_with_body (
    guint limit, WeftMapFlags flags, WeftMapBody body, gpointer data, GDestroyNotify notify)
{
  WeftMapping *run;

  g_return_val_if_fail (body != NULL, NULL);

  run = weft_mapping_new (limit, flags, data, notify);
  run->body = body;

  return map_wrap (run);
}

/**
 * weft_as_completed:
 * @futures: (array length=n_futures) (nullable): the inputs
 * @n_futures: how many there are
 *
 * Creates a map whose [method@Weft.Map.next_future] gives each of @futures as it
 * settles, failed or not. Closing or dropping the map cancels the work behind
 * those that have not.
 *
 * Returns: (transfer full): the map, which has its input and is running
 */
WeftMap *
weft_as_completed (WeftFuture **futures, guint n_futures)
{
  GPtrArray *inputs = weft_flow_copy_futures (futures, n_futures);
  WeftMapping *run;

  if (inputs == NULL)
    return NULL;

  run = weft_mapping_new (0, WEFT_MAP_UNORDERED | WEFT_MAP_KEEP_GOING, NULL, NULL);
  run->array = inputs;
  run->item_type = WEFT_TYPE_FUTURE;
  run->has_input = TRUE;
  run->mode = WEFT_MAP_STREAM;

  return map_wrap (run);
}

/**
 * weft_map_set_count:
 * @self: a map with no input
 * @count: the number of items
 *
 * Makes the input the indexes below @count, with no item values. This serves a
 * plain C array or a list of the binding's own.
 */
void
weft_map_set_count (WeftMap *self, guint count)
{
  if (claim_input (self))
    self->run->count = count;
}

/**
 * weft_map_set_array: (skip)
 * @self: a map with no input
 * @array: the items; the map holds a reference, and none may be removed while it runs
 * @item_type: their type: an object, boxed, string, variant or pointer type
 *
 * Makes the input an array.
 */
void
weft_map_set_array (WeftMap *self, GPtrArray *array, GType item_type)
{
  GType kind = G_TYPE_FUNDAMENTAL (item_type);

  g_return_if_fail (array != NULL);
  g_return_if_fail (g_type_is_a (item_type, G_TYPE_OBJECT) || kind == G_TYPE_BOXED ||
                    kind == G_TYPE_STRING || kind == G_TYPE_VARIANT || kind == G_TYPE_POINTER);

  if (!claim_input (self))
    return;

  self->run->array = g_ptr_array_ref (array);
  self->run->item_type = item_type;
}

/**
 * weft_map_set_model:
 * @self: a map with no input
 * @model: the items
 *
 * Makes the input a list model, which may change meanwhile. The map keeps its
 * place: it sees changes from there on and ignores those behind it. The input
 * ends when that place first reaches the end of @model.
 */
void
weft_map_set_model (WeftMap *self, GListModel *model)
{
  g_return_if_fail (G_IS_LIST_MODEL (model));

  if (claim_input (self))
    weft_mapping_set_model (self->run, model);
}

/**
 * weft_map_set_generator:
 * @self: a map with no input
 * @generator: the items
 *
 * Makes the input what @generator yields. Its failure ends the map, whatever the
 * flags. A map that ends early closes @generator and waits for its clean-up.
 */
void
weft_map_set_generator (WeftMap *self, WeftGenerator *generator)
{
  g_return_if_fail (WEFT_IS_GENERATOR (generator));

  if (claim_input (self))
    self->run->generator = g_object_ref (generator);
}

/**
 * weft_map_get_n_done:
 * @self: a map
 *
 * Counts the items that have an outcome, delivered or not.
 *
 * Returns: the number
 */
guint
weft_map_get_n_done (WeftMap *self)
{
  g_return_val_if_fail (IS_MAP (self), 0);

  return self->run->n_done;
}

/**
 * weft_map_get_progress:
 * @self: a map
 *
 * Gets the share of the items that is done. The futures of a whole run have it
 * as their progress. A generator has no length, so it gives none before its end.
 *
 * Returns: the progress, as [method@Weft.Future.get_progress] gives it
 */
double
weft_map_get_progress (WeftMap *self)
{
  g_return_val_if_fail (IS_MAP (self), 0);

  return weft_future_get_progress (self->run->flow.future);
}

/**
 * weft_map_get_failed:
 * @self: a map
 *
 * Gets the future whose failure ended the map, as [method@Weft.Future.get_origin] does.
 *
 * Returns: (transfer none) (nullable): the future, or `NULL` if there is none
 */
WeftFuture *
weft_map_get_failed (WeftMap *self)
{
  g_return_val_if_fail (IS_MAP (self), NULL);

  return self->run->flow.ended ? self->run->flow.origin : NULL;
}

/**
 * weft_map_next_future:
 * @self: a map with an input
 *
 * Waits for the next outcome. The result is the item's own future, which has
 * settled, and has succeeded unless the map has `WEFT_MAP_KEEP_GOING`. After the
 * last it fails with `WEFT_ERROR_CLOSED`, or with the error that ended the map.
 *
 * Cancelling the wait cancels the map, and ends once every item has stopped.
 *
 * Returns: (transfer full): a future whose result is a [class@Weft.Future]
 */
WeftFuture *
weft_map_next_future (WeftMap *self)
{
  WeftMapReader reader = { 0 };
  GError *error = NULL;

  g_return_val_if_fail (IS_MAP (self), NULL);

  if (!choose_consumer (self, WEFT_MAP_STREAM, &error))
    return weft_flow_new_failure (error);

  reader.map = g_object_ref (self);
  reader.run = self->run;

  return weft_waiter_start (&reader.waiter, sizeof reader, &next_funcs);
}

/**
 * weft_map_collect_future:
 * @self: a map with an input
 *
 * Runs the whole map and keeps every item's future. Cancelling stops the items
 * that are running and starts no more.
 *
 * Returns: (transfer full): a future whose result is a [class@Weft.Results], which
 *   is empty for an empty input
 */
WeftFuture *
weft_map_collect_future (WeftMap *self)
{
  return consume_whole (self, WEFT_MAP_COLLECT);
}

/**
 * weft_map_run_future:
 * @self: a map with an input
 *
 * Like [method@Weft.Map.collect_future], but keeps no outcome. With
 * `WEFT_MAP_KEEP_GOING`, failures go to the loop's error handler.
 *
 * Returns: (transfer full): a future with no result
 */
WeftFuture *
weft_map_run_future (WeftMap *self)
{
  return consume_whole (self, WEFT_MAP_DISCARD);
}

/**
 * weft_map_close_future:
 * @self: a map
 *
 * Cancels the map and waits until every item has stopped; the wait cannot be cut
 * short. Outcomes that were not read are dropped, and failures among them reported.
 *
 * Returns: (transfer full): a future that fails only with an error which ended the
 *   map and which no reader got
 */
WeftFuture *
weft_map_close_future (WeftMap *self)
{
  WeftMapReader reader;

  g_return_val_if_fail (IS_MAP (self), NULL);

  reader = begin_closing (self);
  reader.map = g_object_ref (self);

  return weft_waiter_start (&reader.waiter, sizeof reader, &close_funcs);
}

/**
 * weft_map_next: (skip)
 * @self: a map with an input
 * @index: (out) (optional): how many items of the input came before this one
 * @error: return location for an error
 *
 * The direct form of [method@Weft.Map.next_future]. When it fails in a fiber,
 * nothing of the map is running any more.
 *
 * Returns: (transfer full) (nullable): the item's future, or `NULL` with @error set
 */
WeftFuture *
weft_map_next (WeftMap *self, guint *index, GError **error)
{
  WeftMapReader reader = { 0 };
  WeftTask *task;

  g_return_val_if_fail (IS_MAP (self), NULL);

  task = weft_fiber_get_task (error);
  if (task == NULL || !choose_consumer (self, WEFT_MAP_STREAM, error))
    return NULL;

  reader.run = self->run;
  if (!weft_task_is_cancelled_here (task) && !weft_waiter_wait (&reader.waiter, &next_funcs, error))
    return NULL;

  if (reader.outcome == NULL && weft_task_is_cancelled_here (task))
    {
      if (weft_map_close (self, error))
        weft_task_fail_cancelled (task, error);
      return NULL;
    }

  if (weft_map_reader_check (&reader, error) && index != NULL)
    *index = reader.index;

  return reader.outcome;
}

/**
 * weft_map_collect: (skip)
 * @self: a map with an input
 * @error: return location for an error
 *
 * Awaits [method@Weft.Map.collect_future] in the calling fiber.
 *
 * Returns: (transfer full) (nullable): the items' futures, or `NULL` with @error set
 */
WeftResults *
weft_map_collect (WeftMap *self, GError **error)
{
  g_auto (GValue) results = G_VALUE_INIT;

  g_return_val_if_fail (IS_MAP (self), NULL);

  if (weft_fiber_get_task (error) == NULL ||
      !weft_await_take (weft_map_collect_future (self), &results, error))
    return NULL;

  return g_value_dup_object (&results);
}

/**
 * weft_map_run: (skip)
 * @self: a map with an input
 * @error: return location for an error
 *
 * Awaits [method@Weft.Map.run_future] in the calling fiber.
 *
 * Returns: `TRUE` if the map reached the end of its input
 */
gboolean
weft_map_run (WeftMap *self, GError **error)
{
  g_return_val_if_fail (IS_MAP (self), FALSE);

  return weft_fiber_get_task (error) != NULL &&
         weft_await_take (weft_map_run_future (self), NULL, error);
}

/**
 * weft_map_close: (skip)
 * @self: a map
 * @error: return location for an error
 *
 * The direct form of [method@Weft.Map.close_future]. It waits in a cancelled task too.
 *
 * Returns: `FALSE` if the map ended with an error that no reader got
 */
gboolean
weft_map_close (WeftMap *self, GError **error)
{
  WeftMapReader reader;

  g_return_val_if_fail (IS_MAP (self), FALSE);

  if (weft_fiber_get_task (error) == NULL)
    return FALSE;

  reader = begin_closing (self);

  return weft_waiter_wait (&reader.waiter, &close_funcs, error) &&
         check_close (&reader.waiter, NULL, error);
}
