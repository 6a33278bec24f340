/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-fiber-private.h"
#include "weft-map-private.h"

typedef struct
{
  WeftLink link;
  WeftMapping *run;
  WeftFuture *future;
  GValue value;
  guint index;
  guint8 deliverable;
} Item;

static gboolean
is_ordered (WeftMapping *self)
{
  return (self->flags & WEFT_MAP_UNORDERED) == 0;
}

static gboolean
is_stopping (WeftMapping *self)
{
  return self->flow.origin != NULL || weft_flow_is_cancelled (&self->flow);
}

static void
item_free (Item *item)
{
  item->run->n_held--;
  g_clear_pointer (&item->future, weft_future_release);
  g_value_unset (&item->value);
  g_free (item);
}

static const GValue *
item_get_value (Item *item)
{
  return G_VALUE_TYPE (&item->value) != G_TYPE_INVALID ? &item->value : NULL;
}

static gboolean
item_body (gpointer data, GError **error)
{
  Item *item = data;

  return item->run->body (item_get_value (item), item->index, item->run->data, error);
}

static void
item_start (Item *item)
{
  WeftMapping *self = item->run;

  if (self->func != NULL)
    item->future =
        weft_flow_require_future (self->func (item_get_value (item), item->index, self->data));
  else if (self->body != NULL)
    item->future =
        weft_flow_job_run (&(WeftFlowJob){ .body = item_body, .data = item, .name = "map item" },
                           self->flow.scope.loop);
  else
    item->future = g_value_dup_object (&item->value);

  weft_flow_add (&self->flow, item->future, item);
}

/* Input */

static void
on_items_changed (GListModel *model, guint position, guint removed, guint added, WeftMapping *self)
{
  /* The cursor stays on the same item, or on the first of those that take its place. */
  if (position >= self->cursor)
    return;

  self->cursor = position + removed <= self->cursor ? self->cursor - removed + added : position;
}

static guint
count_remaining (WeftMapping *self)
{
  guint length = self->count;

  if (self->array != NULL)
    length = self->array->len;
  else if (self->model != NULL)
    length = g_list_model_get_n_items (self->model);

  return length > self->cursor ? length - self->cursor : 0;
}

/* The array holds the item, so a string or a boxed value needs no copy. */
static void
borrow_pointer (GValue *value, GType type, gpointer pointer)
{
  g_value_init (value, type);

  if (G_VALUE_HOLDS_STRING (value))
    g_value_set_static_string (value, pointer);
  else if (G_VALUE_HOLDS_BOXED (value))
    g_value_set_static_boxed (value, pointer);
  else if (G_VALUE_HOLDS_VARIANT (value))
    g_value_set_variant (value, pointer);
  else if (G_VALUE_HOLDS_POINTER (value))
    g_value_set_pointer (value, pointer);
  else
    g_value_set_object (value, pointer);
}

static gboolean
read_generator (WeftMapping *self, GValue *value)
{
  if (self->pulled == NULL)
    {
      self->pulled = weft_generator_next_future (self->generator);
      weft_flow_add (&self->flow, self->pulled, NULL);
    }

  if (!self->pull_done)
    return FALSE;

  weft_value_copy (weft_future_peek_value (self->pulled), value);
  self->pull_done = FALSE;
  g_clear_pointer (&self->pulled, weft_future_release);

  return TRUE;
}

/* Returns FALSE if there is no item now. */
static gboolean
read_input (WeftMapping *self, GValue *value)
{
  guint position = self->cursor;

  if (self->generator != NULL)
    return read_generator (self, value);

  self->cursor++;
  if (self->array != NULL)
    borrow_pointer (value, self->item_type, self->array->pdata[position]);
  else if (self->model != NULL)
    g_value_take_object (g_value_init (value, g_list_model_get_item_type (self->model)),
                         g_list_model_get_item (self->model, position));

  return TRUE;
}

static void
generator_call_done (WeftMapping *self, WeftFuture *call, WeftChildEnd end)
{
  if (end == WEFT_CHILD_SUCCEEDED)
    self->pull_done = TRUE;
  else if (end == WEFT_CHILD_CUT_SHORT)
    return;
  else if (g_error_matches (weft_future_peek_error (call), WEFT_ERROR, WEFT_ERROR_CLOSED))
    {
      weft_future_mark_observed (call);
      self->exhausted = TRUE;
    }
  else
    weft_flow_decide (&self->flow, call);
}

/* Output */

static void
record (WeftMapping *self, Item *item)
{
  if (self->mode == WEFT_MAP_STREAM)
    weft_list_append (&self->outcomes, &item->link);
  else if (self->mode == WEFT_MAP_COLLECT)
    g_ptr_array_add (self->collected, g_object_ref (item->future));
}

static gboolean
deliver (WeftMapping *self, WeftMapReader *reader)
{
  Item *item;

  if (reader->wants_end || self->closed || weft_list_is_empty (&self->outcomes))
    return FALSE;

  item = weft_container_of (self->outcomes.head, Item, link);
  if (!item->deliverable)
    return FALSE;

  weft_list_pop (&self->outcomes);
  reader->outcome = g_steal_pointer (&item->future);
  reader->index = item->index;
  item_free (item);

  return TRUE;
}

static void
serve_readers (WeftMapping *self)
{
  while (!weft_list_is_empty (&self->readers) &&
         (deliver (self, (WeftMapReader *) self->readers.head) || self->flow.ended))
    weft_waiter_wake ((WeftWaiter *) weft_list_pop (&self->readers));
}

static gboolean
keeps_going (WeftMapping *self)
{
  return (self->flags & WEFT_MAP_KEEP_GOING) != 0;
}

/* No item may be running. */
static void
drop_outcomes (WeftMapping *self)
{
  while (!weft_list_is_empty (&self->outcomes))
    {
      Item *item = weft_container_of (weft_list_pop (&self->outcomes), Item, link);

      if (keeps_going (self))
        weft_flow_report_undelivered (&self->flow, item->future);
      item_free (item);
    }
}

/* The flow */

static void
count_done (WeftMapping *self)
{
  self->n_done++;

  if (self->generator == NULL && !is_stopping (self))
    weft_future_set_progress (self->flow.future,
                              self->n_done / ((double) self->n_started + count_remaining (self)));
}

static void
map_child_done (WeftFlow *flow, WeftFuture *child, WeftChildEnd end, gpointer tag)
{
  WeftMapping *self = (WeftMapping *) flow;
  Item *item = tag;

  if (item == NULL)
    {
      generator_call_done (self, child, end);
      return;
    }

  item->deliverable =
      end == WEFT_CHILD_SUCCEEDED || (end != WEFT_CHILD_CUT_SHORT && keeps_going (self));
  if (!item->deliverable && end != WEFT_CHILD_CUT_SHORT)
    weft_flow_decide (flow, child);
  else if (end == WEFT_CHILD_FAILED && self->mode != WEFT_MAP_DISCARD)
    weft_future_mark_observed (child);

  if (end != WEFT_CHILD_CUT_SHORT)
    count_done (self);

  g_value_unset (&item->value);
  if (!is_ordered (self) && item->deliverable)
    record (self, item);
  if (!weft_list_holds (&self->outcomes, &item->link))
    item_free (item);
}

static void
start_item (WeftMapping *self, GValue *value)
{
  Item *item = g_new (Item, 1);

  *item = (Item){ .run = self, .value = *value, .index = self->n_started++ };
  self->n_held++;
  item_start (item);

  if (is_ordered (self))
    record (self, item);
}

static void
start_items (WeftMapping *self)
{
  /* Futures that are running already have to be adopted, if only to be cancelled and joined. */
  gboolean adopts = self->func == NULL && self->body == NULL;

  for (guint started = 0; !self->exhausted && (adopts || !is_stopping (self)); started++)
    {
      GValue value = G_VALUE_INIT;

      if (self->generator == NULL && count_remaining (self) == 0)
        {
          self->exhausted = TRUE;
          return;
        }
      if (self->limit != 0 && self->n_held >= self->limit)
        return;
      if (!adopts && started > 0 && weft_loop_slice_is_over (self->flow.scope.loop))
        {
          weft_flow_kick (&self->flow);
          return;
        }
      if (!read_input (self, &value))
        return;

      start_item (self, &value);
    }
}

static gboolean
map_advance (WeftFlow *flow)
{
  WeftMapping *self = (WeftMapping *) flow;

  serve_readers (self);
  if (self->mode != WEFT_MAP_IDLE)
    start_items (self);

  if (self->generator != NULL && is_stopping (self) && flow->scope.n_children == 0)
    {
      g_autoptr (WeftGenerator) generator = g_steal_pointer (&self->generator);
      g_autoptr (WeftFuture) closing = weft_generator_close_future (generator);

      weft_flow_add (flow, closing, NULL);
    }

  return self->exhausted || is_stopping (self);
}

static gboolean
map_conclude (WeftFlow *flow, GValue *result, GError **error)
{
  WeftMapping *self = (WeftMapping *) flow;

  if (!self->exhausted || flow->cut_short)
    return weft_flow_fail_cut_short (flow, error);

  if (self->collected != NULL)
    weft_results_return (self->collected, result);
  g_clear_pointer (&self->collected, g_ptr_array_unref);

  return TRUE;
}

static void
map_release (WeftFlow *flow)
{
  WeftMapping *self = (WeftMapping *) flow;

  if (self->closed)
    drop_outcomes (self);
  serve_readers (self);

  if (self->collected != NULL && keeps_going (self))
    for (guint i = 0; i < self->collected->len; i++)
      weft_flow_report_undelivered (flow, self->collected->pdata[i]);

  /* A stream's failure waits for the next reader, unless no more will come. */
  if (self->mode == WEFT_MAP_STREAM && !flow->closing)
    weft_future_mark_observed (flow->future);

  g_clear_signal_handler (&self->model_handler, self->model);
  g_clear_object (&self->model);
  g_clear_object (&self->generator);
  g_clear_object (&self->pulled);
  g_clear_pointer (&self->array, g_ptr_array_unref);
  g_clear_pointer (&self->collected, g_ptr_array_unref);
  if (self->notify != NULL)
    self->notify (self->data);
}

static const WeftFlowFuncs map_funcs = {
  .name = "WeftMap",
  .child_done = map_child_done,
  .advance = map_advance,
  .conclude = map_conclude,
  .release = map_release,
};

WeftMapping *
weft_mapping_new (guint limit, WeftMapFlags flags, gpointer data, GDestroyNotify notify)
{
  WeftMapping *self = weft_flow_new (&map_funcs, sizeof *self, weft_loop_get_current ());

  self->limit = limit;
  self->flags = flags;
  self->data = data;
  self->notify = notify;

  return self;
}

void
weft_mapping_set_model (WeftMapping *self, GListModel *model)
{
  self->model = g_object_ref (model);
  self->model_handler =
      g_signal_connect (model, "items-changed", G_CALLBACK (on_items_changed), self);
}

void
weft_mapping_set_mode (WeftMapping *self, WeftMapMode mode)
{
  self->mode = mode;
  if (mode == WEFT_MAP_COLLECT && !self->flow.ended)
    self->collected = g_ptr_array_new_with_free_func (g_object_unref);

  weft_flow_kick (&self->flow);
}

void
weft_mapping_close (WeftMapping *self)
{
  self->closed = TRUE;

  if (self->flow.ended)
    drop_outcomes (self);
  else
    weft_forward_cancel (self->flow.future);
}

static void
abandon (gpointer data)
{
  WeftMapping *self = data;

  /* The other modes have handed out the future, which is now the way to stop them. */
  if (self->mode == WEFT_MAP_IDLE || self->mode == WEFT_MAP_STREAM)
    {
      if (self->flow.ended && self->mode == WEFT_MAP_STREAM && !self->failure_taken)
        weft_flow_report_undelivered (&self->flow, self->flow.future);

      self->flow.closing = TRUE;
      weft_mapping_close (self);
      weft_forward_flush ();
    }

  g_object_unref (self->flow.future);
}

void
weft_mapping_abandon (WeftMapping *self)
{
  weft_loop_dispose_of (weft_future_get_loop (self->flow.future), self, abandon);
}

gboolean
weft_map_reader_begin (WeftWaiter *waiter)
{
  WeftMapReader *reader = (WeftMapReader *) waiter;
  WeftMapping *self = reader->run;

  weft_flow_kick (&self->flow);
  if (weft_list_is_empty (&self->readers) && (deliver (self, reader) || self->flow.ended))
    return TRUE;

  weft_list_append (&self->readers, &waiter->link);

  return FALSE;
}

gboolean
weft_map_reader_abort (WeftWaiter *waiter)
{
  WeftMapReader *reader = (WeftMapReader *) waiter;

  if (weft_list_holds (&reader->run->readers, &waiter->link))
    {
      /* The items may point into the reader's stack, so it stays until the last has stopped. */
      reader->wants_end = TRUE;
      weft_forward_cancel (reader->run->flow.future);
    }

  return FALSE;
}

gboolean
weft_map_reader_check (WeftMapReader *reader, GError **error)
{
  WeftMapping *self = reader->run;
  const GError *failure;

  if (reader->outcome != NULL)
    return TRUE;

  failure = weft_future_peek_error (self->flow.future);
  if (failure != NULL && !self->closed)
    {
      self->failure_taken = TRUE;
      return weft_fail_with_copy (error, failure);
    }

  if (reader->wants_end && !self->closed)
    return weft_fail_cancelled (error);

  return weft_fail (error, WEFT_ERROR_CLOSED, _ ("The map has no more items"));
}
