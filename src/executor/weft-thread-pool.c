/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-thread-pool.h"
#include "weft-pool-private.h"

#define BLOCKING_WORKERS 64

/**
 * WeftThreadPool:
 *
 * An executor whose workers are threads.
 *
 * Most programs need only the two shared pools, [func@Weft.ThreadPool.get_blocking]
 * and [func@Weft.ThreadPool.get_cpu]. Weft's file functions have threads of their
 * own, so a full pool holds up neither them nor the other pool.
 *
 * If the system refuses a thread, the pool goes on with those it has. With none,
 * the job fails with `WEFT_ERROR_NO_RESOURCES`.
 */
struct _WeftThreadPool
{
  WeftPool parent_instance;
};

struct _WeftThreadPoolClass
{
  WeftPoolClass parent_class;
};

G_DEFINE_FINAL_TYPE (WeftThreadPool, weft_thread_pool, WEFT_TYPE_POOL)

static void
weft_thread_pool_class_init (WeftThreadPoolClass *klass)
{
}

static void
weft_thread_pool_init (WeftThreadPool *self)
{
}

WeftExecutor *
weft_shared_pool_get (WeftSharedPool which)
{
  static WeftExecutor *pools[WEFT_N_SHARED_POOLS];

  if (g_once_init_enter (&pools[which]))
    {
      gboolean computes = which == WEFT_SHARED_POOL_CPU;
      WeftExecutor *pool = weft_thread_pool_new (computes ? 0 : BLOCKING_WORKERS);

      WEFT_POOL (pool)->crew->gives_way = computes;
      g_once_init_leave (&pools[which], pool);
    }

  return pools[which];
}

/**
 * weft_thread_pool_new: (constructor)
 * @max_workers: how many jobs run at once, or 0 for the number of processors
 *
 * Makes a pool, which starts no thread before its first job. With one worker, it
 * runs its jobs one after another in the order given. Any thread may call it.
 *
 * Returns: (transfer full) (type WeftThreadPool): the pool
 */
WeftExecutor *
weft_thread_pool_new (guint max_workers)
{
  return g_object_new (WEFT_TYPE_THREAD_POOL, "max-workers", max_workers, NULL);
}

/**
 * weft_thread_pool_get_blocking:
 *
 * Gets the shared pool for jobs that mostly wait, which has up to 64 threads. It
 * is each loop's default executor. Any thread may call it.
 *
 * Returns: (transfer none) (type WeftThreadPool): the pool
 */
WeftExecutor *
weft_thread_pool_get_blocking (void)
{
  return weft_shared_pool_get (WEFT_SHARED_POOL_BLOCKING);
}

/**
 * weft_thread_pool_get_cpu:
 *
 * Gets the shared pool for jobs that compute, which has up to one thread for each
 * processor. On Linux they run at a lower priority than the main thread, and so
 * does any thread or process that a job starts. Any thread may call it.
 *
 * Returns: (transfer none) (type WeftThreadPool): the pool
 */
WeftExecutor *
weft_thread_pool_get_cpu (void)
{
  return weft_shared_pool_get (WEFT_SHARED_POOL_CPU);
}
