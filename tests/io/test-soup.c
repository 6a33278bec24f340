/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* libsoup through WeftCall and WeftStream, against a libsoup server on the loopback interface. */

#include <libsoup/soup.h>

#include "io-support.h"

static SoupServer *server;
static SoupSession *session;
static GUri *base;
static WeftFuture *held; /* the request that the server has not finished answering */

static void
append (SoupServerMessage *message, const char *text)
{
  soup_message_body_append (soup_server_message_get_response_body (message), SOUP_MEMORY_COPY, text,
                            strlen (text));
  soup_server_message_unpause (message);
}

static void
on_request (SoupServer *self,
            SoupServerMessage *message,
            const char *path,
            GHashTable *query,
            gpointer data)
{
  SoupMessageHeaders *headers = soup_server_message_get_response_headers (message);

  soup_server_message_set_status (message, SOUP_STATUS_OK, NULL);

  if (g_str_equal (path, "/quick"))
    {
      soup_server_message_set_response (message, "text/plain", SOUP_MEMORY_STATIC, "quick", 5);
      return;
    }

  if (g_str_equal (path, "/sized"))
    soup_message_headers_set_content_length (headers, 1000);
  else
    soup_message_headers_set_encoding (headers, SOUP_ENCODING_CHUNKED);

  if (g_str_equal (path, "/slow"))
    soup_server_message_pause (message);
  weft_future_set_object (held, message);
}

/* libsoup 3.2 never releases the sockets that it accepts. Holding on to them keeps that, and nothing
 * else, from the leak checker. */
static void
on_request_started (SoupServer *self, SoupServerMessage *message, gpointer data)
{
  static GSList *volatile accepted;

  accepted = g_slist_prepend (accepted, g_object_ref (soup_server_message_get_socket (message)));
}

static void
start (GTlsCertificate *certificate)
{
  g_autoptr (GSocket) listener = io_listen ();
  g_autoptr (GSocketAddress) address = g_socket_get_local_address (listener, NULL);
  g_autoptr (GError) error = NULL;

  held = weft_future_new ();
  session = soup_session_new ();
  soup_session_set_proxy_resolver (session, NULL);
  server = soup_server_new ("tls-certificate", certificate, NULL);
  g_signal_connect (server, "request-started", G_CALLBACK (on_request_started), NULL);
  soup_server_add_handler (server, NULL, on_request, NULL, NULL);
  soup_server_listen_socket (server, listener, certificate != NULL ? SOUP_SERVER_LISTEN_HTTPS : 0,
                             &error);
  g_assert_no_error (error);

  base = g_uri_build (SOUP_HTTP_URI_FLAGS, certificate != NULL ? "https" : "http", NULL,
                      "127.0.0.1", g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (address)),
                      "/", NULL, NULL);
}

static void
stop (void)
{
  soup_session_abort (session);
  soup_server_disconnect (server);
  io_settle ();
  g_clear_object (&held);
  g_clear_object (&session);
  g_clear_object (&server);
  g_clear_pointer (&base, g_uri_unref);
  io_settle ();
}

static SoupMessage *
new_request (const char *path)
{
  g_autoptr (GUri) uri = g_uri_parse_relative (base, path, SOUP_HTTP_URI_FLAGS, NULL);

  return soup_message_new_from_uri (SOUP_METHOD_GET, uri);
}

static GBytes *
fetch (const char *path, GError **error)
{
  g_autoptr (SoupMessage) request = new_request (path);
  g_auto (WeftCall) call = WEFT_CALL_INIT;

  soup_session_send_and_read_async (session, request, G_PRIORITY_DEFAULT, WEFT_ASYNC (&call));
  return soup_session_send_and_read_finish (session, weft_call_wait (&call), error);
}

static WeftStream *
open_body (const char *path, SoupServerMessage **message)
{
  g_autoptr (SoupMessage) request = new_request (path);
  g_auto (WeftCall) call = WEFT_CALL_INIT;
  g_autoptr (GInputStream) body = NULL;
  g_autoptr (GError) error = NULL;

  soup_session_send_async (session, request, G_PRIORITY_DEFAULT, WEFT_ASYNC (&call));
  body = soup_session_send_finish (session, weft_call_wait (&call), &error);
  g_assert_no_error (error);
  *message = weft_future_get_object (held, NULL);

  return weft_stream_new_for_streams (body, NULL);
}

static void
expire_scope (WeftFuture *future, gpointer scope)
{
  weft_scope_set_timeout (scope, 10 * G_TIME_SPAN_MILLISECOND);
}

static void
test_slow_reply (void)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (GError) error = NULL;

  start (NULL);
  weft_scope_enter (&scope);
  weft_future_add_done_callback (held, expire_scope, &scope, NULL);
  g_assert_null (fetch ("/slow", &error));
  weft_scope_leave (&scope, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);

  io_assert_bytes (fetch ("/quick", NULL), "quick");
  stop ();
}

static void
test_chunked_reply (void)
{
  SoupServerMessage *message;
  WeftFuture *cancelled;
  WeftStream *stream;

  start (NULL);
  stream = open_body ("/chunked", &message);
  append (message, "one\ntw");
  io_assert_line (stream, "one");

  cancelled = weft_stream_read_line_future (stream);
  io_settle ();
  weft_future_cancel (cancelled);
  io_assert_fails (cancelled, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  append (message, "o\n");
  soup_message_body_complete (soup_server_message_get_response_body (message));
  io_assert_line (stream, "two");
  io_assert_line (stream, NULL);

  g_assert_true (weft_stream_close (stream, NULL));
  g_object_unref (cancelled);
  g_object_unref (stream);
  stop ();
}

static void
test_dropped_reply (void)
{
  g_autoptr (GError) error = NULL;
  SoupServerMessage *message;
  WeftStream *stream;

  start (NULL);
  stream = open_body ("/sized", &message);
  append (message, "one\nhalf");
  io_assert_line (stream, "one");
  g_socket_shutdown (soup_server_message_get_socket (message), TRUE, TRUE, NULL);

  g_assert_null (weft_stream_read_line (stream, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT);
  io_assert_bytes (weft_stream_take_buffered (stream), "half");

  weft_stream_close (stream, NULL);
  g_object_unref (stream);
  stop ();
}

static void
trust_database (GSocketClient *client,
                GSocketClientEvent event,
                GSocketConnectable *address,
                GIOStream *connection,
                gpointer database)
{
  if (event == G_SOCKET_CLIENT_TLS_HANDSHAKING)
    g_tls_connection_set_database (G_TLS_CONNECTION (connection), database);
}

static void
test_https (void)
{
  g_autoptr (GTlsCertificate) certificate = io_load_certificate ();
  g_autoptr (GTlsDatabase) database = NULL;
  g_autoptr (GSocketClient) client = g_socket_client_new ();
  g_autoptr (GSocketConnectable) address = NULL;
  g_autoptr (WeftStream) stream = NULL;
  g_autoptr (GError) error = NULL;

  if (certificate == NULL)
    return;

  start (certificate);
  database = io_load_database ();
  address = g_network_address_new ("127.0.0.1", g_uri_get_port (base));
  g_socket_client_set_tls (client, TRUE);
  g_assert_null (weft_connect (address, client, &error));
  test_assert_error (error, G_TLS_ERROR, G_TLS_ERROR_BAD_CERTIFICATE);

  g_signal_connect (client, "event", G_CALLBACK (trust_database), database);
  stream = weft_connect (address, client, &error);
  g_assert_no_error (error);
  io_write (stream, "GET /quick HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n");
  io_assert_line (stream, "HTTP/1.1 200 OK");
  weft_stream_close (stream, NULL);

  soup_session_set_tls_database (session, database);
  io_assert_bytes (fetch ("/quick", NULL), "quick");
  stop ();
}

int
main (int argc, char **argv)
{
  io_test_init (&argc, &argv);

  test_add_task ("/soup/slow-reply-times-out", WEFT_CLOCK_REAL, test_slow_reply);
  test_add_task ("/soup/chunked-reply-is-read-as-it-comes", WEFT_CLOCK_REAL, test_chunked_reply);
  test_add_task ("/soup/dropped-reply-fails-and-keeps-its-bytes", WEFT_CLOCK_REAL,
                 test_dropped_reply);
  test_add_task ("/soup/https", WEFT_CLOCK_REAL, test_https);

  return g_test_run ();
}
