/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Moving bytes without blocking: on a descriptor where Weft knows what the stream does with it, and
 * through the stream's own calls otherwise. */

#include <errno.h>
#include <fcntl.h>
#include <gio/gfiledescriptorbased.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "weft-port-private.h"

#define MIN_READ_SIZE ((gsize) 2 * 1024)
#define MAX_READ_SIZE ((gsize) 64 * 1024)

static gboolean
is_input (WeftPort *port)
{
  return port->watch.events == G_IO_IN;
}

static gboolean
can_poll (gpointer stream)
{
  if (G_IS_POLLABLE_INPUT_STREAM (stream))
    return g_pollable_input_stream_can_poll (stream);

  return G_IS_POLLABLE_OUTPUT_STREAM (stream) && g_pollable_output_stream_can_poll (stream);
}

/* The stream is asked, not its connection: one through a proxy or TLS has a socket as well. */
static GSocket *
find_socket (GObject *stream)
{
  const char *type = G_OBJECT_TYPE_NAME (stream);
  GSocket *socket = NULL;

  if (g_str_equal (type, "GSocketInputStream") || g_str_equal (type, "GSocketOutputStream"))
    g_object_get (stream, "socket", &socket, NULL);

  return socket;
}

static gboolean
check_open (WeftPort *port, GError **error)
{
  if (G_UNLIKELY (port->stream == NULL))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                           is_input (port) ? _ ("The stream has no input")
                                           : _ ("The stream has no output"));
      return FALSE;
    }

  /* The number of a descriptor that GIO has closed may be another file's by now. */
  if (G_UNLIKELY (port->closed || (port->socket != NULL && g_socket_is_closed (port->socket)) ||
                  (is_input (port) ? g_input_stream_is_closed (G_INPUT_STREAM (port->stream))
                                   : g_output_stream_is_closed (G_OUTPUT_STREAM (port->stream)))))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CLOSED, _ ("The stream is closed"));
      return FALSE;
    }

  return TRUE;
}

static void
on_watch_fired (WeftWatch *watch, GIOCondition ready)
{
  WeftPort *port = weft_container_of (watch, WeftPort, watch);

  if (ready & G_IO_NVAL)
    port->closed = TRUE;

  weft_port_unblock (port);
}

static gboolean
on_source_ready (GObject *stream, gpointer data)
{
  WeftPort *port = data;

  weft_clear_source (&port->source);
  weft_port_unblock (port);

  return G_SOURCE_REMOVE;
}

/* Turns what a system call gave into the outcome of a transfer. */
static gssize
conclude_call (WeftPort *port, gssize count, int code, GError **error)
{
  if (count >= 0)
    return count;

  if (code != EAGAIN && code != EWOULDBLOCK)
    {
      weft_fail_errno (error, code,
                       is_input (port) ? _ ("Cannot read from the stream")
                                       : _ ("Cannot write to the stream"));
      return WEFT_TRANSFER_FAILED;
    }

  port->blocked = TRUE;
  if (weft_poller_add (port->loop->poller, &port->watch, error))
    return WEFT_TRANSFER_BLOCKED;

  port->blocked = FALSE;
  return WEFT_TRANSFER_FAILED;
}

/* The same for a non-blocking call of the stream's. Takes @failure. */
static gssize
conclude_pollable (WeftPort *port, gssize count, GError *failure, GError **error)
{
  gpointer stream = port->stream;

  if (count >= 0)
    return count;

  if (!g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    {
      g_propagate_error (error, failure);
      return WEFT_TRANSFER_FAILED;
    }

  g_error_free (failure);
  port->blocked = TRUE;
  port->source = is_input (port) ? g_pollable_input_stream_create_source (stream, NULL)
                                 : g_pollable_output_stream_create_source (stream, NULL);
  weft_attach_source (port->loop, port->source, G_SOURCE_FUNC (on_source_ready), port);

  return WEFT_TRANSFER_BLOCKED;
}

/* A blocking descriptor is left so, since other processes may share it, as they do a terminal. */
static gboolean
would_block (WeftPort *port)
{
  struct pollfd request = { .fd = port->watch.fd, .events = port->watch.events };
  int n_ready;

  if (!port->may_block)
    return FALSE;

  do
    n_ready = poll (&request, 1, 0);
  while (n_ready < 0 && errno == EINTR);

  return n_ready == 0;
}

/* Spares a request and its reply the read that would only find nothing. A read also stops short at
 * urgent or ancillary data; the poller's audit then finds what is left. */
static gboolean
is_still_drained (WeftPort *port)
{
  return port->is_byte_socket && weft_poller_take_quiet (port->loop->poller, &port->watch) &&
         port->drained;
}

static gssize
read_now (WeftPort *port, void *data, gsize size, GError **error)
{
  GError *failure = NULL;
  gssize count;

  if (port->transport == WEFT_TRANSPORT_POLLABLE)
    {
      count = g_pollable_input_stream_read_nonblocking (G_POLLABLE_INPUT_STREAM (port->stream),
                                                        data, size, NULL, &failure);
      return conclude_pollable (port, count, failure, error);
    }

  if (is_still_drained (port) || would_block (port))
    return conclude_call (port, -1, EAGAIN, error);

  do
    count = port->transport == WEFT_TRANSPORT_SOCKET ? recv (port->watch.fd, data, size, 0)
                                                     : read (port->watch.fd, data, size);
  while (count < 0 && errno == EINTR);

  port->drained = count > 0 && (gsize) count < size;

  return conclude_call (port, count, errno, error);
}

/* A pipe has no MSG_NOSIGNAL, and what SIGPIPE does to the process is the program's to decide. */
static gssize
write_to_pipe (int fd, const void *data, gsize size)
{
  sigset_t broken_pipe, previous, pending;
  gssize count;
  int code, signum;

  sigemptyset (&broken_pipe);
  sigaddset (&broken_pipe, SIGPIPE);
  pthread_sigmask (SIG_BLOCK, &broken_pipe, &previous);

  count = write (fd, data, size);
  code = errno;

  /* A short write raises it too, if the reader leaves during the call. */
  if ((count < 0 ? code == EPIPE : (gsize) count < size) && !sigismember (&previous, SIGPIPE) &&
      sigpending (&pending) == 0 && sigismember (&pending, SIGPIPE))
    sigwait (&broken_pipe, &signum);

  pthread_sigmask (SIG_SETMASK, &previous, NULL);
  errno = code;

  return count;
}

static gssize
write_now (WeftPort *port, const void *data, gsize size, GError **error)
{
  GError *failure = NULL;
  gssize count;

  if (port->transport == WEFT_TRANSPORT_POLLABLE)
    {
      count = g_pollable_output_stream_write_nonblocking (G_POLLABLE_OUTPUT_STREAM (port->stream),
                                                          data, size, NULL, &failure);
      return conclude_pollable (port, count, failure, error);
    }

  if (would_block (port))
    return conclude_call (port, -1, EAGAIN, error);

  /* No more than this is sure to fit in a pipe that is writable. */
  if (port->may_block)
    size = MIN (size, PIPE_BUF);

  do
    count = port->transport == WEFT_TRANSPORT_SOCKET
                ? send (port->watch.fd, data, size, MSG_NOSIGNAL)
                : write_to_pipe (port->watch.fd, data, size);
  while (count < 0 && errno == EINTR);

  return conclude_call (port, count, errno, error);
}

void
weft_port_choose_transport (WeftPort *port)
{
  GType type = G_OBJECT_TYPE (port->stream);

  if (!can_poll (port->stream))
    return;

  port->socket = find_socket (port->stream);

  /* Only GIO's own source keeps a socket's timeout. */
  if (port->socket != NULL && g_socket_get_timeout (port->socket) == 0)
    port->transport = WEFT_TRANSPORT_SOCKET;
  else if (type == G_TYPE_UNIX_INPUT_STREAM || type == G_TYPE_UNIX_OUTPUT_STREAM)
    port->transport = WEFT_TRANSPORT_PIPE;
  else
    port->transport = WEFT_TRANSPORT_POLLABLE;

  if (port->transport == WEFT_TRANSPORT_POLLABLE)
    return;

  port->is_byte_socket =
      port->socket != NULL && g_socket_get_socket_type (port->socket) == G_SOCKET_TYPE_STREAM;
  port->watch.fire = on_watch_fired;
  port->watch.fd = g_file_descriptor_based_get_fd (G_FILE_DESCRIPTOR_BASED (port->stream));
  port->watch.file_id = weft_poller_new_file_id ();
  port->may_block =
      port->transport == WEFT_TRANSPORT_PIPE && !(fcntl (port->watch.fd, F_GETFL) & O_NONBLOCK);
}

void
weft_port_disarm (WeftPort *port)
{
  if (!port->blocked)
    return;

  /* TLS has taken a record out of the data by now, and would send it in place of the next write. */
  if (port->source != NULL && !is_input (port) && port->socket == NULL)
    port->torn = TRUE;

  port->blocked = FALSE;
  weft_clear_source (&port->source);
  weft_poller_remove (port->loop->poller, &port->watch);
}

gssize
weft_port_fill (WeftPort *port, GError **error)
{
  guint8 *room;
  gssize count;

  if (!check_open (port, error))
    return WEFT_TRANSFER_FAILED;
  if (port->transport == WEFT_TRANSPORT_ASYNC)
    return weft_flight_fill (port, error);

  port->read_size = CLAMP (port->read_size, MIN_READ_SIZE, MAX_READ_SIZE);
  room = weft_buffer_reserve (&port->buffer, port->read_size, error);
  if (room == NULL)
    return WEFT_TRANSFER_FAILED;

  count = read_now (port, room, port->read_size, error);
  if (count > 0)
    port->buffer.length += count;
  else if (port->buffer.capacity > MIN_READ_SIZE)
    weft_buffer_trim (&port->buffer);

  if (count == (gssize) port->read_size)
    port->read_size *= 4;
  else if (count > 0 && (gsize) count < port->read_size / 4)
    port->read_size /= 2;

  return count;
}

gssize
weft_port_read (WeftPort *port, void *data, gsize size, GError **error)
{
  gssize count;

  size = MIN (size, WEFT_MAX_TRANSFER);

  if (port->buffer.length == 0 && port->transport == WEFT_TRANSPORT_ASYNC &&
      (count = weft_port_fill (port, error)) <= 0)
    return count;
  if (port->buffer.length > 0)
    return weft_buffer_take (&port->buffer, data, size);
  if (!check_open (port, error))
    return WEFT_TRANSFER_FAILED;

  count = read_now (port, data, size, error);
  if (count > 0)
    port->buffer.position += count;

  return count;
}

gssize
weft_port_write (WeftPort *port, const void *data, gsize size, GError **error)
{
  size = MIN (size, WEFT_MAX_TRANSFER);

  /* What a call has written counts, unless closing the stream cut the call short. */
  if (port->flight != NULL && !(port->closed && port->torn))
    return weft_flight_write (port, data, size, error);
  if (!check_open (port, error))
    return WEFT_TRANSFER_FAILED;

  if (G_UNLIKELY (port->torn))
    {
      weft_fail (error, WEFT_ERROR_INVALID_STATE,
                 _ ("A cancelled write has left the stream in an unknown state"));
      return WEFT_TRANSFER_FAILED;
    }

  if (port->transport == WEFT_TRANSPORT_ASYNC)
    return weft_flight_write (port, data, size, error);

  return write_now (port, data, size, error);
}
