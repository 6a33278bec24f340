/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Not linked to the library, so that it can look at the process before and after loading it. */

#include <dlfcn.h>
#include <gio/gio.h>

static guint
count_entries (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (folder) != NULL)
    count++;

  return count;
}

static void
test_nothing_exists_before_first_use (gconstpointer path)
{
  guint threads, descriptors;
  gpointer (*get_loop) (void);
  void *library;

  if (!g_file_test ("/proc/self/task", G_FILE_TEST_IS_DIR))
    {
      g_test_skip ("There is no /proc to count in");
      return;
    }

  threads = count_entries ("/proc/self/task");
  descriptors = count_entries ("/proc/self/fd");

  g_assert_null (dlopen (path, RTLD_NOW | RTLD_NOLOAD));
  library = dlopen (path, RTLD_NOW);
  g_assert_cmpstr (dlerror (), ==, NULL);
  g_assert_cmpuint (count_entries ("/proc/self/task"), ==, threads);
  g_assert_cmpuint (count_entries ("/proc/self/fd"), ==, descriptors);

  /* A loop brings descriptors, which shows that the count can move, but still no thread. */
  get_loop = dlsym (library, "weft_loop_get_current");
  g_assert_nonnull (get_loop ());
  g_assert_cmpuint (count_entries ("/proc/self/task"), ==, threads);
  g_assert_cmpuint (count_entries ("/proc/self/fd"), >, descriptors);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_assert_cmpint (argc, ==, 2);

  g_test_add_data_func ("/load/nothing-exists-before-first-use", argv[1],
                        test_nothing_exists_before_first_use);

  return g_test_run ();
}
