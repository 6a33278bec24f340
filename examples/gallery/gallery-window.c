/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <glib/gi18n.h>

#include "gallery-folder.h"
#include "gallery-tile.h"
#include "gallery-window.h"

struct _GalleryWindow
{
  GtkApplicationWindow parent_instance;

  GtkLabel *subtitle;
  GtkSearchEntry *search;
  GtkStack *pages;
  WeftGtkFutureView *folder_view;
  GtkWidget *grid;
  GtkLabel *empty;
  GtkLabel *count;
  GtkWidget *activity;
  GtkProgressBar *progress;
  GtkSwitch *blocking;
  GtkWidget *viewer;
  WeftGtkFutureView *picture_view;
  GtkWidget *picture;

  WeftGtkListModel *pictures;
  GtkFilterListModel *matches;
  GtkSingleSelection *selection;
  GalleryThumbnails *thumbnails;
  GFile *folder;
};

G_DEFINE_FINAL_TYPE (GalleryWindow, gallery_window, GTK_TYPE_APPLICATION_WINDOW)

/* Left to itself, the grid would give the focus to the tile that had it last. */
static void
focus_grid (GalleryWindow *self)
{
  guint selected = gtk_single_selection_get_selected (self->selection);
  GtkWidget *target = NULL;

  if (selected != GTK_INVALID_LIST_POSITION)
    gtk_widget_activate_action (self->grid, "list.scroll-to-item", "u", selected);
  for (GtkWidget *cell = gtk_widget_get_first_child (self->grid); cell != NULL;
       cell = gtk_widget_get_next_sibling (cell))
    if (target == NULL || (gtk_widget_get_state_flags (cell) & GTK_STATE_FLAG_SELECTED) != 0)
      target = cell;

  gtk_widget_grab_focus (target != NULL ? target : self->grid);
}

static void
update_status (GalleryWindow *self)
{
  guint total = g_list_model_get_n_items (G_LIST_MODEL (self->pictures));
  guint shown = g_list_model_get_n_items (G_LIST_MODEL (self->matches));
  gboolean scanning = weft_gtk_list_model_get_loading (self->pictures);
  gboolean searching = gtk_filter_list_model_get_pending (self->matches) > 0;
  double progress = gallery_thumbnails_get_progress (self->thumbnails);
  g_autofree char *count = NULL;

  if (shown == total)
    count = g_strdup_printf (ngettext ("%'u picture", "%'u pictures", total), total);
  else
    count = g_strdup_printf (ngettext ("%'u of %'u picture", "%'u of %'u pictures", total), shown,
                             total);
  gtk_label_set_text (self->count, count);

  gtk_label_set_text (self->empty, total > 0 ? _ ("No Results") : _ ("No Pictures"));
  gtk_widget_set_visible (GTK_WIDGET (self->empty),
                          self->folder != NULL && shown == 0 && !scanning && !searching);
  gtk_widget_set_visible (self->activity, scanning || progress < 1);
  if (scanning)
    gtk_progress_bar_pulse (self->progress);
  else
    gtk_progress_bar_set_fraction (self->progress, progress);

  /* The view has shown the wait for the first picture, or why none came. */
  if (total > 0 && weft_gtk_future_view_get_future (self->folder_view) != NULL)
    {
      GtkWidget *focus = gtk_window_get_focus (GTK_WINDOW (self));

      weft_gtk_future_view_set_future (self->folder_view, NULL);
      if (focus == NULL || gtk_widget_is_ancestor (focus, GTK_WIDGET (self->folder_view)))
        focus_grid (self);
    }
}

static void
show_grid (GalleryWindow *self)
{
  g_autofree char *path = self->folder != NULL ? g_file_get_parse_name (self->folder) : NULL;

  weft_gtk_widget_bind_result (self->picture, "paintable", NULL);
  weft_gtk_future_view_set_future (self->picture_view, NULL);
  gtk_label_set_text (self->subtitle, path != NULL ? path : "");
  gtk_stack_set_visible_child_name (self->pages, "grid");
}

/* Feeding the model again cancels the walk that was filling it. */
static void
reload (GalleryWindow *self)
{
  g_autoptr (WeftGenerator) pictures = NULL;
  g_autoptr (WeftFuture) scan = NULL;

  if (self->folder == NULL)
    return;

  pictures = gallery_list_pictures (self->folder);
  scan = weft_gtk_list_model_feed_generator (self->pictures, pictures, GTK_WIDGET (self));
  weft_gtk_future_view_set_future (self->folder_view, scan);
  show_grid (self);
}

static void
open_folder (GalleryWindow *self, GFile *folder)
{
  g_set_object (&self->folder, folder);
  gtk_editable_set_text (GTK_EDITABLE (self->search), "");
  reload (self);
}

/* This task and the next belong to the window: closing it cancels them, and it outlives them. */
static gboolean
open_default_folder (gpointer data, GError **error)
{
  GalleryWindow *self = data;
  g_autoptr (GFile) folder = gallery_find_default_folder ();

  if (!weft_check_cancelled (error))
    return FALSE;

  if (self->folder == NULL)
    open_folder (self, folder);

  return TRUE;
}

static gboolean
choose_folder (gpointer data, GError **error)
{
  GalleryWindow *self = data;
  g_autoptr (GFile) folder = NULL;

  if (!weft_gtk_choose_file (data, WEFT_GTK_CHOICE_FOLDER, _ ("Open Folder"), self->folder, NULL,
                             &folder, error))
    return FALSE;

  if (folder != NULL)
    open_folder (self, folder);

  return TRUE;
}

/* No screen shows more pixels than it has, so that bounds the memory for any picture. */
static int
get_screen_size (GtkWidget *window)
{
  GdkMonitor *monitor = gdk_display_get_monitor_at_surface (
      gtk_widget_get_display (window), gtk_native_get_surface (GTK_NATIVE (window)));
  GdkRectangle area = { .width = gtk_widget_get_width (window) };

  if (monitor != NULL)
    gdk_monitor_get_geometry (monitor, &area);

  return MAX (area.width, area.height) * gtk_widget_get_scale_factor (window);
}

/* Binding the picture to a new load cancels the last, however fast the user steps through. */
static void
show_picture (GalleryWindow *self, guint position)
{
  g_autoptr (WeftFileEntry) entry = g_list_model_get_item (G_LIST_MODEL (self->matches), position);
  g_autoptr (WeftFuture) texture = NULL;
  g_autofree char *path = NULL;

  if (entry == NULL)
    return;

  texture = weft_gtk_load_texture_future (weft_file_entry_get_file (entry),
                                          get_screen_size (GTK_WIDGET (self)));
  weft_gtk_widget_bind_result (self->picture, "paintable", texture);
  weft_gtk_future_view_set_future (self->picture_view, texture);

  /* The view shows a failure. One that comes as the user moves on is not worth a warning. */
  weft_future_mark_observed (texture);

  path = weft_file_entry_dup_display_path (entry);
  gtk_label_set_text (self->subtitle, path);
  gtk_picture_set_alternative_text (GTK_PICTURE (self->picture), path);
  gtk_single_selection_set_selected (self->selection, position);
  gtk_stack_set_visible_child (self->pages, self->viewer);
  gtk_widget_grab_focus (self->viewer);
}

static void
retry_picture (GalleryWindow *self)
{
  show_picture (self, gtk_single_selection_get_selected (self->selection));
}

static void
step (GtkWidget *widget, const char *action, GVariant *distance)
{
  GalleryWindow *self = GALLERY_WINDOW (widget);

  show_picture (self, gtk_single_selection_get_selected (self->selection) +
                          g_variant_get_int32 (distance));
}

static void
run_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  GalleryWindow *self = GALLERY_WINDOW (widget);

  if (g_str_equal (action, "gallery.reload"))
    {
      reload (self);
    }
  else if (g_str_equal (action, "gallery.stop"))
    {
      weft_gtk_list_model_cancel (self->pictures);
      gallery_thumbnails_cancel (self->thumbnails);
    }
  else if (g_str_equal (action, "gallery.inspect"))
    {
      weft_gtk_show_inspector (GTK_WINDOW (self));
    }
  else if (g_str_equal (action, "gallery.search"))
    {
      show_grid (self);
      gtk_widget_grab_focus (GTK_WIDGET (self->search));
    }
  else
    {
      show_grid (self);
      focus_grid (self);
    }
}

static void
on_stop_search (GalleryWindow *self)
{
  gtk_editable_set_text (GTK_EDITABLE (self->search), "");
  focus_grid (self);
}

static char *
get_search_text (WeftFileEntry *entry)
{
  return weft_file_entry_dup_display_path (entry);
}

static gboolean
is_page (GalleryWindow *self, const char *shown, const char *name)
{
  return g_strcmp0 (shown, name) == 0;
}

static void
setup_tile (GtkListItemFactory *factory, GtkListItem *item)
{
  gtk_list_item_set_child (item, g_object_new (GALLERY_TYPE_TILE, NULL));
}

static void
bind_tile (GtkListItemFactory *factory, GtkListItem *item, GalleryWindow *self)
{
  gallery_tile_show (GALLERY_TILE (gtk_list_item_get_child (item)), gtk_list_item_get_item (item),
                     gtk_switch_get_active (self->blocking) ? NULL : self->thumbnails);
}

static void
unbind_tile (GtkListItemFactory *factory, GtkListItem *item)
{
  gallery_tile_clear (GALLERY_TILE (gtk_list_item_get_child (item)));
}

static void
gallery_window_finalize (GObject *object)
{
  g_clear_object (&GALLERY_WINDOW (object)->folder);

  G_OBJECT_CLASS (gallery_window_parent_class)->finalize (object);
}

static void
gallery_window_class_init (GalleryWindowClass *klass)
{
  static const char *const actions[] = { "gallery.back", "gallery.inspect", "gallery.reload",
                                         "gallery.search", "gallery.stop" };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  g_autoptr (GtkCssProvider) style = gtk_css_provider_new ();

  G_OBJECT_CLASS (klass)->finalize = gallery_window_finalize;

  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    gtk_widget_class_install_action (widget_class, actions[i], NULL, run_action);
  gtk_widget_class_install_action (widget_class, "gallery.step", "i", step);

  gtk_css_provider_load_from_resource (style, "/org/weft/Gallery/gallery.css");
  gtk_style_context_add_provider_for_display (gdk_display_get_default (),
                                              GTK_STYLE_PROVIDER (style),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);

  weft_gtk_init ();
  g_type_ensure (WEFT_TYPE_FILE_ENTRY);
  g_type_ensure (GALLERY_TYPE_THUMBNAILS);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Gallery/gallery-window.ui");
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, subtitle);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, search);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, pages);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, folder_view);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, grid);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, empty);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, count);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, activity);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, progress);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, blocking);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, viewer);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, picture_view);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, picture);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, pictures);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, matches);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, selection);
  gtk_widget_class_bind_template_child (widget_class, GalleryWindow, thumbnails);
  gtk_widget_class_bind_template_callback (widget_class, update_status);
  gtk_widget_class_bind_template_callback (widget_class, reload);
  gtk_widget_class_bind_template_callback (widget_class, focus_grid);
  gtk_widget_class_bind_template_callback (widget_class, gtk_widget_grab_focus);
  gtk_widget_class_bind_template_callback (widget_class, show_picture);
  gtk_widget_class_bind_template_callback (widget_class, retry_picture);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_search);
  gtk_widget_class_bind_template_callback (widget_class, get_search_text);
  gtk_widget_class_bind_template_callback (widget_class, is_page);
  gtk_widget_class_bind_template_callback (widget_class, setup_tile);
  gtk_widget_class_bind_template_callback (widget_class, bind_tile);
  gtk_widget_class_bind_template_callback (widget_class, unbind_tile);
}

static void
gallery_window_init (GalleryWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_entry_set_key_capture_widget (self->search, GTK_WIDGET (self->folder_view));

  /* The action is disabled for as long as its task runs. */
  weft_gtk_add_action (self, "open", choose_folder, self);
}

GtkWindow *
gallery_window_new (GtkApplication *app, GFile *folder)
{
  GalleryWindow *self = g_object_new (GALLERY_TYPE_WINDOW, "application", app, NULL);

  if (folder != NULL)
    open_folder (self, folder);
  else
    weft_gtk_widget_spawn (self, open_default_folder, self, NULL);

  return GTK_WINDOW (self);
}
