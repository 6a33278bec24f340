/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-socket.h"

#include <errno.h>
#include <gio/gunixsocketaddress.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "weft-await.h"
#include "weft-call.h"
#include "weft-io-private.h"
#include "weft-sleep.h"
#include "weft-typed.h"
#include "weft-unix.h"

#define RETRY_DELAY (10 * G_TIME_SPAN_MILLISECOND)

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

static WeftStream *
wrap_socket (GSocket *socket)
{
  g_autoptr (GSocketConnection) connection = g_socket_connection_factory_create_connection (socket);

  return wrap_connection (connection);
}

/* Takes @fd, which a GSocket closes even if it fails to be made. */
static WeftStream *
wrap_descriptor (int fd, GError **error)
{
  g_autoptr (GSocket) socket = g_socket_new_from_fd (fd, error);

  return socket != NULL ? wrap_socket (socket) : NULL;
}

static GSocket *
open_socket (GSocketAddress *address, GError **error)
{
  return g_socket_new (g_socket_address_get_family (address), G_SOCKET_TYPE_STREAM,
                       G_SOCKET_PROTOCOL_DEFAULT, error);
}

/* There is then no name to resolve and no proxy to ask, which GIO would do on a thread. */
static gboolean
is_on_this_host (GSocketConnectable *address)
{
  if (G_OBJECT_TYPE (address) == G_TYPE_INET_SOCKET_ADDRESS)
    return g_inet_address_get_is_loopback (
        g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (address)));

  return G_IS_UNIX_SOCKET_ADDRESS (address);
}

static gboolean
connect_socket (GSocket *socket, GSocketAddress *address, GError **error)
{
  g_autoptr (GError) failure = NULL;

  while (!g_socket_connect (socket, address, NULL, &failure))
    {
      if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_PENDING))
        return weft_wait_fd (g_socket_get_fd (socket), G_IO_OUT, NULL, error) &&
               g_socket_check_connect_result (socket, error);
      if (!g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
        return weft_pass_error (&failure, error);

      /* A Unix listener's backlog is full, and nothing tells when it has room. */
      g_clear_error (&failure);
      if (!weft_sleep (RETRY_DELAY, error))
        return FALSE;
    }

  return TRUE;
}

static WeftStream *
connect_directly (GSocketAddress *address, GError **error)
{
  g_autoptr (GSocket) socket = open_socket (address, error);
  g_autofree char *name = NULL;

  if (socket == NULL)
    return NULL;

  g_socket_set_blocking (socket, FALSE);
  if (connect_socket (socket, address, error))
    {
      /* As GIO's own connections are, for those who use the socket itself. */
      g_socket_set_blocking (socket, TRUE);
      return wrap_socket (socket);
    }

  name = G_IS_UNIX_SOCKET_ADDRESS (address)
             ? g_filename_display_name (
                   g_unix_socket_address_get_path (G_UNIX_SOCKET_ADDRESS (address)))
             : g_socket_connectable_to_string (G_SOCKET_CONNECTABLE (address));
  g_prefix_error (error, _ ("Cannot connect to %s: "), name);

  return NULL;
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
  g_autoptr (GSocketConnectable) held = NULL;
  g_autoptr (GSocketClient) chosen = NULL;
  g_autoptr (GSocketConnection) connection = NULL;
  g_auto (WeftCall) call = WEFT_CALL_INIT;

  g_return_val_if_fail (G_IS_SOCKET_CONNECTABLE (address), NULL);
  g_return_val_if_fail (client == NULL || G_IS_SOCKET_CLIENT (client), NULL);

  held = g_object_ref (address);
  chosen = client != NULL ? g_object_ref (client) : NULL;
  if (!weft_checkpoint (error))
    return NULL;
  if (chosen == NULL && is_on_this_host (held))
    return connect_directly (G_SOCKET_ADDRESS (held), error);

  if (chosen == NULL)
    chosen = g_socket_client_new ();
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
 * Opens a connection. A TCP connection has `TCP_NODELAY` set. Without @client, a
 * loopback or Unix socket address never goes through a proxy.
 *
 * Any thread may call this. Cancelling the future gives up the attempt.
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

  socket = open_socket (address, error);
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
