/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-gtk-private.h"

/**
 * WeftGtkListModel:
 *
 * A list model that a channel or a generator fills while the window keeps drawing.
 *
 * Items are added once a frame, in a batch. The model times how long its views,
 * filters and sorters take over each batch and sizes the next to fit, and it
 * takes no more from the source than that. So a bounded channel, or a generator,
 * holds a fast producer back.
 *
 * It belongs to GTK's thread.
 */

#define BATCH_BUDGET (2 * G_TIME_SPAN_MILLISECOND)
#define MIN_BATCH 8
#define MAX_BATCH 16384
#define FRAME_INTERVAL (16 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_FRAME (100 * G_TIME_SPAN_MILLISECOND)
#define FREED_AT_ONCE 1024

typedef struct
{
  WeftGtkListModel *model; /* NULL once the feed has been replaced or the model is gone */
  WeftChannel *channel;
  WeftGenerator *generator;
  GtkWidget *owner; /* held by way of the task */
  GPtrArray *batch;
  guint batch_size;
  WeftFuture *wake;

  WeftHandle *timer;
  GtkWidget *ticking;
  guint tick;
} Feed;

struct _WeftGtkListModel
{
  GObject parent_instance;

  GType item_type;
  GPtrArray *items;
  guint limit;
  Feed *feed;
  WeftFuture *future;
};

enum
{
  PROP_ITEM_TYPE = 1,
  PROP_N_ITEMS,
  PROP_LIMIT,
  PROP_LOADING,
  PROP_FUTURE,
  N_PROPS,
};

static GParamSpec *props[N_PROPS];

static void list_model_iface_init (GListModelInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (WeftGtkListModel,
                               weft_gtk_list_model,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_iface_init))

static gboolean
free_items (gpointer data, GError **error)
{
  GPtrArray *items = data;

  while (items->len > FREED_AT_ONCE && weft_yield (error))
    g_ptr_array_set_size (items, (int) (items->len - FREED_AT_ONCE));

  return *error == NULL;
}

/* Finalizing a long list in one go would take several frames. */
static void
discard_items (GPtrArray *items)
{
  if (items->len > FREED_AT_ONCE)
    weft_spawn_detached (free_items, items, (GDestroyNotify) g_ptr_array_unref);
  else
    g_ptr_array_unref (items);
}

static void
feed_unschedule (Feed *feed)
{
  if (feed->timer != NULL)
    weft_handle_cancel (feed->timer);
  if (feed->ticking != NULL)
    gtk_widget_remove_tick_callback (feed->ticking, feed->tick);

  g_clear_pointer (&feed->timer, weft_handle_unref);
  g_clear_object (&feed->ticking);
}

static void
feed_wake (Feed *feed)
{
  if (feed->wake != NULL)
    weft_future_set_result (feed->wake, NULL);
}

static gboolean
feed_wait (Feed *feed, GError **error)
{
  g_clear_object (&feed->wake);
  feed->wake = weft_future_new ();

  return weft_await (feed->wake, error);
}

static void
feed_publish (gpointer data)
{
  Feed *feed = data;
  g_autoptr (WeftGtkListModel) model = NULL;
  gint64 start = g_get_monotonic_time ();
  guint added = feed->batch->len;
  gint64 fitting;

  feed_unschedule (feed);
  if (feed->model == NULL || added == 0)
    return;

  model = g_object_ref (feed->model);
  g_ptr_array_extend_and_steal (model->items, feed->batch);
  feed->batch = g_ptr_array_new_with_free_func (g_object_unref);
  g_list_model_items_changed (G_LIST_MODEL (model), model->items->len - added, 0, added);
  g_object_notify_by_pspec (G_OBJECT (model), props[PROP_N_ITEMS]);

  /* A handler that ran a main loop may have seen the feed out. */
  if (model->feed != feed)
    return;

  fitting = added * BATCH_BUDGET / MAX (g_get_monotonic_time () - start, 1);
  feed->batch_size = CLAMP (fitting, MIN_BATCH, MIN (2 * feed->batch_size, MAX_BATCH));
  feed_wake (feed);
}

static gboolean
feed_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer feed)
{
  feed_publish (feed);

  return G_SOURCE_REMOVE;
}

/* The timer also stands in for the frames that a minimized window does not get. */
static void
feed_schedule (Feed *feed)
{
  GtkWidget *window = feed->owner != NULL ? GTK_WIDGET (gtk_widget_get_root (feed->owner)) : NULL;
  gboolean shown = window != NULL && gtk_widget_get_mapped (window);

  feed->timer = weft_loop_call_later (
      weft_loop_get_current (), shown ? LONGEST_FRAME : FRAME_INTERVAL, feed_publish, feed, NULL);
  if (shown)
    {
      feed->ticking = g_object_ref (window);
      feed->tick = gtk_widget_add_tick_callback (window, feed_tick, feed, NULL);
    }
}

static gboolean
feed_add (Feed *feed, const GValue *value, GError **error)
{
  g_autoptr (GObject) item = NULL;

  if (feed->model == NULL)
    return TRUE;

  if (G_VALUE_HOLDS_OBJECT (value))
    item = g_value_dup_object (value);
  else if (G_VALUE_HOLDS_STRING (value) && g_value_get_string (value) != NULL)
    item = G_OBJECT (gtk_string_object_new (g_value_get_string (value)));

  if (!G_TYPE_CHECK_INSTANCE_TYPE (item, feed->model->item_type))
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_TYPE_MISMATCH,
                   _ ("An item of the list is not a %s"), g_type_name (feed->model->item_type));
      return FALSE;
    }

  g_ptr_array_add (feed->batch, g_steal_pointer (&item));
  if (feed->timer == NULL)
    feed_schedule (feed);

  return TRUE;
}

static gboolean
feed_has_room (Feed *feed)
{
  return feed->model != NULL && feed->batch->len < feed->batch_size &&
         feed->model->items->len + feed->batch->len < feed->model->limit;
}

static gboolean
feed_take (Feed *feed, GError **error)
{
  g_auto (GValue) value = G_VALUE_INIT;

  if (!feed_has_room (feed))
    return feed_wait (feed, error);

  return (feed->channel != NULL ? weft_channel_receive (feed->channel, &value, error)
                                : weft_generator_next (feed->generator, &value, error)) &&
         feed_add (feed, &value, error);
}

static gboolean
feed_list_model (gpointer data, GError **error)
{
  Feed *feed = data;

  while (feed_take (feed, error))
    ;
  weft_clear_closed_error (error);

  /* What has been taken from the source is shown, however the feed ends. */
  while (feed->batch->len > 0 && feed_wait (feed, NULL))
    ;
  feed_publish (feed);

  if (feed->generator != NULL)
    weft_generator_close (feed->generator, *error == NULL ? error : NULL);

  return *error == NULL;
}

static void
feed_free (gpointer data)
{
  g_autofree Feed *feed = data;
  g_autoptr (GError) unwanted =
      g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Cancelled"));

  feed_unschedule (feed);
  if (feed->channel != NULL)
    weft_channel_close_with_error (feed->channel, unwanted);

  g_clear_object (&feed->channel);
  g_clear_object (&feed->generator);
  g_clear_object (&feed->wake);
  discard_items (feed->batch);

  if (feed->model != NULL)
    {
      feed->model->feed = NULL;
      g_object_notify_by_pspec (G_OBJECT (feed->model), props[PROP_LOADING]);
    }
}

static void
abandon_feed (WeftGtkListModel *self)
{
  if (self->feed != NULL)
    self->feed->model = NULL;

  self->feed = NULL;
  weft_gtk_list_model_cancel (self);
  g_clear_object (&self->future);
}

/* Takes @feed, which may be NULL. Everything is in place before anyone hears of it. */
static WeftFuture *
restart (WeftGtkListModel *self, Feed *feed)
{
  GPtrArray *old_items = self->items;
  WeftFuture *future = NULL;

  abandon_feed (self);
  self->items = g_ptr_array_new_with_free_func (g_object_unref);
  self->feed = feed;
  if (feed != NULL)
    {
      feed->model = self;
      feed->batch = g_ptr_array_new_with_free_func (g_object_unref);
      feed->batch_size = MIN_BATCH;
      future = WEFT_FUTURE (weft_spawn (feed_list_model, feed, feed_free));
      self->future = g_object_ref (future);
      if (feed->owner != NULL)
        weft_gtk_widget_add_future (feed->owner, future);
    }

  if (old_items->len > 0)
    g_list_model_items_changed (G_LIST_MODEL (self), 0, old_items->len, 0);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_N_ITEMS]);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_LOADING]);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_FUTURE]);
  discard_items (old_items);

  return future;
}

static GType
list_model_get_item_type (GListModel *model)
{
  return WEFT_GTK_LIST_MODEL (model)->item_type;
}

static guint
list_model_get_n_items (GListModel *model)
{
  return WEFT_GTK_LIST_MODEL (model)->items->len;
}

static gpointer
list_model_get_item (GListModel *model, guint position)
{
  GPtrArray *items = WEFT_GTK_LIST_MODEL (model)->items;

  return position < items->len ? g_object_ref (items->pdata[position]) : NULL;
}

static void
list_model_iface_init (GListModelInterface *iface)
{
  iface->get_item_type = list_model_get_item_type;
  iface->get_n_items = list_model_get_n_items;
  iface->get_item = list_model_get_item;
}

static void
weft_gtk_list_model_finalize (GObject *object)
{
  WeftGtkListModel *self = WEFT_GTK_LIST_MODEL (object);

  abandon_feed (self);
  g_ptr_array_unref (self->items);

  G_OBJECT_CLASS (weft_gtk_list_model_parent_class)->finalize (object);
}

static void
weft_gtk_list_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  WeftGtkListModel *self = WEFT_GTK_LIST_MODEL (object);

  if (id == PROP_ITEM_TYPE)
    g_value_set_gtype (value, self->item_type);
  else if (id == PROP_N_ITEMS)
    g_value_set_uint (value, self->items->len);
  else if (id == PROP_LIMIT)
    g_value_set_uint (value, self->limit);
  else if (id == PROP_LOADING)
    g_value_set_boolean (value, self->feed != NULL);
  else
    g_value_set_object (value, self->future);
}

static void
weft_gtk_list_model_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  WeftGtkListModel *self = WEFT_GTK_LIST_MODEL (object);

  if (id == PROP_ITEM_TYPE)
    self->item_type = g_value_get_gtype (value);
  else
    weft_gtk_list_model_set_limit (self, g_value_get_uint (value));
}

static void
weft_gtk_list_model_class_init (WeftGtkListModelClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = weft_gtk_list_model_finalize;
  object_class->get_property = weft_gtk_list_model_get_property;
  object_class->set_property = weft_gtk_list_model_set_property;

  /**
   * WeftGtkListModel:item-type:
   *
   * The type of the items.
   */
  props[PROP_ITEM_TYPE] =
      g_param_spec_gtype ("item-type", NULL, NULL, G_TYPE_OBJECT,
                          G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS);

  /**
   * WeftGtkListModel:n-items:
   *
   * The number of items.
   */
  props[PROP_N_ITEMS] =
      g_param_spec_uint ("n-items", NULL, NULL, 0, G_MAXUINT, 0, WEFT_GTK_READABLE);

  /**
   * WeftGtkListModel:limit:
   *
   * The number of items at which the feed pauses until this is raised.
   */
  props[PROP_LIMIT] =
      g_param_spec_uint ("limit", NULL, NULL, 0, G_MAXUINT, G_MAXUINT, WEFT_GTK_READWRITE);

  /**
   * WeftGtkListModel:loading:
   *
   * Whether a feed has started and not ended.
   */
  props[PROP_LOADING] = g_param_spec_boolean ("loading", NULL, NULL, FALSE, WEFT_GTK_READABLE);

  /**
   * WeftGtkListModel:future:
   *
   * The future of the last feed.
   */
  props[PROP_FUTURE] =
      g_param_spec_object ("future", NULL, NULL, WEFT_TYPE_FUTURE, WEFT_GTK_READABLE);

  g_object_class_install_properties (object_class, N_PROPS, props);
}

static void
weft_gtk_list_model_init (WeftGtkListModel *self)
{
  self->items = g_ptr_array_new_with_free_func (g_object_unref);
  self->limit = G_MAXUINT;
}

/**
 * weft_gtk_list_model_new:
 * @item_type: the type of the items; `GTK_TYPE_STRING_OBJECT` for a source of strings
 *
 * Makes an empty model.
 *
 * Returns: (transfer full): the model
 */
WeftGtkListModel *
weft_gtk_list_model_new (GType item_type)
{
  g_return_val_if_fail (g_type_is_a (item_type, G_TYPE_OBJECT), NULL);

  return g_object_new (WEFT_GTK_TYPE_LIST_MODEL, "item-type", item_type, NULL);
}

/**
 * weft_gtk_list_model_feed_channel:
 * @self: a model
 * @channel: a channel of objects, or of strings, which become `GtkStringObject`s
 * @owner: (nullable): the widget that the feed belongs to and whose frames pace it
 *
 * Clears the model, and fills it from @channel until that is closed. Nothing
 * more from an earlier feed is added.
 *
 * If the feed is cancelled or replaced, or the model is finalized, the channel
 * is closed and its senders fail as cancelled. An item of the wrong type fails
 * the feed with `WEFT_ERROR_TYPE_MISMATCH`.
 *
 * Returns: (transfer full): a future that settles when the last item is in the
 *   model, with the channel's error if it was closed with one
 */
WeftFuture *
weft_gtk_list_model_feed_channel (WeftGtkListModel *self, WeftChannel *channel, GtkWidget *owner)
{
  g_return_val_if_fail (WEFT_GTK_IS_LIST_MODEL (self), NULL);
  g_return_val_if_fail (WEFT_IS_CHANNEL (channel), NULL);
  g_return_val_if_fail (owner == NULL || GTK_IS_WIDGET (owner), NULL);

  return restart (self, g_memdup2 (&(Feed){ .channel = g_object_ref (channel), .owner = owner },
                                   sizeof (Feed)));
}

/**
 * weft_gtk_list_model_feed_generator:
 * @self: a model
 * @generator: a generator of objects, or of strings
 * @owner: (nullable): the widget that the feed belongs to and whose frames pace it
 *
 * Like [method@WeftGtk.ListModel.feed_channel]. A feed that stops early closes
 * the generator, and waits for its clean-up.
 *
 * Returns: (transfer full): a future that settles when the last item is in the model
 */
WeftFuture *
weft_gtk_list_model_feed_generator (WeftGtkListModel *self,
                                    WeftGenerator *generator,
                                    GtkWidget *owner)
{
  g_return_val_if_fail (WEFT_GTK_IS_LIST_MODEL (self), NULL);
  g_return_val_if_fail (WEFT_IS_GENERATOR (generator), NULL);
  g_return_val_if_fail (owner == NULL || GTK_IS_WIDGET (owner), NULL);

  return restart (self, g_memdup2 (&(Feed){ .generator = g_object_ref (generator), .owner = owner },
                                   sizeof (Feed)));
}

/**
 * weft_gtk_list_model_cancel:
 * @self: a model
 *
 * Cancels the feed, and keeps the items that it has taken.
 */
void
weft_gtk_list_model_cancel (WeftGtkListModel *self)
{
  g_return_if_fail (WEFT_GTK_IS_LIST_MODEL (self));

  if (self->future != NULL)
    weft_future_cancel (self->future);
}

/**
 * weft_gtk_list_model_clear:
 * @self: a model
 *
 * Cancels the feed, and removes every item.
 */
void
weft_gtk_list_model_clear (WeftGtkListModel *self)
{
  g_return_if_fail (WEFT_GTK_IS_LIST_MODEL (self));

  restart (self, NULL);
}

/**
 * weft_gtk_list_model_get_loading:
 * @self: a model
 *
 * Tells whether a feed has started and not ended.
 *
 * Returns: whether more items may come
 */
gboolean
weft_gtk_list_model_get_loading (WeftGtkListModel *self)
{
  g_return_val_if_fail (WEFT_GTK_IS_LIST_MODEL (self), FALSE);

  return self->feed != NULL;
}

/**
 * weft_gtk_list_model_get_limit:
 * @self: a model
 *
 * Gets the number of items at which the feed pauses.
 *
 * Returns: the limit
 */
guint
weft_gtk_list_model_get_limit (WeftGtkListModel *self)
{
  g_return_val_if_fail (WEFT_GTK_IS_LIST_MODEL (self), 0);

  return self->limit;
}

/**
 * weft_gtk_list_model_set_limit:
 * @self: a model
 * @limit: a number of items, or `G_MAXUINT` for no limit
 *
 * Pauses the feed while the model has @limit items or more. Raising it as the
 * user scrolls loads an endless source on demand.
 */
void
weft_gtk_list_model_set_limit (WeftGtkListModel *self, guint limit)
{
  g_return_if_fail (WEFT_GTK_IS_LIST_MODEL (self));

  if (self->limit == limit)
    return;

  self->limit = limit;
  if (self->feed != NULL)
    feed_wake (self->feed);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_LIMIT]);
}
