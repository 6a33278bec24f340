/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gallery-tile.h"

#define THUMBNAIL_SIZE 160

struct _GalleryTile
{
  GtkBox parent_instance;

  GtkWidget *frame;
  GtkPicture *picture;
  GtkImage *icon;
  GtkInscription *name;
  WeftGtkPaintable *thumbnail; /* held by the picture */
};

G_DEFINE_FINAL_TYPE (GalleryTile, gallery_tile, GTK_TYPE_BOX)

static void
show_error (GalleryTile *self, const GError *error)
{
  gboolean stopped = g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_autofree char *message = error != NULL ? g_utf8_make_valid (error->message, -1) : NULL;

  gtk_widget_set_visible (GTK_WIDGET (self->icon), error != NULL);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->icon), message);
  if (error == NULL)
    return;

  gtk_image_set_from_icon_name (self->icon,
                                stopped ? "process-stop-symbolic" : "dialog-warning-symbolic");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->icon), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  message, -1);
}

static void
on_error_changed (GalleryTile *self)
{
  show_error (self, weft_gtk_paintable_get_error (self->thumbnail));
}

/* A tile that has been scrolled past gives up its place in the decoders' queue. */
static void
on_unmap (GalleryTile *self)
{
  if (self->thumbnail != NULL)
    weft_gtk_paintable_postpone (self->thumbnail);
}

static void
gallery_tile_class_init (GalleryTileClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Gallery/gallery-tile.ui");
  gtk_widget_class_bind_template_child (widget_class, GalleryTile, frame);
  gtk_widget_class_bind_template_child (widget_class, GalleryTile, picture);
  gtk_widget_class_bind_template_child (widget_class, GalleryTile, icon);
  gtk_widget_class_bind_template_child (widget_class, GalleryTile, name);
  gtk_widget_class_bind_template_callback (widget_class, on_unmap);
}

static void
gallery_tile_init (GalleryTile *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_size_request (self->frame, THUMBNAIL_SIZE, THUMBNAIL_SIZE);
}

void
gallery_tile_show (GalleryTile *self, WeftFileEntry *entry, GalleryThumbnails *thumbnails)
{
  int size = THUMBNAIL_SIZE * gtk_widget_get_scale_factor (GTK_WIDGET (self));
  g_autofree char *name = weft_file_entry_dup_display_name (entry);
  g_autofree char *path = weft_file_entry_dup_display_path (entry);

  gtk_inscription_set_text (self->name, name);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self), path);

  if (weft_file_entry_get_error (entry) != NULL)
    {
      show_error (self, weft_file_entry_get_error (entry));
    }
  else if (thumbnails != NULL)
    {
      self->thumbnail = gallery_thumbnails_get (thumbnails, entry, size);
      gtk_picture_set_paintable (self->picture, GDK_PAINTABLE (self->thumbnail));
      g_signal_connect_object (self->thumbnail, "notify::error", G_CALLBACK (on_error_changed),
                               self, G_CONNECT_SWAPPED);
      on_error_changed (self);
    }
  else
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (GdkTexture) texture =
          weft_gtk_load_texture_sync (weft_file_entry_get_file (entry), size, NULL, &error);

      gtk_picture_set_paintable (self->picture, GDK_PAINTABLE (texture));
      show_error (self, error);
    }
}

void
gallery_tile_clear (GalleryTile *self)
{
  on_unmap (self);
  if (self->thumbnail != NULL)
    g_signal_handlers_disconnect_by_data (self->thumbnail, self);

  self->thumbnail = NULL;
  gtk_picture_set_paintable (self->picture, NULL);
}
