/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-file-private.h"

#include "weft-await.h"
#include "weft-body.h"
#include "weft-traversal-private.h"
#include "weft-typed.h"

#define BATCH_SIZE 1024
#define BATCH_TIME (4 * G_TIME_SPAN_MILLISECOND) /* after which a slow disk gives what it has */

/**
 * WeftWalk:
 *
 * Lists a tree of folders lazily, on another thread, with one descriptor open.
 * It reads ahead by one batch of up to 1,024 entries, and only when asked.
 *
 * A folder comes before what is in it, and its files before its folders. The
 * root is not among the entries; if it cannot be listed, the walk fails. Any
 * other folder that cannot be read has an entry with
 * [method@Weft.FileEntry.get_error] set, and the walk goes on. One that fails
 * halfway gets a second entry, with the error.
 *
 * Several tasks may share a walk, and each entry goes to one of them. A wait that
 * is cancelled loses no entry. Dropping the last reference ends the walk.
 */
struct _WeftWalk
{
  GObject parent_instance;

  WeftExecutor *executor;
  atomic_bool started;

  GMutex traversal_lock; /* only thread jobs take it */
  WeftTraversal traversal;

  GMutex ready_lock;
  GQueue ready;
};

G_DEFINE_FINAL_TYPE (WeftWalk, weft_walk, G_TYPE_OBJECT)

static WeftFileEntry *
pop_ready (WeftWalk *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->ready_lock);

  return g_queue_pop_head (&self->ready);
}

/* Gives the first entry of a new batch, and leaves the others ready. */
static WeftFileEntry *
read_batch (WeftWalk *self, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + BATCH_TIME;
  g_autoptr (GError) failure = NULL;
  GQueue found = G_QUEUE_INIT;
  WeftFileEntry *first;

  while (weft_check_cancelled (&failure) &&
         weft_traversal_step (&self->traversal, &found, &failure))
    if (found.length >= BATCH_SIZE || (found.length > 0 && g_get_monotonic_time () >= deadline))
      break;

  first = g_queue_pop_head (&found);
  if (first == NULL)
    g_propagate_error (error, g_steal_pointer (&failure));

  g_mutex_lock (&self->ready_lock);
  self->ready = found;
  g_mutex_unlock (&self->ready_lock);

  return first;
}

static WeftFileEntry *
find_next (WeftWalk *self, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->traversal_lock);
  WeftFileEntry *entry = pop_ready (self);

  return entry != NULL ? entry : read_batch (self, error);
}

static gboolean
return_next (gpointer data, GError **error)
{
  g_autoptr (WeftFileEntry) entry = find_next (data, error);

  return entry != NULL && weft_return_object (entry);
}

static gboolean
return_batch (gpointer data, GError **error)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GListStore) batch = g_list_store_new (WEFT_TYPE_FILE_ENTRY);
  WeftFileEntry *entry = find_next (data, error);

  if (entry == NULL)
    return FALSE;

  do
    g_ptr_array_add (entries, entry);
  while (entries->len < BATCH_SIZE && (entry = pop_ready (data)) != NULL);

  g_list_store_splice (batch, 0, 0, entries->pdata, entries->len);

  return weft_return_object (batch);
}

static WeftFuture *
start_job (WeftWalk *self, WeftFunc func)
{
  self->started = TRUE;

  return weft_run_in_executor_at (self->executor, func, g_object_ref (self), g_object_unref,
                                  "weft_walk_next", NULL);
}

static void
weft_walk_finalize (GObject *object)
{
  WeftWalk *self = WEFT_WALK (object);

  if (self->executor != NULL)
    weft_traversal_clear (&self->traversal);

  g_queue_clear_full (&self->ready, g_object_unref);
  g_mutex_clear (&self->traversal_lock);
  g_mutex_clear (&self->ready_lock);

  G_OBJECT_CLASS (weft_walk_parent_class)->finalize (object);
}

static void
weft_walk_class_init (WeftWalkClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_walk_finalize;
}

static void
weft_walk_init (WeftWalk *self)
{
  g_mutex_init (&self->traversal_lock);
  g_mutex_init (&self->ready_lock);
}

/**
 * weft_walk_new:
 * @root: a folder, or a link to one
 * @flags: what to list
 *
 * Makes a walk, which reads nothing yet. Any thread may call it.
 *
 * Returns: (transfer full): the walk
 */
WeftWalk *
weft_walk_new (GFile *root, WeftWalkFlags flags)
{
  WeftWalk *self;

  g_return_val_if_fail (G_IS_FILE (root), NULL);

  self = g_object_new (WEFT_TYPE_WALK, NULL);
  self->executor = weft_file_get_reader (root);
  weft_traversal_init (&self->traversal, root, flags);

  return self;
}

/**
 * weft_walk_set_max_depth:
 * @self: a walk that has not been asked for an entry
 * @depth: the deepest level to list; 1 is what is in the root itself
 *
 * Limits how deep the walk goes. Call it on the thread that made the walk.
 */
void
weft_walk_set_max_depth (WeftWalk *self, guint depth)
{
  g_return_if_fail (WEFT_IS_WALK (self) && !self->started);
  g_return_if_fail (depth > 0);

  self->traversal.max_depth = depth;
}

/**
 * weft_walk_exclude:
 * @self: a walk that has not been asked for an entry
 * @pattern: a name, in which `*` and `?` are wildcards
 *
 * Leaves out the files and folders whose names match, and all that is in those
 * folders. Call it on the thread that made the walk, once for each pattern.
 */
void
weft_walk_exclude (WeftWalk *self, const char *pattern)
{
  g_return_if_fail (WEFT_IS_WALK (self) && self->executor != NULL && !self->started);
  g_return_if_fail (pattern != NULL && g_utf8_validate (pattern, -1, NULL));

  g_ptr_array_add (self->traversal.excluded, g_pattern_spec_new (pattern));
}

/**
 * weft_walk_next: (skip)
 * @self: a walk
 * @error: return location for an error
 *
 * Waits for the next entry. Only a task may call it; cancelling loses no entry.
 *
 * Returns: (transfer full): the entry, or `NULL` with an error, which is
 *   `WEFT_ERROR_CLOSED` at the end
 */
WeftFileEntry *
weft_walk_next (WeftWalk *self, GError **error)
{
  GValue found = G_VALUE_INIT;
  WeftFileEntry *entry;

  g_return_val_if_fail (WEFT_IS_WALK (self) && self->executor != NULL, NULL);

  if (!weft_checkpoint (error))
    return NULL;

  entry = pop_ready (self);
  if (entry != NULL || !weft_await_take (start_job (self, return_next), &found, error))
    return entry;

  /* The value's reference becomes the caller's. */
  return g_value_get_object (&found);
}

/**
 * weft_walk_next_future:
 * @self: a walk
 *
 * Asks for the next entry. Any thread may call it. A future that ends as
 * cancelled has taken no entry.
 *
 * Returns: (transfer full): a future for a [class@Weft.FileEntry], which fails
 *   with `WEFT_ERROR_CLOSED` at the end
 */
WeftFuture *
weft_walk_next_future (WeftWalk *self)
{
  g_autoptr (WeftFileEntry) entry = NULL;
  WeftFuture *future;

  g_return_val_if_fail (WEFT_IS_WALK (self) && self->executor != NULL, NULL);

  entry = pop_ready (self);
  if (entry == NULL)
    return start_job (self, return_next);

  future = weft_future_new ();
  weft_future_set_object (future, entry);

  return future;
}

/**
 * weft_walk_next_batch_future:
 * @self: a walk
 *
 * Asks for the next entries: at least one, and at most 1,024. Any thread may call
 * it. A future that ends as cancelled has taken no entry.
 *
 * Returns: (transfer full): a future for a `GListModel` of
 *   [class@Weft.FileEntry], which fails with `WEFT_ERROR_CLOSED` at the end
 */
WeftFuture *
weft_walk_next_batch_future (WeftWalk *self)
{
  g_return_val_if_fail (WEFT_IS_WALK (self) && self->executor != NULL, NULL);

  return start_job (self, return_batch);
}
