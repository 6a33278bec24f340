/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The future form of a waiter's operation. */

#include <string.h>

#include "weft-error-private.h"
#include "weft-task-private.h"

G_DECLARE_FINAL_TYPE (WeftOperation, weft_operation, WEFT, OPERATION, WeftFuture)

struct _WeftOperation
{
  WeftFuture parent_instance;

  WeftWaiter *waiter;
  gboolean begun;
};

G_DEFINE_FINAL_TYPE (WeftOperation, weft_operation, WEFT_TYPE_FUTURE)

static void
operation_free_waiter (WeftOperation *self)
{
  WeftWaiter *waiter = g_steal_pointer (&self->waiter);

  if (waiter->funcs->clear != NULL)
    waiter->funcs->clear (waiter);
  g_free (waiter);
}

static void
operation_finish (WeftWork *work)
{
  WeftWaiter *waiter = weft_container_of (work, WeftWaiter, work);
  WeftOperation *self = waiter->owner;
  GError *error = NULL;

  if (waiter->aborted)
    {
      weft_fail_cancelled (&error);
    }
  else if (waiter->funcs->finish != NULL)
    {
      gboolean ok = waiter->funcs->finish (waiter, &weft_future_get_private (self)->value, &error);

      error = weft_body_check_outcome (ok, error);
    }

  operation_free_waiter (self);
  weft_future_end_work (self, error);
}

/* Returns whether the operation is over already. */
static gboolean
operation_begin (WeftOperation *self)
{
  WeftWaiter *waiter = self->waiter;

  waiter->work.run = operation_finish;
  self->begun = TRUE;
  if (!weft_future_has_flag (self, WEFT_FUTURE_CANCELLING) || waiter->funcs->joins)
    return waiter->funcs->begin (waiter);

  waiter->aborted = TRUE;

  return TRUE;
}

static void
weft_operation_request_stop (WeftFuture *future)
{
  WeftOperation *self = WEFT_OPERATION (future);

  if (!self->begun || self->waiter == NULL)
    return;

  weft_waiter_abort (self->waiter);
  weft_forward_flush ();
}

static void
operation_begin_on_loop (WeftWork *work)
{
  WeftOperation *self = weft_container_of (work, WeftWaiter, work)->owner;

  if (operation_begin (self))
    operation_finish (work);
  else if (weft_future_has_flag (self, WEFT_FUTURE_CANCELLING))
    weft_operation_request_stop (WEFT_FUTURE (self));
}

static void
weft_operation_class_init (WeftOperationClass *klass)
{
  WEFT_FUTURE_CLASS (klass)->request_stop = weft_operation_request_stop;
}

static void
weft_operation_init (WeftOperation *self)
{
}

WeftFuture *
weft_waiter_start (const WeftWaiter *waiter, gsize size, const WeftWaiterFuncs *funcs)
{
  WeftLoop *loop = weft_loop_get_current ();
  WeftOperation *self = weft_future_alloc (weft_operation_get_type (), WEFT_SPARE_OPERATION, loop);
  WeftWaiter *moved = g_memdup2 (waiter, size);
  GMainContext *claimed = NULL;

  weft_waiter_init (moved, funcs, loop, operation_begin_on_loop, self);
  weft_future_get_private (self)->name = funcs->name;
  self->waiter = moved;
  self->begun = FALSE;

  if (!funcs->joins && weft_caller_is_cancelled ())
    weft_future_get_private (self)->flags |= WEFT_FUTURE_CANCELLING;

  if (!weft_future_begin_work (self))
    operation_free_waiter (self);
  else if (weft_thread.frame.loop == loop || (funcs->any_thread && weft_loop_is_home (loop)) ||
           (claimed = weft_loop_claim (loop)) != NULL)
    operation_begin_on_loop (&moved->work);
  else if (!funcs->any_thread || operation_begin (self))
    weft_waiter_wake (moved);
  g_clear_pointer (&claimed, g_main_context_release);

  return WEFT_FUTURE (self);
}
