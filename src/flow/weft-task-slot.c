/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-task-slot.h"

#include "weft-await.h"
#include "weft-chain.h"
#include "weft-enums.h"
#include "weft-fiber-private.h"
#include "weft-flow-private.h"
#include "weft-lifetime.h"

/* A job goes from @pending through @queue to @current, and is a child of the flow throughout. */
typedef struct
{
  WeftFlow flow;
  WeftSlotPolicy policy;
  GTimeSpan debounce;
  WeftTimer timer;
  WeftDeferred *pending;
  WeftList queue;
  WeftDeferred *current;
  WeftTaskSlot *busy; /* the handle, held for as long as there are jobs */
  WeftFuture *idle;
} Slot;

/**
 * WeftTaskSlot:
 *
 * Runs one piece of work at a time, with a policy for what comes meanwhile.
 *
 * Two jobs of one slot never overlap: the next starts only after the last has
 * stopped. A job that is replaced or dropped ends as cancelled, which is never
 * reported. A slot keeps itself alive while it is busy.
 *
 * It belongs to the loop that is current when it is made. Call its methods on
 * that loop's thread.
 */
struct _WeftTaskSlot
{
  GObject parent_instance;

  Slot *slot;
};

enum
{
  PROP_POLICY = 1,
  PROP_DEBOUNCE,
  PROP_BUSY,
  N_PROPS
};

static GParamSpec *props[N_PROPS];

G_DEFINE_FINAL_TYPE (WeftTaskSlot, weft_task_slot, G_TYPE_OBJECT)

/* The caller follows with weft_forward_flush(). */
static void
supersede (WeftDeferred *job)
{
  if (job == NULL || job->stale)
    return;

  job->stale = TRUE;
  weft_forward_cancel (job->flow.future);
}

static WeftDeferred *
slot_pop (Slot *self)
{
  WeftLink *link = weft_list_pop (&self->queue);

  return link != NULL ? weft_container_of (link, WeftDeferred, link) : NULL;
}

static WeftDeferred *
slot_take_pending (Slot *self)
{
  weft_loop_stop_timer (self->flow.scope.loop, &self->timer);

  return g_steal_pointer (&self->pending);
}

static void
slot_supersede_all (Slot *self)
{
  supersede (self->current);
  while (!weft_list_is_empty (&self->queue))
    supersede (slot_pop (self));
  supersede (slot_take_pending (self));
}

static void
slot_admit_next (Slot *self)
{
  if (self->current != NULL || weft_flow_is_cancelled (&self->flow))
    return;

  self->current = slot_pop (self);
  if (self->current != NULL)
    weft_deferred_admit (self->current);
}

/* A job that is on its way out is no reason to drop a new one. */
static gboolean
slot_is_taken (Slot *self)
{
  return !weft_list_is_empty (&self->queue) ||
         (self->current != NULL &&
          !weft_future_has_flag (self->current->flow.future,
                                 WEFT_FUTURE_DONE | WEFT_FUTURE_CANCELLING));
}

static void
slot_enqueue (Slot *self, WeftDeferred *job)
{
  if (self->policy == WEFT_SLOT_DROP && slot_is_taken (self))
    supersede (job);
  else
    weft_list_append (&self->queue, &job->link);

  slot_admit_next (self);
}

static void
on_quiet (WeftTimer *timer)
{
  Slot *self = weft_container_of (timer, Slot, timer);

  slot_enqueue (self, g_steal_pointer (&self->pending));
  weft_forward_flush ();
}

static void
slot_child_done (WeftFlow *flow, WeftFuture *child, WeftChildEnd end, gpointer tag)
{
  Slot *self = (Slot *) flow;
  WeftDeferred *job = tag;

  if (job == self->current)
    self->current = NULL;
  else if (job == self->pending)
    slot_take_pending (self);
  else if (weft_list_holds (&self->queue, &job->link))
    weft_list_remove (&self->queue, &job->link);
}

static gboolean
slot_advance (WeftFlow *flow)
{
  Slot *self = (Slot *) flow;

  slot_admit_next (self);

  if (self->busy != NULL && flow->scope.n_children == 0)
    {
      g_autoptr (WeftTaskSlot) handle = g_steal_pointer (&self->busy);
      g_autoptr (WeftFuture) idle = g_steal_pointer (&self->idle);

      if (idle != NULL)
        weft_future_set_result (idle, NULL);
      g_object_notify_by_pspec (G_OBJECT (handle), props[PROP_BUSY]);
    }

  return flow->closing || weft_flow_is_cancelled (flow);
}

static const WeftFlowFuncs slot_funcs = {
  .name = "WeftTaskSlot",
  .child_done = slot_child_done,
  .advance = slot_advance,
};

static WeftFuture *
slot_submit (WeftTaskSlot *handle, WeftFlowJob *work)
{
  Slot *self = handle->slot;
  gboolean was_idle = self->busy == NULL;
  WeftDeferred *job;

  if (self->flow.ended || weft_flow_is_cancelled (&self->flow))
    return weft_flow_job_refuse (work, &self->flow);

  job = weft_deferred_new (work, &self->flow);
  weft_flow_add (&self->flow, job->flow.future, job);
  if (was_idle)
    self->busy = g_object_ref (handle);

  if (self->policy == WEFT_SLOT_REPLACE)
    slot_supersede_all (self);
  else
    supersede (slot_take_pending (self));

  if (self->debounce > 0)
    {
      WeftLoop *loop = self->flow.scope.loop;

      self->pending = job;
      weft_loop_start_timer (loop, &self->timer,
                             weft_clock_add (weft_loop_get_time (loop), self->debounce), on_quiet);
    }
  else
    slot_enqueue (self, job);

  /* The user's code runs last, and finds the slot in order should it call back. */
  weft_forward_flush ();
  if (was_idle)
    g_object_notify_by_pspec (G_OBJECT (handle), props[PROP_BUSY]);

  return job->flow.future;
}

static void
weft_task_slot_finalize (GObject *object)
{
  weft_flow_abandon (&WEFT_TASK_SLOT (object)->slot->flow);

  G_OBJECT_CLASS (weft_task_slot_parent_class)->finalize (object);
}

static void
weft_task_slot_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  Slot *slot = WEFT_TASK_SLOT (object)->slot;

  if (id == PROP_POLICY)
    g_value_set_enum (value, slot->policy);
  else if (id == PROP_DEBOUNCE)
    g_value_set_int64 (value, slot->debounce);
  else
    g_value_set_boolean (value, slot->busy != NULL);
}

static void
weft_task_slot_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  WeftTaskSlot *self = WEFT_TASK_SLOT (object);

  if (id == PROP_POLICY)
    self->slot->policy = g_value_get_enum (value);
  else
    weft_task_slot_set_debounce (self, g_value_get_int64 (value));
}

static void
weft_task_slot_class_init (WeftTaskSlotClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = weft_task_slot_finalize;
  object_class->get_property = weft_task_slot_get_property;
  object_class->set_property = weft_task_slot_set_property;

  /**
   * WeftTaskSlot:policy:
   *
   * What the slot does with work that comes while it is busy.
   */
  props[PROP_POLICY] =
      g_param_spec_enum ("policy", NULL, NULL, WEFT_TYPE_SLOT_POLICY, WEFT_SLOT_REPLACE,
                         G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS);

  /**
   * WeftTaskSlot:debounce:
   *
   * How many microseconds new work waits before the policy applies to it. Newer
   * work in that time takes its place, whatever the policy.
   */
  props[PROP_DEBOUNCE] =
      g_param_spec_int64 ("debounce", NULL, NULL, 0, G_MAXINT64, 0,
                          G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS);

  /**
   * WeftTaskSlot:busy:
   *
   * Whether any work is waiting, running or stopping.
   */
  props[PROP_BUSY] =
      g_param_spec_boolean ("busy", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, N_PROPS, props);
}

static void
weft_task_slot_init (WeftTaskSlot *self)
{
  self->slot = weft_flow_new (&slot_funcs, sizeof (Slot), weft_loop_get_current ());
  weft_flow_start (&self->slot->flow);
}

/**
 * weft_task_slot_new:
 * @policy: what to do with work that comes while the slot is busy
 * @debounce: see [property@Weft.TaskSlot:debounce]; 0 for none
 *
 * Creates a slot.
 *
 * Returns: (transfer full): the slot
 */
WeftTaskSlot *
weft_task_slot_new (WeftSlotPolicy policy, GTimeSpan debounce)
{
  g_return_val_if_fail (debounce >= 0, NULL);

  return g_object_new (WEFT_TYPE_TASK_SLOT, "policy", policy, "debounce", debounce, NULL);
}

/**
 * weft_task_slot_get_policy:
 * @self: a slot
 *
 * Gets [property@Weft.TaskSlot:policy].
 *
 * Returns: the policy
 */
WeftSlotPolicy
weft_task_slot_get_policy (WeftTaskSlot *self)
{
  g_return_val_if_fail (WEFT_IS_TASK_SLOT (self), WEFT_SLOT_REPLACE);

  return self->slot->policy;
}

/**
 * weft_task_slot_get_debounce:
 * @self: a slot
 *
 * Gets [property@Weft.TaskSlot:debounce].
 *
 * Returns: the delay
 */
GTimeSpan
weft_task_slot_get_debounce (WeftTaskSlot *self)
{
  g_return_val_if_fail (WEFT_IS_TASK_SLOT (self), 0);

  return self->slot->debounce;
}

/**
 * weft_task_slot_set_debounce:
 * @self: a slot
 * @debounce: the delay, or 0 for none
 *
 * Sets [property@Weft.TaskSlot:debounce] for work that comes from now on.
 */
void
weft_task_slot_set_debounce (WeftTaskSlot *self, GTimeSpan debounce)
{
  g_return_if_fail (WEFT_IS_TASK_SLOT (self));
  g_return_if_fail (debounce >= 0);

  if (self->slot->debounce == debounce)
    return;

  self->slot->debounce = debounce;
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_DEBOUNCE]);
}

/**
 * weft_task_slot_get_busy:
 * @self: a slot
 *
 * Gets [property@Weft.TaskSlot:busy].
 *
 * Returns: `TRUE` if the slot has work
 */
gboolean
weft_task_slot_get_busy (WeftTaskSlot *self)
{
  g_return_val_if_fail (WEFT_IS_TASK_SLOT (self), FALSE);

  return self->slot->busy != NULL;
}

/**
 * weft_task_slot_start:
 * @self: a slot
 * @func: (scope notified) (closure data) (destroy notify): starts the work
 * @data: data for @func
 * @notify: releases @data when the work ends or is dropped
 *
 * Offers work that @func starts, from the loop, when its turn comes. Work that is
 * replaced ends as cancelled even if it got as far as a result. A failure that
 * nobody observes is reported, and leaves the slot usable.
 *
 * Returns: (transfer full): the future of the work; cancelling it affects no other
 */
WeftFuture *
weft_task_slot_start (WeftTaskSlot *self, WeftFutureFunc func, gpointer data, GDestroyNotify notify)
{
  WeftFlowJob job = { .start = func, .data = data, .notify = notify };

  g_return_val_if_fail (WEFT_IS_TASK_SLOT (self), NULL);
  g_return_val_if_fail (func != NULL, NULL);

  return slot_submit (self, &job);
}

/**
 * weft_task_slot_spawn_at: (skip)
 * @self: a slot
 * @func: the task's body
 * @data: data for @func
 * @notify: releases @data when the work ends or is dropped
 * @name: (nullable): a static string that names the task
 * @site: (nullable): a static string that says where it was spawned
 *
 * Like [method@Weft.TaskSlot.start], with @func as the body of a task.
 *
 * Returns: (transfer full): the future of the work
 */
WeftFuture *
weft_task_slot_spawn_at (WeftTaskSlot *self,
                         WeftFunc func,
                         gpointer data,
                         GDestroyNotify notify,
                         const char *name,
                         const char *site)
{
  WeftFlowJob job = { .body = func, .data = data, .notify = notify, .name = name, .site = site };

  g_return_val_if_fail (WEFT_IS_TASK_SLOT (self), NULL);
  g_return_val_if_fail (func != NULL, NULL);

  return slot_submit (self, &job);
}

/**
 * weft_task_slot_cancel:
 * @self: a slot
 *
 * Cancels all the work that the slot has now. It still takes new work.
 */
void
weft_task_slot_cancel (WeftTaskSlot *self)
{
  g_return_if_fail (WEFT_IS_TASK_SLOT (self));

  if (self->slot->busy == NULL)
    return;

  slot_supersede_all (self->slot);
  weft_forward_flush ();
}

/**
 * weft_task_slot_bind_to_object:
 * @self: a slot
 * @owner: (type GObject): the object that the work is for
 *
 * Cancels the slot's work, and all that comes later, when @owner is disposed.
 * See [method@Weft.Future.bind_to_object].
 */
void
weft_task_slot_bind_to_object (WeftTaskSlot *self, gpointer owner)
{
  g_return_if_fail (WEFT_IS_TASK_SLOT (self));

  weft_future_bind_to_object (self->slot->flow.future, owner);
}

/**
 * weft_task_slot_bind_to_cancellable:
 * @self: a slot
 * @cancellable: (nullable): a cancellable, which any thread may cancel
 *
 * Cancels the slot's work, and all that comes later, with @cancellable.
 */
void
weft_task_slot_bind_to_cancellable (WeftTaskSlot *self, GCancellable *cancellable)
{
  g_return_if_fail (WEFT_IS_TASK_SLOT (self));

  weft_future_bind_to_cancellable (self->slot->flow.future, cancellable);
}

/**
 * weft_task_slot_wait_future:
 * @self: a slot
 *
 * Waits until the slot is not busy, however its work ends. Cancelling ends only
 * the wait.
 *
 * Returns: (transfer full): a future with no result
 */
WeftFuture *
weft_task_slot_wait_future (WeftTaskSlot *self)
{
  WeftFuture *now;

  g_return_val_if_fail (WEFT_IS_TASK_SLOT (self), NULL);

  if (self->slot->busy != NULL)
    {
      if (self->slot->idle == NULL)
        self->slot->idle = weft_future_new ();
      return weft_shield_future (self->slot->idle);
    }

  now = weft_future_new ();
  weft_future_set_result (now, NULL);

  return now;
}

/**
 * weft_task_slot_wait: (skip)
 * @self: a slot
 * @error: return location for an error
 *
 * Awaits [method@Weft.TaskSlot.wait_future] in the calling fiber. The slot's own
 * task fails with `WEFT_ERROR_DEADLOCK`.
 *
 * Returns: `TRUE` once the slot has been idle
 */
gboolean
weft_task_slot_wait (WeftTaskSlot *self, GError **error)
{
  WeftTask *task;

  g_return_val_if_fail (WEFT_IS_TASK_SLOT (self), FALSE);

  task = weft_fiber_get_task (error);
  if (task == NULL)
    return FALSE;
  if (weft_flow_holds_task (&self->slot->flow, task))
    return weft_fail (error, WEFT_ERROR_DEADLOCK, _ ("A task cannot wait for its own slot"));

  return weft_await_take (weft_task_slot_wait_future (self), NULL, error);
}
