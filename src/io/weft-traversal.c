/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-error-private.h"

#include "weft-traversal-private.h"

static gboolean
is_wanted (WeftTraversal *self, WeftFileEntry *entry)
{
  g_autofree char *name = NULL;

  if ((self->flags & WEFT_WALK_SKIP_HIDDEN) != 0 && entry->name[0] == '.')
    return FALSE;

  for (guint i = 0; i < self->excluded->len; i++)
    {
      /* A pattern can be matched only against valid UTF-8. */
      if (name == NULL)
        name = g_filename_display_name (entry->name);

      if (g_pattern_spec_match_string (self->excluded->pdata[i], name))
        return FALSE;
    }

  return TRUE;
}

static gboolean
is_to_be_entered (WeftTraversal *self, WeftFileEntry *entry)
{
  return entry->type == G_FILE_TYPE_DIRECTORY && entry->error == NULL &&
         entry->depth < self->max_depth;
}

static int
compare_names (gconstpointer a, gconstpointer b, gpointer data)
{
  return strcmp (((const WeftFileEntry *) a)->name, ((const WeftFileEntry *) b)->name);
}

/* Without an identity a loop could not be told, so such a link is not followed. */
static gboolean
is_first_visit (WeftTraversal *self)
{
  if (self->folder.id == NULL)
    return !self->folder.entry->is_symlink;

  return g_hash_table_add (self->visited, g_steal_pointer (&self->folder.id));
}

/* A folder's entry is given out only now, so that it can say whether the folder is readable. */
static gboolean
enter_folder (WeftTraversal *self, GQueue *found, GError **error)
{
  GQueue *queue = self->folders.length > 0 ? &self->folders : &self->links;
  WeftFileEntry *entry = g_queue_peek_head (queue);
  g_autoptr (GError) failure = NULL;

  if (entry == NULL)
    return weft_fail (error, WEFT_ERROR_CLOSED, _ ("The walk has ended"));

  if (weft_folder_open (&self->folder, entry, self->flags, &failure))
    {
      if (!is_first_visit (self))
        weft_folder_close (&self->folder);
    }
  else if (entry->depth == 0 || weft_error_is_cancelled (failure))
    return weft_fail_with_copy (error, failure);

  g_queue_pop_head (queue);
  entry->error = g_steal_pointer (&failure);
  if (entry->depth > 0)
    g_queue_push_tail (found, entry);
  else
    g_object_unref (entry);

  return TRUE;
}

static void
leave_folder (WeftTraversal *self, GQueue *found)
{
  GQueue inner = G_QUEUE_INIT;
  WeftFileEntry *entry;

  if ((self->flags & WEFT_WALK_SORTED) != 0)
    g_queue_sort (&self->held, compare_names, NULL);

  while ((entry = g_queue_pop_head (&self->held)) != NULL)
    {
      if (!is_to_be_entered (self, entry))
        g_queue_push_tail (found, entry);
      else
        g_queue_push_tail (entry->is_symlink ? &self->links : &inner, entry);
    }

  while ((entry = g_queue_pop_tail (&inner)) != NULL)
    g_queue_push_head (&self->folders, entry);

  weft_folder_close (&self->folder);
}

void
weft_traversal_init (WeftTraversal *self, GFile *root, WeftWalkFlags flags)
{
  self->flags = flags;
  self->max_depth = G_MAXUINT;
  self->excluded = g_ptr_array_new_with_free_func ((GDestroyNotify) g_pattern_spec_free);
  self->visited = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_queue_push_head (&self->folders, weft_file_entry_new_root (root));
}

void
weft_traversal_clear (WeftTraversal *self)
{
  weft_folder_close (&self->folder);
  g_queue_clear_full (&self->held, g_object_unref);
  g_queue_clear_full (&self->folders, g_object_unref);
  g_queue_clear_full (&self->links, g_object_unref);
  g_ptr_array_unref (self->excluded);
  g_hash_table_unref (self->visited);
}

gboolean
weft_traversal_step (WeftTraversal *self, GQueue *found, GError **error)
{
  GError *failure = NULL;
  WeftFileEntry *entry;

  if (self->folder.entry == NULL)
    return enter_folder (self, found, error);

  entry = weft_folder_read (&self->folder, &failure);
  if (failure != NULL)
    g_queue_push_tail (found, weft_file_entry_new_failure (self->folder.entry, failure));

  if (entry == NULL)
    leave_folder (self, found);
  else if (!is_wanted (self, entry))
    g_object_unref (entry);
  else if ((self->flags & WEFT_WALK_SORTED) != 0 || is_to_be_entered (self, entry))
    g_queue_push_tail (&self->held, entry);
  else
    g_queue_push_tail (found, entry);

  return TRUE;
}
