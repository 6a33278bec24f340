/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Decoding pictures. */

#include "weft-gtk-private.h"

#include <sys/resource.h>
#include <unistd.h>

#define MAX_FILE_SIZE (G_GINT64_CONSTANT (512) << 20)
#define CHUNK_SIZE 65536
#define LARGE_PIXELS (12 << 20)
#define DECODER_NICENESS 5
#define PNG_END 0x49454e44 /* "IEND" */

typedef struct
{
  GFile *file;
  int size;
} Request;

typedef struct
{
  int size;
  gboolean too_large;
  gboolean is_png;
  guint32 last_bytes; /* stays PNG_END once that has been seen */
  GMutexLocker *large_turn;
} Decoding;

/* Most loaders hold the whole picture before it is scaled, so large ones take turns. */
static GMutex large_lock;

static void
decoding_clear (Decoding *decoding)
{
  g_clear_pointer (&decoding->large_turn, g_mutex_locker_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Decoding, decoding_clear)

static void
on_size_prepared (GdkPixbufLoader *loader, int width, int height, Decoding *decoding)
{
  GdkPixbufFormat *format = gdk_pixbuf_loader_get_format (loader);
  g_autofree char *name = format != NULL ? gdk_pixbuf_format_get_name (format) : NULL;
  gboolean scalable = format != NULL && gdk_pixbuf_format_is_scalable (format);
  double scale = decoding->size > 0 ? (double) decoding->size / MAX (MAX (width, height), 1) : 1;
  double pixels = (double) width * height;

  decoding->is_png = g_strcmp0 (name, "png") == 0;
  scale = scalable ? scale : MIN (scale, 1);
  if (scalable)
    pixels *= scale * scale;

  if (pixels > WEFT_GTK_MAX_PIXELS)
    {
      /* This is how a loader is told to stop. */
      decoding->too_large = TRUE;
      gdk_pixbuf_loader_set_size (loader, 0, 0);
      return;
    }

  /* JPEG is scaled as it is decoded. */
  if (g_strcmp0 (name, "jpeg") == 0)
    pixels *= MAX (scale * scale, 1. / 8);
  if (pixels >= LARGE_PIXELS && decoding->large_turn == NULL)
    decoding->large_turn = g_mutex_locker_new (&large_lock);

  gdk_pixbuf_loader_set_size (loader, MAX (1, (int) (width * scale + 0.5)),
                              MAX (1, (int) (height * scale + 0.5)));
}

/* Opening a pipe would block the thread for good, and a device never ends. */
static GInputStream *
open_regular_file (GFile *file, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFileInfo) info =
      g_file_query_info (file, G_FILE_ATTRIBUTE_STANDARD_TYPE "," G_FILE_ATTRIBUTE_STANDARD_SIZE,
                         G_FILE_QUERY_INFO_NONE, cancellable, error);

  if (info == NULL)
    return NULL;

  if (g_file_info_get_attribute_uint32 (info, G_FILE_ATTRIBUTE_STANDARD_TYPE) ==
      G_FILE_TYPE_SPECIAL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
                         _ ("This is not a regular file"));
  else if (g_file_info_get_attribute_uint64 (info, G_FILE_ATTRIBUTE_STANDARD_SIZE) > MAX_FILE_SIZE)
    g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_TOO_LARGE,
                         _ ("The picture is too large to show"));
  else
    return G_INPUT_STREAM (g_file_read (file, cancellable, error));

  return NULL;
}

/* The loader goes by content, which misses an SVG file that opens with a long comment or a BOM. */
static GdkPixbufLoader *
make_loader (GFile *file, GBytes *head)
{
  g_autofree char *name = g_file_get_basename (file);
  g_autofree char *lower = g_ascii_strdown (name != NULL ? name : "", -1);
  gsize length;
  const char *text = g_bytes_get_data (head, &length);
  GdkPixbufLoader *loader = NULL;

  if (g_str_has_suffix (lower, ".svgz") ||
      (g_str_has_suffix (lower, ".svg") && g_strstr_len (text, (gssize) length, "<") != NULL &&
       memchr (text, 0, length) == NULL))
    loader = gdk_pixbuf_loader_new_with_type ("svg", NULL);

  return loader != NULL ? loader : gdk_pixbuf_loader_new ();
}

/* The PNG loader takes a file that has been cut short for a picture with a blank end. */
static void
look_for_png_end (Decoding *decoding, GBytes *chunk)
{
  gsize length;
  const guchar *bytes = g_bytes_get_data (chunk, &length);

  for (gsize i = 0; i < length && decoding->last_bytes != PNG_END; i++)
    decoding->last_bytes = decoding->last_bytes << 8 | bytes[i];
}

static gboolean
write_all (GdkPixbufLoader *loader,
           GBytes *head,
           GInputStream *stream,
           Decoding *decoding,
           GCancellable *cancellable,
           GError **error)
{
  g_autoptr (GBytes) chunk = g_bytes_ref (head);

  while (chunk != NULL && g_bytes_get_size (chunk) > 0 && !decoding->too_large)
    {
      if (!gdk_pixbuf_loader_write_bytes (loader, chunk, error))
        return FALSE;

      look_for_png_end (decoding, chunk);
      g_bytes_unref (chunk);
      chunk = g_input_stream_read_bytes (stream, CHUNK_SIZE, cancellable, error);
    }

  return chunk != NULL;
}

/* Converts to the layout that renderers use, which they would otherwise do on the main thread. */
static GdkTexture *
make_texture (GdkPixbuf *pixbuf)
{
  g_autoptr (GdkPixbuf) upright = gdk_pixbuf_apply_embedded_orientation (pixbuf);
  g_autoptr (GdkTexture) plain = gdk_texture_new_for_pixbuf (upright != NULL ? upright : pixbuf);
  int height = gdk_texture_get_height (plain);
  gsize stride = 4 * (gsize) gdk_texture_get_width (plain);
  guchar *pixels = g_malloc_n (height, stride);
  g_autoptr (GBytes) bytes = g_bytes_new_take (pixels, height * stride);

  gdk_texture_download (plain, pixels, stride);

  return gdk_memory_texture_new (gdk_texture_get_width (plain), height, GDK_MEMORY_DEFAULT, bytes,
                                 stride);
}

static void
request_free (gpointer data)
{
  g_autofree Request *request = data;

  g_object_unref (request->file);
}

/* On Linux each thread has a priority of its own, so decoders can give way to drawing. */
static void
lower_thread_priority (void)
{
#ifdef __linux__
  setpriority (PRIO_PROCESS, gettid (), getpriority (PRIO_PROCESS, getpid ()) + DECODER_NICENESS);
#endif
}

static gboolean
decode_picture (gpointer data, GError **error)
{
  Request *request = data;
  g_autoptr (GdkTexture) texture = NULL;

  lower_thread_priority ();
  texture =
      weft_gtk_load_texture_sync (request->file, request->size, weft_get_cancellable (), error);

  return texture != NULL && weft_return_object (texture);
}

/* Not a shared pool: its size bounds the memory that decoding takes, and its threads are demoted. */
static WeftExecutor *
get_decoders (void)
{
  static WeftExecutor *decoders;

  if (g_once_init_enter (&decoders))
    g_once_init_leave (&decoders, weft_thread_pool_new (CLAMP (g_get_num_processors (), 2, 4)));

  return decoders;
}

/**
 * weft_gtk_load_texture_sync:
 * @file: a picture in any format that GdkPixbuf has a loader for
 * @size: the most pixels on its longer side, or 0 for its own size
 * @cancellable: (nullable): a cancellable
 * @error: return location for an error
 *
 * Decodes a picture on the calling thread, which may be any, and blocks it. The
 * picture keeps its proportions and is turned as its EXIF data says. Only vector
 * pictures are scaled up.
 *
 * A file of over 512 MiB, or a picture of over [const@WeftGtk.MAX_PIXELS], fails
 * with `WEFT_ERROR_TOO_LARGE` before it is decoded.
 *
 * Returns: (transfer full): the texture, or `NULL` on error
 */
GdkTexture *
weft_gtk_load_texture_sync (GFile *file, int size, GCancellable *cancellable, GError **error)
{
  g_auto (Decoding) decoding = { .size = size };
  g_autoptr (GdkPixbufLoader) loader = NULL;
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (GError) failure = NULL;
  g_autoptr (GBytes) head = NULL;
  gboolean written;

  g_return_val_if_fail (G_IS_FILE (file), NULL);
  g_return_val_if_fail (size >= 0, NULL);

  stream = open_regular_file (file, cancellable, error);
  head = stream != NULL ? g_input_stream_read_bytes (stream, CHUNK_SIZE, cancellable, error) : NULL;
  if (head == NULL)
    return NULL;
  if (g_bytes_get_size (head) == 0)
    {
      g_set_error_literal (error, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_CORRUPT_IMAGE,
                           _ ("The file is empty"));
      return NULL;
    }

  loader = make_loader (file, head);
  g_signal_connect (loader, "size-prepared", G_CALLBACK (on_size_prepared), &decoding);
  written = write_all (loader, head, stream, &decoding, cancellable, &failure);
  gdk_pixbuf_loader_close (loader, written ? &failure : NULL);

  if (decoding.too_large)
    g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_TOO_LARGE,
                         _ ("The picture is too large to show"));
  else if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  else if (gdk_pixbuf_loader_get_pixbuf (loader) == NULL ||
           (decoding.is_png && decoding.last_bytes != PNG_END))
    g_set_error_literal (error, GDK_PIXBUF_ERROR, GDK_PIXBUF_ERROR_CORRUPT_IMAGE,
                         _ ("The picture is damaged"));
  else
    return make_texture (gdk_pixbuf_loader_get_pixbuf (loader));

  return NULL;
}

/**
 * weft_gtk_load_texture_future:
 * @file: a picture
 * @size: the most pixels on its longer side, or 0 for its own size
 *
 * Runs [func@WeftGtk.load_texture_sync] on one of two to four threads. Cancelling
 * drops a request that is queued, and stops a running one at its next read. Any
 * thread.
 *
 * Returns: (transfer full): a future of the `GdkTexture`
 */
WeftFuture *
weft_gtk_load_texture_future (GFile *file, int size)
{
  Request *request;

  g_return_val_if_fail (G_IS_FILE (file), NULL);
  g_return_val_if_fail (size >= 0, NULL);

  request = g_new (Request, 1);
  request->file = g_object_ref (file);
  request->size = size;

  return weft_run_in_executor (get_decoders (), decode_picture, request, request_free);
}

/**
 * weft_gtk_load_texture: (skip)
 * @file: a picture
 * @size: the most pixels on its longer side, or 0 for its own size
 * @error: return location for an error
 *
 * Awaits [func@WeftGtk.load_texture_future], in a task.
 *
 * Returns: (transfer full): the texture, or `NULL` on error
 */
GdkTexture *
weft_gtk_load_texture (GFile *file, int size, GError **error)
{
  g_auto (GValue) texture = G_VALUE_INIT;

  if (!weft_gtk_await_new (weft_gtk_load_texture_future (file, size), &texture, error))
    return NULL;

  return g_value_dup_object (&texture);
}
