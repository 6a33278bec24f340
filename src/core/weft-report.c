/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Failures that nobody observes. */

#include "weft-error-private.h"
#include "weft-task-private.h"

/* How long whoever holds a failed future has to look at it. */
#define GRACE (50 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  WeftWork work;
  WeftTimer timer;
  WeftLink link;
  WeftFuture *future;
} Report;

static gboolean
has_callbacks_queued (WeftFuture *future)
{
  WeftFuturePrivate *priv = weft_future_get_private (future);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&priv->lock);

  return !weft_list_is_empty (&priv->waiters);
}

static void
report_finish (WeftWork *work)
{
  g_autofree Report *report = (Report *) work;
  WeftFuture *future = report->future;

  if (!has_callbacks_queued (future) && !weft_future_has_flag (future, WEFT_FUTURE_OBSERVED))
    weft_loop_report_error (weft_future_get_loop (future), future, weft_future_get_error (future));

  weft_future_release (future);
}

static void
report_grace_ended (WeftTimer *timer)
{
  Report *report = weft_container_of (timer, Report, timer);
  WeftLoop *loop = weft_future_get_loop (report->future);

  weft_list_remove (&loop->reports, &report->link);
  weft_loop_schedule (loop, &report->work, report_finish);
}

/* Runs after the listeners that the future had when it failed. */
static void
report_begin (WeftWork *work)
{
  Report *report = (Report *) work;
  WeftLoop *loop = weft_future_get_loop (report->future);

  if (weft_future_has_flag (report->future, WEFT_FUTURE_OBSERVED) ||
      g_atomic_int_get (&G_OBJECT (report->future)->ref_count) == 1)
    {
      report_finish (work);
      return;
    }

  weft_list_append (&loop->reports, &report->link);
  weft_loop_start_timer (loop, &report->timer, weft_loop_get_time (loop) + GRACE,
                         report_grace_ended);
}

void
weft_future_watch_failure (WeftFuture *self)
{
  const GError *error = weft_future_peek_error (self);
  Report *report;

  if (error == NULL || weft_future_has_flag (self, WEFT_FUTURE_OBSERVED) ||
      weft_error_is_cancelled (error))
    return;

  report = g_new0 (Report, 1);
  report->future = g_object_ref (self);
  if (!weft_loop_schedule (weft_future_get_loop (self), &report->work, report_begin))
    report_finish (&report->work);
}

void
weft_loop_flush_reports (WeftLoop *self)
{
  WeftLink *link;

  while ((link = weft_list_pop (&self->reports)) != NULL)
    {
      Report *report = weft_container_of (link, Report, link);

      weft_loop_stop_timer (self, &report->timer);
      report_finish (&report->work);
    }
}

char *
weft_future_describe (WeftFuture *self)
{
  WeftFuturePrivate *priv = weft_future_get_private (self);
  const char *name = priv->name != NULL ? priv->name : G_OBJECT_TYPE_NAME (self);

  return priv->site != NULL ? g_strdup_printf ("%s (%s)", name, priv->site) : g_strdup (name);
}

/**
 * weft_loop_report_error:
 * @self: a loop
 * @future: the future or task in which the failure happened
 * @error: the failure
 *
 * Passes a failure that has nowhere else to go to the loop's error handler.
 * The loop's thread.
 */
void
weft_loop_report_error (WeftLoop *self, WeftFuture *future, const GError *error)
{
  g_autofree char *name = NULL;

  g_return_if_fail (WEFT_IS_LOOP (self));
  g_return_if_fail (WEFT_IS_FUTURE (future));
  g_return_if_fail (error != NULL);

  if (self->error_handler != NULL)
    {
      self->error_handler (self, future, error, self->error_data);
      return;
    }

  name = weft_future_describe (future);
  g_warning ("Unobserved failure in %s: %s", name, error->message);
}

/**
 * weft_loop_set_error_handler:
 * @self: a loop
 * @handler: (nullable) (scope notified) (closure data) (destroy notify): the
 *   handler, or `NULL` for the default
 * @data: data for @handler
 * @notify: (nullable): releases @data when the handler is replaced or the loop closed
 *
 * Replaces what the loop does with a failure that nobody observed. The default
 * logs a warning with the message, the task's name and its spawn site.
 *
 * Awaiting a future, giving it a done callback or reading its result or error
 * observes it. A failure is reported once: at once if nothing holds the future,
 * else after 50 ms or when a run of the loop returns. Cancellation is never
 * reported. The loop's thread.
 */
void
weft_loop_set_error_handler (WeftLoop *self,
                             WeftErrorHandler handler,
                             gpointer data,
                             GDestroyNotify notify)
{
  GDestroyNotify old_notify;
  gpointer old_data;

  g_return_if_fail (WEFT_IS_LOOP (self));

  old_notify = self->error_notify;
  old_data = self->error_data;
  self->error_handler = handler;
  self->error_data = data;
  self->error_notify = notify;

  if (old_notify != NULL)
    old_notify (old_data);
}

/**
 * weft_loop_has_error_handler:
 * @self: a loop
 *
 * Tells whether the default has been replaced, so that a library or a language
 * binding can leave the program's own handler in place. The loop's thread.
 *
 * Returns: whether a handler is set
 */
gboolean
weft_loop_has_error_handler (WeftLoop *self)
{
  g_return_val_if_fail (WEFT_IS_LOOP (self), FALSE);

  return self->error_handler != NULL;
}
