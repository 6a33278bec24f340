/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-task-private.h"

/**
 * WeftCoroutine:
 *
 * A function that can stop and go on, and has not been started.
 *
 * Nothing runs until the coroutine is given to a [class@Weft.Task] or to a
 * generator, which can happen once. [ctor@Weft.Coroutine.new] makes one that
 * runs on a stack of its own; [ctor@Weft.Coroutine.new_stackless] and
 * subclasses keep their state themselves, and are called once for each step.
 */

typedef struct
{
  atomic_bool claimed;
} WeftCoroutinePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (WeftCoroutine, weft_coroutine, G_TYPE_OBJECT)

G_DECLARE_FINAL_TYPE (WeftStepCoroutine, weft_step_coroutine, WEFT, STEP_COROUTINE, WeftCoroutine)

struct _WeftStepCoroutine
{
  WeftCoroutine parent_instance;

  WeftStepFunc step;
  gpointer data;
  GDestroyNotify notify;
};

G_DEFINE_FINAL_TYPE (WeftStepCoroutine, weft_step_coroutine, WEFT_TYPE_COROUTINE)

static void
weft_coroutine_class_init (WeftCoroutineClass *klass)
{
}

static void
weft_coroutine_init (WeftCoroutine *self)
{
}

static WeftStep
weft_step_coroutine_resume (WeftCoroutine *coroutine, const GValue *value, const GError *error)
{
  WeftStepCoroutine *self = WEFT_STEP_COROUTINE (coroutine);

  return self->step (value, error, self->data);
}

static void
weft_step_coroutine_release (WeftCoroutine *coroutine)
{
  WeftStepCoroutine *self = WEFT_STEP_COROUTINE (coroutine);
  GDestroyNotify notify = self->notify;

  self->notify = NULL;
  if (notify != NULL)
    notify (self->data);
}

static void
weft_step_coroutine_finalize (GObject *object)
{
  weft_step_coroutine_release (WEFT_COROUTINE (object));

  G_OBJECT_CLASS (weft_step_coroutine_parent_class)->finalize (object);
}

static void
weft_step_coroutine_class_init (WeftStepCoroutineClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_step_coroutine_finalize;
  WEFT_COROUTINE_CLASS (klass)->resume = weft_step_coroutine_resume;
  WEFT_COROUTINE_CLASS (klass)->release = weft_step_coroutine_release;
}

static void
weft_step_coroutine_init (WeftStepCoroutine *self)
{
}

gboolean
weft_coroutine_claim (WeftCoroutine *self)
{
  WeftCoroutinePrivate *priv = weft_coroutine_get_instance_private (self);

  return !atomic_exchange (&priv->claimed, TRUE);
}

/**
 * weft_coroutine_new_stackless:
 * @step: (scope notified) (closure data) (destroy notify): called for each step
 * @data: the coroutine's state
 * @notify: (nullable): releases @data when the coroutine ends, or is dropped unstarted
 *
 * Makes a coroutine that needs no stack. Any thread.
 *
 * Returns: (transfer full): the coroutine
 */
WeftCoroutine *
weft_coroutine_new_stackless (WeftStepFunc step, gpointer data, GDestroyNotify notify)
{
  WeftStepCoroutine *self;

  g_return_val_if_fail (step != NULL, NULL);

  self = g_object_new (weft_step_coroutine_get_type (), NULL);
  self->step = step;
  self->data = data;
  self->notify = notify;

  return WEFT_COROUTINE (self);
}
