/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future.h"

G_BEGIN_DECLS

/**
 * WeftDBusFlags:
 * @WEFT_DBUS_FLAGS_NONE: the work goes on if the caller leaves
 * @WEFT_DBUS_FLAGS_CANCEL_WITH_CALLER: the work is cancelled if a caller that
 *   expects a reply leaves the bus, or the connection closes
 *
 * How a D-Bus method call is served.
 */
typedef enum /*< flags,underscore_name=weft_dbus_flags >*/
{
  WEFT_DBUS_FLAGS_NONE = 0,
  WEFT_DBUS_FLAGS_CANCEL_WITH_CALLER = 1 << 0,
} WeftDBusFlags;

/**
 * WeftDBusFunc:
 * @invocation: the call, to which the function must not reply itself
 * @data: (closure): the data given with the function
 * @error: return location for an error; never `NULL`
 *
 * The body of the task that serves a D-Bus method call. Its result, set with
 * [func@Weft.return_variant] or the like, is the reply.
 *
 * Returns: `TRUE` on success, `FALSE` with @error set on failure
 */
typedef gboolean (*WeftDBusFunc) (GDBusMethodInvocation *invocation, gpointer data, GError **error);

WEFT_EXPORT void weft_dbus_serve (GDBusMethodInvocation *invocation,
                                  WeftDBusFlags flags,
                                  WeftDBusFunc func,
                                  gpointer data,
                                  GDestroyNotify notify);
WEFT_EXPORT void
weft_dbus_reply (GDBusMethodInvocation *invocation, WeftDBusFlags flags, WeftFuture *future);

G_END_DECLS
