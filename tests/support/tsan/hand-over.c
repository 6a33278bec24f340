/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The ways in which GLib hands work to another thread: sources, contexts, queues and pools. */

#include "interpose.h"

/* A source's callback. It is released when it is handed over, and acquired before it is used. */
typedef struct
{
  GSourceFunc func;
  gpointer data;
  GDestroyNotify notify;
  int references;
} Callback;

typedef struct
{
  GFunc func;
  gpointer data;
} PoolFunc;

static Callback *
callback_new (GSourceFunc func, gpointer data, GDestroyNotify notify)
{
  Callback *self = g_new (Callback, 1);

  *self = (Callback){ func, data, notify, 1 };
  release (self);

  return self;
}

static void
callback_ref (gpointer data)
{
  Callback *self = data;

  acquire (self);
  __atomic_add_fetch (&self->references, 1, __ATOMIC_RELAXED);
}

static void
callback_unref (gpointer data)
{
  Callback *self = data;

  acquire (self);
  if (__atomic_sub_fetch (&self->references, 1, __ATOMIC_ACQ_REL) > 0)
    return;

  if (self->notify != NULL)
    self->notify (self->data);
  g_free (self);
}

static void
callback_get (gpointer callback, GSource *source, GSourceFunc *func, gpointer *data)
{
  Callback *self = callback;

  acquire (self);
  acquire (source);
  *func = self->func;
  *data = self->data;
}

static gboolean
callback_invoke (gpointer data)
{
  Callback *self = data;

  acquire (self);

  return self->func (self->data);
}

void
g_source_set_callback (GSource *source, GSourceFunc func, gpointer data, GDestroyNotify notify)
{
  static GSourceCallbackFuncs funcs = { callback_ref, callback_unref, callback_get };

  g_source_set_callback_indirect (source, callback_new (func, data, notify), &funcs);
}

guint
g_source_attach (GSource *source, GMainContext *context)
{
  release (source);
  return REAL (g_source_attach) (source, context);
}

void
g_source_set_ready_time (GSource *source, gint64 ready_time)
{
  release (source);
  REAL (g_source_set_ready_time) (source, ready_time);
}

guint
g_idle_add_full (int priority, GSourceFunc function, gpointer data, GDestroyNotify notify)
{
  Callback *callback = callback_new (function, data, notify);

  return REAL (g_idle_add_full) (priority, callback_invoke, callback, callback_unref);
}

guint
g_idle_add (GSourceFunc function, gpointer data)
{
  return g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, function, data, NULL);
}

void
g_main_context_invoke_full (
    GMainContext *context, int priority, GSourceFunc function, gpointer data, GDestroyNotify notify)
{
  Callback *callback = callback_new (function, data, notify);

  REAL (g_main_context_invoke_full) (context, priority, callback_invoke, callback, callback_unref);
}

void
g_main_context_invoke (GMainContext *context, GSourceFunc function, gpointer data)
{
  g_main_context_invoke_full (context, G_PRIORITY_DEFAULT, function, data, NULL);
}

gboolean
g_main_context_acquire (GMainContext *context)
{
  return acquire_if (REAL (g_main_context_acquire) (context), context);
}

void
g_main_context_release (GMainContext *context)
{
  release (context);
  REAL (g_main_context_release) (context);
}

gboolean
g_main_context_iteration (GMainContext *context, gboolean may_block)
{
  GMainContext *owned = context != NULL ? context : g_main_context_default ();
  gboolean dispatched;

  acquire (owned);
  dispatched = REAL (g_main_context_iteration) (owned, may_block);
  release (owned);

  return dispatched;
}

void
g_main_loop_run (GMainLoop *loop)
{
  GMainContext *context = g_main_loop_get_context (loop);

  acquire (context);
  REAL (g_main_loop_run) (loop);
  release (context);
  acquire (loop);
}

void
g_main_loop_quit (GMainLoop *loop)
{
  release (loop);
  REAL (g_main_loop_quit) (loop);
}

void
g_async_queue_push (GAsyncQueue *queue, gpointer data)
{
  release (queue);
  REAL (g_async_queue_push) (queue, data);
}

static gpointer
popped (GAsyncQueue *queue, gpointer item)
{
  acquire_if (item != NULL, queue);
  return item;
}

gpointer
g_async_queue_pop (GAsyncQueue *queue)
{
  return popped (queue, REAL (g_async_queue_pop) (queue));
}

gpointer
g_async_queue_try_pop (GAsyncQueue *queue)
{
  return popped (queue, REAL (g_async_queue_try_pop) (queue));
}

gpointer
g_async_queue_timeout_pop (GAsyncQueue *queue, guint64 timeout)
{
  return popped (queue, REAL (g_async_queue_timeout_pop) (queue, timeout));
}

static void
run_pool_job (gpointer job, gpointer data)
{
  PoolFunc *pool = data;

  acquire (pool);
  acquire (job);
  pool->func (job, pool->data);
  release (&pool->data);
}

GThreadPool *
g_thread_pool_new (
    GFunc func, gpointer user_data, int max_threads, gboolean exclusive, GError **error)
{
  /* Never freed: a pool's threads may outlive the call that frees the pool. */
  PoolFunc *pool = g_new (PoolFunc, 1);

  *pool = (PoolFunc){ func, user_data };
  release (pool);

  return REAL (g_thread_pool_new) (run_pool_job, pool, max_threads, exclusive, error);
}

gboolean
g_thread_pool_push (GThreadPool *pool, gpointer data, GError **error)
{
  release (data);
  return REAL (g_thread_pool_push) (pool, data, error);
}

void
g_thread_pool_free (GThreadPool *pool, gboolean immediate, gboolean wait_)
{
  PoolFunc *func = pool->user_data;

  REAL (g_thread_pool_free) (pool, immediate, wait_);
  acquire_if (wait_, &func->data);
}
