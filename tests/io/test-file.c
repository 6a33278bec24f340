/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "test-files.h"

#define LARGE (48 << 20)

static WeftFuture *
save_text (const char *path, const char *text, GFileCreateFlags flags)
{
  g_autoptr (GBytes) bytes = g_bytes_new (text, strlen (text));

  return weft_file_save_future (test_file (path), bytes, flags);
}

static WeftFuture *
copy (const char *from, const char *to, WeftCopyFlags flags)
{
  return weft_file_copy_future (test_file (from), test_file (to), flags);
}

static GStatBuf
examine (const char *path)
{
  GStatBuf info;

  g_assert_no_errno (g_stat (path, &info));

  return info;
}

static void
make_obstacles (void)
{
  test_write_file ("plain", "plain");
  test_write_file ("folder/inner", "");
  test_write_file ("secret", "secret");
  test_write_file ("locked/inner", "");
  g_assert_no_errno (g_chmod ("secret", 0));
  g_assert_no_errno (g_chmod ("locked", 0));
  g_assert_no_errno (symlink ("loop", "loop"));
}

/* Checks that @future fails as GIO's own call has, with @expected. */
static void
assert_fails_like (WeftFuture *future, GError **expected)
{
  g_assert_nonnull (*expected);
  assert_fails (future, (*expected)->domain, (*expected)->code);
  g_clear_error (expected);
}

static void
test_contents_survive_save_copy_and_load (void)
{
  static const gsize sizes[] = { 0, 1, 4096, 8191, 8192, 8193, 4 << 20, (9 << 20) + 1 };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      guint8 *data = g_malloc (sizes[i]);
      g_autoptr (GBytes) saved = g_bytes_new_take (data, sizes[i]);
      g_autoptr (GBytes) loaded = NULL;

      for (gsize j = 0; j < sizes[i]; j++)
        data[j] = j % 251;

      g_assert_true (weft_file_save (test_file ("caf\xe9 %s"), saved, G_FILE_CREATE_NONE, NULL));
      g_assert_true (
          weft_file_copy (test_file ("caf\xe9 %s"), test_file ("copy"), WEFT_COPY_OVERWRITE, NULL));
      loaded = weft_file_load (test_file ("copy"), NULL);
      g_assert_true (g_bytes_equal (saved, loaded));
      g_assert_cmpint (((const guint8 *) g_bytes_get_data (loaded, NULL))[sizes[i]], ==, '\0');
    }

  test_assert_listing (".", "caf\xe9 %s copy");
}

static void
test_load_fails_as_gio_does (void)
{
  static const char *const paths[] = { "absent\xff",   "folder", "secret",
                                       "locked/inner", "loop",   "plain/inner" };
  GError *expected = NULL;

  make_obstacles ();
  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_file_load_bytes (test_file (paths[i]), NULL, NULL, &expected);
      assert_fails_like (weft_file_load_future (test_file (paths[i])), &expected);
    }
}

static void
test_load_keeps_to_limit (void)
{
  test_write_file ("five", "12345");

  assert_succeeds (weft_file_load_limited_future (test_file ("five"), 5));
  assert_succeeds (weft_file_load_limited_future (test_file ("/dev/null"), 0));
  assert_fails_saying (weft_file_load_limited_future (test_file ("five"), 4), WEFT_ERROR,
                       WEFT_ERROR_TOO_LARGE, "*five*");
  assert_fails (weft_file_load_limited_future (test_file ("/dev/zero"), 100000), WEFT_ERROR,
                WEFT_ERROR_TOO_LARGE);
}

static void
test_load_reads_file_of_unknown_size (void)
{
  g_autoptr (GBytes) bytes = weft_file_load (test_file ("/proc/version"), NULL);

  test_assert_contents ("/proc/version", g_bytes_get_data (bytes, NULL));
}

static void
test_local_load_from_fifo_can_be_cancelled (void)
{
  g_autoptr (WeftFuture) fed = NULL;
  WeftFuture *starved;
  int fd;

  g_assert_no_errno (mkfifo ("fifo", 0600));
  starved = weft_file_load_future (test_file ("fifo"));
  weft_sleep (10 * G_TIME_SPAN_MILLISECOND, NULL);
  weft_future_cancel (starved);
  assert_fails (starved, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  fed = weft_file_load_future (test_file ("fifo"));
  fd = open ("fifo", O_WRONLY | O_CLOEXEC);
  g_assert_cmpint (write (fd, "late", 4), ==, 4);
  close (fd);
  g_assert_true (weft_await (fed, NULL));
  g_assert_cmpstr (g_bytes_get_data (weft_future_get_bytes (fed, NULL), NULL), ==, "late");
}

static void
test_save_fails_as_gio_does (void)
{
  static const char *const paths[] = { "absent/new", "folder", "secret",
                                       "locked/new", "loop",   "plain/new" };
  GError *expected = NULL;

  make_obstacles ();
  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_file_replace_contents (test_file (paths[i]), "", 0, NULL, FALSE, G_FILE_CREATE_NONE, NULL,
                               NULL, &expected);
      assert_fails_like (save_text (paths[i], "new", G_FILE_CREATE_NONE), &expected);
    }

  test_assert_listing (".", "folder locked loop plain secret");
}

static void
test_save_keeps_mode_and_link (void)
{
  test_write_file ("folder/real", "old");
  g_assert_no_errno (g_chmod ("folder/real", 0751));
  g_assert_no_errno (symlink ("real", "folder/link"));
  g_assert_no_errno (symlink ("folder/later", "dangling"));

  assert_succeeds (save_text ("folder/link", "new", G_FILE_CREATE_NONE));
  assert_succeeds (save_text ("dangling", "made", G_FILE_CREATE_NONE));
  test_assert_contents ("folder/real", "new");
  test_assert_contents ("folder/later", "made");
  g_assert_cmpint (examine ("folder/real").st_mode & 07777, ==, 0751);
  g_assert_cmpint (examine ("folder/later").st_mode & 07777, ==, 0644);

  assert_succeeds (
      save_text ("folder/link", "own", G_FILE_CREATE_REPLACE_DESTINATION | G_FILE_CREATE_PRIVATE));
  test_assert_contents ("folder/real", "new");
  g_assert_cmpint (examine ("folder/link").st_mode & 07777, ==, 0600);
}

static void
test_save_works_where_draft_cannot (void)
{
  test_write_file ("immovable", "old");
  test_write_file ("folder/other", "");
  g_assert_no_errno (symlink ("../immovable", "folder/up"));

  assert_succeeds (save_text ("immovable", "new", G_FILE_CREATE_NONE));
  test_assert_contents ("immovable", "new");
  assert_succeeds (save_text ("folder/up", "newer", G_FILE_CREATE_NONE));
  test_assert_contents ("immovable", "newer");
  test_assert_listing (".", "folder immovable");
}

static void
test_local_save_keeps_extended_attributes (void)
{
  char value[8] = "";

  test_write_file ("tagged", "old");
  if (setxattr ("tagged", "user.tag", "red", 3, 0) < 0)
    {
      g_test_skip ("The file system has no extended attributes");
      return;
    }

  assert_succeeds (save_text ("tagged", "new", G_FILE_CREATE_NONE));
  g_assert_cmpint (getxattr ("tagged", "user.tag", value, sizeof value), ==, 3);
  g_assert_cmpstr (value, ==, "red");
}

static void
test_local_save_refuses_special_file (void)
{
  g_assert_no_errno (mkfifo ("fifo", 0600));
  assert_fails (save_text ("fifo", "new", G_FILE_CREATE_NONE), G_IO_ERROR,
                G_IO_ERROR_NOT_REGULAR_FILE);
}

static void
test_local_save_takes_longest_name (void)
{
  g_autofree char *name = g_strnfill (255, 'n');

  assert_succeeds (save_text (name, "long", G_FILE_CREATE_NONE));
  test_assert_contents (name, "long");
}

/* Wherever the request finds the job, the outcome and the file must agree. */
static void
test_cancelled_write_leaves_old_file (void)
{
  g_autoptr (GBytes) large = g_bytes_new_take (g_malloc0 (LARGE), LARGE);

  test_write_file ("large", "");
  g_assert_no_errno (truncate ("large", LARGE));

  for (int i = 0; i < 16; i++)
    {
      gboolean exists = i & 1;
      g_autoptr (WeftFuture) job = NULL;

      g_unlink ("target");
      if (exists)
        test_write_file ("target", "old");

      job = i & 2 ? copy ("large", "target", WEFT_COPY_OVERWRITE)
                  : weft_file_save_future (test_file ("target"), large, G_FILE_CREATE_NONE);
      g_usleep (i / 4 * 1000);
      weft_future_cancel (job);

      if (weft_await (job, NULL))
        {
          g_assert_cmpint (examine ("target").st_size, ==, LARGE);
          continue;
        }

      g_assert_true (weft_future_is_cancelled (job));
      test_assert_contents ("target", exists ? "old" : NULL);
      test_assert_listing (".", exists ? "large target" : "large");
    }
}

static void
test_local_cancelled_task_starts_nothing (void)
{
  g_autoptr (GBytes) bytes = g_bytes_new ("new", 3);
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  GError *error = NULL;

  weft_scope_enter (&scope);
  weft_scope_cancel (&scope);
  g_assert_false (weft_file_save (test_file ("new"), bytes, G_FILE_CREATE_NONE, &error));
  test_assert_cancelled (error);
  weft_scope_leave (&scope, NULL);
  test_assert_listing (".", "");
}

static void
test_copy_fails_as_gio_does (void)
{
  static const struct
  {
    const char *from;
    const char *to;
    gboolean overwrite;
  } cases[] = {
    { "absent", "new" },       { "secret", "new" },         { "folder", "new" },
    { "folder", "plain" },     { "folder", "plain", TRUE }, { "folder", "locked", TRUE },
    { "plain", "secret" },     { "plain", "folder" },       { "plain", "folder", TRUE },
    { "plain", "absent/new" }, { "plain", "locked/new" },   { "/dev/null", "new" },
    { "plain", "fifo" },
  };
  GError *expected = NULL;

  make_obstacles ();
  g_assert_no_errno (mkfifo ("fifo", 0600));
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_file_copy (test_file (cases[i].from), test_file (cases[i].to),
                   cases[i].overwrite ? G_FILE_COPY_OVERWRITE : G_FILE_COPY_NONE, NULL, NULL, NULL,
                   &expected);
      assert_fails_like (copy (cases[i].from, cases[i].to,
                               cases[i].overwrite ? WEFT_COPY_OVERWRITE : WEFT_COPY_NONE),
                         &expected);
    }

  assert_fails (copy ("plain", "fifo", WEFT_COPY_OVERWRITE), G_IO_ERROR,
                G_IO_ERROR_NOT_REGULAR_FILE);
  test_assert_listing (".", "fifo folder locked loop plain secret");
}

static void
test_copy_keeps_mode_and_time (void)
{
  test_write_file ("script", "text");
  g_assert_no_errno (g_chmod ("script", 0750));
  g_assert_no_errno (utimensat (AT_FDCWD, "script", (struct timespec[]){ { 1000 }, { 1000 } }, 0));

  assert_succeeds (copy ("script", "copy", WEFT_COPY_NONE));
  g_assert_cmpint (examine ("copy").st_mode & 07777, ==, 0750);
  g_assert_cmpint (examine ("copy").st_mtime, ==, 1000);

  assert_succeeds (copy ("script", "script", WEFT_COPY_OVERWRITE));
  test_assert_contents ("script", "text");
}

static void
test_local_copy_reads_what_kernel_cannot_copy (void)
{
  g_autofree char *version = NULL;

  assert_succeeds (copy ("/proc/version", "version", WEFT_COPY_NONE));
  g_assert_true (g_file_get_contents ("/proc/version", &version, NULL, NULL));
  test_assert_contents ("version", version);
}

static void
test_copy_reports_progress (void)
{
  gboolean seen_midway = FALSE;

  test_write_file ("large", "");
  g_assert_no_errno (truncate ("large", LARGE));

  /* On a busy machine a whole copy can pass between two looks. */
  while (!seen_midway)
    {
      WeftFuture *job = copy ("large", "copy", WEFT_COPY_NONE);

      for (double last = 0, now; last < 1 && !weft_future_is_done (job); last = now)
        {
          g_usleep (50);
          now = weft_future_get_progress (job);
          g_assert_cmpfloat (now, >=, last);
          seen_midway |= now > 0 && now < 1;
        }

      assert_succeeds (job);
      g_unlink ("copy");
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  add_for_both ("file/contents-survive-save-copy-and-load",
                test_contents_survive_save_copy_and_load);
  add_for_both ("file/load-fails-as-gio-does", test_load_fails_as_gio_does);
  add_for_both ("file/load-keeps-to-limit", test_load_keeps_to_limit);
  add_for_both ("file/load-reads-file-of-unknown-size", test_load_reads_file_of_unknown_size);
  add_for_local ("file/load-from-fifo-can-be-cancelled",
                 test_local_load_from_fifo_can_be_cancelled);
  add_for_both ("file/save-fails-as-gio-does", test_save_fails_as_gio_does);
  add_for_both ("file/save-keeps-mode-and-link", test_save_keeps_mode_and_link);
  add_for_both ("file/save-works-where-draft-cannot", test_save_works_where_draft_cannot);
  add_for_local ("file/save-keeps-extended-attributes", test_local_save_keeps_extended_attributes);
  add_for_local ("file/save-refuses-special-file", test_local_save_refuses_special_file);
  add_for_local ("file/save-takes-longest-name", test_local_save_takes_longest_name);
  add_for_both ("file/cancelled-write-leaves-old-file", test_cancelled_write_leaves_old_file);
  add_for_local ("file/cancelled-task-starts-nothing", test_local_cancelled_task_starts_nothing);
  add_for_both ("file/copy-fails-as-gio-does", test_copy_fails_as_gio_does);
  add_for_both ("file/copy-keeps-mode-and-time", test_copy_keeps_mode_and_time);
  add_for_local ("file/copy-reads-what-kernel-cannot-copy",
                 test_local_copy_reads_what_kernel_cannot_copy);
  add_for_both ("file/copy-reports-progress", test_copy_reports_progress);

  return g_test_run ();
}
