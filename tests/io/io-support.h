/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "test-support.h"

/* g_test_init(), in a process that uses no proxy. */
void io_test_init (int *argc, char ***argv);

/* The two ends of a Unix socket. */
void io_open_sockets (GSocket **one, GSocket **other);
WeftStream *io_wrap_socket (GSocket *socket);

/* A listener on a free port of the loopback interface. */
GSocket *io_listen (void);
WeftStream *io_connect (GSocket *listener);

/* The certificate that the build made for localhost, and a database that trusts it. Each gives NULL,
 * having skipped the test, if there is no TLS. */
GTlsCertificate *io_load_certificate (void);
GTlsDatabase *io_load_database (void);

/* These await. */
void io_await (gpointer future);
void io_assert_fails (WeftFuture *future, GQuark domain, int code);
void io_write (WeftStream *stream, const char *text);
void io_assert_line (WeftStream *stream, const char *expected);

/* Lets the loop look at its descriptors and run what they wake. */
void io_settle (void);

/* Takes @bytes. */
void io_assert_bytes (GBytes *bytes, const char *expected);

GBytes *io_random_bytes (gsize size);

/* Lowers the limit on descriptors and uses up what is left, until the next call. */
void io_exhaust_descriptors (void);
void io_restore_descriptors (void);

/* Fails unless the context, run by the caller, comes to rest. */
void io_assert_goes_idle (void);
