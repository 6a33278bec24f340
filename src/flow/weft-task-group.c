/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-task-group.h"

#include "weft-await.h"
#include "weft-enums.h"
#include "weft-fiber-private.h"
#include "weft-group-private.h"
#include "weft-handle.h"
#include "weft-lifetime.h"

/**
 * WeftTaskGroup:
 *
 * A scope on the heap: a set of children that are waited for and cancelled as one.
 *
 * A group is open until it has been waited for and its last child has ended.
 * Dropping the last reference lets the children finish, and a failure that then
 * has no taker is reported.
 *
 * It belongs to the loop that is current when it is made. Call its methods on
 * that loop's thread, except where they say otherwise.
 */
struct _WeftTaskGroup
{
  GObject parent_instance;

  WeftGroup *group;
  GPtrArray *children;
  gboolean results_wanted;
};

enum
{
  PROP_POLICY = 1,
  PROP_LIMIT,
  N_PROPS
};

static GParamSpec *props[N_PROPS];

G_DEFINE_FINAL_TYPE (WeftTaskGroup, weft_task_group, G_TYPE_OBJECT)

static void
weft_task_group_constructed (GObject *object)
{
  WeftTaskGroup *self = WEFT_TASK_GROUP (object);

  G_OBJECT_CLASS (weft_task_group_parent_class)->constructed (object);

  if (self->group->policy == WEFT_GROUP_COLLECT)
    {
      self->children = g_ptr_array_new_with_free_func (g_object_unref);
      self->group->children = g_ptr_array_ref (self->children);
    }

  weft_flow_start (&self->group->flow);
}

static void
weft_task_group_finalize (GObject *object)
{
  WeftTaskGroup *self = WEFT_TASK_GROUP (object);

  if (self->children != NULL && !self->results_wanted)
    {
      self->group->unclaimed = g_steal_pointer (&self->children);
      weft_loop_dispose_of (self->group->flow.scope.loop, self->group, weft_group_report_unclaimed);
    }

  g_clear_pointer (&self->children, g_ptr_array_unref);
  weft_flow_abandon (&self->group->flow);

  G_OBJECT_CLASS (weft_task_group_parent_class)->finalize (object);
}

static void
weft_task_group_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  WeftGroup *group = WEFT_TASK_GROUP (object)->group;

  if (id == PROP_POLICY)
    g_value_set_enum (value, group->policy);
  else
    g_value_set_uint (value, group->limit);
}

static void
weft_task_group_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  WeftTaskGroup *self = WEFT_TASK_GROUP (object);

  if (id == PROP_POLICY)
    self->group->policy = g_value_get_enum (value);
  else
    weft_task_group_set_limit (self, g_value_get_uint (value));
}

static void
weft_task_group_class_init (WeftTaskGroupClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->constructed = weft_task_group_constructed;
  object_class->finalize = weft_task_group_finalize;
  object_class->get_property = weft_task_group_get_property;
  object_class->set_property = weft_task_group_set_property;

  /**
   * WeftTaskGroup:policy:
   *
   * What the group does when a child fails.
   */
  props[PROP_POLICY] =
      g_param_spec_enum ("policy", NULL, NULL, WEFT_TYPE_GROUP_POLICY, WEFT_GROUP_CANCEL_ON_ERROR,
                         G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS);

  /**
   * WeftTaskGroup:limit:
   *
   * How many children run at once, or 0 for no limit.
   */
  props[PROP_LIMIT] =
      g_param_spec_uint ("limit", NULL, NULL, 0, G_MAXUINT, 0,
                         G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, N_PROPS, props);
}

static void
weft_task_group_init (WeftTaskGroup *self)
{
  self->group = weft_group_new ();
}

/**
 * weft_task_group_new:
 *
 * Creates a group with no limit, whose first failure cancels the other children.
 *
 * Returns: (transfer full): the group
 */
WeftTaskGroup *
weft_task_group_new (void)
{
  return g_object_new (WEFT_TYPE_TASK_GROUP, NULL);
}

/**
 * weft_task_group_new_full:
 * @policy: what to do when a child fails
 * @limit: how many children run at once, or 0 for no limit
 *
 * Creates a group.
 *
 * Returns: (transfer full): the group
 */
WeftTaskGroup *
weft_task_group_new_full (WeftGroupPolicy policy, guint limit)
{
  return g_object_new (WEFT_TYPE_TASK_GROUP, "policy", policy, "limit", limit, NULL);
}

/**
 * weft_task_group_get_policy:
 * @self: a group
 *
 * Gets [property@Weft.TaskGroup:policy].
 *
 * Returns: the policy
 */
WeftGroupPolicy
weft_task_group_get_policy (WeftTaskGroup *self)
{
  g_return_val_if_fail (WEFT_IS_TASK_GROUP (self), WEFT_GROUP_CANCEL_ON_ERROR);

  return self->group->policy;
}

/**
 * weft_task_group_get_limit:
 * @self: a group
 *
 * Gets [property@Weft.TaskGroup:limit].
 *
 * Returns: the limit
 */
guint
weft_task_group_get_limit (WeftTaskGroup *self)
{
  g_return_val_if_fail (WEFT_IS_TASK_GROUP (self), 0);

  return self->group->limit;
}

/**
 * weft_task_group_set_limit:
 * @self: a group
 * @limit: the limit, or 0 for none
 *
 * Sets [property@Weft.TaskGroup:limit]. Lowering it stops no running child.
 */
void
weft_task_group_set_limit (WeftTaskGroup *self, guint limit)
{
  g_return_if_fail (WEFT_IS_TASK_GROUP (self));

  if (self->group->limit == limit)
    return;

  self->group->limit = limit;
  weft_group_admit_queued (self->group);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_LIMIT]);
}

/**
 * weft_task_group_set_timeout:
 * @self: a group
 * @timeout: the time from now, or [const@Weft.FOREVER] to remove the deadline
 *
 * Sets when the group cancels itself. If that cuts a child short, waiting fails
 * with `G_IO_ERROR_TIMED_OUT`.
 */
void
weft_task_group_set_timeout (WeftTaskGroup *self, GTimeSpan timeout)
{
  g_return_if_fail (WEFT_IS_TASK_GROUP (self));

  if (!self->group->flow.ended)
    weft_scope_set_timeout (WEFT_SCOPE (&self->group->flow.scope), timeout);
}

/**
 * weft_task_group_get_n_running:
 * @self: a group
 *
 * Counts the children that have had their turn and have not ended.
 *
 * Returns: the number
 */
guint
weft_task_group_get_n_running (WeftTaskGroup *self)
{
  g_return_val_if_fail (WEFT_IS_TASK_GROUP (self), 0);

  return self->group->flow.scope.n_children - self->group->n_queued;
}

/**
 * weft_task_group_get_n_queued:
 * @self: a group
 *
 * Counts the children that the limit holds back.
 *
 * Returns: the number
 */
guint
weft_task_group_get_n_queued (WeftTaskGroup *self)
{
  g_return_val_if_fail (WEFT_IS_TASK_GROUP (self), 0);

  return self->group->n_queued;
}

/**
 * weft_task_group_get_results:
 * @self: a group
 *
 * Gets the children of a collecting group that has ended, even one that timed out.
 *
 * Returns: (transfer full) (nullable): the children in the order they were added;
 *   `NULL` before the end, or with another policy than `WEFT_GROUP_COLLECT`
 */
WeftResults *
weft_task_group_get_results (WeftTaskGroup *self)
{
  g_return_val_if_fail (WEFT_IS_TASK_GROUP (self), NULL);

  if (self->children == NULL || !self->group->flow.ended)
    return NULL;

  self->results_wanted = TRUE;

  return weft_results_new (self->children);
}

/**
 * weft_task_group_add:
 * @self: a group
 * @child: a future
 *
 * Makes @child, whose work has started, a child. It counts against the limit but
 * is not held back by it. In a cancelled group it is cancelled at once.
 *
 * Returns: `FALSE`, with @child cancelled, if the group has ended
 */
gboolean
weft_task_group_add (WeftTaskGroup *self, WeftFuture *child)
{
  g_return_val_if_fail (WEFT_IS_TASK_GROUP (self), FALSE);
  g_return_val_if_fail (WEFT_IS_FUTURE (child), FALSE);
  g_return_val_if_fail (child != self->group->flow.future, FALSE);

  if (self->group->flow.ended)
    {
      weft_future_cancel (child);
      return FALSE;
    }

  weft_group_adopt (self->group, child, NULL);

  return TRUE;
}

/**
 * weft_task_group_start:
 * @self: a group
 * @func: (scope notified) (closure data) (destroy notify): starts the work
 * @data: data for @func
 * @notify: releases @data when the child ends
 *
 * Adds a child that @func starts, from the loop, once the limit allows. Children
 * start in the order they were added; one that is cancelled first never does.
 *
 * Returns: (transfer full): the child's future. If the group has ended it has
 *   failed with `WEFT_ERROR_CLOSED`, or is cancelled if the group was.
 */
WeftFuture *
weft_task_group_start (WeftTaskGroup *self,
                       WeftFutureFunc func,
                       gpointer data,
                       GDestroyNotify notify)
{
  WeftFlowJob job = { .start = func, .data = data, .notify = notify };

  g_return_val_if_fail (WEFT_IS_TASK_GROUP (self), NULL);
  g_return_val_if_fail (func != NULL, NULL);

  return weft_group_submit (self->group, &job);
}

/**
 * weft_task_group_spawn_at: (skip)
 * @self: a group
 * @func: the child's body
 * @data: data for @func
 * @notify: releases @data when the child ends
 * @name: (nullable): a static string that names the task
 * @site: (nullable): a static string that says where it was spawned
 *
 * Like [method@Weft.TaskGroup.start], with @func as the body of a task.
 *
 * Returns: (transfer full): the child's future
 */
WeftFuture *
weft_task_group_spawn_at (WeftTaskGroup *self,
                          WeftFunc func,
                          gpointer data,
                          GDestroyNotify notify,
                          const char *name,
                          const char *site)
{
  WeftFlowJob job = { .body = func, .data = data, .notify = notify, .name = name, .site = site };

  g_return_val_if_fail (WEFT_IS_TASK_GROUP (self), NULL);
  g_return_val_if_fail (func != NULL, NULL);

  return weft_group_submit (self->group, &job);
}

/**
 * weft_task_group_cancel:
 * @self: a group
 *
 * Cancels every child, and every one that is added later. The group absorbs its
 * own cancellation, so waiting for it still succeeds. Any thread may call this.
 */
void
weft_task_group_cancel (WeftTaskGroup *self)
{
  GMainContext *claimed;
  WeftFuture *future;
  WeftLoop *loop;

  g_return_if_fail (WEFT_IS_TASK_GROUP (self));

  future = self->group->flow.future;
  loop = weft_future_get_loop (future);
  self->group->cancel_wanted = TRUE;

  claimed = weft_loop_claim (loop);
  if (claimed != NULL)
    weft_group_apply_cancel (future);
  else
    weft_loop_post (loop, weft_group_apply_cancel, g_object_ref (future), g_object_unref);
  g_clear_pointer (&claimed, g_main_context_release);
}

/**
 * weft_task_group_is_cancelled:
 * @self: a group
 *
 * Tells whether a call, a failure, the deadline or an owner has cancelled the group.
 *
 * Returns: `TRUE` if so
 */
gboolean
weft_task_group_is_cancelled (WeftTaskGroup *self)
{
  g_return_val_if_fail (WEFT_IS_TASK_GROUP (self), FALSE);

  return weft_group_is_cancelled (self->group);
}

/**
 * weft_task_group_get_cancellable:
 * @self: a group
 *
 * Gets a cancellable that is cancelled with the group, for calls outside Weft.
 * Asked of a group that has ended, it is cancelled already.
 *
 * Returns: (transfer full): the cancellable
 */
GCancellable *
weft_task_group_get_cancellable (WeftTaskGroup *self)
{
  GCancellable *spent;

  g_return_val_if_fail (WEFT_IS_TASK_GROUP (self), NULL);

  if (!self->group->flow.ended)
    return g_object_ref (weft_scope_get_cancellable (WEFT_SCOPE (&self->group->flow.scope)));

  spent = g_cancellable_new ();
  g_cancellable_cancel (spent);

  return spent;
}

/**
 * weft_task_group_bind_to_object:
 * @self: a group
 * @owner: (type GObject): the object that the work is for
 *
 * Cancels the group when @owner is disposed; waiting then fails with
 * `G_IO_ERROR_CANCELLED`. See [method@Weft.Future.bind_to_object].
 */
void
weft_task_group_bind_to_object (WeftTaskGroup *self, gpointer owner)
{
  g_return_if_fail (WEFT_IS_TASK_GROUP (self));

  weft_future_bind_to_object (self->group->flow.future, owner);
}

/**
 * weft_task_group_bind_to_cancellable:
 * @self: a group
 * @cancellable: (nullable): a cancellable, which any thread may cancel
 *
 * Cancels the group with @cancellable; waiting then fails with `G_IO_ERROR_CANCELLED`.
 */
void
weft_task_group_bind_to_cancellable (WeftTaskGroup *self, GCancellable *cancellable)
{
  g_return_if_fail (WEFT_IS_TASK_GROUP (self));

  weft_future_bind_to_cancellable (self->group->flow.future, cancellable);
}

/**
 * weft_task_group_wait_future:
 * @self: a group
 *
 * Lets the group end as soon as it has no children; until then more can be added.
 * Cancelling the future cancels the children, and it settles after them.
 *
 * Returns: (transfer full): the group's future, the same at every call
 */
WeftFuture *
weft_task_group_wait_future (WeftTaskGroup *self)
{
  g_return_val_if_fail (WEFT_IS_TASK_GROUP (self), NULL);

  self->results_wanted = TRUE;
  self->group->flow.closing = TRUE;
  weft_flow_kick (&self->group->flow);

  return g_object_ref (self->group->flow.future);
}

/**
 * weft_task_group_wait: (skip)
 * @self: a group
 * @error: return location for an error
 *
 * Awaits [method@Weft.TaskGroup.wait_future] in the calling fiber. A child that
 * waits for its own group fails with `WEFT_ERROR_DEADLOCK`.
 *
 * Returns: `TRUE` if the group succeeded
 */
gboolean
weft_task_group_wait (WeftTaskGroup *self, GError **error)
{
  WeftTask *task;

  g_return_val_if_fail (WEFT_IS_TASK_GROUP (self), FALSE);

  task = weft_fiber_get_task (error);
  if (task == NULL)
    return FALSE;
  if (weft_flow_holds_task (&self->group->flow, task))
    return weft_fail (error, WEFT_ERROR_DEADLOCK, _ ("A task cannot wait for its own group"));

  return weft_await_take (weft_task_group_wait_future (self), NULL, error);
}
