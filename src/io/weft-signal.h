/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-emission.h"
#include "weft-future.h"

G_BEGIN_DECLS

/**
 * WeftValueTest:
 * @value: the value of a property
 * @data: (closure): the data given with the function
 *
 * Decides whether a wait for a property is over.
 *
 * Returns: whether @value is one that is waited for
 */
typedef gboolean (*WeftValueTest) (const GValue *value, gpointer data);

WEFT_EXPORT gboolean weft_wait_signal (gpointer object,
                                       const char *detailed_signal,
                                       WeftEmission **emission,
                                       GError **error);
WEFT_EXPORT WeftFuture *weft_wait_signal_future (gpointer object, const char *detailed_signal);

WEFT_EXPORT gboolean weft_wait_property (gpointer object,
                                         const char *name,
                                         const GValue *value,
                                         GError **error);
WEFT_EXPORT WeftFuture *
weft_wait_property_future (gpointer object, const char *name, const GValue *value);
WEFT_EXPORT gboolean weft_wait_property_boolean (gpointer object,
                                                 const char *name,
                                                 gboolean value,
                                                 GError **error);
WEFT_EXPORT gboolean weft_wait_property_until (
    gpointer object, const char *name, WeftValueTest test, gpointer data, GError **error);
WEFT_EXPORT WeftFuture *weft_wait_property_until_future (
    gpointer object, const char *name, WeftValueTest test, gpointer data, GDestroyNotify notify);

G_END_DECLS
