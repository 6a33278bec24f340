/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-dbus.h"

#include "weft-io-private.h"

/* Watching a caller costs three messages to the bus, which a quick method is spared. */
#define WATCH_DELAY (50 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  GDBusMethodInvocation *invocation;
  WeftFuture *future;
  WeftLoop *loop;
  WeftTimer timer;
  WeftWork work;
  guint name_watch;
  gulong closed_handler;
} Reply;

typedef struct
{
  GDBusMethodInvocation *invocation;
  WeftDBusFunc func;
  gpointer data;
  GDestroyNotify notify;
} Method;

static gboolean
expects_reply (GDBusMethodInvocation *invocation)
{
  return !(g_dbus_message_get_flags (g_dbus_method_invocation_get_message (invocation)) &
           G_DBUS_MESSAGE_FLAGS_NO_REPLY_EXPECTED);
}

/* GDBus hands the method's handler a property's Get and Set calls if it has no handlers for them. */
static const GDBusPropertyInfo *
get_property_read (GDBusMethodInvocation *invocation)
{
  return g_str_equal (g_dbus_method_invocation_get_method_name (invocation), "Get")
             ? g_dbus_method_invocation_get_property_info (invocation)
             : NULL;
}

static GVariantType *
get_reply_type (GDBusMethodInvocation *invocation)
{
  const GDBusMethodInfo *info = g_dbus_method_invocation_get_method_info (invocation);
  const GDBusPropertyInfo *property = get_property_read (invocation);
  g_autoptr (GString) type = g_string_new ("(");

  if (property != NULL)
    g_string_append (type, property->signature);
  else if (info == NULL &&
           g_str_equal (g_dbus_method_invocation_get_method_name (invocation), "GetAll"))
    g_string_append (type, "a{sv}");

  for (guint i = 0; info != NULL && info->out_args != NULL && info->out_args[i] != NULL; i++)
    g_string_append (type, info->out_args[i]->signature);

  return g_variant_type_new (g_string_append_c (type, ')')->str);
}

/* NULL for a value that D-Bus has no type for. */
static GVariant *
to_variant (const GValue *value)
{
  const char *text;

  switch (G_TYPE_FUNDAMENTAL (G_VALUE_TYPE (value)))
    {
    case G_TYPE_VARIANT:
      return g_value_dup_variant (value);
    case G_TYPE_BOOLEAN:
      return g_dbus_gvalue_to_gvariant (value, G_VARIANT_TYPE_BOOLEAN);
    case G_TYPE_INT:
      return g_dbus_gvalue_to_gvariant (value, G_VARIANT_TYPE_INT32);
    case G_TYPE_UINT:
      return g_dbus_gvalue_to_gvariant (value, G_VARIANT_TYPE_UINT32);
    case G_TYPE_INT64:
      return g_dbus_gvalue_to_gvariant (value, G_VARIANT_TYPE_INT64);
    case G_TYPE_UINT64:
      return g_dbus_gvalue_to_gvariant (value, G_VARIANT_TYPE_UINT64);
    case G_TYPE_DOUBLE:
      return g_dbus_gvalue_to_gvariant (value, G_VARIANT_TYPE_DOUBLE);
    case G_TYPE_STRING:
      text = g_value_get_string (value);
      return text != NULL && g_utf8_validate (text, -1, NULL)
                 ? g_dbus_gvalue_to_gvariant (value, G_VARIANT_TYPE_STRING)
                 : NULL;
    default:
      return NULL;
    }
}

/* GDBus would log a reply of the wrong type and send nothing, leaving the caller to time out. */
static GVariant *
make_reply (GDBusMethodInvocation *invocation, WeftFuture *future, GError **error)
{
  GType result_type = weft_future_get_result_type (future);
  g_autoptr (GVariantType) type = get_reply_type (invocation);
  g_autoptr (GVariant) result = result_type != G_TYPE_NONE
                                    ? to_variant (weft_future_get_result (future, NULL))
                                    : g_variant_ref_sink (g_variant_new ("()"));
  g_autoptr (GVariant) wrapped =
      result != NULL ? g_variant_ref_sink (g_variant_new_tuple (&result, 1)) : NULL;
  g_autofree char *expected = NULL;

  if (wrapped != NULL && g_variant_is_of_type (wrapped, type) && get_property_read (invocation))
    return g_variant_ref_sink (g_variant_new ("(v)", result));
  if (wrapped != NULL && g_variant_is_of_type (wrapped, type))
    return g_steal_pointer (&wrapped);
  if (result != NULL && g_variant_is_of_type (result, type) && !get_property_read (invocation))
    return g_steal_pointer (&result);

  expected = g_variant_type_dup_string (type);
  weft_fail (error, WEFT_ERROR_TYPE_MISMATCH,
             _ ("The D-Bus method %s replies with %s, but its result is %s"),
             g_dbus_method_invocation_get_method_name (invocation), expected,
             result != NULL ? g_variant_get_type_string (result) : g_type_name (result_type));
  return NULL;
}

static void
on_done (WeftFuture *future, gpointer data)
{
  Reply *reply = data;
  GDBusMethodInvocation *invocation = g_object_ref (reply->invocation);
  g_autoptr (GVariant) body = NULL;
  g_autoptr (GError) error = NULL;
  gboolean failed = weft_future_get_result (future, &error) == NULL;

  if (!failed)
    body = make_reply (invocation, future, &error);

  /* A wrong result is the service's own bug, and a failure that the caller will not hear is lost. */
  if (error != NULL &&
      (!failed || (!expects_reply (invocation) && !weft_error_is_cancelled (error))))
    weft_loop_report_error (reply->loop, future, error);

  if (error != NULL)
    g_dbus_method_invocation_return_gerror (invocation, error);
  else
    g_dbus_method_invocation_return_value (invocation, body);
}

static void
on_caller_vanished (GDBusConnection *connection, const char *name, gpointer future)
{
  weft_future_cancel (future);
}

static void
on_closed (GDBusConnection *connection, gboolean vanished, GError *error, gpointer future)
{
  weft_future_cancel (future);
}

static void
release_future (gpointer future, GClosure *closure)
{
  g_object_unref (future);
}

static void
clear_reply (gpointer data)
{
  Reply *reply = data;

  g_object_unref (reply->future);
  g_object_unref (reply->invocation);
}

static void
watch_caller (WeftWork *work)
{
  Reply *reply = weft_container_of (work, Reply, work);
  GDBusConnection *connection = g_dbus_method_invocation_get_connection (reply->invocation);
  const char *sender = g_dbus_method_invocation_get_sender (reply->invocation);

  if (g_dbus_connection_is_closed (connection))
    weft_future_cancel (reply->future);
  else if (sender != NULL && !weft_future_is_done (reply->future))
    reply->name_watch = g_bus_watch_name_on_connection (
        connection, sender, G_BUS_NAME_WATCHER_FLAGS_NONE, NULL, on_caller_vanished,
        g_object_ref (reply->future), g_object_unref);

  g_rc_box_release_full (reply, clear_reply);
}

static void
on_watch_due (WeftTimer *timer)
{
  Reply *reply = g_rc_box_acquire (weft_container_of (timer, Reply, timer));

  weft_loop_schedule (reply->loop, &reply->work, watch_caller);
}

static void
end_reply (gpointer data)
{
  Reply *reply = data;

  weft_loop_stop_timer (reply->loop, &reply->timer);
  g_clear_handle_id (&reply->name_watch, g_bus_unwatch_name);
  g_clear_signal_handler (&reply->closed_handler,
                          g_dbus_method_invocation_get_connection (reply->invocation));
  g_rc_box_release_full (reply, clear_reply);
}

static gboolean
run_method (gpointer data, GError **error)
{
  Method *method = data;

  return method->func (method->invocation, method->data, error);
}

static void
method_free (gpointer data)
{
  Method *method = data;

  if (method->notify != NULL)
    method->notify (method->data);
  g_object_unref (method->invocation);
  g_free (method);
}

/**
 * weft_dbus_reply:
 * @invocation: (transfer full): a method call
 * @flags: how to serve it
 * @future: the work
 *
 * Replies to a method call, once, when @future settles. As GDBus's own reply
 * functions do, it takes the handler's reference to @invocation.
 *
 * The result is the reply: a `GVariant` tuple; or, for a method with one output,
 * that output as a `GVariant`, boolean, integer, double or string of its type.
 * For the `Get` call of a property it is the property's value.
 *
 * A failure, cancellation included, is sent as a D-Bus error. A result of the
 * wrong type is sent as `WEFT_ERROR_TYPE_MISMATCH` and also goes to the loop's
 * error handler, as does a failure whose caller expects no reply.
 *
 * Call it on the thread that runs the method's handler.
 */
void
weft_dbus_reply (GDBusMethodInvocation *invocation, WeftDBusFlags flags, WeftFuture *future)
{
  Reply *reply;

  g_return_if_fail (G_IS_DBUS_METHOD_INVOCATION (invocation));
  g_return_if_fail (WEFT_IS_FUTURE (future));

  reply = g_rc_box_new0 (Reply);
  reply->invocation = invocation;
  reply->future = g_object_ref (future);
  reply->loop = weft_loop_get_current ();

  if ((flags & WEFT_DBUS_FLAGS_CANCEL_WITH_CALLER) && expects_reply (invocation))
    {
      reply->closed_handler = g_signal_connect_data (
          g_dbus_method_invocation_get_connection (invocation), "closed", G_CALLBACK (on_closed),
          g_object_ref (future), release_future, G_CONNECT_DEFAULT);
      weft_loop_start_timer (reply->loop, &reply->timer,
                             weft_loop_get_time (reply->loop) + WATCH_DELAY, on_watch_due);
    }

  weft_task_ensure_started (future);
  weft_future_add_done_callback (future, on_done, reply, end_reply);
}

/**
 * weft_dbus_serve: (skip)
 * @invocation: (transfer full): a method call
 * @flags: how to serve it
 * @func: the body of the task
 * @data: data for @func
 * @notify: (nullable): releases @data when the task ends
 *
 * Runs @func as a task that is named after the method, and replies with its
 * outcome as [func@Weft.dbus_reply] does. Call it from the method's handler.
 * Closing the loop cancels the task, and the caller gets an error.
 */
void
weft_dbus_serve (GDBusMethodInvocation *invocation,
                 WeftDBusFlags flags,
                 WeftDBusFunc func,
                 gpointer data,
                 GDestroyNotify notify)
{
  Method method = { invocation, func, data, notify };
  g_autoptr (WeftTask) task = NULL;

  g_return_if_fail (G_IS_DBUS_METHOD_INVOCATION (invocation));
  g_return_if_fail (func != NULL);

  g_object_ref (invocation);
  task = weft_spawn (run_method, g_memdup2 (&method, sizeof method), method_free);
  weft_task_set_name (task, g_dbus_method_invocation_get_method_name (invocation));
  weft_dbus_reply (invocation, flags, WEFT_FUTURE (task));
}
