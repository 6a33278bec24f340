/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-generator-private.h"

/**
 * WeftGenerator:
 *
 * A coroutine that yields a series of items, and may await between them.
 *
 * The body is a task of its own that runs only while a consumer waits for an
 * item. Cancelling that wait cancels the body, and returns when it has cleaned
 * up; the generator has no more items after that. Dropping the last reference
 * also cancels the body, which then cleans up in the background.
 *
 * A generator belongs to the loop that is current when it is made. Use it on
 * that loop's thread; any thread may drop a reference.
 */
struct _WeftGenerator
{
  GObject parent_instance;

  WeftGeneratorState *state;
};

G_DEFINE_FINAL_TYPE (WeftGenerator, weft_generator, G_TYPE_OBJECT)

/* g_object_new() alone gives a generator with no body. */
#define IS_USABLE(self) (WEFT_IS_GENERATOR (self) && (self)->state != NULL)

static inline gboolean
request (
    WeftGenerator *self, const GValue *value, const GError *thrown, GValue *item, GError **error)
{
  WeftExchange exchange;

  g_return_val_if_fail (IS_USABLE (self), FALSE);

  weft_exchange_init (&exchange, self->state, value);
  if (thrown != NULL)
    exchange.error = g_error_copy (thrown);
  return weft_exchange_wait (&exchange, &weft_generator_request_funcs, item, error);
}

static WeftFuture *
start (WeftGenerator *self, const WeftWaiterFuncs *funcs, const GValue *value, const GError *thrown)
{
  WeftExchange exchange;

  g_return_val_if_fail (IS_USABLE (self), NULL);

  weft_exchange_init (&exchange, self->state, value);
  exchange.generator = g_object_ref (self);
  if (thrown != NULL)
    exchange.error = g_error_copy (thrown);
  return weft_waiter_start (&exchange.waiter, sizeof exchange, funcs);
}

static void
weft_generator_finalize (GObject *object)
{
  WeftGeneratorState *state = WEFT_GENERATOR (object)->state;

  if (state != NULL)
    weft_loop_dispose_of (state->task->loop, state, weft_generator_state_drop);

  G_OBJECT_CLASS (weft_generator_parent_class)->finalize (object);
}

static void
weft_generator_class_init (WeftGeneratorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_generator_finalize;
}

static void
weft_generator_init (WeftGenerator *self)
{
}

WeftGenerator *
weft_generator_wrap (WeftTask *task)
{
  WeftGenerator *self = g_object_new (WEFT_TYPE_GENERATOR, NULL);

  self->state = weft_generator_state_new (task);
  return self;
}

/**
 * weft_generator_new_at: (skip)
 * @func: the body, which calls [func@Weft.Generator.yield] for each item
 * @data: data for @func
 * @notify: (nullable): releases @data when the generator ends
 * @name: (nullable): a static string that names the body in reports
 * @site: (nullable): a static string that says where it was made
 *
 * Makes a generator whose body is a fiber. It takes no stack until the first
 * item is asked for. The macro [func@Weft.generator_new] fills in @name and @site.
 *
 * Returns: (transfer full): the generator
 */
WeftGenerator *
weft_generator_new_at (
    WeftFunc func, gpointer data, GDestroyNotify notify, const char *name, const char *site)
{
  g_return_val_if_fail (func != NULL, NULL);

  return weft_generator_wrap (
      weft_fiber_create_task (weft_loop_get_current (), func, data, notify, name, site));
}

/**
 * weft_generator_new_for_coroutine:
 * @coroutine: a coroutine that no task has been given
 *
 * Makes a generator of the values that @coroutine yields. One that is stackless
 * ends a step with [func@Weft.Step.yield], and is resumed with what the consumer
 * sends or throws.
 *
 * Returns: (transfer full): the generator
 */
WeftGenerator *
weft_generator_new_for_coroutine (WeftCoroutine *coroutine)
{
  WeftTask *task = weft_task_new (coroutine, weft_loop_get_current ());

  return task != NULL ? weft_generator_wrap (task) : NULL;
}

/**
 * weft_generator_get_task:
 * @self: a generator
 *
 * Gets the task of the body, to name it, set its priority, or read what it
 * returned. The generator starts it.
 *
 * Returns: (transfer none): the task
 */
WeftTask *
weft_generator_get_task (WeftGenerator *self)
{
  g_return_val_if_fail (IS_USABLE (self), NULL);

  return self->state->task;
}

/**
 * weft_generator_next: (skip)
 * @self: a generator
 * @item: (out caller-allocates) (optional): gets the item. It is `G_VALUE_INIT`,
 *   or holds an earlier value, which is released.
 * @error: return location for an error
 *
 * Runs the body up to its next item. Calls that overlap are served in order.
 *
 * After the last item it fails with `WEFT_ERROR_CLOSED`, or with the error of a
 * body that failed. Cancellation stops the body and waits for it; later calls
 * then fail with `WEFT_ERROR_INVALID_STATE`.
 *
 * Returns: whether there was an item
 */
gboolean
weft_generator_next (WeftGenerator *self, GValue *item, GError **error)
{
  return request (self, NULL, NULL, item, error);
}

/**
 * weft_generator_next_future:
 * @self: a generator
 *
 * Starts [method@Weft.Generator.next]. Cancelling the future stops the body.
 *
 * Returns: (transfer full): a future for the item
 */
WeftFuture *
weft_generator_next_future (WeftGenerator *self)
{
  return start (self, &weft_generator_request_funcs, NULL, NULL);
}

/**
 * weft_generator_send: (skip)
 * @self: a generator
 * @value: (nullable): what the body's yield gives it; it is copied
 * @item: (out caller-allocates) (optional): gets the next item
 * @error: return location for an error
 *
 * Like [method@Weft.Generator.next], with an answer to the last item. Before
 * the first item, a @value fails with `WEFT_ERROR_INVALID_STATE`.
 *
 * Returns: whether there was an item
 */
gboolean
weft_generator_send (WeftGenerator *self, const GValue *value, GValue *item, GError **error)
{
  return request (self, value, NULL, item, error);
}

/**
 * weft_generator_send_future:
 * @self: a generator
 * @value: (nullable): what the body's yield gives it; it is copied
 *
 * Starts [method@Weft.Generator.send]. Cancelling the future stops the body.
 *
 * Returns: (transfer full): a future for the next item
 */
WeftFuture *
weft_generator_send_future (WeftGenerator *self, const GValue *value)
{
  return start (self, &weft_generator_request_funcs, value, NULL);
}

/**
 * weft_generator_throw: (skip)
 * @self: a generator
 * @thrown: the error that the body's yield fails with
 * @item: (out caller-allocates) (optional): gets the next item
 * @error: return location for an error
 *
 * Like [method@Weft.Generator.send], with an error. The body may handle it and
 * yield again. A generator that has ended fails with @thrown.
 *
 * Returns: whether there was an item
 */
gboolean
weft_generator_throw (WeftGenerator *self, const GError *thrown, GValue *item, GError **error)
{
  g_return_val_if_fail (thrown != NULL, FALSE);

  return request (self, NULL, thrown, item, error);
}

/**
 * weft_generator_throw_future:
 * @self: a generator
 * @thrown: the error that the body's yield fails with
 *
 * Starts [method@Weft.Generator.throw]. Cancelling the future stops the body.
 *
 * Returns: (transfer full): a future for the next item
 */
WeftFuture *
weft_generator_throw_future (WeftGenerator *self, const GError *thrown)
{
  g_return_val_if_fail (thrown != NULL, NULL);

  return start (self, &weft_generator_request_funcs, NULL, thrown);
}

/**
 * weft_generator_close: (skip)
 * @self: a generator
 * @error: return location for an error
 *
 * Cancels the body and waits until it has cleaned up, even if the caller is
 * cancelled. Requests for items fail with `WEFT_ERROR_CLOSED` from now on.
 *
 * Returns: `FALSE` if the clean-up failed
 */
gboolean
weft_generator_close (WeftGenerator *self, GError **error)
{
  WeftExchange exchange;

  g_return_val_if_fail (IS_USABLE (self), FALSE);

  weft_exchange_init (&exchange, self->state, NULL);
  return weft_exchange_wait (&exchange, &weft_generator_close_funcs, NULL, error);
}

/**
 * weft_generator_close_future:
 * @self: a generator
 *
 * Starts [method@Weft.Generator.close]. Cancelling the future does not hurry it.
 *
 * Returns: (transfer full): a future with no value
 */
WeftFuture *
weft_generator_close_future (WeftGenerator *self)
{
  return start (self, &weft_generator_close_funcs, NULL, NULL);
}
