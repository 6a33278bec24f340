/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-error-private.h"
#include "weft-future-private.h"

/**
 * WeftFuture:
 *
 * An outcome that may not be there yet: a value or an error, set once.
 *
 * A future runs nothing. Subclasses such as [class@Weft.Task] put work behind
 * it, and settle it themselves. A cancelled future is one that failed with
 * `G_IO_ERROR_CANCELLED`.
 *
 * Every method is safe from any thread. A future belongs to the loop that was
 * current when it was made: its properties notify there, and its result is
 * released there.
 */

enum
{
  PROP_DONE = 1,
  PROP_ERROR,
  PROP_PROGRESS,
  N_PROPS,
};

static GParamSpec *props[N_PROPS];
static guint notify_signal;
static const GValue no_result = { .g_type = G_TYPE_POINTER };
static WEFT_THREAD_LOCAL WeftLoop *constructing_for;

int weft_future_private_offset;

G_DEFINE_TYPE_WITH_PRIVATE (WeftFuture, weft_future, G_TYPE_OBJECT)

void
weft_future_notify_done (WeftFuture *self)
{
  g_object_notify_by_pspec (
      G_OBJECT (self), props[weft_future_peek_error (self) != NULL ? PROP_ERROR : PROP_PROGRESS]);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_DONE]);
}

static void
notify_progress (WeftFuture *self)
{
  weft_future_get_private (self)->flags &= ~WEFT_FUTURE_PROGRESS_QUEUED;
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_PROGRESS]);
}

gboolean
weft_future_is_watched (WeftFuture *self)
{
  return G_OBJECT_GET_CLASS (self)->notify != NULL ||
         g_signal_handler_find (self, G_SIGNAL_MATCH_ID, notify_signal, 0, NULL, NULL, NULL) != 0;
}

/* Frees what the future holds, but for its loop. */
void
weft_future_reset (WeftFuture *self)
{
  WeftFuturePrivate *priv = weft_future_get_private (self);

  weft_value_release (priv->loop, &priv->value);
  if (priv->error != NULL)
    g_clear_error (&priv->error);
  if (priv->owns_name)
    g_free ((char *) priv->name);

  atomic_store_explicit (&priv->flags, 0, memory_order_relaxed);
  atomic_store_explicit (&priv->progress, 0, memory_order_relaxed);
  priv->sealed = priv->owns_name = priv->scoped = FALSE;
  priv->name = priv->site = NULL;
}

gpointer
weft_future_construct (GType type, WeftLoop *loop)
{
  constructing_for = loop;

  return g_object_new_with_properties (type, 0, NULL, NULL);
}

static void
weft_future_finalize (GObject *object)
{
  WeftFuture *self = WEFT_FUTURE (object);
  WeftFuturePrivate *priv = weft_future_get_private (self);

  weft_future_drop_callbacks (self);
  weft_future_reset (self);
  weft_loop_release (priv->loop);
  g_mutex_clear (&priv->lock);

  G_OBJECT_CLASS (weft_future_parent_class)->finalize (object);
}

static void
weft_future_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  WeftFuture *self = WEFT_FUTURE (object);

  if (id == PROP_DONE)
    g_value_set_boolean (value, weft_future_is_done (self));
  else if (id == PROP_ERROR)
    g_value_set_boxed (value, weft_future_get_error (self));
  else
    g_value_set_double (value, weft_future_get_progress (self));
}

static void
weft_future_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  weft_future_set_progress (WEFT_FUTURE (object), g_value_get_double (value));
}

static void
weft_future_class_init (WeftFutureClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  weft_future_private_offset = WeftFuture_private_offset;
  notify_signal = g_signal_lookup ("notify", G_TYPE_OBJECT);

  object_class->finalize = weft_future_finalize;
  object_class->get_property = weft_future_get_property;
  object_class->set_property = weft_future_set_property;

  /**
   * WeftFuture:done: (getter is_done)
   *
   * Whether the future has settled.
   */
  props[PROP_DONE] =
      g_param_spec_boolean ("done", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  /**
   * WeftFuture:error:
   *
   * Why the future failed. Reading it observes the failure.
   */
  props[PROP_ERROR] = g_param_spec_boxed ("error", NULL, NULL, G_TYPE_ERROR,
                                          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  /**
   * WeftFuture:progress:
   *
   * How far the work has come, from 0 to 1. It is 1 once the future has succeeded.
   */
  props[PROP_PROGRESS] =
      g_param_spec_double ("progress", NULL, NULL, 0, 1, 0,
                           G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, N_PROPS, props);
}

static void
weft_future_init (WeftFuture *self)
{
  WeftFuturePrivate *priv = weft_future_get_instance_private (self);

  g_mutex_init (&priv->lock);
  priv->loop = weft_loop_hold (constructing_for != NULL ? g_steal_pointer (&constructing_for)
                                                        : weft_loop_get_current ());
}

/**
 * weft_future_new:
 *
 * Makes a pending future with no work behind it.
 *
 * Returns: (transfer full): the future
 */
WeftFuture *
weft_future_new (void)
{
  return weft_future_alloc (WEFT_TYPE_FUTURE, WEFT_SPARE_PLAIN, weft_loop_get_current ());
}

/**
 * weft_future_get_loop:
 * @self: a future
 *
 * Gets the loop that the future belongs to.
 *
 * Returns: (transfer none): the loop
 */
WeftLoop *
weft_future_get_loop (WeftFuture *self)
{
  g_return_val_if_fail (WEFT_IS_FUTURE (self), NULL);

  return weft_future_get_private (self)->loop;
}

/**
 * weft_future_is_done: (get-property done)
 * @self: a future
 *
 * Tells whether the future has settled.
 *
 * Returns: whether it has a result or an error
 */
gboolean
weft_future_is_done (WeftFuture *self)
{
  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);

  return weft_future_has_flag (self, WEFT_FUTURE_DONE);
}

/**
 * weft_future_is_cancelled:
 * @self: a future
 *
 * Tells whether the future has failed with `G_IO_ERROR_CANCELLED`.
 *
 * Returns: whether it ended cancelled
 */
gboolean
weft_future_is_cancelled (WeftFuture *self)
{
  return weft_future_is_done (self) && weft_error_is_cancelled (weft_future_peek_error (self));
}

/**
 * weft_future_is_cancelling:
 * @self: a future
 *
 * Tells whether the work behind the future has been asked to stop, and has not yet.
 *
 * Returns: whether a cancellation is under way
 */
gboolean
weft_future_is_cancelling (WeftFuture *self)
{
  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);

  return weft_future_has_flag (self, WEFT_FUTURE_CANCELLING) && !weft_future_is_done (self);
}

/**
 * weft_future_has_work:
 * @self: a future
 *
 * Tells whether there is a task, a job or I/O behind the future. A waiter that
 * is cancelled passes the request on to such work and waits for it; it just
 * leaves a plain future.
 *
 * Returns: whether its class has [vfunc@Weft.Future.request_stop]
 */
gboolean
weft_future_has_work (WeftFuture *self)
{
  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);

  return WEFT_FUTURE_GET_CLASS (self)->request_stop != NULL;
}

/**
 * weft_future_get_result:
 * @self: a future
 * @error: return location for the future's error
 *
 * Gets the result, and observes a failure. A future that succeeded with no
 * result gives a value that holds a `NULL` pointer. One that has not settled
 * fails with `WEFT_ERROR_PENDING`.
 *
 * Returns: (transfer none): the result, or `NULL` on error
 */
const GValue *
weft_future_get_result (WeftFuture *self, GError **error)
{
  g_return_val_if_fail (WEFT_IS_FUTURE (self), NULL);

  if (!weft_future_has_flag (self, WEFT_FUTURE_DONE))
    weft_fail (error, WEFT_ERROR_PENDING, _ ("The future has not settled yet"));
  else if (weft_future_peek_error (self) != NULL)
    weft_fail_with_copy (error, weft_future_get_error (self));
  else
    return weft_future_peek_value (self) != NULL ? weft_future_peek_value (self) : &no_result;

  return NULL;
}

/**
 * weft_future_get_result_type:
 * @self: a future
 *
 * Gets the type of the result.
 *
 * Returns: the type, or `G_TYPE_NONE` if the future is pending, has failed or has no result
 */
GType
weft_future_get_result_type (WeftFuture *self)
{
  if (!weft_future_is_done (self) || weft_future_peek_value (self) == NULL)
    return G_TYPE_NONE;

  return G_VALUE_TYPE (weft_future_peek_value (self));
}

/**
 * weft_future_get_error:
 * @self: a future
 *
 * Gets the failure, and observes it.
 *
 * Returns: (transfer none) (nullable): the error, or `NULL` if the future is
 *   pending or has succeeded
 */
const GError *
weft_future_get_error (WeftFuture *self)
{
  if (!weft_future_is_done (self) || weft_future_peek_error (self) == NULL)
    return NULL;

  weft_future_mark_observed (self);

  return weft_future_peek_error (self);
}

/**
 * weft_future_mark_observed:
 * @self: a future
 *
 * Keeps a failure, now or later, from being reported as unobserved. It suits a
 * future that will be awaited only after others.
 */
void
weft_future_mark_observed (WeftFuture *self)
{
  g_return_if_fail (WEFT_IS_FUTURE (self));

  weft_future_get_private (self)->flags |= WEFT_FUTURE_OBSERVED;
}

/**
 * weft_future_get_progress:
 * @self: a future
 *
 * Gets how far the work has come.
 *
 * Returns: a fraction from 0 to 1
 */
double
weft_future_get_progress (WeftFuture *self)
{
  g_return_val_if_fail (WEFT_IS_FUTURE (self), 0);

  if (weft_future_is_done (self) && weft_future_peek_error (self) == NULL)
    return 1;

  return weft_future_get_private (self)->progress;
}

/**
 * weft_future_set_progress:
 * @self: a future
 * @progress: a fraction, which is clamped to between 0 and 1
 *
 * Says how far the work has come. However often it is called, the loop has at
 * most one notification queued. It does nothing once the future has settled.
 */
void
weft_future_set_progress (WeftFuture *self, double progress)
{
  WeftFuturePrivate *priv;

  g_return_if_fail (WEFT_IS_FUTURE (self));

  priv = weft_future_get_private (self);
  progress = progress > 0 ? MIN (progress, 1) : 0;
  if (weft_future_is_done (self) || atomic_exchange (&priv->progress, progress) == progress)
    return;

  if ((priv->flags & WEFT_FUTURE_PROGRESS_QUEUED) == 0 && weft_future_is_watched (self) &&
      (atomic_fetch_or (&priv->flags, WEFT_FUTURE_PROGRESS_QUEUED) & WEFT_FUTURE_PROGRESS_QUEUED) ==
          0)
    weft_future_post (self, notify_progress);
}
