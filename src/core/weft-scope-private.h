/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future-private.h"
#include "weft-scope.h"

/* What a WeftScope points to. A scope is either a block of a fiber, or stands alone with
 * no task, as a task group's does. Everything here belongs to the loop's thread. */
typedef struct _WeftScopeState WeftScopeState;

/* Told that @child has ended, before the scope's joiners are. It may add children, and may free
 * the scope if none is left. It takes the place of the default, weft_scope_state_take_outcome(). */
typedef void (*WeftScopeChildFunc) (WeftScopeState *scope, WeftFuture *child, gpointer tag);

struct _WeftScopeState
{
  WeftScope handle; /* points back here */
  WeftLoop *loop;
  WeftTask *task;
  WeftScopeState *outer;
  WeftScopeState *inner;
  WeftList children;
  guint n_children;
  WeftWaiter *joiner; /* woken when the last child has ended */
  WeftTimer deadline;
  GError *error; /* the first failure */
  GCancellable *cancellable;
  WeftScopeChildFunc child_done;
  void (*on_cancel) (WeftScopeState *scope); /* optional; held to the rules of an abort function */
  guint shielded : 1;
  guint cancelled : 1;  /* for any reason, its own or from outside */
  guint own_cancel : 1; /* by weft_scope_cancel() or a failure */
  guint timed_out : 1;
  guint interrupted : 1; /* the cancellation cut an await or a child short */
};

/* The public weft_scope_add(), _cancel(), _set_timeout() and _get_cancellable() serve both kinds. */
#define WEFT_SCOPE_STATE(scope) ((WeftScopeState *) (scope)->state)
#define WEFT_SCOPE(state) (&(state)->handle)

/* @child_done may be NULL. The caller keeps @loop, and the scope, alive while it has children. */
void weft_scope_state_init (WeftScopeState *scope, WeftLoop *loop, WeftScopeChildFunc child_done);

/* weft_scope_add() with a @tag for the child function. */
void weft_scope_state_add (WeftScopeState *scope, WeftFuture *future, gpointer tag);

/* Observes how @child ended. The first failure is kept and cancels the scope; later ones are
 * reported. A child that was cancelled is no failure. */
void weft_scope_state_take_outcome (WeftScopeState *scope, WeftFuture *child);

/* Cancels @scope for a reason outside it. The caller follows with weft_forward_flush(). */
void weft_scope_state_propagate (WeftScopeState *scope);

/* Ends a scope that has no children left, and frees what it holds. Takes @error in and out, as
 * weft_scope_leave() does; @outer_cancelled says whether a cancellation came from outside. */
gboolean weft_scope_state_finish (WeftScopeState *scope, gboolean outer_cancelled, GError **error);

typedef struct
{
  WeftFutureWaiter listener; /* its owner is the scope */
  WeftLink link;
  gpointer tag;
} WeftScopeChild;
