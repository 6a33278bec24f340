/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finding pictures. These functions read as if they blocked, but each wait suspends only its task. */

#include "gallery-folder.h"

#define LOOK_TIMEOUT (2 * G_TIME_SPAN_SECOND)

static GHashTable *
list_extensions (void)
{
  /* A common format with no loader installed gets an error tile, rather than going missing. */
  static const char *const common[] = { "avif", "gif", "heic", "jpeg", "jpg",
                                        "jxl",  "png", "svg",  "webp" };
  GHashTable *extensions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GSList) formats = gdk_pixbuf_get_formats ();

  for (gsize i = 0; i < G_N_ELEMENTS (common); i++)
    g_hash_table_add (extensions, g_strdup (common[i]));

  for (GSList *format = formats; format != NULL; format = format->next)
    {
      g_auto (GStrv) names = gdk_pixbuf_format_get_extensions (format->data);

      for (char **name = names; *name != NULL; name++)
        g_hash_table_add (extensions, g_strdup (*name));
    }

  return extensions;
}

static gboolean
deserves_tile (WeftFileEntry *entry, GHashTable *extensions)
{
  const char *dot = strrchr (weft_file_entry_get_name (entry), '.');
  g_autofree char *extension = g_ascii_strdown (dot != NULL ? dot + 1 : "", -1);

  if (weft_file_entry_get_file_type (entry) == G_FILE_TYPE_DIRECTORY)
    return weft_file_entry_get_error (entry) != NULL;

  return g_hash_table_contains (extensions, extension);
}

/* The walk enters each folder once, so a loop of links ends. */
static gboolean
list_pictures (gpointer folder, GError **error)
{
  g_autoptr (WeftWalk) walk =
      weft_walk_new (folder, WEFT_WALK_FOLLOW_SYMLINKS | WEFT_WALK_SKIP_HIDDEN | WEFT_WALK_SORTED);
  g_autoptr (GHashTable) extensions = list_extensions ();

  for (;;)
    {
      g_autoptr (WeftFileEntry) entry = weft_walk_next (walk, error);

      if (entry == NULL)
        return weft_clear_closed_error (error);
      if (deserves_tile (entry, extensions) && !weft_generator_yield_object (entry, error))
        return FALSE;
    }
}

WeftGenerator *
gallery_list_pictures (GFile *folder)
{
  return weft_generator_new (list_pictures, g_object_ref (folder), g_object_unref);
}

static gboolean
has_pictures (GFile *folder)
{
  g_autoptr (WeftGenerator) pictures = gallery_list_pictures (folder);
  g_autoptr (WeftFuture) first = weft_generator_next_future (pictures);

  return weft_timeout (first, LOOK_TIMEOUT, NULL);
}

GFile *
gallery_find_default_folder (void)
{
  static const char *const shared[] = { "backgrounds", "wallpapers", "icons", "pixmaps" };
  g_autoptr (GPtrArray) places = g_ptr_array_new_with_free_func (g_object_unref);
  const char *pictures = g_get_user_special_dir (G_USER_DIRECTORY_PICTURES);

  if (pictures != NULL)
    g_ptr_array_add (places, g_file_new_for_path (pictures));
  for (gsize i = 0; i < G_N_ELEMENTS (shared); i++)
    for (const char *const *data = g_get_system_data_dirs (); *data != NULL; data++)
      g_ptr_array_add (places, g_file_new_build_filename (*data, shared[i], NULL));

  for (guint i = 0; i < places->len; i++)
    if (has_pictures (places->pdata[i]))
      return g_object_ref (places->pdata[i]);

  return g_file_new_for_path (g_get_home_dir ());
}
