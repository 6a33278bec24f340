/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-gtk-private.h"

/**
 * WeftGtkPaintable:
 *
 * A paintable that loads and scales a picture off the main thread, as
 * [func@WeftGtk.load_texture_future] does.
 *
 * Loading starts when it is first drawn, so in a list only the rows on screen
 * cost anything. Until then, and after a failure, it is a transparent square.
 * Changing the file drops the old picture at once, and a load of the old file
 * never shows: a recycled row needs nothing more.
 *
 * It belongs to GTK's thread.
 */

struct _WeftGtkPaintable
{
  GObject parent_instance;

  GFile *file;
  int size;
  WeftFuture *future;
  WeftHandle *start;
  GdkTexture *texture;
  GError *error;
};

enum
{
  PROP_FILE = 1,
  PROP_SIZE,
  PROP_TEXTURE,
  PROP_ERROR,
  PROP_FUTURE,
  N_PROPS,
};

static GParamSpec *props[N_PROPS];

static void paintable_iface_init (GdkPaintableInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (WeftGtkPaintable,
                               weft_gtk_paintable,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GDK_TYPE_PAINTABLE, paintable_iface_init))

static void
set_outcome (WeftGtkPaintable *self, GdkTexture *texture, const GError *error)
{
  gboolean error_changed = self->error != NULL || error != NULL;

  g_clear_error (&self->error);
  self->error = error != NULL ? g_error_copy (error) : NULL;
  if (g_set_object (&self->texture, texture))
    {
      gdk_paintable_invalidate_size (GDK_PAINTABLE (self));
      g_object_notify_by_pspec (G_OBJECT (self), props[PROP_TEXTURE]);
    }

  if (error_changed)
    g_object_notify_by_pspec (G_OBJECT (self), props[PROP_ERROR]);
  gdk_paintable_invalidate_contents (GDK_PAINTABLE (self));
}

static void
on_loaded (WeftFuture *future, gpointer data)
{
  g_autoptr (WeftGtkPaintable) self = g_object_ref (data);

  set_outcome (self, weft_future_get_object (future, NULL), weft_future_get_error (future));
}

/* Returns whether there was a future. */
static gboolean
forget_load (WeftGtkPaintable *self)
{
  g_autoptr (WeftFuture) future = g_steal_pointer (&self->future);

  if (self->start != NULL)
    weft_handle_cancel (self->start);
  g_clear_pointer (&self->start, weft_handle_unref);
  if (future == NULL)
    return FALSE;

  weft_future_remove_done_callback (future, on_loaded, self);
  weft_future_mark_observed (future);
  weft_future_cancel (future);

  return TRUE;
}

static void
reset (WeftGtkPaintable *self, GdkTexture *texture)
{
  gboolean had_future = forget_load (self);

  set_outcome (self, texture, NULL);
  if (had_future)
    g_object_notify_by_pspec (G_OBJECT (self), props[PROP_FUTURE]);
}

static void
start_load (gpointer self)
{
  weft_gtk_paintable_load (self);
}

static void
paintable_snapshot (GdkPaintable *paintable, GdkSnapshot *snapshot, double width, double height)
{
  WeftGtkPaintable *self = WEFT_GTK_PAINTABLE (paintable);

  if (self->texture != NULL)
    gdk_paintable_snapshot (GDK_PAINTABLE (self->texture), snapshot, width, height);

  /* Starting notifies, and widgets must not change in the middle of drawing. */
  if (self->file != NULL && self->future == NULL && self->start == NULL)
    self->start = weft_loop_call_soon (weft_loop_get_current (), start_load, self, NULL);
}

/* With no size at all it would never be drawn, and so never load. */
static int
paintable_get_intrinsic_width (GdkPaintable *paintable)
{
  WeftGtkPaintable *self = WEFT_GTK_PAINTABLE (paintable);

  return self->texture != NULL ? gdk_texture_get_width (self->texture) : MAX (self->size, 1);
}

static int
paintable_get_intrinsic_height (GdkPaintable *paintable)
{
  WeftGtkPaintable *self = WEFT_GTK_PAINTABLE (paintable);

  return self->texture != NULL ? gdk_texture_get_height (self->texture) : MAX (self->size, 1);
}

static GdkPaintable *
paintable_get_current_image (GdkPaintable *paintable)
{
  WeftGtkPaintable *self = WEFT_GTK_PAINTABLE (paintable);

  if (self->texture != NULL)
    return GDK_PAINTABLE (g_object_ref (self->texture));

  return gdk_paintable_new_empty (MAX (self->size, 1), MAX (self->size, 1));
}

static void
paintable_iface_init (GdkPaintableInterface *iface)
{
  iface->snapshot = paintable_snapshot;
  iface->get_intrinsic_width = paintable_get_intrinsic_width;
  iface->get_intrinsic_height = paintable_get_intrinsic_height;
  iface->get_current_image = paintable_get_current_image;
}

static void
weft_gtk_paintable_finalize (GObject *object)
{
  WeftGtkPaintable *self = WEFT_GTK_PAINTABLE (object);

  forget_load (self);
  g_clear_object (&self->file);
  g_clear_object (&self->texture);
  g_clear_error (&self->error);

  G_OBJECT_CLASS (weft_gtk_paintable_parent_class)->finalize (object);
}

static void
weft_gtk_paintable_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  WeftGtkPaintable *self = WEFT_GTK_PAINTABLE (object);

  if (id == PROP_FILE)
    g_value_set_object (value, self->file);
  else if (id == PROP_SIZE)
    g_value_set_int (value, self->size);
  else if (id == PROP_TEXTURE)
    g_value_set_object (value, self->texture);
  else if (id == PROP_ERROR)
    g_value_set_boxed (value, self->error);
  else
    g_value_set_object (value, self->future);
}

static void
weft_gtk_paintable_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_FILE)
    weft_gtk_paintable_set_file (WEFT_GTK_PAINTABLE (object), g_value_get_object (value));
  else
    weft_gtk_paintable_set_size (WEFT_GTK_PAINTABLE (object), g_value_get_int (value));
}

static void
weft_gtk_paintable_class_init (WeftGtkPaintableClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = weft_gtk_paintable_finalize;
  object_class->get_property = weft_gtk_paintable_get_property;
  object_class->set_property = weft_gtk_paintable_set_property;

  /**
   * WeftGtkPaintable:file:
   *
   * The picture to show.
   */
  props[PROP_FILE] = g_param_spec_object ("file", NULL, NULL, G_TYPE_FILE, WEFT_GTK_READWRITE);

  /**
   * WeftGtkPaintable:size:
   *
   * The most pixels on the picture's longer side, or 0 for its own size.
   */
  props[PROP_SIZE] = g_param_spec_int ("size", NULL, NULL, 0, G_MAXINT, 0, WEFT_GTK_READWRITE);

  /**
   * WeftGtkPaintable:texture:
   *
   * The picture, once it has loaded.
   */
  props[PROP_TEXTURE] =
      g_param_spec_object ("texture", NULL, NULL, GDK_TYPE_TEXTURE, WEFT_GTK_READABLE);

  /**
   * WeftGtkPaintable:error:
   *
   * Why the picture did not load. Such a failure is not reported to the loop.
   */
  props[PROP_ERROR] = g_param_spec_boxed ("error", NULL, NULL, G_TYPE_ERROR, WEFT_GTK_READABLE);

  /**
   * WeftGtkPaintable:future:
   *
   * The load of the present file, once it has started.
   */
  props[PROP_FUTURE] =
      g_param_spec_object ("future", NULL, NULL, WEFT_TYPE_FUTURE, WEFT_GTK_READABLE);

  g_object_class_install_properties (object_class, N_PROPS, props);
}

static void
weft_gtk_paintable_init (WeftGtkPaintable *self)
{
}

/**
 * weft_gtk_paintable_new:
 * @file: (nullable): the picture to show
 * @size: the most pixels on its longer side, or 0 for its own size
 *
 * Makes a paintable. Finalizing it cancels its load.
 *
 * Returns: (transfer full): the paintable
 */
WeftGtkPaintable *
weft_gtk_paintable_new (GFile *file, int size)
{
  return g_object_new (WEFT_GTK_TYPE_PAINTABLE, "file", file, "size", size, NULL);
}

/**
 * weft_gtk_paintable_get_file:
 * @self: a paintable
 *
 * Gets the picture's file.
 *
 * Returns: (transfer none) (nullable): the file
 */
GFile *
weft_gtk_paintable_get_file (WeftGtkPaintable *self)
{
  g_return_val_if_fail (WEFT_GTK_IS_PAINTABLE (self), NULL);

  return self->file;
}

/**
 * weft_gtk_paintable_set_file:
 * @self: a paintable
 * @file: (nullable): the picture to show
 *
 * Drops the picture and cancels its load, unless @file is the same object.
 */
void
weft_gtk_paintable_set_file (WeftGtkPaintable *self, GFile *file)
{
  g_return_if_fail (WEFT_GTK_IS_PAINTABLE (self));
  g_return_if_fail (file == NULL || G_IS_FILE (file));

  if (!g_set_object (&self->file, file))
    return;

  reset (self, NULL);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_FILE]);
}

/**
 * weft_gtk_paintable_get_size:
 * @self: a paintable
 *
 * Gets the most pixels on the picture's longer side.
 *
 * Returns: the size, or 0 for the picture's own
 */
int
weft_gtk_paintable_get_size (WeftGtkPaintable *self)
{
  g_return_val_if_fail (WEFT_GTK_IS_PAINTABLE (self), 0);

  return self->size;
}

/**
 * weft_gtk_paintable_set_size:
 * @self: a paintable
 * @size: the most pixels on the picture's longer side, or 0 for its own size
 *
 * Has the picture loaded again at another size. It stays as it is meanwhile.
 */
void
weft_gtk_paintable_set_size (WeftGtkPaintable *self, int size)
{
  g_return_if_fail (WEFT_GTK_IS_PAINTABLE (self));
  g_return_if_fail (size >= 0);

  if (self->size == size)
    return;

  self->size = size;
  reset (self, self->texture);
  gdk_paintable_invalidate_size (GDK_PAINTABLE (self));
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_SIZE]);
}

/**
 * weft_gtk_paintable_get_texture:
 * @self: a paintable
 *
 * Gets the picture.
 *
 * Returns: (transfer none) (nullable): the texture, once it has loaded
 */
GdkTexture *
weft_gtk_paintable_get_texture (WeftGtkPaintable *self)
{
  g_return_val_if_fail (WEFT_GTK_IS_PAINTABLE (self), NULL);

  return self->texture;
}

/**
 * weft_gtk_paintable_get_error:
 * @self: a paintable
 *
 * Gets why the picture did not load.
 *
 * Returns: (transfer none) (nullable): the error
 */
const GError *
weft_gtk_paintable_get_error (WeftGtkPaintable *self)
{
  g_return_val_if_fail (WEFT_GTK_IS_PAINTABLE (self), NULL);

  return self->error;
}

/**
 * weft_gtk_paintable_get_future:
 * @self: a paintable
 *
 * Gets the load of the present file. Cancelling it counts as a failure.
 *
 * Returns: (transfer none) (nullable): the future, if the load has started
 */
WeftFuture *
weft_gtk_paintable_get_future (WeftGtkPaintable *self)
{
  g_return_val_if_fail (WEFT_GTK_IS_PAINTABLE (self), NULL);

  return self->future;
}

/**
 * weft_gtk_paintable_load:
 * @self: a paintable that has a file
 *
 * Starts loading without waiting to be drawn, or tries again after a failure.
 * A load that is under way or has succeeded is left alone.
 *
 * Returns: (transfer none): a future of the `GdkTexture`
 */
WeftFuture *
weft_gtk_paintable_load (WeftGtkPaintable *self)
{
  g_return_val_if_fail (WEFT_GTK_IS_PAINTABLE (self), NULL);
  g_return_val_if_fail (self->file != NULL, NULL);

  if (self->future != NULL && weft_future_get_error (self->future) == NULL)
    return self->future;

  forget_load (self);
  self->future = weft_gtk_load_texture_future (self->file, self->size);
  weft_future_add_done_callback (self->future, on_loaded, self, NULL);
  if (self->error != NULL)
    set_outcome (self, NULL, NULL);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_FUTURE]);

  return self->future;
}

/**
 * weft_gtk_paintable_postpone:
 * @self: a paintable
 *
 * Gives up a load that has not finished, or was cancelled, until the paintable
 * is next drawn. Call it when a row is unmapped, so that rows which have been
 * scrolled past do not hold up those on screen.
 */
void
weft_gtk_paintable_postpone (WeftGtkPaintable *self)
{
  g_return_if_fail (WEFT_GTK_IS_PAINTABLE (self));

  if (self->future == NULL || !weft_future_is_done (self->future) ||
      weft_future_is_cancelled (self->future))
    reset (self, self->texture);
}
