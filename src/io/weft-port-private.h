/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-buffer-private.h"
#include "weft-io-private.h"

/* One direction of a WeftStream: a queue of operations, of which the first is run, and the means to
 * move bytes without blocking. An operation is a step function, so its future form needs no stack. */
typedef struct _WeftPort WeftPort;
typedef struct _WeftPortOperation WeftPortOperation;
typedef struct _WeftFlight WeftFlight;

/* The most that one transfer moves, so that none holds up the loop. */
#define WEFT_MAX_TRANSFER ((gsize) 256 * 1024)

/* What a transfer gives in place of a count. */
enum
{
  WEFT_TRANSFER_FAILED = -1,
  WEFT_TRANSFER_BLOCKED = -2, /* the operation is stepped again when the port can go on */
};

typedef enum
{
  WEFT_TRANSPORT_ASYNC,    /* the stream's _async calls */
  WEFT_TRANSPORT_POLLABLE, /* its non-blocking calls, and its GSource */
  WEFT_TRANSPORT_PIPE,     /* its descriptor, on the loop's poller */
  WEFT_TRANSPORT_SOCKET,
} WeftTransport;

struct _WeftPort
{
  GObject *owner;
  GObject *stream; /* NULL if the owner lacks this direction */
  GSocket *socket; /* under @stream, whatever the transport */
  WeftTransport transport;
  gboolean may_block;      /* the descriptor is not O_NONBLOCK */
  gboolean is_byte_socket; /* for which a short read means that nothing is left */
  gboolean drained;        /* by the last read */
  gboolean closed;
  gboolean torn; /* how much of an earlier write went out is unknown */

  WeftLoop *loop; /* that of the operations */
  WeftList operations;
  WeftWork work;
  gboolean scheduled;
  gboolean stepping;

  /* What the first operation is blocked on. */
  gboolean blocked;
  WeftWatch watch;
  GSource *source;
  WeftFlight *flight; /* an _async call that is running, or whose outcome is yet to be taken */

  WeftBuffer buffer;
  gsize read_size; /* grows while reads come back full */
};

struct _WeftPortOperation
{
  WeftWaiter waiter;
  WeftPort *port;

  /* Makes one transfer at most. Returns TRUE when the operation is over; it has failed if @error is
   * set. */
  gboolean (*step) (WeftPortOperation *operation);

  /* Optional: the operation has failed or is aborted. Runs no code of the user's. */
  void (*undo) (WeftPortOperation *operation);

  GError *error;
};

/* @direction is G_IO_IN or G_IO_OUT. */
void weft_port_init (WeftPort *port, gpointer owner, gpointer stream, GIOCondition direction);
void weft_port_clear (WeftPort *port);

/* The functions of a waiter that is a WeftPortOperation. The caller holds a reference to the port's
 * owner from before it begins, which weft_port_release() drops. */
gboolean weft_port_begin (WeftWaiter *waiter);
gboolean weft_port_abort (WeftWaiter *waiter);
gboolean weft_port_finish (WeftWaiter *waiter, GValue *result, GError **error);
void weft_port_release (WeftWaiter *waiter);

/* The two forms of an operation. The direct one needs neither @finish nor @clear. */
gboolean weft_port_run (WeftPortOperation *operation, const WeftWaiterFuncs *funcs, GError **error);
WeftFuture *
weft_port_start (WeftPortOperation *operation, gsize size, const WeftWaiterFuncs *funcs);

/* Suspends the task until the operations that are queued have ended. */
gboolean weft_port_drain (WeftPort *port, GError **error);

/* Fails every transfer from now on, and suspends the task, even a cancelled one, until nothing uses
 * the stream. */
gboolean weft_port_shut (WeftPort *port, GError **error);

/* Transfers, for step functions. Each gives a count, which is 0 only at the end of the input. */

/* Adds to the buffer. */
gssize weft_port_fill (WeftPort *port, GError **error);

/* Reads through the buffer, or past it when it is empty. */
gssize weft_port_read (WeftPort *port, void *data, gsize size, GError **error);

/* After WEFT_TRANSFER_BLOCKED the next call must have the same arguments. */
gssize weft_port_write (WeftPort *port, const void *data, gsize size, GError **error);

/* Between the files of the port. */

void weft_port_unblock (WeftPort *port);
void weft_port_choose_transport (WeftPort *port);

/* Stops waiting for the stream. Runs no code of the user's. */
void weft_port_disarm (WeftPort *port);

gssize weft_flight_fill (WeftPort *port, GError **error);
gssize weft_flight_write (WeftPort *port, const void *data, gsize size, GError **error);

/* The cancellable of the port's _async call, or NULL if none is running. */
GCancellable *weft_flight_get_cancellable (WeftPort *port);

/* Lets go of the call, which must not be a write that is running. */
void weft_flight_abandon (WeftPort *port);
