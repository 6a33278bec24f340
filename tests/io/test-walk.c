/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "test-files.h"

#define MANY 2500

static WeftWalk *
walk_sorted (WeftWalkFlags flags)
{
  return weft_walk_new (test_file ("."), flags | WEFT_WALK_SORTED);
}

/* Takes @walk. A link is marked with "@", a folder with "/" and a failure with "!". */
static void
assert_walk (WeftWalk *walk, const char *expected)
{
  GError *error = NULL;
  WeftFileEntry *entry;

  while ((entry = weft_walk_next (walk, &error)) != NULL)
    {
      g_autofree char *text = g_strconcat (
          weft_file_entry_get_relative_path (entry), weft_file_entry_is_symlink (entry) ? "@" : "",
          weft_file_entry_get_file_type (entry) == G_FILE_TYPE_DIRECTORY ? "/" : "",
          weft_file_entry_get_error (entry) != NULL ? "!" : "", NULL);

      test_note (text);
      g_object_unref (entry);
    }

  test_assert_error (error, WEFT_ERROR, WEFT_ERROR_CLOSED);
  assert_fails (weft_walk_next_future (walk), WEFT_ERROR, WEFT_ERROR_CLOSED);
  test_assert_trail (expected);
  g_object_unref (walk);
}

static void
make_tree (void)
{
  test_write_file ("z", "");
  test_write_file ("a/x.o", "");
  test_write_file ("a/deep/y", "");
  test_write_file ("b/.hidden", "");
  test_write_file (".git/config", "");
}

static void
make_many (void)
{
  for (int i = 0; i < MANY; i++)
    {
      g_autofree char *path = g_strdup_printf ("%d/%d", i % 2, i);

      test_write_file (path, "");
    }
}

static void
test_folders_come_before_their_contents (void)
{
  assert_walk (walk_sorted (WEFT_WALK_NONE), "");
  make_tree ();
  assert_walk (walk_sorted (WEFT_WALK_NONE),
               "z .git/ .git/config a/ a/x.o a/deep/ a/deep/y b/ b/.hidden");
}

static void
test_leaves_out_what_is_not_wanted (void)
{
  WeftWalk *walk;

  make_tree ();
  assert_walk (walk_sorted (WEFT_WALK_SKIP_HIDDEN), "z a/ a/x.o a/deep/ a/deep/y b/");

  walk = walk_sorted (WEFT_WALK_NONE);
  weft_walk_set_max_depth (walk, 1);
  assert_walk (walk, ".git/ a/ b/ z");

  test_write_file ("\xff.o", "");
  walk = walk_sorted (WEFT_WALK_NONE);
  weft_walk_exclude (walk, "?.o");
  weft_walk_exclude (walk, ".*");
  weft_walk_exclude (walk, "deep");
  assert_walk (walk, "z a/ b/");
}

static void
test_link_loops_end (void)
{
  test_write_file ("tree/real/file", "");
  test_write_file ("outside/other", "");
  g_assert_no_errno (symlink ("real", "tree/alias"));
  g_assert_no_errno (symlink ("..", "tree/real/up"));
  g_assert_no_errno (symlink ("self", "tree/self"));
  g_assert_no_errno (symlink ("../outside", "tree/out"));
  g_assert_no_errno (symlink ("../tree", "outside/back"));
  g_assert_no_errno (g_chdir ("tree"));

  assert_walk (walk_sorted (WEFT_WALK_NONE), "alias@ out@ self@ real/ real/file real/up@");
  assert_walk (walk_sorted (WEFT_WALK_FOLLOW_SYMLINKS),
               "self@ real/ real/file alias@/ out@/ out/other real/up@/ out/back@/");
}

static void
test_goes_past_unreadable_folder (void)
{
  test_write_file ("a/unseen", "");
  test_write_file ("b/seen", "");
  g_assert_no_errno (g_chmod ("a", 0));

  assert_walk (walk_sorted (WEFT_WALK_NONE), "a/! b/ b/seen");
}

static void
test_local_file_that_cannot_be_examined_has_error (void)
{
  test_write_file ("a/file", "");
  g_assert_no_errno (g_chmod ("a", 0400));

  assert_walk (walk_sorted (WEFT_WALK_DETAILS), "a/ a/file!");
}

static void
test_bad_root_fails_walk (void)
{
  g_autoptr (WeftWalk) absent = weft_walk_new (test_file ("absent"), WEFT_WALK_NONE);
  g_autoptr (WeftWalk) plain = weft_walk_new (test_file ("plain"), WEFT_WALK_NONE);

  test_write_file ("plain", "");
  assert_fails_saying (weft_walk_next_future (absent), G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                       "*absent*");
  assert_fails (weft_walk_next_batch_future (plain), G_IO_ERROR, G_IO_ERROR_NOT_DIRECTORY);
}

static void
test_entry_has_details_and_raw_name (void)
{
  g_autoptr (WeftWalk) walk = walk_sorted (WEFT_WALK_DETAILS);
  g_autoptr (WeftFileEntry) entry = NULL;
  g_autoptr (GBytes) contents = NULL;
  g_autofree char *name = NULL;
  g_autofree char *path = NULL;

  test_write_file ("dir/caf\xe9", "menu");
  g_assert_no_errno (utimensat (AT_FDCWD, "dir/caf\xe9", (struct timespec[]){ { 7 }, { 7 } }, 0));
  g_object_unref (weft_walk_next (walk, NULL));
  entry = weft_walk_next (walk, NULL);

  name = weft_file_entry_dup_display_name (entry);
  path = weft_file_entry_dup_display_path (entry);
  g_assert_cmpstr (weft_file_entry_get_name (entry), ==, "caf\xe9");
  g_assert_cmpstr (name, ==, "caf\uFFFD");
  g_assert_cmpstr (path, ==, "dir/caf\uFFFD");
  g_assert_cmpuint (weft_file_entry_get_depth (entry), ==, 2);
  g_assert_cmpuint (weft_file_entry_get_size (entry), ==, 4);
  g_assert_cmpint (weft_file_entry_get_modified (entry), ==, 7 * G_USEC_PER_SEC);

  contents = weft_file_load (weft_file_entry_get_file (entry), NULL);
  g_assert_cmpstr (g_bytes_get_data (contents, NULL), ==, "menu");
}

static void
test_is_lazy_and_closes_its_folder (void)
{
  guint before = count_descriptors ();
  WeftWalk *walk = weft_walk_new (test_file ("."), WEFT_WALK_NONE);
  g_autoptr (WeftFuture) batch = NULL;

  make_many ();
  batch = weft_walk_next_batch_future (walk);
  g_assert_true (weft_await (batch, NULL));
  g_assert_cmpuint (g_list_model_get_n_items (weft_future_get_object (batch, NULL)), <=, 1024);
  g_assert_cmpuint (count_descriptors (), <=, before + 1);

  g_object_unref (walk);
  g_assert_cmpuint (count_descriptors (), ==, before);
}

typedef struct
{
  WeftWalk *walk;
  GHashTable *seen;
} Sharing;

static void
see (Sharing *sharing, WeftFileEntry *entry)
{
  g_assert_true (
      g_hash_table_add (sharing->seen, g_strdup (weft_file_entry_get_relative_path (entry))));
  g_object_unref (entry);
}

static gboolean
take_and_cancel (gpointer data, GError **error)
{
  Sharing *sharing = data;

  for (;;)
    {
      g_autoptr (WeftFuture) next = g_test_rand_int_range (0, 200) == 0
                                        ? weft_walk_next_batch_future (sharing->walk)
                                        : weft_walk_next_future (sharing->walk);
      gpointer result;

      if (!weft_future_is_done (next) && g_test_rand_bit ())
        {
          g_usleep (g_test_rand_int_range (0, 300));
          weft_future_cancel (next);
        }

      if (!weft_await (next, NULL) && !weft_future_is_cancelled (next))
        return TRUE;

      result = weft_future_get_object (next, NULL);
      if (WEFT_IS_FILE_ENTRY (result))
        see (sharing, g_object_ref (result));

      for (guint i = 0; G_IS_LIST_MODEL (result) && i < g_list_model_get_n_items (result); i++)
        see (sharing, g_list_model_get_item (result, i));
    }
}

static void
test_sharing_and_cancelling_lose_nothing (void)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  make_many ();
  for (int round = 0; round < 5; round++)
    {
      g_autoptr (WeftWalk) walk = weft_walk_new (test_file ("."), WEFT_WALK_NONE);
      g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
      Sharing sharing = { walk, seen };

      weft_scope_enter (&scope);
      for (int i = 0; i < 3; i++)
        weft_scope_spawn (&scope, take_and_cancel, &sharing, NULL);

      g_assert_true (weft_scope_leave (&scope, NULL));
      g_assert_cmpuint (g_hash_table_size (seen), ==, MANY + 2);
      g_hash_table_remove_all (seen);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  add_for_both ("walk/folders-come-before-their-contents", test_folders_come_before_their_contents);
  add_for_both ("walk/leaves-out-what-is-not-wanted", test_leaves_out_what_is_not_wanted);
  add_for_both ("walk/link-loops-end", test_link_loops_end);
  add_for_both ("walk/goes-past-unreadable-folder", test_goes_past_unreadable_folder);
  add_for_local ("walk/file-that-cannot-be-examined-has-error",
                 test_local_file_that_cannot_be_examined_has_error);
  add_for_both ("walk/bad-root-fails-walk", test_bad_root_fails_walk);
  add_for_both ("walk/entry-has-details-and-raw-name", test_entry_has_details_and_raw_name);
  add_for_both ("walk/is-lazy-and-closes-its-folder", test_is_lazy_and_closes_its_folder);
  add_for_both ("walk/sharing-and-cancelling-lose-nothing",
                test_sharing_and_cancelling_lose_nothing);

  return g_test_run ();
}
