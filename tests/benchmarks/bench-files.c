/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "bench.h"

#define FILE_SIZE 4096
#define FILES_PER_FOLDER 100
#define IN_FLIGHT 256 /* the peers hold a descriptor for each */

typedef struct _Run Run;
typedef void (*Start) (Run *run, const char *path);

struct _Run
{
  char **paths;
  guint started;
  guint pending;
  Start start;
};

/* A tree of @size files, which the first sample makes and the others find. */
static char *
make_tree (Bench *bench, GPtrArray *paths)
{
  char *root = g_strdup_printf ("%s/tree-%u", bench->directory, bench->size);
  gboolean exists = g_file_test (root, G_FILE_TEST_EXISTS);
  static const char contents[FILE_SIZE];

  for (guint i = 0; i < bench->size; i++)
    {
      g_autofree char *folder = g_strdup_printf ("%s/%u", root, i / FILES_PER_FOLDER);
      g_autofree char *path = g_strdup_printf ("%s/file-%u", folder, i);

      if (!exists)
        g_assert_true (g_mkdir_with_parents (folder, 0700) == 0 &&
                       g_file_set_contents_full (path, contents, FILE_SIZE,
                                                 G_FILE_SET_CONTENTS_NONE, 0600, NULL));

      if (paths != NULL)
        g_ptr_array_add (paths, g_steal_pointer (&path));
    }

  return root;
}

static Run
begin_run (Bench *bench)
{
  static GPtrArray *paths;

  if (paths == NULL)
    {
      paths = g_ptr_array_new_null_terminated (bench->size, g_free, TRUE);
      g_free (make_tree (bench, paths));
    }

  bench_start (bench);

  return (Run){ (char **) paths->pdata, 0, bench->size, (Start) bench->data };
}

static void
start_next (Run *run)
{
  if (run->paths[run->started] != NULL)
    run->start (run, run->paths[run->started++]);
}

static void
start_first (gpointer run)
{
  for (guint i = 0; i < IN_FLIGHT; i++)
    start_next (run);
}

static void
count_loaded (Run *run, gsize size)
{
  g_assert_true (size == FILE_SIZE);
  run->pending--;
  start_next (run);
}

static void
load_on_glib (Bench *bench)
{
  Run run = begin_run (bench);

  g_idle_add_once (start_first, &run);
  bench_iterate (&run.pending);
  bench_stop (bench, bench->size);
}

static void
on_weft_loaded (WeftFuture *future, gpointer run)
{
  count_loaded (run, g_bytes_get_size (weft_future_get_bytes (future, NULL)));
}

static void
start_weft (Run *run, const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (WeftFuture) future = weft_file_load_future (file);

  weft_future_add_done_callback (future, on_weft_loaded, run, NULL);
}

static void
on_gio_loaded (GObject *file, GAsyncResult *result, gpointer run)
{
  g_autoptr (GBytes) bytes = g_file_load_bytes_finish (G_FILE (file), result, NULL, NULL);

  count_loaded (run, g_bytes_get_size (bytes));
}

static void
start_gio (Run *run, const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  g_file_load_bytes_async (file, NULL, on_gio_loaded, run);
}

#ifdef HAVE_LIBDEX
typedef struct
{
  Run *run;
  int fd;
  char *buffer;
} DexLoad;

static DexFuture *
on_dex_read (DexFuture *future, gpointer data)
{
  g_autofree DexLoad *load = data;

  close (load->fd);
  g_free (load->buffer);
  count_loaded (load->run, g_value_get_int64 (dex_future_get_value (future, NULL)));

  return NULL;
}

/* Opening blocks the loop: libdex 1.0 has no other way, and it is the faster one. */
static void
start_dex_aio (Run *run, const char *path)
{
  DexLoad *load = g_new (DexLoad, 1);

  *load = (DexLoad){ run, open (path, O_RDONLY | O_CLOEXEC), g_malloc (FILE_SIZE + 1) };
  dex_future_disown (dex_future_finally (
      dex_aio_read (NULL, load->fd, load->buffer, FILE_SIZE + 1, 0), on_dex_read, load, NULL));
}
#endif

#ifdef HAVE_LIBUV
typedef struct
{
  uv_fs_t request;
  uv_file fd;
  gsize size;
  char buffer[FILE_SIZE + 1];
} UvLoad;

static void
on_uv_step (uv_fs_t *request)
{
  UvLoad *load = (UvLoad *) request;
  uv_buf_t buffer = uv_buf_init (load->buffer, sizeof load->buffer);
  gssize result = request->result;
  uv_fs_type step = request->fs_type;

  uv_fs_req_cleanup (request);
  if (step == UV_FS_OPEN)
    uv_fs_read (request->loop, request, load->fd = result, &buffer, 1, 0, on_uv_step);
  else if (step == UV_FS_READ)
    {
      load->size = result;
      uv_fs_close (request->loop, request, load->fd, on_uv_step);
    }
  else
    {
      count_loaded (request->data, load->size);
      g_free (load);
    }
}

static void
start_uv (Run *run, const char *path)
{
  UvLoad *load = g_new (UvLoad, 1);

  load->request.data = run;
  uv_fs_open (uv_default_loop (), &load->request, path, O_RDONLY, 0, on_uv_step);
}

static void
load_on_uv (Bench *bench)
{
  Run run = begin_run (bench);

  start_first (&run);
  uv_run (uv_default_loop (), UV_RUN_DEFAULT);
  g_assert_true (run.pending == 0);
  bench_stop (bench, bench->size);
}
#endif

static guint
walk_weft (GFile *root)
{
  g_autoptr (WeftWalk) walk = weft_walk_new (root, WEFT_WALK_NONE);
  WeftFileEntry *entry;
  guint count = 0;

  for (; (entry = weft_walk_next (walk, NULL)) != NULL; g_object_unref (entry))
    count += weft_file_entry_get_file_type (entry) == G_FILE_TYPE_REGULAR;

  return count;
}

static guint
walk_gio (GFile *folder)
{
  g_autoptr (GFileEnumerator) enumerator = NULL;
  g_auto (WeftCall) call = WEFT_CALL_INIT;
  guint count = 0;

  g_file_enumerate_children_async (folder, "standard::name,standard::type",
                                   G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, G_PRIORITY_DEFAULT,
                                   WEFT_ASYNC (&call));
  enumerator = g_file_enumerate_children_finish (folder, weft_call_wait (&call), NULL);

  for (;;)
    {
      g_autolist (GFileInfo) infos = NULL;

      g_file_enumerator_next_files_async (enumerator, 1024, G_PRIORITY_DEFAULT, WEFT_ASYNC (&call));
      infos = g_file_enumerator_next_files_finish (enumerator, weft_call_wait (&call), NULL);
      if (infos == NULL)
        return count;

      for (GList *link = infos; link != NULL; link = link->next)
        {
          gboolean is_folder = g_file_info_get_file_type (link->data) == G_FILE_TYPE_DIRECTORY;
          g_autoptr (GFile) child =
              is_folder ? g_file_enumerator_get_child (enumerator, link->data) : NULL;

          count += is_folder ? walk_gio (child) : 1;
        }
    }
}

static void
walk (Bench *bench)
{
  g_autofree char *path = make_tree (bench, NULL);
  g_autoptr (GFile) root = g_file_new_for_path (path);

  bench_start (bench);
  g_assert_true (((guint (*) (GFile *)) bench->data) (root) == bench->size);
  bench_stop (bench, bench->size);
}

static gboolean
save_weft (GBytes *bytes, GFile *source, GFile *target)
{
  return weft_file_save (target, bytes, G_FILE_CREATE_NONE, NULL);
}

static gboolean
save_gio (GBytes *bytes, GFile *source, GFile *target)
{
  g_auto (WeftCall) call = WEFT_CALL_INIT;

  g_file_replace_contents_bytes_async (target, bytes, NULL, FALSE, G_FILE_CREATE_NONE,
                                       WEFT_ASYNC (&call));

  return g_file_replace_contents_finish (target, weft_call_wait (&call), NULL, NULL);
}

static gboolean
copy_weft (GBytes *bytes, GFile *source, GFile *target)
{
  return weft_file_copy (source, target, WEFT_COPY_NONE, NULL);
}

static gboolean
copy_gio (GBytes *bytes, GFile *source, GFile *target)
{
  g_auto (WeftCall) call = WEFT_CALL_INIT;

  g_file_copy_async (source, target, G_FILE_COPY_NONE, G_PRIORITY_DEFAULT, weft_call_begin (&call),
                     NULL, NULL, weft_call_ready, &call);

  return g_file_copy_finish (source, weft_call_wait (&call), NULL);
}

/* The target is new each time, so the disk's time to flush is not in the figure. */
static void
write_file (Bench *bench)
{
  g_autoptr (GFile) source = g_file_new_build_filename (bench->directory, "source", NULL);
  g_autoptr (GFile) target = g_file_new_build_filename (bench->directory, "target", NULL);
  static GBytes *bytes;

  if (bytes == NULL)
    {
      bytes = g_bytes_new_take (g_strnfill (bench->size, 'x'), bench->size);
      g_file_delete (source, NULL, NULL);
      g_assert_true (save_weft (bytes, NULL, source));
    }

  bench_start (bench);
  g_assert_true (((gboolean (*) (GBytes *, GFile *, GFile *)) bench->data) (bytes, source, target));
  bench_stop (bench, 1);
  g_assert_true (g_file_delete (target, NULL, NULL));
}

static const BenchRow rows[] = {
  { "files/load",
    "Load a cached file of 4 KiB, 256 at a time; the size counts files",
    { 1000, 10000 },
    { { "weft", load_on_glib, .data = start_weft },
      { "GIO", load_on_glib, .target = 8, .data = start_gio },
      { "libdex aio", BENCH_DEX (load_on_glib), .target = 1, .data = BENCH_DEX (start_dex_aio) },
      { "libuv", BENCH_UV (load_on_uv), .data = BENCH_UV (start_uv) } },
    .target_size = 10000 },
  { "files/walk",
    "List a file, in folders of 100; the size counts files",
    { 100, 1000, 10000 },
    { { "weft", walk, .in_task = TRUE, .data = walk_weft },
      { "GIO", walk, .in_task = TRUE, .data = walk_gio } } },
  { "files/save",
    "Save a new file; the size counts bytes",
    { 4096, 16 << 20 },
    { { "weft", write_file, .in_task = TRUE, .data = save_weft },
      { "GIO", write_file, .in_task = TRUE, .data = save_gio } } },
  { "files/copy",
    "Copy a cached file; the size counts bytes",
    { 4096, 16 << 20 },
    { { "weft", write_file, .in_task = TRUE, .data = copy_weft },
      { "GIO", write_file, .in_task = TRUE, .data = copy_gio } } },
};

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, rows, G_N_ELEMENTS (rows));
}
