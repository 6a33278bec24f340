/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-generator.h"
#include "weft-results.h"

G_BEGIN_DECLS

/**
 * WeftMapFlags:
 * @WEFT_MAP_DEFAULT: outcomes come in the input's order, and the first failure ends the map
 * @WEFT_MAP_UNORDERED: outcomes come as the items end
 * @WEFT_MAP_KEEP_GOING: a failure is the outcome of its item and stops nothing
 *
 * How a map treats its outcomes.
 */
typedef enum /*< flags >*/
{
  WEFT_MAP_DEFAULT = 0,
  WEFT_MAP_UNORDERED = 1 << 0,
  WEFT_MAP_KEEP_GOING = 1 << 1,
} WeftMapFlags;

/**
 * WeftMapFunc:
 * @item: (nullable): the item, valid until the returned future has settled; `NULL`
 *   if the input is a count
 * @index: how many items came before it
 * @data: (closure): the data given with the function
 *
 * Starts the work for one item, as a [callback@Weft.FutureFunc] does.
 *
 * Returns: (transfer full) (nullable): the future of the work
 */
typedef WeftFuture *(*WeftMapFunc) (const GValue *item, guint index, gpointer data);

/**
 * WeftMapBody: (skip)
 * @item: (nullable): the item; `NULL` if the input is a count
 * @index: how many items came before it
 * @data: the data given with the function
 * @error: return location for an error; never `NULL`
 *
 * The body of the task for one item; otherwise a [callback@Weft.Func].
 *
 * Returns: `TRUE` on success, `FALSE` with @error set on failure
 */
typedef gboolean (*WeftMapBody) (const GValue *item, guint index, gpointer data, GError **error);

#define WEFT_TYPE_MAP (weft_map_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftMap, weft_map, WEFT, MAP, GObject)

WEFT_EXPORT WeftMap *weft_map_new (
    guint limit, WeftMapFlags flags, WeftMapFunc func, gpointer data, GDestroyNotify notify);
WEFT_EXPORT WeftMap *weft_map_new_with_body (
    guint limit, WeftMapFlags flags, WeftMapBody body, gpointer data, GDestroyNotify notify);
WEFT_EXPORT WeftMap *weft_as_completed (WeftFuture **futures, guint n_futures);

WEFT_EXPORT void weft_map_set_count (WeftMap *self, guint count);
WEFT_EXPORT void weft_map_set_array (WeftMap *self, GPtrArray *array, GType item_type);
WEFT_EXPORT void weft_map_set_model (WeftMap *self, GListModel *model);
WEFT_EXPORT void weft_map_set_generator (WeftMap *self, WeftGenerator *generator);

WEFT_EXPORT guint weft_map_get_n_done (WeftMap *self);
WEFT_EXPORT double weft_map_get_progress (WeftMap *self);
WEFT_EXPORT WeftFuture *weft_map_get_failed (WeftMap *self);

WEFT_EXPORT WeftFuture *weft_map_next_future (WeftMap *self);
WEFT_EXPORT WeftFuture *weft_map_collect_future (WeftMap *self);
WEFT_EXPORT WeftFuture *weft_map_run_future (WeftMap *self);
WEFT_EXPORT WeftFuture *weft_map_close_future (WeftMap *self);

WEFT_EXPORT WeftFuture *weft_map_next (WeftMap *self, guint *index, GError **error);
WEFT_EXPORT WeftResults *weft_map_collect (WeftMap *self, GError **error);
WEFT_EXPORT gboolean weft_map_run (WeftMap *self, GError **error);
WEFT_EXPORT gboolean weft_map_close (WeftMap *self, GError **error);

G_END_DECLS
