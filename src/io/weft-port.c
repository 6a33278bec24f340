/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The queue of a port's operations. */

#include "weft-port-private.h"

/* Then other work has its turn, however ready the stream is. */
#define STEPS_PER_TURN 4

static WeftPortOperation *
get_first (WeftPort *port)
{
  return (WeftPortOperation *) port->operations.head;
}

static void pump (WeftWork *work);

static void
schedule (WeftPort *port)
{
  if (port->scheduled || port->blocked || get_first (port) == NULL)
    return;

  /* Queued work cannot be taken back, and may outlast the operations. */
  port->scheduled = weft_loop_schedule (port->loop, &port->work, pump);
  if (port->scheduled)
    g_object_ref (port->owner);
}

static void
dequeue (WeftPortOperation *operation, gboolean failed)
{
  weft_list_remove (&operation->port->operations, &operation->waiter.link);
  if (G_UNLIKELY (failed) && operation->undo != NULL)
    operation->undo (operation);
}

/* Steps the first operation, and returns whether it is over. */
static gboolean
advance (WeftPort *port)
{
  WeftPortOperation *operation = get_first (port);
  gboolean over = FALSE;

  port->stepping = TRUE;
  for (int i = 0; i < STEPS_PER_TURN && !over && !port->blocked; i++)
    over = operation->step (operation);
  port->stepping = FALSE;

  /* Cancelled while the stream had hold of it, which weft_port_abort() had to leave to here. */
  if (G_UNLIKELY (operation->waiter.aborting) && !over && weft_port_abort (&operation->waiter))
    {
      operation->waiter.aborted = TRUE;
      return TRUE;
    }

  if (over)
    dequeue (operation, operation->error != NULL);

  schedule (port);
  return over;
}

static void
pump (WeftWork *work)
{
  WeftPort *port = weft_container_of (work, WeftPort, work);
  WeftPortOperation *operation = get_first (port);

  port->scheduled = FALSE;
  if (operation != NULL && !port->blocked && !port->stepping && advance (port))
    weft_waiter_wake (&operation->waiter);

  g_object_unref (port->owner);
}

static gboolean
is_writing_from_memory (WeftPort *port)
{
  return port->watch.events == G_IO_OUT && port->flight != NULL;
}

static gboolean
step_nothing (WeftPortOperation *operation)
{
  return TRUE;
}

static gboolean
step_until_landed (WeftPortOperation *operation)
{
  WeftPort *port = operation->port;

  port->blocked = weft_flight_get_cancellable (port) != NULL;
  return !port->blocked;
}

void
weft_port_init (WeftPort *port, gpointer owner, gpointer stream, GIOCondition direction)
{
  *port = (WeftPort){ .owner = owner, .watch = { .fd = -1, .events = direction } };

  if (g_set_object (&port->stream, stream))
    weft_port_choose_transport (port);
}

void
weft_port_clear (WeftPort *port)
{
  weft_flight_abandon (port);
  g_clear_object (&port->socket);
  g_clear_object (&port->stream);
  g_clear_pointer (&port->buffer.memory, g_free);
}

void
weft_port_unblock (WeftPort *port)
{
  port->blocked = FALSE;
  schedule (port);
}

gboolean
weft_port_begin (WeftWaiter *waiter)
{
  WeftPortOperation *operation = (WeftPortOperation *) waiter;
  WeftPort *port = operation->port;
  gboolean alone = get_first (port) == NULL;

  if (G_UNLIKELY (port->loop != waiter->loop))
    {
      if (!alone || port->scheduled || weft_flight_get_cancellable (port) != NULL)
        {
          g_set_error_literal (&operation->error, G_IO_ERROR, G_IO_ERROR_PENDING,
                               _ ("The stream is in use on another loop"));
          return TRUE;
        }

      port->loop = waiter->loop;
    }

  weft_list_append (&port->operations, &waiter->link);

  return alone && advance (port);
}

gboolean
weft_port_abort (WeftWaiter *waiter)
{
  WeftPortOperation *operation = (WeftPortOperation *) waiter;
  WeftPort *port = operation->port;

  if (!weft_list_holds (&port->operations, &waiter->link))
    return FALSE;

  if (operation == get_first (port))
    {
      if (port->stepping)
        return FALSE;

      if (is_writing_from_memory (port))
        {
          if (weft_flight_get_cancellable (port) != NULL)
            weft_forward_cancel (weft_flight_get_cancellable (port));
          return FALSE;
        }

      weft_port_disarm (port);
    }

  dequeue (operation, TRUE);
  schedule (port);

  return TRUE;
}

gboolean
weft_port_finish (WeftWaiter *waiter, GValue *result, GError **error)
{
  return weft_pass_error (&((WeftPortOperation *) waiter)->error, error);
}

void
weft_port_release (WeftWaiter *waiter)
{
  WeftPortOperation *operation = (WeftPortOperation *) waiter;

  g_clear_error (&operation->error);
  g_object_unref (operation->port->owner);
}

gboolean
weft_port_run (WeftPortOperation *operation, const WeftWaiterFuncs *funcs, GError **error)
{
  gboolean ok;

  /* Another task may drop the caller's reference during the wait. */
  g_object_ref (operation->port->owner);
  ok = weft_waiter_wait (&operation->waiter, funcs, error);

  /* An _async call does not know whether it was cancelled by a deadline. */
  if (G_UNLIKELY (operation->waiter.aborting) && ok && weft_error_is_cancelled (operation->error))
    ok = weft_task_fail_cancelled (weft_thread.frame.task, error);

  ok = ok && weft_pass_error (&operation->error, error);
  weft_port_release (&operation->waiter);

  return ok;
}

WeftFuture *
weft_port_start (WeftPortOperation *operation, gsize size, const WeftWaiterFuncs *funcs)
{
  g_object_ref (operation->port->owner);
  return weft_waiter_start (&operation->waiter, size, funcs);
}

gboolean
weft_port_drain (WeftPort *port, GError **error)
{
  static const WeftWaiterFuncs funcs = {
    .name = N_ ("a stream’s earlier writes"),
    .begin = weft_port_begin,
    .abort = weft_port_abort,
  };
  WeftPortOperation operation = { .port = port, .step = step_nothing };

  return get_first (port) == NULL || weft_port_run (&operation, &funcs, error);
}

gboolean
weft_port_shut (WeftPort *port, GError **error)
{
  static const WeftWaiterFuncs funcs = {
    .name = N_ ("a stream that is closing"),
    .begin = weft_port_begin,
    .joins = TRUE,
  };
  WeftPortOperation operation = { .port = port, .step = step_until_landed };
  GCancellable *running = weft_flight_get_cancellable (port);

  port->closed = TRUE;

  if (running != NULL)
    {
      g_cancellable_cancel (running);
    }
  else
    {
      weft_port_disarm (port);
      schedule (port);
    }

  return weft_port_run (&operation, &funcs, error);
}
