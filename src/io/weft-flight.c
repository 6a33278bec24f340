/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Transfers on a stream that offers only _async calls.
 *
 * GIO may report a cancelled read as failed after it has consumed bytes. So a read goes into memory
 * of its own and is not cancelled with its operation: what it brings is there for the next one. */

#include <string.h>

#include "weft-port-private.h"

#define READ_SIZE ((gsize) 64 * 1024)

struct _WeftFlight
{
  WeftPort *port;            /* NULL once abandoned */
  GCancellable *cancellable; /* while the call is running */
  gssize count;
  GError *error;
  guint8 data[];
};

static void
flight_free (WeftFlight *flight)
{
  g_clear_error (&flight->error);
  g_free (flight);
}

static void
land (WeftFlight *flight)
{
  g_clear_object (&flight->cancellable);

  if (flight->port != NULL)
    weft_port_unblock (flight->port);
  else
    flight_free (flight);
}

static void
on_read (GObject *stream, GAsyncResult *result, gpointer data)
{
  WeftFlight *flight = data;
  guint8 *room;

  flight->count = g_input_stream_read_finish (G_INPUT_STREAM (stream), result, &flight->error);

  if (flight->port != NULL && flight->count > 0 &&
      (room = weft_buffer_reserve (&flight->port->buffer, flight->count, &flight->error)) != NULL)
    {
      /* Whoever reads next looks in the buffer first, so there is no outcome to keep. */
      WeftPort *port = g_steal_pointer (&flight->port);

      memcpy (room, flight->data, flight->count);
      port->buffer.length += flight->count;
      port->flight = NULL;
      weft_port_unblock (port);
    }

  land (flight);
}

static void
on_written (GObject *stream, GAsyncResult *result, gpointer data)
{
  WeftFlight *flight = data;

  flight->count = g_output_stream_write_finish (G_OUTPUT_STREAM (stream), result, &flight->error);
  if (weft_error_is_cancelled (flight->error))
    flight->port->torn = TRUE;

  land (flight);
}

static WeftFlight *
take_off (WeftPort *port, gsize size)
{
  WeftFlight *flight = g_malloc (sizeof *flight + size);

  *flight = (WeftFlight){ .port = port, .cancellable = g_cancellable_new () };
  port->flight = flight;
  port->blocked = TRUE;

  return flight;
}

static gssize
take_outcome (WeftPort *port, GError **error)
{
  WeftFlight *flight = port->flight;
  gssize count;

  if (flight->cancellable != NULL)
    {
      port->blocked = TRUE;
      return WEFT_TRANSFER_BLOCKED;
    }

  count = weft_pass_error (&flight->error, error) ? flight->count : WEFT_TRANSFER_FAILED;
  g_clear_pointer (&port->flight, flight_free);

  return count;
}

gssize
weft_flight_fill (WeftPort *port, GError **error)
{
  WeftFlight *flight;

  if (port->flight != NULL)
    return take_outcome (port, error);

  flight = take_off (port, READ_SIZE);
  g_input_stream_read_async (G_INPUT_STREAM (port->stream), flight->data, READ_SIZE,
                             G_PRIORITY_DEFAULT, flight->cancellable, on_read, flight);

  return WEFT_TRANSFER_BLOCKED;
}

gssize
weft_flight_write (WeftPort *port, const void *data, gsize size, GError **error)
{
  WeftFlight *flight;

  if (port->flight != NULL)
    return take_outcome (port, error);

  flight = take_off (port, 0);
  g_output_stream_write_async (G_OUTPUT_STREAM (port->stream), data, size, G_PRIORITY_DEFAULT,
                               flight->cancellable, on_written, flight);

  return WEFT_TRANSFER_BLOCKED;
}

GCancellable *
weft_flight_get_cancellable (WeftPort *port)
{
  return port->flight != NULL ? port->flight->cancellable : NULL;
}

void
weft_flight_abandon (WeftPort *port)
{
  WeftFlight *flight = g_steal_pointer (&port->flight);

  if (flight == NULL)
    return;

  flight->port = NULL;
  if (flight->cancellable != NULL)
    g_cancellable_cancel (flight->cancellable);
  else
    flight_free (flight);
}
