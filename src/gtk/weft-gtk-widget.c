/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Work that belongs to a widget. */

#include "weft-gtk-private.h"

/* Kept as data on the widget, from its first piece of work. */
typedef struct
{
  GtkWidget *widget;
  GtkRoot *root; /* only ever compared */
  GWeakRef window;
  gulong hide_handler;
  GQueue holds;
  GCancellable *cancellable;
  GHashTable *slots;   /* key → WeftTaskSlot */
  GHashTable *results; /* GParamSpec → the future whose result it is to get */
} Owner;

typedef struct
{
  GList link; /* its data is the future */
  Owner *owner;
  GtkRoot *root;
} Hold;

static G_DEFINE_QUARK (weft - gtk - owner, owner)

    static Owner *find_owner (GtkWidget *widget)
{
  return g_object_get_qdata (G_OBJECT (widget), owner_quark ());
}

static void
owner_free (gpointer data)
{
  g_autofree Owner *owner = data;

  g_weak_ref_clear (&owner->window);
  g_clear_object (&owner->cancellable);
  g_hash_table_unref (owner->slots);
  g_hash_table_unref (owner->results);
}

/* Destroying a window only takes it off the list of toplevels and drops GTK's reference. Nothing
 * is disposed or unrooted while a task holds another, so that list is what tells. */
static gboolean
root_is_open (GtkRoot *root)
{
  GListModel *toplevels = gtk_window_get_toplevels ();

  if (!GTK_IS_WINDOW (root))
    return TRUE;

  for (guint i = 0; i < g_list_model_get_n_items (toplevels); i++)
    {
      g_autoptr (GObject) window = g_list_model_get_item (toplevels, i);

      if (window == G_OBJECT (root))
        return TRUE;
    }

  return FALSE;
}

static void
cancel_if_closed (gpointer widget)
{
  if (!root_is_open (gtk_widget_get_root (widget)))
    weft_gtk_widget_cancel_all (widget);
}

static void
on_toplevels_changed (GtkWidget *widget, guint position, guint removed)
{
  if (removed > 0)
    cancel_if_closed (widget);
}

static void
on_window_hidden (GtkWidget *widget, GtkWindow *window)
{
  if (gtk_window_get_hide_on_close (window))
    weft_gtk_widget_cancel_all (widget);
}

static void
owner_watch_window (Owner *owner, GtkWindow *window)
{
  g_autoptr (GObject) old_window = g_weak_ref_get (&owner->window);

  if (old_window != NULL && g_signal_handler_is_connected (old_window, owner->hide_handler))
    g_signal_handler_disconnect (old_window, owner->hide_handler);

  g_weak_ref_set (&owner->window, window);
  if (window != NULL)
    owner->hide_handler = g_signal_connect_object (window, "hide", G_CALLBACK (on_window_hidden),
                                                   owner->widget, G_CONNECT_SWAPPED);
}

static void
on_root_changed (GtkWidget *widget)
{
  Owner *owner = find_owner (widget);
  GtkRoot *root = gtk_widget_get_root (widget);
  GtkRoot *old_root = owner->root;

  if (root == old_root)
    return;

  owner->root = root;
  owner_watch_window (owner, GTK_IS_WINDOW (root) ? GTK_WINDOW (root) : NULL);
  if (old_root != NULL)
    {
      weft_gtk_widget_cancel_all (widget);
      return;
    }

  for (GList *link = owner->holds.head; link != NULL; link = link->next)
    if (((Hold *) link)->root == NULL)
      ((Hold *) link)->root = g_object_ref (root);
}

static Owner *
ensure_owner (GtkWidget *widget)
{
  Owner *owner = find_owner (widget);

  if (owner == NULL)
    {
      owner = g_new0 (Owner, 1);
      owner->widget = widget;
      owner->slots = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
      owner->results = g_hash_table_new (NULL, NULL);
      g_weak_ref_init (&owner->window, NULL);
      g_object_set_qdata_full (G_OBJECT (widget), owner_quark (), owner, owner_free);

      g_signal_connect_object (gtk_window_get_toplevels (), "items-changed",
                               G_CALLBACK (on_toplevels_changed), widget, G_CONNECT_SWAPPED);
      g_signal_connect (widget, "notify::root", G_CALLBACK (on_root_changed), NULL);
      g_signal_connect (widget, "destroy", G_CALLBACK (weft_gtk_widget_cancel_all), NULL);
    }

  /* The caller may be a handler of the same notification, which runs before ours. */
  on_root_changed (widget);

  /* A window that is still being constructed is not on the list either, but will be by then. */
  if (!root_is_open (owner->root))
    weft_loop_post (weft_loop_get_current (), cancel_if_closed, g_object_ref (widget),
                    g_object_unref);

  return owner;
}

static void
hold_release (WeftFuture *future, gpointer data)
{
  g_autofree Hold *hold = data;

  g_queue_unlink (&hold->owner->holds, &hold->link);
  g_object_unref (hold->owner->widget);
  g_clear_object (&hold->root);
}

/* The window is held too, since a task's data is often a parent or a sibling of its widget. */
static gpointer
owner_hold (Owner *owner, gpointer future)
{
  Hold *hold = g_new0 (Hold, 1);

  hold->link.data = future;
  hold->owner = owner;
  g_object_ref (owner->widget);
  g_set_object (&hold->root, owner->root);
  g_queue_push_tail_link (&owner->holds, &hold->link);
  weft_gtk_track (future, hold_release, hold);

  return future;
}

static WeftTaskSlot *
owner_get_slot (Owner *owner, const char *key, GTimeSpan debounce)
{
  WeftTaskSlot *slot = g_hash_table_lookup (owner->slots, key);

  if (slot == NULL)
    {
      slot = weft_task_slot_new (WEFT_SLOT_REPLACE, debounce);
      g_hash_table_insert (owner->slots, g_strdup (key), slot);
    }

  weft_task_slot_set_debounce (slot, debounce);

  return slot;
}

static void
apply_result (WeftFuture *future, gpointer data)
{
  g_autoptr (GtkWidget) widget = data;
  GHashTableIter iter;
  gpointer pspec, expected;

  g_hash_table_iter_init (&iter, find_owner (widget)->results);
  while (g_hash_table_iter_next (&iter, &pspec, &expected))
    if (expected == future)
      {
        g_hash_table_iter_remove (&iter);
        if (weft_future_get_result_type (future) != G_TYPE_NONE)
          g_object_set_property (data, g_param_spec_get_name (pspec),
                                 weft_future_get_result (future, NULL));
        return;
      }
}

/**
 * weft_gtk_widget_add_future:
 * @widget: a widget
 * @future: a task or any other future of GTK's thread
 *
 * Makes @future belong to @widget. It is cancelled when the widget is taken out
 * of its window, or when that window is destroyed or hides on close. The widget
 * and its window stay alive until the future has settled.
 *
 * The widget need not be in a window yet. A failure is reported unless someone
 * observes it. GTK's thread.
 */
void
weft_gtk_widget_add_future (GtkWidget *widget, WeftFuture *future)
{
  g_return_if_fail (GTK_IS_WIDGET (widget));
  g_return_if_fail (WEFT_IS_FUTURE (future));
  g_return_if_fail (weft_future_get_loop (future) == weft_loop_get_current ());

  owner_hold (ensure_owner (widget), future);
}

/**
 * weft_gtk_widget_spawn_at: (skip)
 * @widget: a widget
 * @func: the task's body
 * @data: data for @func
 * @notify: (nullable): releases @data when the task ends
 * @name: (nullable): a static string that names the task
 * @site: (nullable): a static string that says where it was spawned
 *
 * Runs @func, from the loop's next turn, as a task that belongs to @widget; see
 * [func@WeftGtk.widget_add_future]. GTK's thread.
 *
 * Returns: (transfer full): the task
 */
WeftTask *
weft_gtk_widget_spawn_at (GtkWidget *widget,
                          WeftFunc func,
                          gpointer data,
                          GDestroyNotify notify,
                          const char *name,
                          const char *site)
{
  Owner *owner;

  g_return_val_if_fail (GTK_IS_WIDGET (widget), NULL);
  g_return_val_if_fail (func != NULL, NULL);

  owner = ensure_owner (widget);

  return owner_hold (owner, weft_spawn_at (WEFT_START_LAZY, func, data, notify, name, site));
}

/**
 * weft_gtk_widget_get_cancellable:
 * @widget: a widget
 *
 * Gets a cancellable that is cancelled along with the widget's tasks, for GIO
 * calls and JavaScript's own async functions. It holds nothing alive. After a
 * cancellation the widget has a new one. GTK's thread.
 *
 * Returns: (transfer none): the cancellable
 */
GCancellable *
weft_gtk_widget_get_cancellable (GtkWidget *widget)
{
  Owner *owner;

  g_return_val_if_fail (GTK_IS_WIDGET (widget), NULL);

  owner = ensure_owner (widget);
  if (owner->cancellable == NULL)
    owner->cancellable = g_cancellable_new ();

  return owner->cancellable;
}

/**
 * weft_gtk_widget_cancel_all:
 * @widget: a widget
 *
 * Cancels the work that belongs to @widget now, but not that of its children.
 * The widget can be given more afterwards. GTK's thread.
 */
void
weft_gtk_widget_cancel_all (GtkWidget *widget)
{
  g_autoptr (GCancellable) cancellable = NULL;
  g_autoptr (GList) slots = NULL;
  Owner *owner;

  g_return_if_fail (GTK_IS_WIDGET (widget));

  owner = find_owner (widget);
  if (owner == NULL)
    return;

  cancellable = g_steal_pointer (&owner->cancellable);
  slots = g_hash_table_get_values (owner->slots);
  g_hash_table_remove_all (owner->results);

  /* Backwards, so that work which a cancellation handler adds is left alone. */
  for (GList *link = owner->holds.tail; link != NULL; link = link->prev)
    weft_future_cancel (link->data);
  for (GList *link = slots; link != NULL; link = link->next)
    weft_task_slot_cancel (link->data);
  g_cancellable_cancel (cancellable);
}

/**
 * weft_gtk_widget_start_latest:
 * @widget: a widget
 * @key: names the kind of work, such as "search"
 * @debounce: how long to wait for a newer request, in microseconds, or 0
 * @func: (scope notified) (closure data) (destroy notify): starts the work
 * @data: data for @func
 * @notify: (nullable): releases @data when the work ends or is dropped
 *
 * Cancels the widget's earlier work under @key, and calls @func once that has
 * stopped and @debounce has passed, unless a newer request comes first. The work
 * belongs to the widget; see [func@WeftGtk.widget_add_future]. GTK's thread.
 *
 * Returns: (transfer full): the outcome of the work, which is a cancellation if
 *   it was superseded
 */
WeftFuture *
weft_gtk_widget_start_latest (GtkWidget *widget,
                              const char *key,
                              GTimeSpan debounce,
                              WeftFutureFunc func,
                              gpointer data,
                              GDestroyNotify notify)
{
  Owner *owner;

  g_return_val_if_fail (GTK_IS_WIDGET (widget), NULL);
  g_return_val_if_fail (key != NULL && debounce >= 0 && func != NULL, NULL);

  owner = ensure_owner (widget);

  return owner_hold (
      owner, weft_task_slot_start (owner_get_slot (owner, key, debounce), func, data, notify));
}

/**
 * weft_gtk_widget_spawn_latest_at: (skip)
 * @widget: a widget
 * @key: names the kind of work, such as "search"
 * @debounce: how long to wait for a newer request, in microseconds, or 0
 * @func: the task's body
 * @data: data for @func
 * @notify: (nullable): releases @data when the task ends or is dropped
 * @name: (nullable): a static string that names the task
 * @site: (nullable): a static string that says where it was spawned
 *
 * Like [func@WeftGtk.widget_start_latest], with the body of a task.
 *
 * An await whose future has already settled succeeds even in a cancelled task.
 * So call [func@Weft.check_cancelled] before showing what was awaited, or return
 * it and pass the future to [func@WeftGtk.widget_bind_result].
 *
 * Returns: (transfer full): the outcome of the task
 */
WeftFuture *
weft_gtk_widget_spawn_latest_at (GtkWidget *widget,
                                 const char *key,
                                 GTimeSpan debounce,
                                 WeftFunc func,
                                 gpointer data,
                                 GDestroyNotify notify,
                                 const char *name,
                                 const char *site)
{
  Owner *owner;

  g_return_val_if_fail (GTK_IS_WIDGET (widget), NULL);
  g_return_val_if_fail (key != NULL && debounce >= 0 && func != NULL, NULL);

  owner = ensure_owner (widget);

  return owner_hold (owner, weft_task_slot_spawn_at (owner_get_slot (owner, key, debounce), func,
                                                     data, notify, name, site));
}

/**
 * weft_gtk_widget_cancel_latest:
 * @widget: a widget
 * @key: names the kind of work
 *
 * Cancels the widget's work under @key, if it has any. GTK's thread.
 */
void
weft_gtk_widget_cancel_latest (GtkWidget *widget, const char *key)
{
  Owner *owner;

  g_return_if_fail (GTK_IS_WIDGET (widget));
  g_return_if_fail (key != NULL);

  owner = find_owner (widget);
  if (owner != NULL && g_hash_table_contains (owner->slots, key))
    weft_task_slot_cancel (g_hash_table_lookup (owner->slots, key));
}

/**
 * weft_gtk_widget_bind_result:
 * @widget: a widget
 * @property: the name of a writable property of @widget
 * @future: (nullable): the future of its next value
 *
 * Resets the property to its default now, and sets it to the result of @future
 * if that succeeds. The future belongs to the widget; see
 * [func@WeftGtk.widget_add_future].
 *
 * The future that the property was bound to before is cancelled, and its result
 * is never set, even if it has arrived. That makes this safe for a list row that
 * is recycled. GTK's thread.
 */
void
weft_gtk_widget_bind_result (GtkWidget *widget, const char *property, WeftFuture *future)
{
  WeftFuture *superseded;
  GParamSpec *pspec;
  Owner *owner;

  g_return_if_fail (GTK_IS_WIDGET (widget));
  g_return_if_fail (property != NULL);
  g_return_if_fail (future == NULL || weft_future_get_loop (future) == weft_loop_get_current ());

  pspec = g_object_class_find_property (G_OBJECT_GET_CLASS (widget), property);
  g_return_if_fail (pspec != NULL && (pspec->flags & G_PARAM_WRITABLE) != 0);

  owner = ensure_owner (widget);
  superseded = g_hash_table_lookup (owner->results, pspec);
  g_hash_table_remove (owner->results, pspec);
  if (superseded != NULL && superseded != future)
    weft_future_cancel (superseded);
  g_object_set_property (G_OBJECT (widget), property, g_param_spec_get_default_value (pspec));

  if (future == NULL)
    return;

  g_hash_table_insert (owner->results, pspec, future);
  weft_gtk_track (future, apply_result, g_object_ref (widget));
  owner_hold (owner, future);
}
