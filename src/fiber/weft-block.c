/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A scope as a block of a fiber. Its state is on the heap, so that one which the task forgot to
 * leave can still be ended after its frame is gone. */

#include "weft-block-private.h"

#include "weft-error-private.h"
#include "weft-fiber-private.h"

static gboolean
join_begin (WeftWaiter *waiter)
{
  ((WeftTask *) waiter->owner)->scope->joiner = waiter;

  return FALSE;
}

static const WeftWaiterFuncs join_funcs = {
  .name = N_ ("its children"),
  .begin = join_begin,
  .joins = TRUE,
};

static void
block_enter (WeftScope *scope, gboolean shielded, GTimeSpan timeout)
{
  g_autoptr (GError) error = NULL;
  WeftTask *task = weft_fiber_get_task (&error);
  WeftScopeState *state;

  g_return_if_fail (scope != NULL && scope->state == NULL);

  if (task == NULL)
    {
      g_critical ("Cannot enter a scope: %s", error->message);
      return;
    }

  scope->state = state = g_new (WeftScopeState, 1);
  weft_scope_state_init (state, task->loop, NULL);
  state->task = task;
  state->shielded = shielded;
  state->cancelled = !shielded && weft_task_is_cancelled_here (task);
  state->outer = task->scope;
  if (state->outer != NULL)
    state->outer->inner = state;
  task->scope = state;

  if (timeout != WEFT_FOREVER)
    weft_scope_set_timeout (scope, timeout);
}

/* Leaves the task's innermost scope. */
static gboolean
block_leave (WeftTask *task, GError **error)
{
  g_autofree WeftScopeState *state = task->scope;
  gboolean failed = error != NULL && *error != NULL;
  gboolean outer_cancelled;
  gboolean ok;

  /* The body's failure is then the first, and those of the children are the later ones. */
  if (failed && state->error == NULL && !(state->cancelled && weft_error_is_cancelled (*error)))
    state->error = g_steal_pointer (error);
  if (failed && state->n_children > 0)
    weft_scope_cancel (WEFT_SCOPE (state));

  while (state->n_children > 0)
    {
      WeftWaiter joiner;

      weft_waiter_wait (&joiner, &join_funcs, NULL);
    }

  task->scope = state->outer;
  if (state->outer != NULL)
    state->outer->inner = NULL;

  outer_cancelled = !state->shielded && weft_task_is_cancelled_here (task);
  ok = weft_scope_state_finish (state, outer_cancelled, error);
  if (outer_cancelled && state->interrupted && task->scope != NULL)
    task->scope->interrupted = TRUE;

  return ok;
}

/* Leaves the innermost scope of a body that is returning early, and so takes no error. */
static void
block_abandon (WeftTask *task)
{
  g_autoptr (GError) error = NULL;

  weft_scope_cancel (WEFT_SCOPE (task->scope));
  task->scope->timed_out = FALSE;
  if (!block_leave (task, &error) && !weft_error_is_cancelled (error))
    weft_loop_report_error (task->loop, WEFT_FUTURE (task), error);
}

void
weft_block_unwind (WeftTask *task, WeftScopeState *keep)
{
  g_critical ("The task “%s” did not leave a scope that it entered; declare scopes with g_auto",
              weft_task_get_name (task));

  while (task->scope != keep)
    block_abandon (task);
}

/* Makes @scope the innermost one of the running task, and returns that task. */
static WeftTask *
block_take (WeftScope *scope, GError **error)
{
  WeftTask *task = weft_fiber_get_task (error);
  WeftScopeState *state;

  if (task == NULL)
    return NULL;

  for (state = task->scope; state != NULL && state != scope->state;)
    state = state->outer;

  if (state == NULL)
    {
      weft_fail (error, WEFT_ERROR_INVALID_STATE, _ ("The scope is not one that this task is in"));
      return NULL;
    }

  if (state != task->scope)
    weft_block_unwind (task, state);

  return task;
}

/**
 * weft_scope_enter: (skip)
 * @scope: a scope that is not entered
 *
 * Enters a scope with no deadline. Only in a fiber.
 */
void
weft_scope_enter (WeftScope *scope)
{
  block_enter (scope, FALSE, WEFT_FOREVER);
}

/**
 * weft_scope_enter_timeout: (skip)
 * @scope: a scope that is not entered
 * @timeout: how long from now, in microseconds; zero or less has already passed
 *
 * Enters a scope that is cancelled after @timeout. Only in a fiber.
 */
void
weft_scope_enter_timeout (WeftScope *scope, GTimeSpan timeout)
{
  block_enter (scope, FALSE, timeout);
}

/**
 * weft_scope_enter_shielded: (skip)
 * @scope: a scope that is not entered
 * @timeout: how long from now, in microseconds, or [const@Weft.FOREVER]
 *
 * Enters a scope that no cancellation from outside reaches, so that clean-up
 * can await. That cancellation applies again once the scope is left. Only in a fiber.
 */
void
weft_scope_enter_shielded (WeftScope *scope, GTimeSpan timeout)
{
  block_enter (scope, TRUE, timeout);
}

/**
 * weft_scope_leave: (skip)
 * @scope: the innermost scope of the running task
 * @error: the body's error, if it has one, and return location for the scope's
 *
 * Waits for the scope's children and ends it. If @error is set, the children
 * are cancelled first.
 *
 * The scope fails with the first failure of its body or its children; later
 * ones go to the loop's error handler. If its own deadline cut something short,
 * it fails with `G_IO_ERROR_TIMED_OUT`. It absorbs [method@Weft.Scope.cancel],
 * and passes on a cancellation from outside. The scope can then be entered again.
 *
 * Returns: whether @error is now unset
 */
gboolean
weft_scope_leave (WeftScope *scope, GError **error)
{
  WeftTask *task;
  gboolean ok;

  g_return_val_if_fail (scope != NULL, FALSE);

  task = block_take (scope, error != NULL && *error == NULL ? error : NULL);
  if (task == NULL)
    return FALSE;

  /* Children may still use the scope through the caller's struct while they are joined. */
  ok = block_leave (task, error);
  scope->state = NULL;

  return ok;
}

/**
 * weft_scope_clear: (skip)
 * @scope: a scope
 *
 * What `g_auto` calls. If the scope has not been left, as after an early
 * return, it cancels the children and waits for them; a failure among them goes
 * to the loop's error handler.
 */
void
weft_scope_clear (WeftScope *scope)
{
  WeftTask *task;

  g_return_if_fail (scope != NULL);

  task = scope->state != NULL ? block_take (scope, NULL) : NULL;
  if (task != NULL)
    block_abandon (task);

  scope->state = NULL;
}

/**
 * weft_scope_spawn_at: (skip)
 * @scope: a scope that has been entered
 * @func: the child's body
 * @data: data for @func, which may point into the parent's stack
 * @notify: (nullable): releases @data when the child ends
 * @name: (nullable): a static string that names the child
 * @site: (nullable): a static string that says where it was spawned
 *
 * Runs @func as a child task, from the loop's next turn and at the priority of
 * the scope's task. See [method@Weft.Scope.add].
 */
void
weft_scope_spawn_at (WeftScope *scope,
                     WeftFunc func,
                     gpointer data,
                     GDestroyNotify notify,
                     const char *name,
                     const char *site)
{
  g_autoptr (WeftTask) child = NULL;
  WeftScopeState *state;

  g_return_if_fail (scope != NULL && scope->state != NULL);
  g_return_if_fail (func != NULL);

  state = WEFT_SCOPE_STATE (scope);
  child = weft_fiber_create_task (state->loop, func, data, notify, name, site);
  if (state->task != NULL)
    child->lane = state->task->lane;

  weft_scope_add (scope, WEFT_FUTURE (child));
}
