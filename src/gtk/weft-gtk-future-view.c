/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-gtk-private.h"

/**
 * WeftGtkFutureView:
 *
 * Shows its child, or that a future is loading, has failed or was cancelled.
 *
 * The child stays for a short delay, so that quick work causes no flicker. Then
 * come a spinner, a progress bar if the future reports progress, and Cancel.
 * After a failure there is the error's message, as plain text, and Retry if
 * [signal@WeftGtk.FutureView::retry] has a handler or
 * [property@WeftGtk.FutureView:retry-action] is set.
 *
 * The view observes a failure that it shows. It cancels its future only when the
 * user asks; to tie the two, call [func@WeftGtk.widget_add_future].
 *
 * In a UI file its child is a `<child>` element or the `child` property. Its CSS
 * node is `futureview`. It has the accessible role of a group, which is busy
 * while the future is pending.
 */

#define DEFAULT_DELAY (250 * G_TIME_SPAN_MILLISECOND)
#define MAX_MESSAGE_LENGTH 2000

struct _WeftGtkFutureView
{
  GtkWidget parent_instance;

  GtkWidget *status;
  GtkWidget *spinner;
  GtkWidget *icon;
  GtkWidget *title;
  GtkWidget *message;
  GtkWidget *progress;
  GtkWidget *button;

  GtkWidget *child;
  WeftFuture *future;
  WeftHandle *timer;
  WeftGtkViewState state;
  GTimeSpan delay;
  char *loading_title;
  char *error_title;
  char *retry_action;
  gboolean can_cancel;
};

enum
{
  PROP_FUTURE = 1,
  PROP_CHILD,
  PROP_STATE,
  PROP_RESULT,
  PROP_DELAY,
  PROP_LOADING_TITLE,
  PROP_ERROR_TITLE,
  PROP_RETRY_ACTION,
  PROP_CAN_CANCEL,
  N_PROPS,
};

static GParamSpec *props[N_PROPS];
static guint retry_signal;
static GtkBuildableIface *parent_buildable;

static void buildable_iface_init (GtkBuildableIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (WeftGtkFutureView,
                               weft_gtk_future_view,
                               GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_BUILDABLE, buildable_iface_init))

static void
update_progress (WeftGtkFutureView *self)
{
  double progress =
      self->state == WEFT_GTK_VIEW_STATE_LOADING ? weft_future_get_progress (self->future) : 0;

  gtk_progress_bar_set_fraction (GTK_PROGRESS_BAR (self->progress), progress);
  gtk_widget_set_visible (self->progress, progress > 0);
}

static const char *
get_title (WeftGtkFutureView *self)
{
  if (self->state == WEFT_GTK_VIEW_STATE_ERROR)
    return self->error_title != NULL ? self->error_title : _ ("Something Went Wrong");
  if (self->state == WEFT_GTK_VIEW_STATE_CANCELLED)
    return _ ("Cancelled");
  if (self->future != NULL && weft_future_is_cancelling (self->future))
    return _ ("Cancelling…");

  return self->loading_title != NULL ? self->loading_title : _ ("Loading…");
}

/* A message may quote a file name or a server's answer, of any length and in any encoding. */
static void
update_message (WeftGtkFutureView *self)
{
  const GError *error =
      self->state == WEFT_GTK_VIEW_STATE_ERROR ? weft_future_get_error (self->future) : NULL;
  g_autofree char *start = g_strndup (error != NULL ? error->message : "", MAX_MESSAGE_LENGTH);
  g_autofree char *text = g_utf8_make_valid (start, -1);

  gtk_label_set_text (GTK_LABEL (self->message), text);
  gtk_widget_set_visible (self->message, error != NULL);
}

static void
update_status (WeftGtkFutureView *self)
{
  gboolean loading = self->state == WEFT_GTK_VIEW_STATE_LOADING;
  gboolean can_retry =
      self->retry_action != NULL || g_signal_has_handler_pending (self, retry_signal, 0, FALSE);

  gtk_widget_set_visible (self->spinner, loading);
  gtk_spinner_set_spinning (GTK_SPINNER (self->spinner), loading);
  gtk_widget_set_visible (self->icon, !loading);
  gtk_image_set_from_icon_name (GTK_IMAGE (self->icon), self->state == WEFT_GTK_VIEW_STATE_ERROR
                                                            ? "dialog-warning-symbolic"
                                                            : "process-stop-symbolic");
  gtk_label_set_text (GTK_LABEL (self->title), get_title (self));

  /* One button does both jobs, so the focus stays on it from Cancel to Retry and back. */
  gtk_button_set_label (GTK_BUTTON (self->button), loading ? _ ("_Cancel") : _ ("_Retry"));
  gtk_widget_set_visible (self->button, loading ? self->can_cancel : can_retry);
  update_message (self);
  update_progress (self);
}

static void
set_state (WeftGtkFutureView *self, WeftGtkViewState state)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkRoot *root = gtk_widget_get_root (widget);
  GtkWidget *focus = root != NULL ? gtk_root_get_focus (root) : NULL;
  gboolean had_focus = focus != NULL && gtk_widget_is_ancestor (focus, widget);
  gboolean content = state == WEFT_GTK_VIEW_STATE_CONTENT;
  gboolean changed = self->state != state;

  self->state = state;
  update_status (self);
  gtk_widget_set_visible (self->status, !content);
  if (self->child != NULL)
    gtk_widget_set_child_visible (self->child, content);
  gtk_accessible_update_state (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_STATE_BUSY,
                               self->future != NULL && !weft_future_is_done (self->future), -1);
  if (!changed)
    return;

  /* Keys must not go on reaching a widget that can no longer be seen. */
  if (had_focus)
    {
      gtk_root_set_focus (root, NULL);
      if (!content && gtk_widget_get_visible (self->button))
        gtk_widget_grab_focus (self->button);
      else if (content && self->child != NULL)
        gtk_widget_child_focus (self->child, GTK_DIR_TAB_FORWARD);
    }

  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_STATE]);
}

static void
stop_timer (WeftGtkFutureView *self)
{
  if (self->timer != NULL)
    weft_handle_cancel (self->timer);
  g_clear_pointer (&self->timer, weft_handle_unref);
}

static void
on_delay_over (gpointer self)
{
  set_state (self, WEFT_GTK_VIEW_STATE_LOADING);
}

static void
on_done (WeftFuture *future, gpointer data)
{
  g_autoptr (WeftGtkFutureView) self = g_object_ref (data);

  stop_timer (self);
  if (weft_future_get_error (future) == NULL)
    set_state (self, WEFT_GTK_VIEW_STATE_CONTENT);
  else
    set_state (self, weft_future_is_cancelled (future) ? WEFT_GTK_VIEW_STATE_CANCELLED
                                                       : WEFT_GTK_VIEW_STATE_ERROR);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_RESULT]);
}

static void
on_clicked (WeftGtkFutureView *self)
{
  if (self->state == WEFT_GTK_VIEW_STATE_LOADING)
    {
      weft_future_cancel (self->future);
      update_status (self);
    }
  else if (self->retry_action != NULL)
    {
      gtk_widget_activate_action_variant (GTK_WIDGET (self), self->retry_action, NULL);
    }
  else
    {
      g_signal_emit (self, retry_signal, 0);
    }
}

static void
forget_future (WeftGtkFutureView *self)
{
  stop_timer (self);
  if (self->future == NULL)
    return;

  weft_future_remove_done_callback (self->future, on_done, self);
  g_signal_handlers_disconnect_by_func (self->future, update_progress, self);
  g_clear_object (&self->future);
}

static void
buildable_add_child (GtkBuildable *buildable, GtkBuilder *builder, GObject *child, const char *type)
{
  WeftGtkFutureView *self = WEFT_GTK_FUTURE_VIEW (buildable);

  /* The template's own child arrives here too, before the status is bound. */
  if (GTK_IS_WIDGET (child) && self->status != NULL)
    weft_gtk_future_view_set_child (self, GTK_WIDGET (child));
  else
    parent_buildable->add_child (buildable, builder, child, type);
}

static void
buildable_iface_init (GtkBuildableIface *iface)
{
  parent_buildable = g_type_interface_peek_parent (iface);
  iface->add_child = buildable_add_child;
}

static void
weft_gtk_future_view_compute_expand (GtkWidget *widget, gboolean *hexpand, gboolean *vexpand)
{
  GtkWidget *child = WEFT_GTK_FUTURE_VIEW (widget)->child;

  *hexpand = child != NULL && gtk_widget_compute_expand (child, GTK_ORIENTATION_HORIZONTAL);
  *vexpand = child != NULL && gtk_widget_compute_expand (child, GTK_ORIENTATION_VERTICAL);
}

static gboolean
weft_gtk_future_view_focus (GtkWidget *widget, GtkDirectionType direction)
{
  WeftGtkFutureView *self = WEFT_GTK_FUTURE_VIEW (widget);
  GtkWidget *shown = self->state == WEFT_GTK_VIEW_STATE_CONTENT ? self->child : self->status;

  return shown != NULL && gtk_widget_child_focus (shown, direction);
}

static void
weft_gtk_future_view_dispose (GObject *object)
{
  WeftGtkFutureView *self = WEFT_GTK_FUTURE_VIEW (object);

  forget_future (self);
  g_clear_pointer (&self->child, gtk_widget_unparent);
  gtk_widget_dispose_template (GTK_WIDGET (self), WEFT_GTK_TYPE_FUTURE_VIEW);
  g_clear_pointer (&self->loading_title, g_free);
  g_clear_pointer (&self->error_title, g_free);
  g_clear_pointer (&self->retry_action, g_free);

  G_OBJECT_CLASS (weft_gtk_future_view_parent_class)->dispose (object);
}

static char **
get_text_field (WeftGtkFutureView *self, guint id)
{
  if (id == PROP_LOADING_TITLE)
    return &self->loading_title;

  return id == PROP_ERROR_TITLE ? &self->error_title : &self->retry_action;
}

static void
weft_gtk_future_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  WeftGtkFutureView *self = WEFT_GTK_FUTURE_VIEW (object);

  if (id == PROP_FUTURE)
    g_value_set_object (value, self->future);
  else if (id == PROP_CHILD)
    g_value_set_object (value, self->child);
  else if (id == PROP_STATE)
    g_value_set_enum (value, self->state);
  else if (id == PROP_RESULT)
    g_value_set_object (value,
                        self->future != NULL ? weft_future_get_object (self->future, NULL) : NULL);
  else if (id == PROP_DELAY)
    g_value_set_int64 (value, self->delay);
  else if (id == PROP_CAN_CANCEL)
    g_value_set_boolean (value, self->can_cancel);
  else
    g_value_set_string (value, *get_text_field (self, id));
}

static void
weft_gtk_future_view_set_property (GObject *object,
                                   guint id,
                                   const GValue *value,
                                   GParamSpec *pspec)
{
  WeftGtkFutureView *self = WEFT_GTK_FUTURE_VIEW (object);

  if (id == PROP_FUTURE)
    weft_gtk_future_view_set_future (self, g_value_get_object (value));
  else if (id == PROP_CHILD)
    weft_gtk_future_view_set_child (self, g_value_get_object (value));
  else if (id == PROP_DELAY)
    self->delay = g_value_get_int64 (value);
  else if (id == PROP_CAN_CANCEL)
    self->can_cancel = g_value_get_boolean (value);
  else
    {
      g_free (*get_text_field (self, id));
      *get_text_field (self, id) = g_value_dup_string (value);
    }

  if (self->status != NULL)
    update_status (self);
}

static void
install_properties (GObjectClass *object_class)
{
  const GParamFlags plain = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  /**
   * WeftGtkFutureView:future:
   *
   * The future to show. With none, the child is shown.
   */
  props[PROP_FUTURE] =
      g_param_spec_object ("future", NULL, NULL, WEFT_TYPE_FUTURE, WEFT_GTK_READWRITE);

  /**
   * WeftGtkFutureView:child:
   *
   * The content.
   */
  props[PROP_CHILD] =
      g_param_spec_object ("child", NULL, NULL, GTK_TYPE_WIDGET, WEFT_GTK_READWRITE);

  /**
   * WeftGtkFutureView:state:
   *
   * What the view shows.
   */
  props[PROP_STATE] = g_param_spec_enum ("state", NULL, NULL, WEFT_GTK_TYPE_VIEW_STATE,
                                         WEFT_GTK_VIEW_STATE_CONTENT, WEFT_GTK_READABLE);

  /**
   * WeftGtkFutureView:result:
   *
   * The future's result if it is an object, for binding to the child.
   */
  props[PROP_RESULT] = g_param_spec_object ("result", NULL, NULL, G_TYPE_OBJECT, WEFT_GTK_READABLE);

  /**
   * WeftGtkFutureView:delay:
   *
   * How long a future is pending before the view says so, in microseconds.
   */
  props[PROP_DELAY] = g_param_spec_int64 ("delay", NULL, NULL, 0, G_MAXINT64, DEFAULT_DELAY, plain);

  /**
   * WeftGtkFutureView:loading-title:
   *
   * The text under the spinner, if not the usual one.
   */
  props[PROP_LOADING_TITLE] = g_param_spec_string ("loading-title", NULL, NULL, NULL, plain);

  /**
   * WeftGtkFutureView:error-title:
   *
   * The heading of a failure, if not the usual one.
   */
  props[PROP_ERROR_TITLE] = g_param_spec_string ("error-title", NULL, NULL, NULL, plain);

  /**
   * WeftGtkFutureView:retry-action:
   *
   * The action that Retry activates, such as "win.reload", instead of emitting
   * [signal@WeftGtk.FutureView::retry].
   */
  props[PROP_RETRY_ACTION] = g_param_spec_string ("retry-action", NULL, NULL, NULL, plain);

  /**
   * WeftGtkFutureView:can-cancel:
   *
   * Whether there is a Cancel button.
   */
  props[PROP_CAN_CANCEL] = g_param_spec_boolean ("can-cancel", NULL, NULL, TRUE, plain);

  g_object_class_install_properties (object_class, N_PROPS, props);
}

static void
weft_gtk_future_view_class_init (WeftGtkFutureViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->dispose = weft_gtk_future_view_dispose;
  object_class->get_property = weft_gtk_future_view_get_property;
  object_class->set_property = weft_gtk_future_view_set_property;
  widget_class->compute_expand = weft_gtk_future_view_compute_expand;
  widget_class->focus = weft_gtk_future_view_focus;
  install_properties (object_class);

  /**
   * WeftGtkFutureView::retry:
   * @self: the view
   *
   * Emitted when the user asks to try again. The handler gives the view a new future.
   */
  retry_signal = g_signal_new ("retry", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 0);

  gtk_widget_class_set_css_name (widget_class, "futureview");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  gtk_widget_class_set_layout_manager_type (widget_class, GTK_TYPE_BIN_LAYOUT);
  gtk_widget_class_set_template_from_resource (widget_class, WEFT_GTK_RESOURCES "future-view.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftGtkFutureView, status);
  gtk_widget_class_bind_template_child (widget_class, WeftGtkFutureView, spinner);
  gtk_widget_class_bind_template_child (widget_class, WeftGtkFutureView, icon);
  gtk_widget_class_bind_template_child (widget_class, WeftGtkFutureView, title);
  gtk_widget_class_bind_template_child (widget_class, WeftGtkFutureView, message);
  gtk_widget_class_bind_template_child (widget_class, WeftGtkFutureView, progress);
  gtk_widget_class_bind_template_child (widget_class, WeftGtkFutureView, button);
  gtk_widget_class_bind_template_callback (widget_class, on_clicked);
}

static void
weft_gtk_future_view_init (WeftGtkFutureView *self)
{
  self->delay = DEFAULT_DELAY;
  self->can_cancel = TRUE;
  gtk_widget_init_template (GTK_WIDGET (self));
}

/**
 * weft_gtk_future_view_new:
 *
 * Makes a view with no child and no future.
 *
 * Returns: the view
 */
GtkWidget *
weft_gtk_future_view_new (void)
{
  return g_object_new (WEFT_GTK_TYPE_FUTURE_VIEW, NULL);
}

/**
 * weft_gtk_future_view_get_future:
 * @self: a view
 *
 * Gets the future that is shown.
 *
 * Returns: (transfer none) (nullable): the future
 */
WeftFuture *
weft_gtk_future_view_get_future (WeftGtkFutureView *self)
{
  g_return_val_if_fail (WEFT_GTK_IS_FUTURE_VIEW (self), NULL);

  return self->future;
}

/**
 * weft_gtk_future_view_set_future:
 * @self: a view
 * @future: (nullable): a future of GTK's thread, or `NULL` to show the child
 *
 * Shows @future. The one before it is no longer heeded, and is not cancelled.
 */
void
weft_gtk_future_view_set_future (WeftGtkFutureView *self, WeftFuture *future)
{
  g_return_if_fail (WEFT_GTK_IS_FUTURE_VIEW (self));
  g_return_if_fail (future == NULL || weft_future_get_loop (future) == weft_loop_get_current ());

  if (self->future == future)
    return;

  forget_future (self);
  g_set_object (&self->future, future);

  /* Property bindings are undone after the view has been disposed. */
  if (self->status == NULL)
    return;

  if (future == NULL)
    {
      set_state (self, WEFT_GTK_VIEW_STATE_CONTENT);
    }
  else if (weft_future_is_done (future))
    {
      on_done (future, self);
    }
  else
    {
      gboolean delayed = self->state == WEFT_GTK_VIEW_STATE_CONTENT && self->delay > 0;

      g_signal_connect_swapped (future, "notify::progress", G_CALLBACK (update_progress), self);
      weft_future_add_done_callback (future, on_done, self, NULL);
      if (delayed)
        self->timer =
            weft_loop_call_later (weft_loop_get_current (), self->delay, on_delay_over, self, NULL);
      set_state (self, delayed ? WEFT_GTK_VIEW_STATE_CONTENT : WEFT_GTK_VIEW_STATE_LOADING);
    }

  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_FUTURE]);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_RESULT]);
}

/**
 * weft_gtk_future_view_get_child:
 * @self: a view
 *
 * Gets the content.
 *
 * Returns: (transfer none) (nullable): the child
 */
GtkWidget *
weft_gtk_future_view_get_child (WeftGtkFutureView *self)
{
  g_return_val_if_fail (WEFT_GTK_IS_FUTURE_VIEW (self), NULL);

  return self->child;
}

/**
 * weft_gtk_future_view_set_child:
 * @self: a view
 * @child: (nullable): a widget with no parent
 *
 * Sets the content.
 */
void
weft_gtk_future_view_set_child (WeftGtkFutureView *self, GtkWidget *child)
{
  g_return_if_fail (WEFT_GTK_IS_FUTURE_VIEW (self));
  g_return_if_fail (child == NULL || child == self->child || gtk_widget_get_parent (child) == NULL);

  if (self->child == child)
    return;

  g_clear_pointer (&self->child, gtk_widget_unparent);
  self->child = child;
  if (child != NULL)
    {
      gtk_widget_set_child_visible (child, self->state == WEFT_GTK_VIEW_STATE_CONTENT);
      gtk_widget_insert_after (child, GTK_WIDGET (self), NULL);
    }

  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_CHILD]);
}

/**
 * weft_gtk_future_view_get_state:
 * @self: a view
 *
 * Gets what the view shows.
 *
 * Returns: the state
 */
WeftGtkViewState
weft_gtk_future_view_get_state (WeftGtkFutureView *self)
{
  g_return_val_if_fail (WEFT_GTK_IS_FUTURE_VIEW (self), WEFT_GTK_VIEW_STATE_CONTENT);

  return self->state;
}
