/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <glib/gstdio.h>
#include <unistd.h>
#ifdef __linux__
#include <linux/capability.h>
#include <sys/syscall.h>
#endif

#include "test-files.h"

/* Passes everything on to a local file, but is not native and has no path. */
G_DECLARE_FINAL_TYPE (TestRemote, test_remote, TEST, REMOTE, GObject)

struct _TestRemote
{
  GObject parent_instance;

  GFile *local;
};

static void remote_file_init (GFileIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (TestRemote,
                               test_remote,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_FILE, remote_file_init))

#define LOCAL(file) (TEST_IS_REMOTE (file) ? TEST_REMOTE (file)->local : (file))

static GHashTable *cases;
static GPtrArray *files;

static GFile *
remote_take (GFile *local)
{
  TestRemote *self = g_object_new (test_remote_get_type (), NULL);

  self->local = local;

  return G_FILE (self);
}

static gboolean
remote_is_native (GFile *file)
{
  return FALSE;
}

static gboolean
remote_has_uri_scheme (GFile *file, const char *scheme)
{
  return FALSE;
}

static char *
remote_get_path (GFile *file)
{
  return NULL;
}

static char *
remote_get_parse_name (GFile *file)
{
  return g_file_get_parse_name (LOCAL (file));
}

static GFile *
remote_get_parent (GFile *file)
{
  return remote_take (g_file_get_parent (LOCAL (file)));
}

static GFile *
remote_resolve (GFile *file, const char *path)
{
  return remote_take (g_file_resolve_relative_path (LOCAL (file), path));
}

static GFileInfo *
remote_query (GFile *file, const char *keys, GFileQueryInfoFlags flags, GCancellable *c, GError **e)
{
  return g_file_query_info (LOCAL (file), keys, flags, c, e);
}

static GFileEnumerator *
remote_list (GFile *file, const char *keys, GFileQueryInfoFlags flags, GCancellable *c, GError **e)
{
  return g_file_enumerate_children (LOCAL (file), keys, flags, c, e);
}

static GFileInputStream *
remote_read (GFile *file, GCancellable *c, GError **e)
{
  return g_file_read (LOCAL (file), c, e);
}

static GFileOutputStream *
remote_replace (GFile *file,
                const char *etag,
                gboolean backup,
                GFileCreateFlags flags,
                GCancellable *c,
                GError **e)
{
  g_autoptr (GFileOutputStream) stream = g_file_replace (LOCAL (file), etag, backup, flags, c, e);

  /* As with GVfs, the old contents cannot be had back. */
  if (stream == NULL || !g_output_stream_close (G_OUTPUT_STREAM (stream), NULL, e))
    return NULL;

  return g_file_append_to (LOCAL (file), flags, c, e);
}

static GFileOutputStream *
remote_create (GFile *file, GFileCreateFlags flags, GCancellable *c, GError **e)
{
  return g_file_create (LOCAL (file), flags, c, e);
}

static gboolean
remote_set (GFile *file,
            const char *key,
            GFileAttributeType type,
            gpointer value,
            GFileQueryInfoFlags flags,
            GCancellable *c,
            GError **e)
{
  return g_file_set_attribute (LOCAL (file), key, type, value, flags, c, e);
}

static gboolean
remote_delete (GFile *file, GCancellable *c, GError **e)
{
  return g_file_delete (LOCAL (file), c, e);
}

static gboolean
remote_copy (GFile *from,
             GFile *to,
             GFileCopyFlags flags,
             GCancellable *c,
             GFileProgressCallback progress,
             gpointer data,
             GError **e)
{
  return g_file_copy (LOCAL (from), LOCAL (to), flags, c, progress, data, e);
}

static gboolean
remote_move (GFile *from,
             GFile *to,
             GFileCopyFlags flags,
             GCancellable *c,
             GFileProgressCallback progress,
             gpointer data,
             GError **e)
{
  if (g_str_has_suffix (g_file_peek_path (LOCAL (to)), "immovable"))
    {
      g_set_error_literal (e, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, "Cannot move");
      return FALSE;
    }

  return g_file_move (LOCAL (from), LOCAL (to), flags, c, progress, data, e);
}

static void
remote_file_init (GFileIface *iface)
{
  iface->is_native = remote_is_native;
  iface->has_uri_scheme = remote_has_uri_scheme;
  iface->get_path = remote_get_path;
  iface->get_parse_name = remote_get_parse_name;
  iface->get_parent = remote_get_parent;
  iface->resolve_relative_path = remote_resolve;
  iface->query_info = remote_query;
  iface->enumerate_children = remote_list;
  iface->read_fn = remote_read;
  iface->replace = remote_replace;
  iface->create = remote_create;
  iface->set_attribute = remote_set;
  iface->delete_file = remote_delete;
  iface->copy = remote_copy;
  iface->move = remote_move;
}

static void
test_remote_finalize (GObject *object)
{
  g_object_unref (TEST_REMOTE (object)->local);

  G_OBJECT_CLASS (test_remote_parent_class)->finalize (object);
}

static void
test_remote_class_init (TestRemoteClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = test_remote_finalize;
}

static void
test_remote_init (TestRemote *self)
{
}

/* Threads that start later inherit it. */
static void
obey_permissions (void)
{
#ifdef __linux__
  struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
  struct __user_cap_data_struct sets[2] = { 0 };

  g_assert_no_errno (syscall (SYS_capget, &header, sets));
  sets[0].permitted &= ~(CAP_TO_MASK (CAP_DAC_OVERRIDE) | CAP_TO_MASK (CAP_DAC_READ_SEARCH));
  sets[0].effective &= sets[0].permitted;
  g_assert_no_errno (syscall (SYS_capset, &header, sets));
#endif
}

static void
run_in_folder (void)
{
  g_autofree char *before = g_get_current_dir ();
  g_autofree char *folder = g_dir_make_tmp ("weft-test-XXXXXX", NULL);
  const char *remove[] = { "sh", "-c", "chmod -R u+rwx \"$0\"; rm -r \"$0\"", folder, NULL };
  GTestFunc func = (GTestFunc) g_hash_table_lookup (cases, g_test_get_path ());

  g_assert_no_errno (g_chdir (folder));
  files = g_ptr_array_new_with_free_func (g_object_unref);
  func ();
  g_clear_pointer (&files, g_ptr_array_unref);

  g_assert_no_errno (g_chdir (before));
  g_assert_true (g_spawn_sync (NULL, (char **) remove, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                               NULL, NULL, NULL));
}

static void
add_case (const char *name, const char *kind, GTestFunc func)
{
  char *path = g_strconcat ("/", name, kind, NULL);

  if (cases == NULL)
    {
      cases = g_hash_table_new (g_str_hash, g_str_equal);
      obey_permissions ();
      umask (022);
    }

  g_hash_table_insert (cases, path, (gpointer) func);
  test_add_task (path, WEFT_CLOCK_REAL, run_in_folder);
}

void
add_for_both (const char *name, GTestFunc func)
{
  add_case (name, "/local", func);
  add_case (name, "/remote", func);
}

void
add_for_local (const char *name, GTestFunc func)
{
  add_case (name, "", func);
}

GFile *
test_file (const char *path)
{
  GFile *file = g_file_new_for_path (path);

  if (g_str_has_suffix (g_test_get_path (), "/remote"))
    file = remote_take (file);

  g_ptr_array_add (files, file);

  return file;
}

void
test_write_file (const char *path, const char *contents)
{
  g_autofree char *folder = g_path_get_dirname (path);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0755));
  g_assert_true (
      g_file_set_contents_full (path, contents, -1, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
}

void
test_assert_contents (const char *path, const char *expected)
{
  g_autofree char *contents = NULL;

  g_file_get_contents (path, &contents, NULL, NULL);
  g_assert_cmpstr (contents, ==, expected);
}

static int
compare_strings (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

void
test_assert_listing (const char *path, const char *expected)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (8, g_free, TRUE);
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  g_autofree char *listing = NULL;
  const char *name;

  while ((name = g_dir_read_name (dir)) != NULL)
    g_ptr_array_add (names, g_strdup (name));

  g_ptr_array_sort (names, compare_strings);
  listing = g_strjoinv (" ", (char **) names->pdata);
  g_assert_cmpstr (listing, ==, expected);
}
