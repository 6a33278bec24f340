/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What happens when the system has no more threads, processes, descriptors or disk space. */

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "test-files.h"

#define NOBODY 65534
#define MEBIBYTE (1 << 20)

static const char *const true_argv[] = { "true", NULL };
static gboolean has_own_mounts;

static rlim_t
set_limit (int resource, rlim_t value)
{
  struct rlimit limit;
  rlim_t before;

  g_assert_no_errno (getrlimit (resource, &limit));
  before = limit.rlim_cur;
  limit.rlim_cur = value;
  g_assert_no_errno (setrlimit (resource, &limit));

  return before;
}

static gboolean
succeed (gpointer data, GError **error)
{
  return TRUE;
}

static GVariant *
echo (GVariant *argument, gpointer data, GError **error)
{
  return g_variant_ref (argument);
}

static void
test_local_no_threads_or_processes (void)
{
  g_autoptr (WeftExecutor) fresh = weft_thread_pool_new (4);
  g_autoptr (WeftExecutor) started = weft_thread_pool_new (4);
  g_autoptr (WeftExecutor) processes = weft_process_pool_new (NULL, 1);
  g_autoptr (GPtrArray) jobs = NULL;
  gboolean root = getuid () == 0;
  Gate gate = { 0 };
  rlim_t before;

  /* Each of these leaves a thread, so that it is the process that cannot be had. */
  assert_succeeds (weft_run_in_executor (started, succeed, NULL, NULL));
  assert_succeeds (weft_run_command_future (true_argv, WEFT_FOREVER));
  assert_fails (weft_run_in_executor (processes, succeed, NULL, NULL), G_IO_ERROR,
                G_IO_ERROR_NOT_SUPPORTED);

  /* The limit does not bind root. */
  if (root && setresuid (NOBODY, NOBODY, 0) < 0)
    {
      g_test_skip ("There is no other user to become");
      return;
    }

  before = set_limit (RLIMIT_NPROC, 0);
  assert_fails (weft_run_in_executor (fresh, succeed, NULL, NULL), WEFT_ERROR,
                WEFT_ERROR_NO_RESOURCES);
  assert_fails (weft_executor_call (processes, "echo", NULL), WEFT_ERROR, WEFT_ERROR_NO_RESOURCES);
  assert_fails (weft_run_command_future (true_argv, WEFT_FOREVER), WEFT_ERROR,
                WEFT_ERROR_NO_RESOURCES);

  jobs = gate_fill (&gate, started, 4);
  gate_await_arrivals (&gate, 1);
  gate_release (&gate, jobs);
  g_assert_cmpuint (weft_pool_get_n_workers (WEFT_POOL (started)), ==, 1);

  set_limit (RLIMIT_NPROC, before);
  if (root)
    g_assert_no_errno (setresuid (0, 0, 0));
  prctl (PR_SET_DUMPABLE, 1);

  assert_succeeds (weft_run_in_executor (fresh, succeed, NULL, NULL));
  assert_succeeds (weft_executor_call (processes, "echo", NULL));
  assert_succeeds (weft_executor_close (processes));
}

/* Awaits and drops @future, which may fail only for want of descriptors. */
static gboolean
finds_descriptors (WeftFuture *future)
{
  g_autoptr (GError) error = NULL;

  if (weft_await_take (future, NULL, &error))
    return TRUE;

  if (!g_error_matches (error, WEFT_ERROR, WEFT_ERROR_NO_RESOURCES))
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TOO_MANY_OPEN_FILES);

  return FALSE;
}

/* One more descriptor is allowed in each round, so that every step of each operation runs out. */
static void
test_local_no_descriptors (void)
{
  g_autoptr (GBytes) bytes = g_bytes_new ("new", 3);
  int lowest_free = open ("/dev/null", O_RDONLY);
  guint successes = 0;

  close (lowest_free);
  test_write_file ("file", "old");

  for (int room = 0; successes < 6; room++)
    {
      g_autoptr (WeftWalk) walk = weft_walk_new (test_file ("."), WEFT_WALK_NONE);
      g_autoptr (WeftExecutor) processes = weft_process_pool_new (NULL, 1);
      rlim_t before = set_limit (RLIMIT_NOFILE, lowest_free + room);

      successes = finds_descriptors (weft_file_load_future (test_file ("file")));
      successes +=
          finds_descriptors (weft_file_save_future (test_file ("file"), bytes, G_FILE_CREATE_NONE));
      successes += finds_descriptors (
          weft_file_copy_future (test_file ("file"), test_file ("copy"), WEFT_COPY_OVERWRITE));
      successes += finds_descriptors (weft_walk_next_future (walk));
      successes += finds_descriptors (weft_run_command_future (true_argv, WEFT_FOREVER));
      successes += finds_descriptors (weft_executor_call (processes, "echo", NULL));
      assert_succeeds (weft_executor_close (processes));

      set_limit (RLIMIT_NOFILE, before);
      g_assert_true (room > 0 || successes == 0);
      g_assert_cmpint (room, <, 40);
    }

  test_assert_listing (".", "copy file");
}

static void
assert_writes_fail (GIOErrorEnum code)
{
  g_autoptr (GBytes) large = g_bytes_new_take (g_malloc0 (2 * MEBIBYTE), 2 * MEBIBYTE);

  assert_fails (weft_file_save_future (test_file ("disk/old"), large, G_FILE_CREATE_NONE),
                G_IO_ERROR, code);
  assert_fails (weft_file_save_future (test_file ("disk/new"), large, G_FILE_CREATE_NONE),
                G_IO_ERROR, code);
  assert_fails (
      weft_file_copy_future (test_file ("large"), test_file ("disk/old"), WEFT_COPY_OVERWRITE),
      G_IO_ERROR, code);
  test_assert_contents ("disk/old", "old");
  test_assert_listing ("disk", "old");
}

static void
make_files (void)
{
  g_autofree char *text = g_strnfill (2 * MEBIBYTE, 'x');

  test_write_file ("large", text);
  test_write_file ("disk/old", "old");
}

static void
test_full_disk_leaves_old_file (void)
{
  g_assert_no_errno (g_mkdir_with_parents ("disk", 0755));
  if (!has_own_mounts || mount ("none", "disk", "tmpfs", 0, "size=1m") < 0)
    {
      g_test_skip ("A small file system cannot be mounted");
      return;
    }

  make_files ();
  assert_writes_fail (G_IO_ERROR_NO_SPACE);
  g_assert_no_errno (umount2 ("disk", MNT_DETACH));
}

static void
test_size_limit_leaves_old_file (void)
{
  rlim_t before;

  make_files ();
  signal (SIGXFSZ, SIG_IGN);
  before = set_limit (RLIMIT_FSIZE, MEBIBYTE);
  assert_writes_fail (g_io_error_from_errno (EFBIG));
  set_limit (RLIMIT_FSIZE, before);
}

int
main (int argc, char **argv)
{
  weft_register_job ("echo", NULL, echo, NULL, NULL);
  if (weft_is_worker ())
    return weft_run_worker ();

  /* Mounts in this namespace are seen by no other process, and end with this one. */
  has_own_mounts =
      unshare (CLONE_NEWNS) == 0 && mount ("none", "/", "none", MS_REC | MS_PRIVATE, NULL) == 0;

  g_test_init (&argc, &argv, NULL);

  add_for_local ("caps/no-threads-or-processes", test_local_no_threads_or_processes);
  add_for_local ("caps/no-descriptors", test_local_no_descriptors);
  add_for_both ("caps/full-disk-leaves-old-file", test_full_disk_leaves_old_file);
  add_for_both ("caps/size-limit-leaves-old-file", test_size_limit_leaves_old_file);

  return g_test_run ();
}
