/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-loop.h"

G_BEGIN_DECLS

#define WEFT_TYPE_HANDLE (weft_handle_get_type ())

typedef struct _WeftHandle WeftHandle;

/**
 * WeftFdFunc:
 * @fd: the descriptor
 * @ready: what it is ready for
 * @data: (closure): the data given with the function
 *
 * Called for as long as a watched descriptor is ready.
 */
typedef void (*WeftFdFunc) (int fd, GIOCondition ready, gpointer data);

WEFT_EXPORT GType weft_handle_get_type (void);
WEFT_EXPORT WeftHandle *weft_handle_ref (WeftHandle *self);
WEFT_EXPORT void weft_handle_unref (WeftHandle *self);
WEFT_EXPORT gboolean weft_handle_cancel (WeftHandle *self);

WEFT_EXPORT gboolean weft_loop_post (WeftLoop *self,
                                     WeftCallback func,
                                     gpointer data,
                                     GDestroyNotify notify);
WEFT_EXPORT WeftHandle *
weft_loop_call_soon (WeftLoop *self, WeftCallback func, gpointer data, GDestroyNotify notify);
WEFT_EXPORT WeftHandle *weft_loop_call_later (
    WeftLoop *self, GTimeSpan delay, WeftCallback func, gpointer data, GDestroyNotify notify);
WEFT_EXPORT WeftHandle *weft_loop_call_at (
    WeftLoop *self, gint64 time, WeftCallback func, gpointer data, GDestroyNotify notify);
WEFT_EXPORT WeftHandle *weft_loop_watch_fd (WeftLoop *self,
                                            int fd,
                                            GIOCondition events,
                                            WeftFdFunc func,
                                            gpointer data,
                                            GDestroyNotify notify,
                                            GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftHandle, weft_handle_unref)

G_END_DECLS
