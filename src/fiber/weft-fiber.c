/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A coroutine that runs a C function on a stack of its own. */

#include "weft-block-private.h"
#include "weft-error-private.h"
#include "weft-fiber-private.h"
#include "weft-interpreter-private.h"

typedef struct
{
  WeftContext *context; /* from the first step to the last */
  WeftTask *task;
  WeftFunc func;
  gpointer data;
  GDestroyNotify notify;
  gsize stack_size;
  WeftCallback hop; /* what the fiber has asked its resumer to call */
  gpointer hop_data;
  GError *error;
  gboolean finished;
} Fiber;

__attribute__ ((constructor)) static void
offer_trimming (void)
{
  weft_loop_trim_stacks = weft_context_trim;
}

static void
fiber_main (gpointer data)
{
  Fiber *fiber = data;
  GError *error = NULL;
  gboolean ok = fiber->func (fiber->data, &error);

  if (G_UNLIKELY (fiber->task->scope != NULL))
    weft_block_unwind (fiber->task, NULL);

  fiber->error = weft_body_check_outcome (ok, error);
  fiber->finished = TRUE;
}

/* A plug-in can bring an interpreter at any time. Once a slice is often enough to look, since
 * starting one takes longer than that, and rare enough to cost nothing. */
static inline void
look_for_interpreters (WeftLoop *loop)
{
  static WEFT_THREAD_LOCAL gint64 looked_after = -1;

  if (G_LIKELY (looked_after == loop->last_run))
    return;

  looked_after = loop->last_run;
  weft_interpreter_look ();
}

static void
run_hop (Fiber *fiber)
{
  weft_call_on_native_stack (fiber->hop, fiber->hop_data);
  weft_interpreter_look ();
}

static WeftStep
fiber_step (const GValue *value, const GError *error, gpointer data)
{
  Fiber *fiber = data;
  Fiber *outer = weft_thread.fiber;

  if (fiber->context == NULL)
    {
      fiber->task = weft_thread.frame.task;
      fiber->context = weft_context_new (fiber->stack_size, fiber_main, fiber, &fiber->error);
      fiber->finished = fiber->context == NULL;
      fiber->task->stack_top = (const char *) fiber->context;
    }

  look_for_interpreters (fiber->task->loop);

  while (!fiber->finished)
    {
      weft_thread.fiber = fiber->task->fiber = fiber;
      weft_context_resume (fiber->context);
      weft_thread.fiber = outer;
      fiber->task->fiber = NULL;

      if (fiber->finished)
        weft_context_free (fiber->context);
      else if (G_LIKELY (fiber->hop == NULL))
        return WEFT_STEP_AWAIT;
      else
        run_hop (fiber);
    }

  if (fiber->error == NULL)
    return WEFT_STEP_RETURN;

  weft_task_ensure_extra (fiber->task)->error = fiber->error;

  return WEFT_STEP_FAIL;
}

static Fiber *
fiber_new (WeftFunc func, gpointer data, GDestroyNotify notify, gsize stack_size)
{
  Fiber *fiber = g_new (Fiber, 1);

  *fiber = (Fiber){ .func = func, .data = data, .notify = notify, .stack_size = stack_size };

  return fiber;
}

static void
fiber_free (gpointer data)
{
  g_autofree Fiber *fiber = data;

  if (fiber->notify != NULL)
    fiber->notify (fiber->data);
}

WeftTask *
weft_fiber_create_task (WeftLoop *loop,
                        WeftFunc func,
                        gpointer data,
                        GDestroyNotify notify,
                        const char *name,
                        const char *site)
{
  return weft_task_create (loop, fiber_step, fiber_new (func, data, notify, 0), fiber_free, name,
                           site);
}

WeftTask *
weft_fiber_get_task (GError **error)
{
  WeftTask *task = weft_thread.frame.task;

  if (G_LIKELY (task != NULL && task->fiber != NULL && weft_thread.frame.depth == g_main_depth ()))
    return task;

  if (weft_thread.fiber != NULL && (task == NULL || task->fiber != NULL))
    weft_fail (error, WEFT_ERROR_NESTED_DISPATCH,
               _ ("Cannot await from a cancel handler or a callback of a task’s nested main loop"));
  else
    weft_fail (error, WEFT_ERROR_NOT_IN_TASK,
               _ ("Cannot await outside a task that has a stack; spawn one first"));

  return NULL;
}

void
weft_fiber_suspend (WeftTask *task)
{
  weft_context_suspend (((Fiber *) task->fiber)->context);
}

/**
 * weft_coroutine_new: (skip)
 * @func: the body
 * @data: data for @func
 * @notify: (nullable): releases @data when the coroutine ends, or is dropped unstarted
 *
 * Makes a coroutine that runs @func on a stack of its own, where it can await.
 * The stack is taken at the first step. Any thread.
 *
 * Returns: (transfer full): the coroutine
 */
WeftCoroutine *
weft_coroutine_new (WeftFunc func, gpointer data, GDestroyNotify notify)
{
  return weft_coroutine_new_with_stack_size (func, data, notify, 0);
}

/**
 * weft_coroutine_new_with_stack_size: (skip)
 * @func: the body
 * @data: data for @func
 * @notify: (nullable): releases @data when the coroutine ends, or is dropped unstarted
 * @stack_size: the least size of the stack in bytes, or 0 for the default of 8 MiB
 *
 * Like [ctor@Weft.Coroutine.new], with a stack of another size. Only the pages
 * that a stack touches take memory, so a smaller one mostly saves address space.
 *
 * Returns: (transfer full): the coroutine
 */
WeftCoroutine *
weft_coroutine_new_with_stack_size (WeftFunc func,
                                    gpointer data,
                                    GDestroyNotify notify,
                                    gsize stack_size)
{
  g_return_val_if_fail (func != NULL, NULL);

  return weft_coroutine_new_stackless (fiber_step, fiber_new (func, data, notify, stack_size),
                                       fiber_free);
}

/**
 * weft_spawn_at: (skip)
 * @start: when the first step runs
 * @func: the body
 * @data: data for @func
 * @notify: (nullable): releases @data on the loop's thread when the task ends
 * @name: (nullable): a static string that names the task
 * @site: (nullable): a static string that says where it was spawned
 *
 * Runs @func as a task of the current loop, on a stack of its own. If no stack
 * can be had, the task fails with `WEFT_ERROR_NO_RESOURCES`.
 *
 * The task is not a child of the caller: see [func@Weft.scope_spawn] for that.
 * [func@Weft.spawn] fills in @name and @site. Any thread.
 *
 * Returns: (transfer full): the task
 */
WeftTask *
weft_spawn_at (WeftStart start,
               WeftFunc func,
               gpointer data,
               GDestroyNotify notify,
               const char *name,
               const char *site)
{
  WeftTask *task;

  g_return_val_if_fail (func != NULL, NULL);

  task = weft_fiber_create_task (weft_loop_get_current (), func, data, notify, name, site);
  weft_task_start (task, start);

  return task;
}

/**
 * weft_call_on_native_stack: (skip)
 * @func: (scope call): the function to call, which cannot await
 * @data: data for @func
 *
 * Calls @func on the thread's own stack, and returns when it has. It serves
 * code that inspects the stack, such as a garbage collector. No other task runs
 * meanwhile. Any thread.
 */
void
weft_call_on_native_stack (WeftCallback func, gpointer data)
{
  Fiber *fiber = weft_thread.fiber;

  g_return_if_fail (func != NULL);

  if (fiber == NULL)
    {
      func (data);
      return;
    }

  fiber->hop = func;
  fiber->hop_data = data;
  weft_context_suspend (fiber->context);
  fiber->hop = NULL;
}
