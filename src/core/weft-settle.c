/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Giving a future its outcome, and asking the work behind it to stop. */

#include "weft-error-private.h"
#include "weft-future-private.h"

typedef struct
{
  WeftWork work;
  WeftFuture *future;
  void (*func) (WeftFuture *future);
} Errand;

static void
errand_run (WeftWork *work)
{
  g_autofree Errand *errand = (Errand *) work;

  errand->func (errand->future);
  g_object_unref (errand->future);
}

void
weft_future_post (WeftFuture *self, void (*func) (WeftFuture *future))
{
  Errand *errand = g_new (Errand, 1);

  errand->future = g_object_ref (self);
  errand->func = func;
  if (!weft_loop_schedule (weft_future_get_private (self)->loop, &errand->work, errand_run))
    {
      g_object_unref (self);
      g_free (errand);
    }
}

static void
deliver_stop (WeftFuture *self)
{
  if (!weft_future_has_flag (self, WEFT_FUTURE_DONE))
    WEFT_FUTURE_GET_CLASS (self)->request_stop (self);
}

static void
free_value (gpointer value)
{
  g_value_unset (value);
  g_free (value);
}

/* A value that owns something may hold the last reference to a widget. */
void
weft_value_release (WeftLoop *loop, GValue *value)
{
  GValue moved = *value;

  *value = (GValue) G_VALUE_INIT;
  if (G_VALUE_TYPE (&moved) <= G_TYPE_DOUBLE)
    return;

  if (weft_loop_is_home (loop))
    g_value_unset (&moved);
  else
    weft_loop_dispose_of (loop, g_memdup2 (&moved, sizeof moved), free_value);
}

gboolean
weft_future_settle (gpointer self, GValue *value, GError *error)
{
  WeftFuturePrivate *priv = weft_future_get_private (self);
  gboolean foreign = !weft_loop_is_home (priv->loop);
  gboolean has_callback = FALSE;
  gboolean first;

  /* The thread that is woken may drop what it takes for the last reference. */
  if (foreign)
    g_object_ref (self);

  g_mutex_lock (&priv->lock);
  first = !weft_future_has_flag (self, WEFT_FUTURE_DONE);
  if (first)
    {
      priv->error = error;
      if (value != NULL && error == NULL)
        {
          priv->value = *value;
          *value = (GValue) G_VALUE_INIT;
        }
      priv->flags |= WEFT_FUTURE_DONE;

      if (weft_future_is_watched (self))
        weft_future_post (self, weft_future_notify_done);
      has_callback = weft_future_wake_waiters (self);
    }
  g_mutex_unlock (&priv->lock);

  if (value != NULL)
    weft_value_release (priv->loop, value);
  if (error != NULL && !first)
    g_error_free (error);
  else if (error != NULL && !has_callback)
    weft_future_watch_failure (self);

  if (foreign)
    g_object_unref (self);

  return first;
}

gboolean
weft_future_begin_work (gpointer self)
{
  WeftFuturePrivate *priv = weft_future_get_private (self);

  priv->sealed = TRUE;
  if (G_UNLIKELY (priv->loop->closed))
    {
      weft_future_settle (
          self, NULL,
          g_error_new_literal (WEFT_ERROR, WEFT_ERROR_CLOSED, _ ("The loop is closed")));
      return FALSE;
    }

  g_object_ref (self);
  g_mutex_lock (&priv->loop->lock);
  weft_list_append (&priv->loop->active, &priv->link);
  g_mutex_unlock (&priv->loop->lock);

  return TRUE;
}

void
weft_future_end_work (gpointer self, GError *error)
{
  WeftFuturePrivate *priv = weft_future_get_private (self);

  if (error != NULL)
    weft_value_release (priv->loop, &priv->value);

  g_mutex_lock (&priv->loop->lock);
  weft_list_remove (&priv->loop->active, &priv->link);
  g_mutex_unlock (&priv->loop->lock);

  weft_future_settle (self, NULL, error);
  weft_future_release (self);
}

gboolean
weft_future_settle_from_outside (WeftFuture *self, GValue *value, GError *error)
{
  if (G_LIKELY (!weft_future_get_private (self)->sealed))
    return weft_future_settle (self, value, error);

  g_critical ("A %s is settled by its own work; cancel it instead", G_OBJECT_TYPE_NAME (self));
  g_clear_pointer (&value, g_value_unset);
  g_clear_error (&error);

  return FALSE;
}

/**
 * weft_future_set_result:
 * @self: a future
 * @value: (nullable): the result, which is copied, or `NULL` for none
 *
 * Settles the future as succeeded. Callbacks and waiters are queued on their
 * loops; none runs before this returns.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_set_result (WeftFuture *self, const GValue *value)
{
  GValue copy = G_VALUE_INIT;

  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);

  return weft_future_settle_from_outside (self, weft_value_copy (value, &copy), NULL);
}

/**
 * weft_future_set_error:
 * @self: a future
 * @error: the failure, which is copied
 *
 * Settles the future as failed.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_set_error (WeftFuture *self, const GError *error)
{
  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);
  g_return_val_if_fail (error != NULL, FALSE);

  return weft_future_settle_from_outside (self, NULL, g_error_copy (error));
}

/**
 * weft_future_set_from:
 * @self: a future
 * @source: a future that has settled
 *
 * Settles the future with the outcome of @source, which that observes.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_set_from (WeftFuture *self, WeftFuture *source)
{
  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);
  g_return_val_if_fail (weft_future_is_done (source), FALSE);

  if (weft_future_peek_error (source) != NULL)
    return weft_future_set_error (self, weft_future_get_error (source));

  return weft_future_set_result (self, weft_future_peek_value (source));
}

/**
 * weft_future_cancel:
 * @self: a future
 *
 * Cancels a plain future at once. A future with work behind it only passes the
 * request on: it settles when the work has stopped, and may still succeed.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_cancel (WeftFuture *self)
{
  WeftFuturePrivate *priv;
  GMainContext *claimed = NULL;
  GError *error = NULL;

  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);

  priv = weft_future_get_private (self);
  if (weft_future_has_flag (self, WEFT_FUTURE_DONE))
    return FALSE;

  if (!weft_future_has_work (self))
    {
      weft_fail_cancelled (&error);
      return weft_future_settle (self, NULL, error);
    }

  if (atomic_fetch_or (&priv->flags, WEFT_FUTURE_CANCELLING) & WEFT_FUTURE_CANCELLING)
    return TRUE;

  if (weft_thread.frame.loop == priv->loop || (claimed = weft_loop_claim (priv->loop)) != NULL)
    deliver_stop (self);
  else
    weft_future_post (self, deliver_stop);
  g_clear_pointer (&claimed, g_main_context_release);

  return TRUE;
}
