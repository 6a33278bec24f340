/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-channel.h"
#include "weft-task.h"
#include "weft-ticker.h"

G_BEGIN_DECLS

#define WEFT_TYPE_GENERATOR (weft_generator_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftGenerator, weft_generator, WEFT, GENERATOR, GObject)

/**
 * WeftPullFunc:
 * @data: (closure): the data given with the function
 *
 * Asks a source for its next item.
 *
 * Returns: (transfer full): a future for the item, which fails with
 *   `WEFT_ERROR_CLOSED` when there are no more
 */
typedef WeftFuture *(*WeftPullFunc) (gpointer data);

WEFT_EXPORT WeftGenerator *weft_generator_new_for_coroutine (WeftCoroutine *coroutine);
WEFT_EXPORT WeftGenerator *
weft_generator_new_for_source (WeftPullFunc pull, gpointer data, GDestroyNotify notify);
WEFT_EXPORT WeftGenerator *weft_generator_new_for_channel (WeftChannel *channel);
WEFT_EXPORT WeftGenerator *weft_generator_new_for_ticker (WeftTicker *ticker);
WEFT_EXPORT WeftGenerator *weft_generator_new_at (
    WeftFunc func, gpointer data, GDestroyNotify notify, const char *name, const char *site);

/**
 * weft_generator_new:
 * @func: the generator's body
 * @data: data for @func
 * @notify: releases @data when the generator ends
 *
 * Calls [ctor@Weft.Generator.new_at] with the name of @func and the call site.
 */
#define weft_generator_new(func, data, notify)                                                     \
  weft_generator_new_at (func, data, notify, #func, G_STRLOC)

WEFT_EXPORT WeftTask *weft_generator_get_task (WeftGenerator *self);

WEFT_EXPORT gboolean weft_generator_next (WeftGenerator *self, GValue *item, GError **error);
WEFT_EXPORT WeftFuture *weft_generator_next_future (WeftGenerator *self);
WEFT_EXPORT gboolean weft_generator_send (WeftGenerator *self,
                                          const GValue *value,
                                          GValue *item,
                                          GError **error);
WEFT_EXPORT WeftFuture *weft_generator_send_future (WeftGenerator *self, const GValue *value);
WEFT_EXPORT gboolean weft_generator_throw (WeftGenerator *self,
                                           const GError *thrown,
                                           GValue *item,
                                           GError **error);
WEFT_EXPORT WeftFuture *weft_generator_throw_future (WeftGenerator *self, const GError *thrown);
WEFT_EXPORT gboolean weft_generator_close (WeftGenerator *self, GError **error);
WEFT_EXPORT WeftFuture *weft_generator_close_future (WeftGenerator *self);

WEFT_EXPORT gboolean weft_generator_yield (const GValue *item, GValue *sent, GError **error);
WEFT_EXPORT WeftFuture *weft_generator_yield_future (const GValue *item);
WEFT_EXPORT gboolean weft_generator_yield_int (int item, GError **error);
WEFT_EXPORT gboolean weft_generator_yield_string (const char *item, GError **error);
WEFT_EXPORT gboolean weft_generator_yield_object (gpointer item, GError **error);
WEFT_EXPORT gboolean weft_generator_delegate (WeftGenerator *self, GValue *result, GError **error);
WEFT_EXPORT WeftFuture *weft_generator_delegate_future (WeftGenerator *self);

G_END_DECLS
