/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-socket.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "weft-await.h"
#include "weft-call.h"
#include "weft-io-private.h"
#include "weft-typed.h"
#include "weft-unix.h"

typedef struct
{
  GSocketConnectable *address;
  GSocketClient *client;
} Connect;

/* Nagle's algorithm would hold back the second of two small writes until the peer's delayed ACK. */
static WeftStream *
wrap_connection (GSocketConnection *connection)
{
  GSocket *socket = g_socket_connection_get_socket (connection);

  if (g_socket_get_family (socket) != G_SOCKET_FAMILY_UNIX)
    g_socket_set_option (socket, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);

  return weft_stream_new (G_IO_STREAM (connection));
}

/* Takes @fd. */
static WeftStream *
wrap_descriptor (int fd, GError **error)
{
  g_autoptr (GSocket) socket = g_socket_new_from_fd (fd, error);
  g_autoptr (GSocketConnection) connection = NULL;

  /* GSocket has closed the descriptor if it failed. */
  if (socket == NULL)
    return NULL;

  connection = g_socket_connection_factory_create_connection (socket);
  return wrap_connection (connection);
}

/* These are about one connection that failed in the backlog, not about the listener. */
static gboolean
is_passing (int code)
{
  return code == EINTR || code == ECONNABORTED || code == EPROTO || code == ENETDOWN ||
         code == ENETUNREACH || code == EHOSTDOWN || code == EHOSTUNREACH || code == ENOPROTOOPT;
}

static void
connect_free (gpointer data)
{
  Connect *connect = data;

  g_object_unref (connect->address);
  g_clear_object (&connect->client);
  g_free (connect);
}

static gboolean
run_connect (gpointer data, GError **error)
{
  Connect *connect = data;
  g_autoptr (WeftStream) stream = weft_connect (connect->address, connect->client, error);

  return stream != NULL && weft_return_object (stream);
}

static gboolean
run_accept (gpointer listener, GError **error)
{
  g_autoptr (WeftStream) stream = weft_accept (listener, error);

  return stream != NULL && weft_return_object (stream);
}

/**
 * weft_connect: (skip)
 * @address: where to connect
 * @client: (nullable): how to connect, or `NULL` for GIO's defaults
 * @error: return location for an error
 *
 * The form of [func@Weft.connect_future] that suspends the task. Call it from a
 * fiber. Cancellation gives up the attempt.
 *
 * Returns: (transfer full) (nullable): the connection, or `NULL` on error
 */
WeftStream *
weft_connect (GSocketConnectable *address, GSocketClient *client, GError **error)
{
  g_autoptr (GSocketClient) chosen = NULL;
  g_autoptr (GSocketConnection) connection = NULL;
  g_auto (WeftCall) call = WEFT_CALL_INIT;

  g_return_val_if_fail (G_IS_SOCKET_CONNECTABLE (address), NULL);
  g_return_val_if_fail (client == NULL || G_IS_SOCKET_CLIENT (client), NULL);

  if (!weft_checkpoint (error))
    return NULL;

  chosen = client != NULL ? g_object_ref (client) : g_socket_client_new ();
  g_socket_client_connect_async (chosen, address, WEFT_ASYNC (&call));
  connection = g_socket_client_connect_finish (chosen, weft_call_wait (&call), error);

  return connection != NULL ? wrap_connection (connection) : NULL;
}

/**
 * weft_connect_future:
 * @address: where to connect, such as a `GNetworkAddress` or a `GSocketAddress`
 * @client: (nullable): how to connect, or `NULL` for GIO's defaults, which follow
 *   the system's proxy settings and use no TLS
 *
 * Opens a connection. A TCP connection has `TCP_NODELAY` set. Any thread may call
 * this. Cancelling the future gives up the attempt.
 *
 * Returns: (transfer full): a future for a [class@Weft.Stream]
 */
WeftFuture *
weft_connect_future (GSocketConnectable *address, GSocketClient *client)
{
  Connect *connect;

  g_return_val_if_fail (G_IS_SOCKET_CONNECTABLE (address), NULL);
  g_return_val_if_fail (client == NULL || G_IS_SOCKET_CLIENT (client), NULL);

  connect = g_new0 (Connect, 1);
  connect->address = g_object_ref (address);
  g_set_object (&connect->client, client);

  return WEFT_FUTURE (weft_spawn (run_connect, connect, connect_free));
}

/**
 * weft_listen:
 * @address: an Internet or Unix address; port 0 has the system choose one, which
 *   g_socket_get_local_address() tells
 * @error: return location for an error
 *
 * Makes a stream socket that listens on @address, with the longest backlog that
 * the system allows. It does not suspend, and any thread may call it.
 *
 * Returns: (transfer full): the socket, or `NULL` on error
 */
GSocket *
weft_listen (GSocketAddress *address, GError **error)
{
  g_autoptr (GSocket) socket = NULL;

  g_return_val_if_fail (G_IS_SOCKET_ADDRESS (address), NULL);

  socket = g_socket_new (g_socket_address_get_family (address), G_SOCKET_TYPE_STREAM,
                         G_SOCKET_PROTOCOL_DEFAULT, error);
  if (socket == NULL)
    return NULL;

  g_socket_set_listen_backlog (socket, SOMAXCONN);
  if (!g_socket_bind (socket, address, TRUE, error) || !g_socket_listen (socket, error))
    return NULL;

  return g_steal_pointer (&socket);
}

/**
 * weft_accept: (skip)
 * @listener: a listening socket
 * @error: return location for an error
 *
 * The form of [func@Weft.accept_future] that suspends the task. Call it from a
 * fiber. Cancellation loses no connection.
 *
 * Returns: (transfer full) (nullable): the connection, or `NULL` on error
 */
WeftStream *
weft_accept (GSocket *listener, GError **error)
{
  g_autoptr (GSocket) held = NULL;

  g_return_val_if_fail (G_IS_SOCKET (listener), NULL);

  held = g_object_ref (listener);
  while (weft_checkpoint (error))
    {
      int fd;

      if (g_socket_is_closed (held))
        {
          g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CLOSED, _ ("The listener is closed"));
          return NULL;
        }

      /* Not g_socket_accept(): it would block, and a child spawned meanwhile could inherit. */
      fd = accept4 (g_socket_get_fd (held), NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
      if (fd >= 0)
        return wrap_descriptor (fd, error);
      if (is_passing (errno))
        continue;

      if (errno != EAGAIN && errno != EWOULDBLOCK)
        {
          weft_fail_errno (error, errno, _ ("Cannot accept a connection"));
          return NULL;
        }

      if (!weft_wait_fd (g_socket_get_fd (held), G_IO_IN, NULL, error))
        return NULL;
    }

  return NULL;
}

/**
 * weft_accept_future:
 * @listener: a listening socket, as from [func@Weft.listen]
 *
 * Waits for the next connection. The future fails with `G_IO_ERROR_CLOSED` if
 * @listener is closed, and with `G_IO_ERROR_TOO_MANY_OPEN_FILES` if there is no
 * descriptor for the connection, which then stays in the backlog.
 *
 * Any thread may call this. A future that ends as cancelled has accepted nothing.
 *
 * Returns: (transfer full): a future for a [class@Weft.Stream]
 */
WeftFuture *
weft_accept_future (GSocket *listener)
{
  g_return_val_if_fail (G_IS_SOCKET (listener), NULL);

  return WEFT_FUTURE (weft_spawn (run_accept, g_object_ref (listener), g_object_unref));
}
