/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-gtk-private.h"

/**
 * WeftGtkAction:
 *
 * An action that starts asynchronous work and is disabled until that has ended,
 * so that its buttons, menu items and shortcuts cannot start it twice.
 *
 * The work comes from a handler of [signal@WeftGtk.Action::start] or, in C, from
 * [func@WeftGtk.action_set_body]. It belongs to the action's owner, if there is
 * one. A failure is reported unless someone observes it, such as a
 * [class@WeftGtk.FutureView] that is bound to [property@WeftGtk.Action:future].
 *
 * It belongs to GTK's thread.
 */

struct _WeftGtkAction
{
  GObject parent_instance;

  char *name;
  GVariantType *parameter_type;
  GtkWidget *owner; /* weak, since the owner usually holds the action */
  gboolean allowed;

  WeftFunc body;
  gpointer body_data;
  const char *body_name;
  const char *body_site;

  gboolean running;
  GVariant *parameter;
  WeftFuture *future;
};

enum
{
  PROP_NAME = 1,
  PROP_PARAMETER_TYPE,
  PROP_OWNER,
  PROP_ALLOWED,
  PROP_RUNNING,
  PROP_FUTURE,
  N_PROPS,

  PROP_ENABLED = N_PROPS,
  PROP_STATE_TYPE,
  PROP_STATE,
};

static GParamSpec *props[N_PROPS];
static guint start_signal;

static void action_iface_init (GActionInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (WeftGtkAction,
                               weft_gtk_action,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_ACTION, action_iface_init))

static void
set_running (WeftGtkAction *self, gboolean running)
{
  self->running = running;
  if (!running)
    g_clear_pointer (&self->parameter, g_variant_unref);

  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_RUNNING]);
  g_object_notify (G_OBJECT (self), "enabled");
}

static void
on_work_done (WeftFuture *future, gpointer data)
{
  g_autoptr (WeftGtkAction) self = data;

  set_running (self, FALSE);
}

static const char *
action_get_name (GAction *action)
{
  return WEFT_GTK_ACTION (action)->name;
}

static const GVariantType *
action_get_parameter_type (GAction *action)
{
  return WEFT_GTK_ACTION (action)->parameter_type;
}

static const GVariantType *
action_get_state_type (GAction *action)
{
  return NULL;
}

static GVariant *
action_get_no_variant (GAction *action)
{
  return NULL;
}

static gboolean
action_get_enabled (GAction *action)
{
  return WEFT_GTK_ACTION (action)->allowed && !WEFT_GTK_ACTION (action)->running;
}

static void
action_activate (GAction *action, GVariant *parameter)
{
  g_autoptr (WeftGtkAction) self = g_object_ref (WEFT_GTK_ACTION (action));
  g_autoptr (WeftFuture) future = NULL;

  g_return_if_fail (self->parameter_type == NULL
                        ? parameter == NULL
                        : parameter != NULL &&
                              g_variant_is_of_type (parameter, self->parameter_type));

  if (!action_get_enabled (action))
    return;

  self->parameter = parameter != NULL ? g_variant_ref (parameter) : NULL;
  set_running (self, TRUE);
  if (self->body != NULL)
    future = WEFT_FUTURE (weft_spawn_at (WEFT_START_LAZY, self->body, self->body_data, NULL,
                                         self->body_name, self->body_site));
  else
    g_signal_emit (self, start_signal, 0, parameter, &future);

  if (future == NULL)
    {
      set_running (self, FALSE);
      return;
    }

  weft_gtk_track (future, on_work_done, g_object_ref (self));
  if (self->owner != NULL)
    weft_gtk_widget_add_future (self->owner, future);

  g_set_object (&self->future, future);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_FUTURE]);
}

static void
action_iface_init (GActionInterface *iface)
{
  iface->get_name = action_get_name;
  iface->get_parameter_type = action_get_parameter_type;
  iface->get_state_type = action_get_state_type;
  iface->get_state_hint = action_get_no_variant;
  iface->get_state = action_get_no_variant;
  iface->get_enabled = action_get_enabled;
  iface->activate = action_activate;
}

static void
weft_gtk_action_finalize (GObject *object)
{
  WeftGtkAction *self = WEFT_GTK_ACTION (object);

  g_free (self->name);
  g_clear_pointer (&self->parameter_type, g_variant_type_free);
  g_clear_weak_pointer (&self->owner);
  g_clear_object (&self->future);

  G_OBJECT_CLASS (weft_gtk_action_parent_class)->finalize (object);
}

static void
weft_gtk_action_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  WeftGtkAction *self = WEFT_GTK_ACTION (object);

  if (id == PROP_NAME)
    g_value_set_string (value, self->name);
  else if (id == PROP_PARAMETER_TYPE)
    g_value_set_boxed (value, self->parameter_type);
  else if (id == PROP_OWNER)
    g_value_set_object (value, self->owner);
  else if (id == PROP_ALLOWED)
    g_value_set_boolean (value, self->allowed);
  else if (id == PROP_RUNNING)
    g_value_set_boolean (value, self->running);
  else if (id == PROP_FUTURE)
    g_value_set_object (value, self->future);
  else if (id == PROP_ENABLED)
    g_value_set_boolean (value, action_get_enabled (G_ACTION (self)));
}

static void
weft_gtk_action_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  WeftGtkAction *self = WEFT_GTK_ACTION (object);

  if (id == PROP_NAME)
    self->name = g_value_dup_string (value);
  else if (id == PROP_PARAMETER_TYPE)
    self->parameter_type = g_value_dup_boxed (value);
  else if (id == PROP_OWNER)
    g_set_weak_pointer (&self->owner, g_value_get_object (value));
  else
    weft_gtk_action_set_allowed (self, g_value_get_boolean (value));
}

static void
weft_gtk_action_class_init (WeftGtkActionClass *klass)
{
  const GParamFlags construct = G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = weft_gtk_action_finalize;
  object_class->get_property = weft_gtk_action_get_property;
  object_class->set_property = weft_gtk_action_set_property;

  /**
   * WeftGtkAction:name:
   *
   * The action's name.
   */
  props[PROP_NAME] = g_param_spec_string ("name", NULL, NULL, NULL, construct);

  /**
   * WeftGtkAction:parameter-type:
   *
   * The type of the action's parameter, if it takes one.
   */
  props[PROP_PARAMETER_TYPE] =
      g_param_spec_boxed ("parameter-type", NULL, NULL, G_TYPE_VARIANT_TYPE, construct);

  /**
   * WeftGtkAction:owner:
   *
   * The widget that the action's work belongs to. The action does not keep it alive.
   */
  props[PROP_OWNER] = g_param_spec_object ("owner", NULL, NULL, GTK_TYPE_WIDGET, construct);

  /**
   * WeftGtkAction:allowed:
   *
   * Whether the action is enabled while it is not running.
   */
  props[PROP_ALLOWED] = g_param_spec_boolean ("allowed", NULL, NULL, TRUE, WEFT_GTK_READWRITE);

  /**
   * WeftGtkAction:running:
   *
   * Whether the action's work has started and not ended.
   */
  props[PROP_RUNNING] = g_param_spec_boolean ("running", NULL, NULL, FALSE, WEFT_GTK_READABLE);

  /**
   * WeftGtkAction:future:
   *
   * The work of the last activation.
   */
  props[PROP_FUTURE] =
      g_param_spec_object ("future", NULL, NULL, WEFT_TYPE_FUTURE, WEFT_GTK_READABLE);

  g_object_class_install_properties (object_class, N_PROPS, props);
  g_object_class_override_property (object_class, PROP_ENABLED, "enabled");
  g_object_class_override_property (object_class, PROP_STATE_TYPE, "state-type");
  g_object_class_override_property (object_class, PROP_STATE, "state");

  /**
   * WeftGtkAction::start:
   * @self: the action
   * @parameter: (nullable): the parameter of the activation
   *
   * Emitted to start the work. Only the first handler is called.
   *
   * Returns: (transfer full) (nullable): the future of the work, or `NULL` if there is none
   */
  start_signal = g_signal_new ("start", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0,
                               g_signal_accumulator_first_wins, NULL, NULL, WEFT_TYPE_FUTURE, 1,
                               G_TYPE_VARIANT);
}

static void
weft_gtk_action_init (WeftGtkAction *self)
{
  self->allowed = TRUE;
}

/**
 * weft_gtk_action_new:
 * @name: the action's name
 * @parameter_type: (nullable): the type of its parameter, if it takes one
 * @owner: (nullable): the widget that its work belongs to
 *
 * Makes an action.
 *
 * Returns: (transfer full): the action
 */
WeftGtkAction *
weft_gtk_action_new (const char *name, const GVariantType *parameter_type, GtkWidget *owner)
{
  g_return_val_if_fail (g_action_name_is_valid (name), NULL);
  g_return_val_if_fail (owner == NULL || GTK_IS_WIDGET (owner), NULL);

  return g_object_new (WEFT_GTK_TYPE_ACTION, "name", name, "parameter-type", parameter_type,
                       "owner", owner, NULL);
}

/**
 * weft_gtk_action_set_body_at: (skip)
 * @self: an action
 * @func: (nullable): the body of a task
 * @data: data for @func, which must outlive the action and its task, as its owner does
 * @name: (nullable): a static string that names the task
 * @site: (nullable): a static string that says where it comes from
 *
 * Has each activation run @func as a task, instead of emitting
 * [signal@WeftGtk.Action::start].
 */
void
weft_gtk_action_set_body_at (
    WeftGtkAction *self, WeftFunc func, gpointer data, const char *name, const char *site)
{
  g_return_if_fail (WEFT_GTK_IS_ACTION (self));

  self->body = func;
  self->body_data = data;
  self->body_name = name;
  self->body_site = site;
}

/**
 * weft_gtk_add_action_at: (skip)
 * @map: an action map, which is the owner if it is a widget
 * @action_name: the action's name
 * @func: the body of the task that each activation runs
 * @data: data for @func, usually @map
 * @name: (nullable): a static string that names the task
 * @site: (nullable): a static string that says where it comes from
 *
 * Makes an action with no parameter and adds it to @map.
 *
 * Returns: (transfer none): the action
 */
WeftGtkAction *
weft_gtk_add_action_at (GActionMap *map,
                        const char *action_name,
                        WeftFunc func,
                        gpointer data,
                        const char *name,
                        const char *site)
{
  g_autoptr (WeftGtkAction) self = NULL;

  g_return_val_if_fail (G_IS_ACTION_MAP (map), NULL);
  g_return_val_if_fail (g_action_name_is_valid (action_name), NULL);

  self = weft_gtk_action_new (action_name, NULL, GTK_IS_WIDGET (map) ? GTK_WIDGET (map) : NULL);
  weft_gtk_action_set_body_at (self, func, data, name, site);
  g_action_map_add_action (map, G_ACTION (self));

  return self;
}

/**
 * weft_gtk_action_get_allowed:
 * @self: an action
 *
 * Tells whether the action is enabled while it is not running.
 *
 * Returns: whether it is
 */
gboolean
weft_gtk_action_get_allowed (WeftGtkAction *self)
{
  g_return_val_if_fail (WEFT_GTK_IS_ACTION (self), FALSE);

  return self->allowed;
}

/**
 * weft_gtk_action_set_allowed:
 * @self: an action
 * @allowed: whether the action may be activated
 *
 * Disables the action for the program's own reasons, or stops doing so. Work
 * that is running goes on.
 */
void
weft_gtk_action_set_allowed (WeftGtkAction *self, gboolean allowed)
{
  g_return_if_fail (WEFT_GTK_IS_ACTION (self));

  if (self->allowed == !!allowed)
    return;

  self->allowed = !!allowed;
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_ALLOWED]);
  g_object_notify (G_OBJECT (self), "enabled");
}

/**
 * weft_gtk_action_get_running:
 * @self: an action
 *
 * Tells whether the action's work has started and not ended.
 *
 * Returns: whether it is running
 */
gboolean
weft_gtk_action_get_running (WeftGtkAction *self)
{
  g_return_val_if_fail (WEFT_GTK_IS_ACTION (self), FALSE);

  return self->running;
}

/**
 * weft_gtk_action_get_future:
 * @self: an action
 *
 * Gets the work of the last activation.
 *
 * Returns: (transfer none) (nullable): its future
 */
WeftFuture *
weft_gtk_action_get_future (WeftGtkAction *self)
{
  g_return_val_if_fail (WEFT_GTK_IS_ACTION (self), NULL);

  return self->future;
}

/**
 * weft_gtk_action_get_parameter:
 * @self: an action
 *
 * Gets the parameter of the activation that is running.
 *
 * Returns: (transfer none) (nullable): the parameter
 */
GVariant *
weft_gtk_action_get_parameter (WeftGtkAction *self)
{
  g_return_val_if_fail (WEFT_GTK_IS_ACTION (self), NULL);

  return self->parameter;
}

/**
 * weft_gtk_action_cancel:
 * @self: an action
 *
 * Cancels the work that is running. The action is enabled again once it has stopped.
 */
void
weft_gtk_action_cancel (WeftGtkAction *self)
{
  g_return_if_fail (WEFT_GTK_IS_ACTION (self));

  if (self->future != NULL)
    weft_future_cancel (self->future);
}
