/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-error-private.h"
#include "weft-task-private.h"

/**
 * WeftScope:
 *
 * A block of a fiber with its own cancellation, deadline and children.
 *
 * Declare it with `g_auto (WeftScope) scope = WEFT_SCOPE_INIT;`, enter it, and
 * end it with [method@Weft.Scope.leave]. Cancelling a scope makes every await
 * in it fail until it is left, and cancels its children. A scope is used only
 * on its loop's thread.
 */

void
weft_scope_state_init (WeftScopeState *scope, WeftLoop *loop, WeftScopeChildFunc child_done)
{
  *scope = (WeftScopeState){ .handle.state = scope, .loop = loop, .child_done = child_done };
}

void
weft_scope_state_propagate (WeftScopeState *scope)
{
  while (!scope->cancelled)
    {
      scope->cancelled = TRUE;
      if (scope->cancellable != NULL)
        weft_forward_cancel (scope->cancellable);
      weft_list_foreach (link, &scope->children)
        weft_forward_cancel (weft_container_of (link, WeftScopeChild, link)->listener.future);
      if (scope->on_cancel != NULL)
        scope->on_cancel (scope);

      if (scope->inner == NULL && scope->task != NULL)
        weft_task_interrupt (scope->task);
      if (scope->inner != NULL && !scope->inner->shielded)
        scope = scope->inner;
    }
}

static void
scope_expire (WeftTimer *timer)
{
  WeftScopeState *scope = weft_container_of (timer, WeftScopeState, deadline);

  if (scope->cancelled)
    return;

  scope->timed_out = TRUE;
  weft_scope_state_propagate (scope);
  weft_forward_flush ();
}

void
weft_scope_state_take_outcome (WeftScopeState *scope, WeftFuture *child)
{
  const GError *error = weft_future_get_error (child);

  if (error == NULL)
    return;

  if (weft_error_is_cancelled (error))
    {
      scope->interrupted |= scope->cancelled;
    }
  else if (scope->error != NULL)
    {
      weft_loop_report_error (scope->loop, child, error);
    }
  else
    {
      scope->error = g_error_copy (error);
      weft_scope_cancel (WEFT_SCOPE (scope));
    }
}

static void
child_ended (WeftWork *work)
{
  g_autofree WeftScopeChild *child = weft_container_of (work, WeftScopeChild, listener.waiter.work);
  WeftScopeState *scope = child->listener.waiter.owner;
  WeftFuture *future = child->listener.future;
  gboolean joined = scope->joiner != NULL; /* if not, the child function may free the scope */

  if (WEFT_IS_TASK (future) && WEFT_TASK (future)->parent == scope)
    WEFT_TASK (future)->parent = NULL;

  weft_list_remove (&scope->children, &child->link);
  scope->n_children--;
  if (scope->child_done != NULL)
    scope->child_done (scope, future, child->tag);
  else
    weft_scope_state_take_outcome (scope, future);

  if (joined && scope->n_children == 0 && scope->joiner != NULL)
    weft_waiter_wake (g_steal_pointer (&scope->joiner));

  weft_future_release (future);
}

void
weft_scope_state_add (WeftScopeState *scope, WeftFuture *future, gpointer tag)
{
  WeftScopeChild *child = g_new (WeftScopeChild, 1);

  child->tag = tag;
  weft_list_append (&scope->children, &child->link);
  scope->n_children++;

  if (weft_future_get_private (future)->loop == scope->loop)
    weft_future_get_private (future)->scoped = TRUE;
  if (WEFT_IS_TASK (future) && WEFT_TASK (future)->loop == scope->loop)
    WEFT_TASK (future)->parent = scope;

  weft_future_listen (&child->listener, g_object_ref (future), scope->loop, child_ended, scope);
  if (scope->cancelled)
    weft_future_cancel (future);
}

gboolean
weft_scope_state_finish (WeftScopeState *scope, gboolean outer_cancelled, GError **error)
{
  g_autoptr (GError) unwanted = NULL;
  gboolean cut_short = scope->interrupted;

  g_assert (scope->n_children == 0);

  weft_loop_stop_timer (scope->loop, &scope->deadline);
  g_clear_object (&scope->cancellable);

  /* Without the body's error there is no telling whether the cancellation came too late. */
  if (error == NULL)
    {
      error = &unwanted;
      cut_short |= scope->cancelled;
    }

  if (scope->cancelled && weft_error_is_cancelled (*error))
    {
      g_clear_error (error);
      cut_short = TRUE;
    }

  if (scope->error != NULL)
    {
      if (*error != NULL && scope->task != NULL)
        weft_loop_report_error (scope->loop, WEFT_FUTURE (scope->task), *error);
      g_clear_error (error);
      *error = g_steal_pointer (&scope->error);
    }

  if (*error != NULL || !cut_short)
    return *error == NULL;
  if (scope->timed_out && !outer_cancelled)
    return weft_fail_timed_out (error);
  if (scope->own_cancel && !outer_cancelled)
    return TRUE;

  return weft_fail_cancelled (error);
}

/**
 * weft_scope_add:
 * @scope: a scope that has been entered
 * @child: a task, job or other future
 *
 * Makes @child a child of the scope: leaving the scope waits for it, cancelling
 * the scope cancels it, and its failure cancels the scope. A child that joins a
 * cancelled scope is cancelled at once.
 */
void
weft_scope_add (WeftScope *scope, WeftFuture *child)
{
  g_return_if_fail (scope != NULL && scope->state != NULL);
  g_return_if_fail (WEFT_IS_FUTURE (child));
  g_return_if_fail (child != (WeftFuture *) WEFT_SCOPE_STATE (scope)->task);

  weft_scope_state_add (WEFT_SCOPE_STATE (scope), child, NULL);
  weft_task_ensure_started (child);
}

/**
 * weft_scope_cancel:
 * @scope: a scope that has been entered
 *
 * Cancels the scope. [method@Weft.Scope.leave] absorbs this cancellation and succeeds.
 */
void
weft_scope_cancel (WeftScope *scope)
{
  g_return_if_fail (scope != NULL && scope->state != NULL);

  WEFT_SCOPE_STATE (scope)->own_cancel = TRUE;
  weft_scope_state_propagate (WEFT_SCOPE_STATE (scope));
  weft_forward_flush ();
}

/**
 * weft_scope_is_cancelled:
 * @scope: a scope that has been entered
 *
 * Tells whether the scope is cancelled: by itself, by its deadline, by a
 * child's failure or from outside.
 *
 * Returns: whether awaits in it fail
 */
gboolean
weft_scope_is_cancelled (WeftScope *scope)
{
  g_return_val_if_fail (scope != NULL && scope->state != NULL, FALSE);

  return WEFT_SCOPE_STATE (scope)->cancelled;
}

/**
 * weft_scope_set_timeout:
 * @scope: a scope that has been entered
 * @timeout: how long from now, in microseconds, or [const@Weft.FOREVER]
 *
 * Moves the scope's deadline. A @timeout of zero or less has already passed.
 * It does not undo a cancellation.
 */
void
weft_scope_set_timeout (WeftScope *scope, GTimeSpan timeout)
{
  WeftScopeState *state;

  g_return_if_fail (scope != NULL && scope->state != NULL);

  state = WEFT_SCOPE_STATE (scope);
  weft_loop_stop_timer (state->loop, &state->deadline);
  if (timeout <= 0)
    scope_expire (&state->deadline);
  else if (timeout != WEFT_FOREVER)
    weft_loop_start_timer (state->loop, &state->deadline,
                           weft_clock_add (weft_loop_get_time (state->loop), timeout),
                           scope_expire);
}

/**
 * weft_scope_get_cancellable:
 * @scope: a scope that has been entered
 *
 * Gets a cancellable that is cancelled when the scope is. Cancelling it does
 * not cancel the scope.
 *
 * Returns: (transfer none): the cancellable, valid until the scope is left
 */
GCancellable *
weft_scope_get_cancellable (WeftScope *scope)
{
  WeftScopeState *state;

  g_return_val_if_fail (scope != NULL && scope->state != NULL, NULL);

  state = WEFT_SCOPE_STATE (scope);
  if (state->cancellable == NULL)
    {
      state->cancellable = g_cancellable_new ();
      if (state->cancelled)
        g_cancellable_cancel (state->cancellable);
    }

  return state->cancellable;
}
