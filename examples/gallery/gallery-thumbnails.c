/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gallery-thumbnails.h"

#define KEPT_BYTES (48 << 20)

struct _GalleryThumbnails
{
  GObject parent_instance;

  GQueue recent;      /* of paintables, the last used first */
  GPtrArray *pending; /* of futures */
  guint n_finished;
};

G_DEFINE_FINAL_TYPE (GalleryThumbnails, gallery_thumbnails, G_TYPE_OBJECT)

static void
on_load_ended (WeftFuture *future, gpointer data)
{
  GalleryThumbnails *self = data;

  g_ptr_array_remove_fast (self->pending, future);
  self->n_finished = self->pending->len > 0 ? self->n_finished + 1 : 0;
  g_signal_emit_by_name (self, "changed");
}

static void
on_load_started (GalleryThumbnails *self, GParamSpec *pspec, WeftGtkPaintable *thumbnail)
{
  WeftFuture *future = weft_gtk_paintable_get_future (thumbnail);

  if (future == NULL)
    return;

  g_ptr_array_add (self->pending, g_object_ref (future));
  weft_future_add_done_callback (future, on_load_ended, g_object_ref (self), g_object_unref);
  g_signal_emit_by_name (self, "changed");
}

static void
gallery_thumbnails_finalize (GObject *object)
{
  GalleryThumbnails *self = GALLERY_THUMBNAILS (object);

  g_queue_clear_full (&self->recent, g_object_unref);
  g_ptr_array_unref (self->pending);

  G_OBJECT_CLASS (gallery_thumbnails_parent_class)->finalize (object);
}

static void
gallery_thumbnails_class_init (GalleryThumbnailsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gallery_thumbnails_finalize;
  g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
}

static void
gallery_thumbnails_init (GalleryThumbnails *self)
{
  self->pending = g_ptr_array_new_with_free_func (g_object_unref);
}

/* An entry always gives the same GFile, and a reloaded folder new ones. */
static int
compare_file (gconstpointer thumbnail, gconstpointer file)
{
  return weft_gtk_paintable_get_file ((WeftGtkPaintable *) thumbnail) != file;
}

/* A new paintable costs next to nothing: it loads, on a thread, only when it is first drawn. */
WeftGtkPaintable *
gallery_thumbnails_get (GalleryThumbnails *self, WeftFileEntry *entry, int size)
{
  GFile *file = weft_file_entry_get_file (entry);
  GList *link = g_queue_find_custom (&self->recent, file, compare_file);

  if (link != NULL)
    {
      g_queue_unlink (&self->recent, link);
    }
  else
    {
      link = g_list_append (NULL, weft_gtk_paintable_new (file, size));
      g_signal_connect_object (link->data, "notify::future", G_CALLBACK (on_load_started), self,
                               G_CONNECT_SWAPPED);
    }

  g_queue_push_head_link (&self->recent, link);
  if (self->recent.length > KEPT_BYTES / (4U * size * size))
    g_object_unref (g_queue_pop_tail (&self->recent));

  return link->data;
}

double
gallery_thumbnails_get_progress (GalleryThumbnails *self)
{
  if (self->pending->len == 0)
    return 1;

  return (double) self->n_finished / (self->n_finished + self->pending->len);
}

void
gallery_thumbnails_cancel (GalleryThumbnails *self)
{
  for (guint i = 0; i < self->pending->len; i++)
    weft_future_cancel (self->pending->pdata[i]);
}
