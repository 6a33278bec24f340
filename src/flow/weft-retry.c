/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-retry.h"

#include "weft-await.h"
#include "weft-fiber-private.h"
#include "weft-flow-private.h"
#include "weft-sleep.h"

/**
 * WeftBackoff:
 *
 * How often failed work is tried again, and how long to wait in between.
 *
 * Set it up before its first use. After that any number of retries, on any
 * threads, can share it.
 */
struct _WeftBackoff
{
  GObject parent_instance;

  guint max_attempts;
  GTimeSpan first_delay;
  GTimeSpan max_delay;
  double factor;
  double jitter;
  WeftRetryFilter filter;
  gpointer filter_data;
  GDestroyNotify filter_notify;
};

G_DEFINE_FINAL_TYPE (WeftBackoff, weft_backoff, G_TYPE_OBJECT)

typedef struct
{
  WeftFlow flow;
  WeftFlowJob job;
  WeftBackoff *backoff;
  WeftFuture *failed; /* the last attempt, until its fate is decided */
  guint attempts;
} Retry;

static gboolean
backoff_allows (WeftBackoff *self, WeftFuture *failed, guint attempts)
{
  if (self->max_attempts != 0 && attempts >= self->max_attempts)
    return FALSE;

  return self->filter == NULL || self->filter (failed, attempts, self->filter_data);
}

static void
retry_child_done (WeftFlow *flow, WeftFuture *child, WeftChildEnd end, gpointer is_pause)
{
  if (is_pause != NULL || end == WEFT_CHILD_CUT_SHORT)
    return;

  if (end != WEFT_CHILD_FAILED || weft_flow_is_cancelled (flow))
    {
      weft_flow_decide (flow, child);
      return;
    }

  weft_future_mark_observed (child);
  ((Retry *) flow)->failed = g_object_ref (child);
}

static gboolean
retry_advance (WeftFlow *flow)
{
  Retry *self = (Retry *) flow;
  g_autoptr (WeftFuture) failed = g_steal_pointer (&self->failed);
  g_autoptr (WeftFuture) next = NULL;

  if (flow->scope.n_children > 0 || flow->origin != NULL || flow->cut_short ||
      weft_flow_is_cancelled (flow))
    return TRUE;

  if (failed == NULL)
    {
      self->attempts += self->attempts < G_MAXUINT;
      next = weft_flow_job_run (&self->job, flow->scope.loop);
      weft_flow_follow (flow, next);
    }
  else if (backoff_allows (self->backoff, failed, self->attempts))
    {
      next = weft_sleep_future (weft_backoff_get_delay (self->backoff, self->attempts));
      weft_flow_add (flow, next, self);
    }
  else
    weft_flow_decide (flow, failed);

  return TRUE;
}

static void
retry_release (WeftFlow *flow)
{
  Retry *self = (Retry *) flow;

  g_clear_object (&self->backoff);
  weft_flow_job_clear (&self->job);
}

static const WeftFlowFuncs retry_funcs = {
  .name = "weft_retry",
  .child_done = retry_child_done,
  .advance = retry_advance,
  .release = retry_release,
};

static WeftFuture *
retry_start (WeftBackoff *backoff, const WeftFlowJob *job)
{
  Retry *self = weft_flow_new (&retry_funcs, sizeof *self, weft_loop_get_current ());

  self->job = *job;
  self->backoff = backoff != NULL ? g_object_ref (backoff) : g_object_new (WEFT_TYPE_BACKOFF, NULL);

  return weft_flow_start (&self->flow);
}

static void
weft_backoff_finalize (GObject *object)
{
  weft_backoff_set_filter (WEFT_BACKOFF (object), NULL, NULL, NULL);

  G_OBJECT_CLASS (weft_backoff_parent_class)->finalize (object);
}

static void
weft_backoff_class_init (WeftBackoffClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_backoff_finalize;
}

static void
weft_backoff_init (WeftBackoff *self)
{
  self->max_attempts = 3;
  self->first_delay = 100 * G_TIME_SPAN_MILLISECOND;
  self->max_delay = 10 * G_TIME_SPAN_SECOND;
  self->factor = 2;
  self->jitter = 0.5;
}

/**
 * weft_backoff_new:
 * @max_attempts: how many attempts to make in all, or 0 for no limit
 * @first_delay: the wait after the first failure
 * @max_delay: the longest wait
 *
 * Creates a policy whose delay doubles with each failure, with a jitter of 0.5.
 *
 * Returns: (transfer full): the policy
 */
WeftBackoff *
weft_backoff_new (guint max_attempts, GTimeSpan first_delay, GTimeSpan max_delay)
{
  WeftBackoff *self;

  g_return_val_if_fail (first_delay >= 0, NULL);
  g_return_val_if_fail (max_delay >= first_delay, NULL);

  self = g_object_new (WEFT_TYPE_BACKOFF, NULL);
  self->max_attempts = max_attempts;
  self->first_delay = first_delay;
  self->max_delay = max_delay;

  return self;
}

/**
 * weft_backoff_set_factor:
 * @self: a policy
 * @factor: 1 or more
 *
 * Sets what each further failure multiplies the delay by.
 */
void
weft_backoff_set_factor (WeftBackoff *self, double factor)
{
  g_return_if_fail (WEFT_IS_BACKOFF (self));
  g_return_if_fail (factor >= 1);

  self->factor = factor;
}

/**
 * weft_backoff_set_jitter:
 * @self: a policy
 * @jitter: from 0, for exact delays, to 1
 *
 * Sets the largest share of a delay that is taken off at random, so that clients
 * which failed together do not all come back together.
 */
void
weft_backoff_set_jitter (WeftBackoff *self, double jitter)
{
  g_return_if_fail (WEFT_IS_BACKOFF (self));
  g_return_if_fail (jitter >= 0 && jitter <= 1);

  self->jitter = jitter;
}

/**
 * weft_backoff_set_filter:
 * @self: a policy
 * @filter: (nullable) (scope notified) (closure data) (destroy notify): the filter
 * @data: data for @filter
 * @notify: releases @data with the policy
 *
 * Sets which failures are tried again. Without a filter all are. It runs on the
 * thread of the retry's loop, and is not asked about the last allowed attempt.
 */
void
weft_backoff_set_filter (WeftBackoff *self,
                         WeftRetryFilter filter,
                         gpointer data,
                         GDestroyNotify notify)
{
  g_return_if_fail (WEFT_IS_BACKOFF (self));

  if (self->filter_notify != NULL)
    self->filter_notify (self->filter_data);

  self->filter = filter;
  self->filter_data = data;
  self->filter_notify = notify;
}

/**
 * weft_backoff_get_delay:
 * @self: a policy
 * @attempt: the number of the attempt that failed, from 1
 *
 * Draws the wait that follows a failed attempt.
 *
 * Returns: the wait, with its jitter
 */
GTimeSpan
weft_backoff_get_delay (WeftBackoff *self, guint attempt)
{
  double delay;
  double power;

  g_return_val_if_fail (WEFT_IS_BACKOFF (self), 0);
  g_return_val_if_fail (attempt > 0, 0);

  /* A zero would meet an infinite power below. */
  if (self->first_delay == 0)
    return 0;

  delay = self->first_delay;
  power = self->factor;
  for (guint exponent = attempt - 1; exponent != 0; exponent >>= 1, power *= power)
    if (exponent & 1)
      delay *= power;

  delay = MIN (delay, (double) self->max_delay) * (1 - self->jitter * g_random_double ());

  return delay < (double) self->max_delay ? (GTimeSpan) delay : self->max_delay;
}

/**
 * weft_retry_future:
 * @backoff: (nullable): the policy; by default 3 attempts, from a delay of 100 ms
 * @func: (scope notified) (closure data) (destroy notify): starts one attempt
 * @data: data for @func
 * @notify: releases @data after the last attempt
 *
 * Runs work until it succeeds or @backoff gives up. The outcome is that of the
 * last attempt; earlier failures are not reported.
 *
 * Any thread may call this. Cancelling stops the attempt or the wait, and a
 * cancelled attempt is never tried again.
 *
 * Returns: (transfer full): a future on the current loop
 */
WeftFuture *
weft_retry_future (WeftBackoff *backoff, WeftFutureFunc func, gpointer data, GDestroyNotify notify)
{
  g_return_val_if_fail (backoff == NULL || WEFT_IS_BACKOFF (backoff), NULL);
  g_return_val_if_fail (func != NULL, NULL);

  return retry_start (backoff, &(WeftFlowJob){ .start = func, .data = data, .notify = notify });
}

/**
 * weft_retry: (skip)
 * @backoff: (nullable): the policy
 * @func: the body of one attempt, which runs as a task
 * @data: data for @func; it may point into the caller's stack
 * @result: (out) (optional): an unset value, for the result
 * @error: return location for an error
 *
 * Awaits [func@Weft.retry_future] in the calling fiber.
 *
 * Returns: `TRUE` if an attempt succeeded
 */
gboolean
weft_retry (WeftBackoff *backoff, WeftFunc func, gpointer data, GValue *result, GError **error)
{
  WeftFlowJob job = { .body = func, .data = data, .name = "attempt" };

  g_return_val_if_fail (backoff == NULL || WEFT_IS_BACKOFF (backoff), FALSE);
  g_return_val_if_fail (func != NULL, FALSE);

  return weft_fiber_get_task (error) != NULL &&
         weft_await_take (retry_start (backoff, &job), result, error);
}
