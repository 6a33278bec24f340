/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-types.h"

G_BEGIN_DECLS

#define WEFT_TYPE_FUTURE (weft_future_get_type ())
WEFT_EXPORT
G_DECLARE_DERIVABLE_TYPE (WeftFuture, weft_future, WEFT, FUTURE, GObject)

/**
 * WeftFutureClass:
 * @parent_class: the parent class
 * @request_stop: asks the work behind the future to stop. A class that sets it
 *   must settle the future once the work has stopped. It is called at most once,
 *   on the thread of the future's loop. Without it, cancelling settles the future.
 *
 * The class of [class@Weft.Future].
 */
struct _WeftFutureClass
{
  GObjectClass parent_class;

  void (*request_stop) (WeftFuture *self);

  /*< private >*/
  gpointer padding[8];
};

/**
 * WeftDoneFunc:
 * @future: the future, which has settled
 * @data: (closure): the data given with the function
 *
 * Called after a future settles.
 */
typedef void (*WeftDoneFunc) (WeftFuture *future, gpointer data);

WEFT_EXPORT WeftFuture *weft_future_new (void);
WEFT_EXPORT WeftFuture *weft_future_new_with_cancellable (GCancellable *cancellable);
WEFT_EXPORT WeftLoop *weft_future_get_loop (WeftFuture *self);

WEFT_EXPORT gboolean weft_future_set_result (WeftFuture *self, const GValue *value);
WEFT_EXPORT gboolean weft_future_set_error (WeftFuture *self, const GError *error);
WEFT_EXPORT gboolean weft_future_set_from (WeftFuture *self, WeftFuture *source);
WEFT_EXPORT gboolean weft_future_cancel (WeftFuture *self);

WEFT_EXPORT gboolean weft_future_is_done (WeftFuture *self);
WEFT_EXPORT gboolean weft_future_is_cancelled (WeftFuture *self);
WEFT_EXPORT gboolean weft_future_is_cancelling (WeftFuture *self);
WEFT_EXPORT gboolean weft_future_has_work (WeftFuture *self);
WEFT_EXPORT const GValue *weft_future_get_result (WeftFuture *self, GError **error);
WEFT_EXPORT GType weft_future_get_result_type (WeftFuture *self);
WEFT_EXPORT const GError *weft_future_get_error (WeftFuture *self);
WEFT_EXPORT void weft_future_mark_observed (WeftFuture *self);

WEFT_EXPORT double weft_future_get_progress (WeftFuture *self);
WEFT_EXPORT void weft_future_set_progress (WeftFuture *self, double progress);

WEFT_EXPORT void weft_future_add_done_callback (WeftFuture *self,
                                                WeftDoneFunc func,
                                                gpointer data,
                                                GDestroyNotify notify);
WEFT_EXPORT guint weft_future_remove_done_callback (WeftFuture *self,
                                                    WeftDoneFunc func,
                                                    gpointer data);

WEFT_EXPORT void weft_future_wait_async (WeftFuture *self,
                                         GCancellable *cancellable,
                                         GAsyncReadyCallback callback,
                                         gpointer data);
WEFT_EXPORT const GValue *
weft_future_wait_finish (WeftFuture *self, GAsyncResult *result, GError **error);

G_END_DECLS
