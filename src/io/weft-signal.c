/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-signal.h"

#include "weft-emission-private.h"
#include "weft-io-private.h"
#include "weft-tap-private.h"

/* A wait for a signal, or for a property by way of its notifications. */
typedef struct
{
  WeftWaiter waiter;
  GObject *object; /* borrowed, as @name and @wanted are, until the wait has begun */
  const char *name;
  const GValue *wanted;
  WeftTap *tap;
  GValue result;
  GError *error;

  GParamSpec *property;
  GValue target; /* @wanted, as the property's type */
  WeftValueTest test;
  gpointer data;
  GDestroyNotify notify;
} SignalWait;

static void
on_gone (gpointer owner, const GError *error)
{
  SignalWait *wait = owner;

  wait->error = g_error_copy (error);
  weft_waiter_wake (&wait->waiter);
}

static void
on_signal (gpointer owner, GQuark detail, const GValue *values, guint n_values)
{
  SignalWait *wait = owner;

  g_value_take_boxed (g_value_init (&wait->result, WEFT_TYPE_EMISSION),
                      weft_emission_new (detail, values + 1, n_values - 1));
  weft_tap_mute (wait->tap);
  weft_waiter_wake (&wait->waiter);
}

static gboolean
signal_begin (WeftWaiter *waiter)
{
  static const WeftTapFuncs funcs = { on_signal, on_gone };
  SignalWait *wait = (SignalWait *) waiter;
  guint signal_id;
  GQuark detail;

  if (!weft_tap_parse_signal (wait->object, wait->name, &signal_id, &detail, &wait->error))
    return TRUE;

  weft_tap_connect (&wait->tap, wait->object, signal_id, detail, &funcs, wait);
  return FALSE;
}

static gboolean
accepts (SignalWait *wait, const GValue *value)
{
  if (wait->test != NULL)
    return wait->test (value, wait->data);

  return G_VALUE_TYPE (&wait->target) == G_TYPE_INVALID ||
         g_param_values_cmp (wait->property, value, &wait->target) == 0;
}

/* The value is read during the notification, so that one which lasts a moment is not missed. */
static gboolean
commit_property (SignalWait *wait, GObject *object)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (object, wait->property->name,
                         g_value_init (&value, wait->property->value_type));

  /* The getter or the test may have ended the wait. */
  if (!accepts (wait, &value) || !weft_tap_mute (wait->tap))
    return FALSE;

  wait->result = value;
  value = (GValue) G_VALUE_INIT;
  return TRUE;
}

static void
on_notify (gpointer owner, GQuark detail, const GValue *values, guint n_values)
{
  SignalWait *wait = owner;

  if (commit_property (wait, g_value_get_object (&values[0])))
    weft_waiter_wake (&wait->waiter);
}

static gboolean
find_property (SignalWait *wait)
{
  wait->property = g_object_class_find_property (G_OBJECT_GET_CLASS (wait->object), wait->name);

  if (wait->property == NULL || !(wait->property->flags & G_PARAM_READABLE))
    {
      g_set_error (&wait->error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                   _ ("%s has no readable property “%s”"), G_OBJECT_TYPE_NAME (wait->object),
                   wait->name);
      return FALSE;
    }

  if (wait->wanted != NULL &&
      !g_value_transform (wait->wanted, g_value_init (&wait->target, wait->property->value_type)))
    return weft_fail_type_mismatch (&wait->error, wait->property->value_type,
                                    G_VALUE_TYPE (wait->wanted));

  return TRUE;
}

static gboolean
property_begin (WeftWaiter *waiter)
{
  static const WeftTapFuncs funcs = { on_notify, on_gone };
  SignalWait *wait = (SignalWait *) waiter;
  gboolean done;

  if (!find_property (wait))
    return TRUE;

  /* Connected before the first look, since another thread may be changing the property. */
  weft_tap_connect (&wait->tap, wait->object, g_signal_lookup ("notify", G_TYPE_OBJECT),
                    g_param_spec_get_name_quark (wait->property), &funcs, wait);
  done = weft_tap_lock (wait->tap) && (wait->wanted != NULL || wait->test != NULL) &&
         commit_property (wait, wait->object);
  weft_tap_unlock (wait->tap);

  return done;
}

static gboolean
wait_abort (WeftWaiter *waiter)
{
  return weft_tap_mute (((SignalWait *) waiter)->tap);
}

static gboolean
wait_finish (WeftWaiter *waiter, GValue *result, GError **error)
{
  SignalWait *wait = (SignalWait *) waiter;

  *result = wait->result;
  wait->result = (GValue) G_VALUE_INIT;

  return weft_pass_error (&wait->error, error);
}

static void
wait_clear (WeftWaiter *waiter)
{
  SignalWait *wait = (SignalWait *) waiter;

  g_clear_pointer (&wait->tap, weft_tap_free);
  g_value_unset (&wait->result);
  g_value_unset (&wait->target);
  g_clear_error (&wait->error);

  if (wait->notify != NULL)
    wait->notify (wait->data);
}

static const WeftWaiterFuncs signal_funcs = {
  .name = N_ ("a signal"),
  .begin = signal_begin,
  .abort = wait_abort,
  .finish = wait_finish,
  .clear = wait_clear,
  .any_thread = TRUE,
};

static const WeftWaiterFuncs property_funcs = {
  .name = N_ ("a property"),
  .begin = property_begin,
  .abort = wait_abort,
  .finish = wait_finish,
  .clear = wait_clear,
  .any_thread = TRUE,
};

static gboolean
run_property_wait (SignalWait *wait, GError **error)
{
  g_auto (GValue) result = G_VALUE_INIT;

  return weft_waiter_run (&wait->waiter, &property_funcs, &result, error);
}

/**
 * weft_wait_signal: (skip)
 * @object: (type GObject): the emitter, which the wait does not keep alive
 * @detailed_signal: a signal's name, with a detail or without
 * @emission: (out) (optional) (transfer full): return location for the arguments
 * @error: return location for an error
 *
 * Suspends the task until @object next emits a signal, on any thread. The task
 * resumes after the emission, so it cannot give the signal a return value.
 *
 * Fails with `WEFT_ERROR_EMITTER_GONE` if @object is destroyed first. Call it
 * from a fiber. Cancellation disconnects from the signal.
 *
 * Returns: `TRUE` if the signal was emitted
 */
gboolean
weft_wait_signal (gpointer object,
                  const char *detailed_signal,
                  WeftEmission **emission,
                  GError **error)
{
  SignalWait wait = { .object = object, .name = detailed_signal };
  g_auto (GValue) result = G_VALUE_INIT;
  gboolean ok;

  g_return_val_if_fail (G_IS_OBJECT (object), FALSE);
  g_return_val_if_fail (detailed_signal != NULL, FALSE);

  ok = weft_waiter_run (&wait.waiter, &signal_funcs, &result, error);
  if (emission != NULL)
    *emission = ok ? g_value_dup_boxed (&result) : NULL;

  return ok;
}

/**
 * weft_wait_signal_future:
 * @object: (type GObject) (not nullable): the emitter, which the wait does not keep alive
 * @detailed_signal: a signal's name, with a detail or without
 *
 * Waits for the next emission of a signal, on any thread. The handler is
 * connected when this returns, so whatever causes the signal can follow.
 *
 * The future fails with `WEFT_ERROR_EMITTER_GONE` if @object is destroyed first.
 * Cancelling it disconnects from the signal. Any thread may call this.
 *
 * Returns: (transfer full): a future for a [struct@Weft.Emission]
 */
WeftFuture *
weft_wait_signal_future (gpointer object, const char *detailed_signal)
{
  SignalWait wait = { .object = object, .name = detailed_signal };

  g_return_val_if_fail (G_IS_OBJECT (object), NULL);
  g_return_val_if_fail (detailed_signal != NULL, NULL);

  return weft_waiter_start (&wait.waiter, sizeof wait, &signal_funcs);
}

/**
 * weft_wait_property: (skip)
 * @object: (type GObject): the object, which the wait does not keep alive
 * @name: the name of a readable property
 * @value: (nullable): the value to wait for, or `NULL` for the next notification
 * @error: return location for an error
 *
 * The form of [func@Weft.wait_property_future] that suspends the task. Call it
 * from a fiber. Cancellation ends the wait.
 *
 * Returns: `TRUE` if the property had the value
 */
gboolean
weft_wait_property (gpointer object, const char *name, const GValue *value, GError **error)
{
  SignalWait wait = { .object = object, .name = name, .wanted = value };

  g_return_val_if_fail (G_IS_OBJECT (object), FALSE);
  g_return_val_if_fail (name != NULL, FALSE);
  g_return_val_if_fail (value == NULL || G_IS_VALUE (value), FALSE);

  return run_property_wait (&wait, error);
}

/**
 * weft_wait_property_future:
 * @object: (type GObject) (not nullable): the object, which the wait does not keep alive
 * @name: the name of a readable property
 * @value: (nullable): the value to wait for, or `NULL` for the next notification
 *
 * Waits until a property has a value, which it may have already. @value is
 * converted to the property's type and compared as g_param_values_cmp() does,
 * so objects and boxed values are compared by address.
 *
 * The future fails with `WEFT_ERROR_EMITTER_GONE` if @object is destroyed first.
 * Cancelling it ends the wait. Any thread that may read the property may call this.
 *
 * Returns: (transfer full): a future for the property's value
 */
WeftFuture *
weft_wait_property_future (gpointer object, const char *name, const GValue *value)
{
  SignalWait wait = { .object = object, .name = name, .wanted = value };

  g_return_val_if_fail (G_IS_OBJECT (object), NULL);
  g_return_val_if_fail (name != NULL, NULL);
  g_return_val_if_fail (value == NULL || G_IS_VALUE (value), NULL);

  return weft_waiter_start (&wait.waiter, sizeof wait, &property_funcs);
}

/**
 * weft_wait_property_boolean: (skip)
 * @object: (type GObject): the object, which the wait does not keep alive
 * @name: the name of a readable property
 * @value: the value to wait for
 * @error: return location for an error
 *
 * [func@Weft.wait_property] for a boolean. Call it from a fiber. Cancellation
 * ends the wait.
 *
 * Returns: `TRUE` if the property had the value
 */
gboolean
weft_wait_property_boolean (gpointer object, const char *name, gboolean value, GError **error)
{
  GValue wanted = G_VALUE_INIT;

  g_value_set_boolean (g_value_init (&wanted, G_TYPE_BOOLEAN), value);
  return weft_wait_property (object, name, &wanted, error);
}

/**
 * weft_wait_property_until: (skip)
 * @object: (type GObject): the object, which the wait does not keep alive
 * @name: the name of a readable property
 * @test: (scope call): judges each value
 * @data: data for @test
 * @error: return location for an error
 *
 * The form of [func@Weft.wait_property_until_future] that suspends the task.
 * Call it from a fiber. Cancellation ends the wait.
 *
 * Returns: `TRUE` if @test accepted a value
 */
gboolean
weft_wait_property_until (
    gpointer object, const char *name, WeftValueTest test, gpointer data, GError **error)
{
  SignalWait wait = { .object = object, .name = name, .test = test, .data = data };

  g_return_val_if_fail (G_IS_OBJECT (object), FALSE);
  g_return_val_if_fail (name != NULL, FALSE);
  g_return_val_if_fail (test != NULL, FALSE);

  return run_property_wait (&wait, error);
}

/**
 * weft_wait_property_until_future:
 * @object: (type GObject) (not nullable): the object, which the wait does not keep alive
 * @name: the name of a readable property
 * @test: (scope notified) (closure data) (destroy notify): judges each value
 * @data: data for @test
 * @notify: releases @data when the wait ends
 *
 * Waits until @test accepts a property's value. It is called at once, and then
 * on the notifying thread for each notification. It must not suspend, or run a
 * main loop.
 *
 * The future fails with `WEFT_ERROR_EMITTER_GONE` if @object is destroyed first.
 * Cancelling it ends the wait. Any thread that may read the property may call this.
 *
 * Returns: (transfer full): a future for the value that @test accepted
 */
WeftFuture *
weft_wait_property_until_future (
    gpointer object, const char *name, WeftValueTest test, gpointer data, GDestroyNotify notify)
{
  SignalWait wait = {
    .object = object, .name = name, .test = test, .data = data, .notify = notify
  };

  g_return_val_if_fail (G_IS_OBJECT (object), NULL);
  g_return_val_if_fail (name != NULL, NULL);
  g_return_val_if_fail (test != NULL, NULL);

  return weft_waiter_start (&wait.waiter, sizeof wait, &property_funcs);
}
