/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-flow-private.h"

/**
 * WeftResults:
 *
 * The futures of a batch of work, each with its own outcome.
 *
 * It is a [iface@Gio.ListModel] of [class@Weft.Future] that never changes, so
 * any thread may read it.
 */
struct _WeftResults
{
  GObject parent_instance;

  GPtrArray *futures;
};

static GType
weft_results_get_item_type (GListModel *model)
{
  return WEFT_TYPE_FUTURE;
}

static guint
weft_results_get_n_items (GListModel *model)
{
  return WEFT_RESULTS (model)->futures->len;
}

static gpointer
weft_results_get_item (GListModel *model, guint position)
{
  GPtrArray *futures = WEFT_RESULTS (model)->futures;

  return position < futures->len ? g_object_ref (futures->pdata[position]) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = weft_results_get_item_type;
  iface->get_n_items = weft_results_get_n_items;
  iface->get_item = weft_results_get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (WeftResults,
                               weft_results,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
weft_results_finalize (GObject *object)
{
  g_ptr_array_unref (WEFT_RESULTS (object)->futures);

  G_OBJECT_CLASS (weft_results_parent_class)->finalize (object);
}

static void
weft_results_class_init (WeftResultsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_results_finalize;
}

static void
weft_results_init (WeftResults *self)
{
  self->futures = g_ptr_array_new ();
}

GPtrArray *
weft_flow_copy_futures (WeftFuture **futures, guint n_futures)
{
  g_autoptr (GPtrArray) copy = NULL;

  g_return_val_if_fail (futures != NULL || n_futures == 0, NULL);

  copy = g_ptr_array_new_full (n_futures, weft_future_release);
  for (guint i = 0; i < n_futures; i++)
    {
      g_return_val_if_fail (WEFT_IS_FUTURE (futures[i]), NULL);
      g_ptr_array_add (copy, g_object_ref (futures[i]));
    }

  return g_steal_pointer (&copy);
}

WeftResults *
weft_results_new (GPtrArray *futures)
{
  WeftResults *self = g_object_new (WEFT_TYPE_RESULTS, NULL);

  g_ptr_array_unref (self->futures);
  self->futures = g_ptr_array_ref (futures);

  return self;
}

gboolean
weft_results_return (GPtrArray *futures, GValue *result)
{
  g_value_take_object (g_value_init (result, WEFT_TYPE_RESULTS), weft_results_new (futures));

  return TRUE;
}

/**
 * weft_results_get_length:
 * @self: the results
 *
 * Gets the number of futures.
 *
 * Returns: the number
 */
guint
weft_results_get_length (WeftResults *self)
{
  g_return_val_if_fail (WEFT_IS_RESULTS (self), 0);

  return self->futures->len;
}

/**
 * weft_results_get_future:
 * @self: the results
 * @index: a position below the length
 *
 * Gets one of the futures.
 *
 * Returns: (transfer none): the future
 */
WeftFuture *
weft_results_get_future (WeftResults *self, guint index)
{
  g_return_val_if_fail (WEFT_IS_RESULTS (self), NULL);
  g_return_val_if_fail (index < self->futures->len, NULL);

  return self->futures->pdata[index];
}

/**
 * weft_results_get_value:
 * @self: the results
 * @index: a position below the length
 * @error: return location for that future's error
 *
 * Calls [method@Weft.Future.get_result] on one of the futures.
 *
 * Returns: (transfer none) (nullable): what that call returns
 */
const GValue *
weft_results_get_value (WeftResults *self, guint index, GError **error)
{
  WeftFuture *future = weft_results_get_future (self, index);

  return future != NULL ? weft_future_get_result (future, error) : NULL;
}
