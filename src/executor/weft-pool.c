/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-error-private.h"

#include "weft-pool-private.h"

/**
 * WeftPool:
 *
 * What [class@Weft.ThreadPool] and [class@Weft.ProcessPool] have in common: a
 * queue that is served in order, by workers that start when there is work and
 * end when there has been none for a while.
 *
 * Any thread may use a pool. Dropping its last reference ends its workers.
 */

enum
{
  PROP_MAX_WORKERS = 1,
  PROP_IDLE_TIMEOUT,
  N_PROPS,
};

static GParamSpec *props[N_PROPS];

static void weft_pool_executor_init (WeftExecutorInterface *iface);

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (WeftPool,
                                  weft_pool,
                                  G_TYPE_OBJECT,
                                  G_IMPLEMENT_INTERFACE (WEFT_TYPE_EXECUTOR,
                                                         weft_pool_executor_init))

static void
weft_pool_submit (WeftExecutor *executor, WeftJob *job)
{
  GError *error = NULL;

  if (G_UNLIKELY (!weft_crew_push (WEFT_POOL (executor)->crew, job, &error)))
    weft_job_refuse (job, error);
}

static void
weft_pool_cancel (WeftExecutor *executor, WeftJob *job)
{
  weft_crew_withdraw (WEFT_POOL (executor)->crew, job);
}

static WeftFuture *
weft_pool_close (WeftExecutor *executor)
{
  WeftFuture *closed = weft_future_new ();

  weft_crew_close (WEFT_POOL (executor)->crew, closed);

  return closed;
}

static GPtrArray *
weft_pool_list_jobs (WeftExecutor *executor)
{
  return weft_crew_list_jobs (WEFT_POOL (executor)->crew);
}

static void
weft_pool_executor_init (WeftExecutorInterface *iface)
{
  iface->submit = weft_pool_submit;
  iface->cancel = weft_pool_cancel;
  iface->close = weft_pool_close;
  iface->list_jobs = weft_pool_list_jobs;
}

static void
weft_pool_finalize (GObject *object)
{
  WeftPool *self = WEFT_POOL (object);

  weft_crew_close (self->crew, NULL);
  weft_crew_unref (self->crew);

  G_OBJECT_CLASS (weft_pool_parent_class)->finalize (object);
}

static void
weft_pool_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  if (id == PROP_MAX_WORKERS)
    g_value_set_uint (value, weft_pool_get_max_workers (WEFT_POOL (object)));
  else
    g_value_set_int64 (value, weft_pool_get_idle_timeout (WEFT_POOL (object)));
}

static void
weft_pool_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  if (id == PROP_MAX_WORKERS)
    weft_pool_set_max_workers (WEFT_POOL (object), g_value_get_uint (value));
  else
    weft_pool_set_idle_timeout (WEFT_POOL (object), g_value_get_int64 (value));
}

static void
weft_pool_class_init (WeftPoolClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS;

  object_class->finalize = weft_pool_finalize;
  object_class->get_property = weft_pool_get_property;
  object_class->set_property = weft_pool_set_property;

  /**
   * WeftPool:max-workers:
   *
   * How many jobs run at once. Setting 0 stands for the number of processors.
   */
  props[PROP_MAX_WORKERS] = g_param_spec_uint ("max-workers", NULL, NULL, 0, G_MAXUINT, 0, flags);

  /**
   * WeftPool:idle-timeout:
   *
   * The microseconds of real time after which a worker with nothing to do ends.
   */
  props[PROP_IDLE_TIMEOUT] = g_param_spec_int64 ("idle-timeout", NULL, NULL, 0, WEFT_FOREVER,
                                                 WEFT_CREW_IDLE_TIMEOUT, flags);

  g_object_class_install_properties (object_class, N_PROPS, props);
}

static void
weft_pool_init (WeftPool *self)
{
  self->crew = weft_crew_new ();
}

/**
 * weft_pool_get_max_workers: (get-property max-workers)
 * @self: a pool
 *
 * Gets how many jobs run at once. Any thread may call it.
 *
 * Returns: the number, which is not 0
 */
guint
weft_pool_get_max_workers (WeftPool *self)
{
  g_return_val_if_fail (WEFT_IS_POOL (self), 0);

  return self->crew->max_workers;
}

/**
 * weft_pool_set_max_workers: (set-property max-workers)
 * @self: a pool
 * @max_workers: how many jobs run at once, or 0 for the number of processors
 *
 * Resizes the pool. Workers past the number end when their jobs do. Any thread
 * may call it.
 */
void
weft_pool_set_max_workers (WeftPool *self, guint max_workers)
{
  g_return_if_fail (WEFT_IS_POOL (self));

  if (max_workers == 0)
    max_workers = self->crew->n_processors;

  if (atomic_exchange (&self->crew->max_workers, max_workers) == max_workers)
    return;

  weft_crew_apply_limits (self->crew);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_MAX_WORKERS]);
}

/**
 * weft_pool_get_idle_timeout: (get-property idle-timeout)
 * @self: a pool
 *
 * Gets how long a worker with nothing to do is kept. Any thread may call it.
 *
 * Returns: the time, which is 10 seconds unless it has been set
 */
GTimeSpan
weft_pool_get_idle_timeout (WeftPool *self)
{
  g_return_val_if_fail (WEFT_IS_POOL (self), 0);

  return self->crew->idle_timeout;
}

/**
 * weft_pool_set_idle_timeout: (set-property idle-timeout)
 * @self: a pool
 * @timeout: the time, or %WEFT_FOREVER
 *
 * Sets how long a worker with nothing to do is kept. Any thread may call it.
 */
void
weft_pool_set_idle_timeout (WeftPool *self, GTimeSpan timeout)
{
  g_return_if_fail (WEFT_IS_POOL (self));
  g_return_if_fail (timeout >= 0);

  if (atomic_exchange (&self->crew->idle_timeout, timeout) == timeout)
    return;

  weft_crew_apply_limits (self->crew);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_IDLE_TIMEOUT]);
}

/**
 * weft_pool_get_n_workers:
 * @self: a pool
 *
 * Counts the workers that exist now, busy or idle. Any thread may call it.
 *
 * Returns: the number
 */
guint
weft_pool_get_n_workers (WeftPool *self)
{
  g_return_val_if_fail (WEFT_IS_POOL (self), 0);

  return self->crew->n_threads;
}
