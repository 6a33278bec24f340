/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Calls to a mocked service through WeftCall, and methods served from tasks, on a private bus. */

#include <libglib-testing/dbus-queue.h>

#include "io-support.h"

#define NAME "org.example.Shop"
#define PATH "/org/example/Shop"

static const char description[] =
    "<node><interface name='" NAME "'>"
    "<method name='Price'><arg type='s' direction='in'/><arg type='i' direction='out'/></method>"
    "<method name='Ping'><arg type='s' direction='in'/></method>"
    "<method name='Any'><arg type='s' direction='in'/><arg type='s' direction='out'/></method>"
    "<property name='Stock' type='u' access='read'/>"
    "</interface></node>";

static GDBusInterfaceInfo *interface;
static GtDBusQueue *queue;
static GDBusConnection *client;
static GDBusConnection *service;
static WeftFuture *started;
static WeftFuture *ended;

static GVariant *
call (GDBusConnection *connection, const char *method, const char *argument, GError **error)
{
  g_auto (WeftCall) pending = WEFT_CALL_INIT;

  g_dbus_connection_call (connection,
                          service != NULL ? g_dbus_connection_get_unique_name (service) : NAME,
                          PATH, NAME, method, g_variant_new ("(s)", argument), NULL,
                          G_DBUS_CALL_FLAGS_NO_AUTO_START, G_MAXINT, WEFT_ASYNC (&pending));
  return g_dbus_connection_call_finish (connection, weft_call_wait (&pending), error);
}

static void
assert_reply (const char *method, const char *argument, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GVariant) reply = call (client, method, argument, &error);
  g_autofree char *text = NULL;

  g_assert_no_error (error);
  text = g_variant_print (reply, FALSE);
  g_assert_cmpstr (text, ==, expected);
}

static void
assert_call_fails (const char *method, const char *argument, GQuark domain, int code)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (call (client, method, argument, &error));
  g_assert_error (error, domain, code);
}

/* Runs on the mock's thread. */
static void
run_mock (GtDBusQueue *mock, gpointer heard)
{
  GDBusMethodInvocation *invocation;
  const char *item;

  invocation = gt_dbus_queue_assert_pop_message (mock, PATH, NAME, "Price", "(&s)", &item);
  g_assert_cmpstr (item, ==, "tea");
  g_dbus_method_invocation_return_value (invocation, g_variant_new ("(i)", 4));
  g_object_unref (invocation);

  invocation = gt_dbus_queue_assert_pop_message (mock, PATH, NAME, "Price", "(&s)", &item);
  g_dbus_method_invocation_return_error (invocation, G_DBUS_ERROR, G_DBUS_ERROR_ACCESS_DENIED,
                                         "No %s", item);
  g_object_unref (invocation);

  /* The third call gets its reply only after the caller has given up and made the fourth. */
  invocation = gt_dbus_queue_assert_pop_message (mock, PATH, NAME, "Price", "(&s)", &item);
  weft_future_set_result (heard, NULL);
  g_autoptr (GDBusMethodInvocation) last =
      gt_dbus_queue_assert_pop_message (mock, PATH, NAME, "Price", "(&s)", &item);
  g_dbus_method_invocation_return_value (invocation, g_variant_new ("(i)", 0));
  g_object_unref (invocation);

  g_dbus_connection_close_sync (g_dbus_method_invocation_get_connection (last), NULL, NULL);
  g_dbus_method_invocation_return_value (last, g_variant_new ("(i)", 0));
}

static void
expire_scope (WeftFuture *future, gpointer scope)
{
  weft_scope_set_timeout (scope, 10 * G_TIME_SPAN_MILLISECOND);
}

static void
test_calls_to_mock (void)
{
  g_autoptr (WeftFuture) heard = weft_future_new ();
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (GError) error = NULL;

  gt_dbus_queue_set_server_func (queue, run_mock, heard);

  assert_reply ("Price", "tea", "(4,)");
  assert_call_fails ("Price", "gold", G_DBUS_ERROR, G_DBUS_ERROR_ACCESS_DENIED);

  weft_scope_enter (&scope);
  weft_future_add_done_callback (heard, expire_scope, &scope, NULL);
  g_assert_null (call (client, "Price", "silence", &error));
  weft_scope_leave (&scope, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);

  assert_call_fails ("Price", "vanishing", G_DBUS_ERROR, G_DBUS_ERROR_NO_REPLY);
}

static GDBusConnection *
open_connection (void)
{
  g_auto (WeftCall) pending = WEFT_CALL_INIT;
  g_autoptr (GError) error = NULL;
  GDBusConnection *connection;

  g_dbus_connection_new_for_address (g_getenv ("DBUS_SESSION_BUS_ADDRESS"),
                                     G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                                         G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                                     NULL, WEFT_ASYNC (&pending));
  connection = g_dbus_connection_new_for_address_finish (weft_call_wait (&pending), &error);
  g_assert_no_error (error);

  return connection;
}

static gboolean
serve (GDBusMethodInvocation *invocation, gpointer data, GError **error)
{
  const char *request;

  if (g_dbus_method_invocation_get_property_info (invocation) != NULL)
    return weft_return_uint (12);

  g_variant_get (g_dbus_method_invocation_get_parameters (invocation), "(&s)", &request);

  if (g_str_equal (request, NAME))
    return weft_return_variant (g_variant_new_parsed ("{'Stock': <@u 11>}"));
  if (g_str_equal (request, "fail"))
    return test_fail ("sold out", error);
  if (g_str_equal (request, "int"))
    return weft_return_int (5);
  if (g_str_equal (request, "text"))
    return weft_return_string ("fine");
  if (g_str_equal (request, "bad text"))
    return weft_return_string ("\xff");
  if (g_str_equal (request, "object"))
    return weft_return_object (invocation);
  if (g_str_equal (request, "nothing"))
    return weft_yield (error);
  if (!g_str_equal (request, "wait"))
    return weft_return_variant (g_variant_new_parsed (request));

  weft_future_set_object (started, weft_task_get_current ());
  weft_sleep (WEFT_FOREVER, error);
  weft_future_set_result (ended, NULL);

  return FALSE;
}

static void
on_method (GDBusConnection *connection,
           const char *sender,
           const char *path,
           const char *interface_name,
           const char *method,
           GVariant *parameters,
           GDBusMethodInvocation *invocation,
           gpointer data)
{
  weft_dbus_serve (invocation, WEFT_DBUS_FLAGS_CANCEL_WITH_CALLER, serve, NULL, NULL);
}

static guint
start_service (void)
{
  static const GDBusInterfaceVTable vtable = { on_method };

  started = weft_future_new ();
  ended = weft_future_new ();
  service = open_connection ();

  return g_dbus_connection_register_object (service, PATH, interface, &vtable, NULL, NULL, NULL);
}

static void
stop_service (guint registration)
{
  g_dbus_connection_unregister_object (service, registration);
  g_dbus_connection_close_sync (service, NULL, NULL);
  g_clear_object (&service);
  g_clear_object (&started);
  g_clear_object (&ended);
  io_settle ();
}

static gboolean
call_and_wait (gpointer connection, GError **error)
{
  g_autoptr (GVariant) reply = call (connection, "Ping", "wait", error);

  return reply != NULL;
}

static void
test_results_become_replies (void)
{
  guint registration = start_service ();

  assert_reply ("Price", "(1,)", "(1,)");
  assert_reply ("Price", "2", "(2,)");
  assert_reply ("Price", "int", "(5,)");
  assert_reply ("Any", "text", "('fine',)");
  assert_reply ("Ping", "nothing", "()");
  assert_call_fails ("Price", "fail", G_IO_ERROR, G_IO_ERROR_FAILED);
  stop_service (registration);
}

static void
test_properties (void)
{
  guint registration = start_service ();
  g_auto (WeftCall) pending = WEFT_CALL_INIT;
  g_autoptr (GDBusProxy) proxy = NULL;
  g_autoptr (GVariant) cached = NULL;
  g_autoptr (GVariant) reply = NULL;
  g_autoptr (GVariant) expected = g_variant_new_parsed ("(<@u 12>,)");

  g_dbus_proxy_new (client, G_DBUS_PROXY_FLAGS_NONE, interface,
                    g_dbus_connection_get_unique_name (service), PATH, NAME, WEFT_ASYNC (&pending));
  proxy = g_dbus_proxy_new_finish (weft_call_wait (&pending), NULL);
  cached = g_dbus_proxy_get_cached_property (proxy, "Stock");
  g_assert_cmpuint (g_variant_get_uint32 (cached), ==, 11);

  g_dbus_proxy_call (proxy, "org.freedesktop.DBus.Properties.Get",
                     g_variant_new ("(ss)", NAME, "Stock"), G_DBUS_CALL_FLAGS_NONE, -1,
                     WEFT_ASYNC (&pending));
  reply = g_dbus_proxy_call_finish (proxy, weft_call_wait (&pending), NULL);
  g_assert_cmpvariant (reply, expected);

  weft_call_clear (&pending);
  g_clear_object (&proxy);
  stop_service (registration);
}

static void
test_wrong_result (void)
{
  const char *requests[] = { "nothing", "int", "(1, 2)", "object", "bad text" };
  GPtrArray *reports = test_capture_reports ();
  guint registration = start_service ();

  for (guint i = 0; i < G_N_ELEMENTS (requests); i++)
    assert_call_fails ("Any", requests[i], WEFT_ERROR, WEFT_ERROR_TYPE_MISMATCH);

  g_assert_cmpuint (reports->len, ==, G_N_ELEMENTS (requests));
  g_assert_cmpstr (reports->pdata[1], ==,
                   "Any: The D-Bus method Any replies with (s), but its result is i");
  stop_service (registration);
}

static void
test_unheard_failure_is_reported (void)
{
  GPtrArray *reports = test_capture_reports ();
  guint registration = start_service ();

  g_dbus_connection_call (client, g_dbus_connection_get_unique_name (service), PATH, NAME, "Ping",
                          g_variant_new ("(s)", "fail"), NULL, G_DBUS_CALL_FLAGS_NONE, -1, NULL,
                          NULL, NULL);
  assert_reply ("Ping", "nothing", "()");

  g_assert_cmpuint (reports->len, ==, 1);
  g_assert_cmpstr (reports->pdata[0], ==, "Ping: sold out");
  stop_service (registration);
}

static void
test_slow_method (void)
{
  guint registration = start_service ();
  g_autoptr (WeftTask) slow = weft_spawn (call_and_wait, client, NULL);

  io_await (started);
  assert_reply ("Price", "int", "(5,)");

  weft_future_cancel (weft_future_get_object (started, NULL));
  io_assert_fails (WEFT_FUTURE (slow), G_IO_ERROR, G_IO_ERROR_CANCELLED);
  stop_service (registration);
}

static void
test_leaving_cancels (void)
{
  /* The caller leaves before it is watched, and after; then the service's own connection closes. */
  for (int round = 0; round < 3; round++)
    {
      guint registration = start_service ();
      g_autoptr (GDBusConnection) caller = open_connection ();
      g_autoptr (WeftTask) waiting = weft_spawn (call_and_wait, caller, NULL);

      weft_future_mark_observed (WEFT_FUTURE (waiting));
      io_await (started);
      if (round == 1)
        weft_sleep (150 * G_TIME_SPAN_MILLISECOND, NULL);
      g_assert_false (weft_future_is_done (ended));

      g_dbus_connection_close_sync (round < 2 ? caller : service, NULL, NULL);
      io_await (ended);
      g_assert_false (weft_await (WEFT_FUTURE (waiting), NULL));
      g_dbus_connection_close_sync (caller, NULL, NULL);
      stop_service (registration);
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (GDBusNodeInfo) node = g_dbus_node_info_new_for_xml (description, NULL);
  g_autoptr (GError) error = NULL;
  int status;

  io_test_init (&argc, &argv);

  interface = node->interfaces[0];
  queue = gt_dbus_queue_new ();
  gt_dbus_queue_connect (queue, &error);
  g_assert_no_error (error);
  gt_dbus_queue_own_name (queue, NAME);
  gt_dbus_queue_export_object (queue, PATH, interface, &error);
  g_assert_no_error (error);
  client = gt_dbus_queue_get_client_connection (queue);

  test_add_task ("/dbus/call/reply-error-silence-and-vanishing", WEFT_CLOCK_REAL,
                 test_calls_to_mock);
  test_add_task ("/dbus/serve/results-become-replies", WEFT_CLOCK_REAL,
                 test_results_become_replies);
  test_add_task ("/dbus/serve/properties", WEFT_CLOCK_REAL, test_properties);
  test_add_task ("/dbus/serve/wrong-result-is-an-error-reply", WEFT_CLOCK_REAL, test_wrong_result);
  test_add_task ("/dbus/serve/unheard-failure-is-reported", WEFT_CLOCK_REAL,
                 test_unheard_failure_is_reported);
  test_add_task ("/dbus/serve/slow-method-holds-up-no-other", WEFT_CLOCK_REAL, test_slow_method);
  test_add_task ("/dbus/serve/leaving-cancels-the-task", WEFT_CLOCK_REAL, test_leaving_cancels);
  status = g_test_run ();

  gt_dbus_queue_disconnect (queue, TRUE);
  gt_dbus_queue_free (queue);

  return status;
}
