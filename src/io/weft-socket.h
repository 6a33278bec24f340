/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-stream.h"

G_BEGIN_DECLS

/**
 * WeftConnectionFunc:
 * @stream: the connection
 * @data: (closure): the data given with the function
 * @error: return location for an error; never `NULL`
 *
 * The body of the task that serves one connection.
 *
 * Returns: `TRUE` on success, `FALSE` with @error set on failure
 */
typedef gboolean (*WeftConnectionFunc) (WeftStream *stream, gpointer data, GError **error);

/**
 * WeftConnectionFutureFunc:
 * @stream: the connection
 * @data: (closure): the data given with the function
 *
 * Starts to serve one connection.
 *
 * Returns: (transfer full) (nullable): a future that settles when the
 *   connection has been served, or `NULL` to close it at once
 */
typedef WeftFuture *(*WeftConnectionFutureFunc) (WeftStream *stream, gpointer data);

WEFT_EXPORT WeftStream *
weft_connect (GSocketConnectable *address, GSocketClient *client, GError **error);
WEFT_EXPORT WeftFuture *weft_connect_future (GSocketConnectable *address, GSocketClient *client);

WEFT_EXPORT GSocket *weft_listen (GSocketAddress *address, GError **error);
WEFT_EXPORT WeftStream *weft_accept (GSocket *listener, GError **error);
WEFT_EXPORT WeftFuture *weft_accept_future (GSocket *listener);

WEFT_EXPORT gboolean weft_serve (GSocket *listener,
                                 guint max_connections,
                                 WeftConnectionFunc func,
                                 gpointer data,
                                 GError **error);
WEFT_EXPORT WeftFuture *weft_serve_future (GSocket *listener,
                                           guint max_connections,
                                           WeftConnectionFutureFunc func,
                                           gpointer data,
                                           GDestroyNotify notify);

G_END_DECLS
