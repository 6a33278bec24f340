/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-socket.h"

#include "weft-await.h"
#include "weft-block.h"
#include "weft-io-private.h"
#include "weft-semaphore.h"
#include "weft-sleep.h"

/* How long accepting rests when the process has run out of something. */
#define RETRY_DELAY (100 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  WeftConnectionFunc func;
  gpointer data;
  WeftSemaphore *places; /* NULL for no limit */
} Server;

typedef struct
{
  Server *server;
  WeftStream *stream;
} Connection;

typedef struct
{
  GSocket *listener;
  guint max_connections;
  WeftConnectionFutureFunc func;
  gpointer data;
  GDestroyNotify notify;
} FutureServer;

static void
give_place_back (Server *server)
{
  if (server->places != NULL)
    weft_semaphore_release (server->places);
}

static void
connection_free (gpointer data)
{
  Connection *connection = data;

  g_object_unref (connection->stream);
  give_place_back (connection->server);
  g_free (connection);
}

static gboolean
serve_connection (gpointer data, GError **error)
{
  Connection *connection = data;
  gboolean ok = connection->server->func (connection->stream, connection->server->data, error);

  return weft_stream_close (connection->stream, *error == NULL ? error : NULL) && ok;
}

/* A scope would cancel every other connection, even for one that only found no stack. */
static void
on_connection_ended (WeftScopeState *scope, WeftFuture *child, gpointer tag)
{
  const GError *error = weft_future_get_error (child);

  if (error == NULL || weft_error_is_cancelled (error))
    weft_scope_state_take_outcome (scope, child);
  else
    weft_loop_report_error (scope->loop, child, error);
}

/* GIO gives ENOMEM as NO_SPACE. */
static gboolean
is_shortage (const GError *error)
{
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_TOO_MANY_OPEN_FILES) ||
         g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
}

static WeftStream *
accept_patiently (GSocket *listener, GError **error)
{
  for (gboolean reported = FALSE;; reported = TRUE)
    {
      g_autoptr (GError) failure = NULL;
      WeftStream *stream = weft_accept (listener, &failure);

      if (!is_shortage (failure))
        {
          weft_pass_error (&failure, error);
          return stream;
        }

      if (!reported)
        weft_loop_report_error (weft_loop_get_current (), WEFT_FUTURE (weft_task_get_current ()),
                                failure);
      if (!weft_sleep (RETRY_DELAY, error))
        return NULL;
    }
}

static gboolean
serve_with_future (WeftStream *stream, gpointer data, GError **error)
{
  FutureServer *server = data;
  g_autoptr (WeftFuture) served = server->func (stream, server->data);

  return served == NULL || weft_await (served, error);
}

static gboolean
run_server (gpointer data, GError **error)
{
  FutureServer *server = data;

  return weft_serve (server->listener, server->max_connections, serve_with_future, server, error);
}

static void
future_server_free (gpointer data)
{
  FutureServer *server = data;

  if (server->notify != NULL)
    server->notify (server->data);
  g_object_unref (server->listener);
  g_free (server);
}

/**
 * weft_serve: (skip)
 * @listener: a listening socket
 * @max_connections: how many connections to serve at once, or 0 for no limit
 * @func: (scope call): the body of each connection's task
 * @data: data for @func
 * @error: return location for an error
 *
 * Accepts connections and runs @func for each as a child task, as
 * [func@Weft.serve_future] describes. Call it from a fiber. Cancellation cancels
 * the connections, and returns when they have ended.
 *
 * Returns: `TRUE` if @listener was closed and its connections have ended
 */
gboolean
weft_serve (GSocket *listener,
            guint max_connections,
            WeftConnectionFunc func,
            gpointer data,
            GError **error)
{
  g_autoptr (WeftSemaphore) places =
      max_connections > 0 ? weft_semaphore_new (max_connections) : NULL;
  g_autoptr (GSocket) held = NULL;
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  Server server = { func, data, places };
  GError *failure = NULL;
  gboolean was_open;

  g_return_val_if_fail (G_IS_SOCKET (listener), FALSE);
  g_return_val_if_fail (func != NULL, FALSE);

  if (weft_fiber_get_task (error) == NULL)
    return FALSE;

  held = g_object_ref (listener);
  was_open = !g_socket_is_closed (held);
  weft_scope_enter (&scope);
  WEFT_SCOPE_STATE (&scope)->child_done = on_connection_ended;

  while (places == NULL || weft_semaphore_acquire (places, &failure))
    {
      Connection connection = { &server, accept_patiently (held, &failure) };

      if (connection.stream == NULL)
        break;

      weft_scope_spawn (&scope, serve_connection, g_memdup2 (&connection, sizeof connection),
                        connection_free);
    }

  if (was_open && g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CLOSED))
    g_clear_error (&failure);

  return weft_scope_leave (&scope, &failure) || weft_pass_error (&failure, error);
}

/**
 * weft_serve_future:
 * @listener: a listening socket, as from [func@Weft.listen]
 * @max_connections: how many connections to serve at once, or 0 for no limit;
 *   others wait in the listener's backlog
 * @func: (scope notified) (closure data) (destroy notify): starts to serve a connection
 * @data: data for @func
 * @notify: releases @data when the server has ended
 *
 * Accepts connections and serves each in a child task. A connection is closed
 * when its work ends. Its failure goes to the loop's error handler and leaves the
 * others running. So does running out of descriptors, after which the server
 * tries again every 100 ms.
 *
 * Closing @listener stops the server gently: it succeeds once the open
 * connections have ended. Cancelling the future cancels them, and waits for them.
 * Any thread may call this.
 *
 * Returns: (transfer full): a future with no value
 */
WeftFuture *
weft_serve_future (GSocket *listener,
                   guint max_connections,
                   WeftConnectionFutureFunc func,
                   gpointer data,
                   GDestroyNotify notify)
{
  FutureServer server = { listener, max_connections, func, data, notify };

  g_return_val_if_fail (G_IS_SOCKET (listener), NULL);
  g_return_val_if_fail (func != NULL, NULL);

  g_object_ref (listener);
  return WEFT_FUTURE (
      weft_spawn (run_server, g_memdup2 (&server, sizeof server), future_server_free));
}
