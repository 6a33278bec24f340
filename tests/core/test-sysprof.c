/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Stands in for the profiler, which hands a program a ring buffer over a socket. */

#include <sys/mman.h>
#include <sys/socket.h>

#include <gio/gunixconnection.h>

#include "test-support.h"

#define RING_PAGES 16

static gboolean
marked_body (gpointer data, GError **error)
{
  return TRUE;
}

static void
test_step_is_marked (void)
{
  guint32 page = sysconf (_SC_PAGESIZE);
  gsize size = (gsize) page * (RING_PAGES + 1);
  int ring_fd = memfd_create ("ring", MFD_CLOEXEC);
  g_autoptr (GSocketConnection) connection = NULL;
  g_autoptr (GSocket) control = NULL;
  g_autofree char *number = NULL;
  guint32 *ring;
  int fds[2];

  g_assert_no_errno (ftruncate (ring_fd, size));
  ring = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ring_fd, 0);
  g_assert_true (ring != MAP_FAILED);

  /* After the head and the tail come the offset and the length of the ring. */
  ring[2] = page;
  ring[3] = page * RING_PAGES;

  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, fds));
  control = g_socket_new_from_fd (fds[0], NULL);
  connection = g_socket_connection_factory_create_connection (control);
  g_assert_true (g_unix_connection_send_fd (G_UNIX_CONNECTION (connection), ring_fd, NULL, NULL));
  number = g_strdup_printf ("%d", fds[1]);
  g_setenv ("SYSPROF_CONTROL_FD", number, TRUE);

  weft_spawn_detached (marked_body, NULL, NULL);
  test_drain ();
  g_assert_nonnull (memmem (ring, size, "Weft", sizeof "Weft"));
  g_assert_nonnull (memmem (ring, size, "marked_body", sizeof "marked_body"));
  g_assert_nonnull (memmem (ring, size, "test-sysprof.c:", strlen ("test-sysprof.c:")));
  g_assert_true (weft_loop_close (weft_loop_get_current (), WEFT_FOREVER, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/sysprof/step-is-marked", test_step_is_marked);

  return g_test_run ();
}
