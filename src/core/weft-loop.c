/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-loop-private.h"

#define DEFAULT_BUDGET G_TIME_SPAN_MILLISECOND

/**
 * WeftLoop:
 *
 * Runs callbacks, timers and tasks on a [struct@GLib.MainContext].
 *
 * Each context has one loop, made on first use, and whatever iterates the
 * context drives it: a `GMainLoop`, a `GApplication`, or
 * [method@Weft.Loop.run_until_complete]. The loop works in short slices, so
 * input and drawing go on however many tasks are ready.
 *
 * "The loop's thread" is the thread that iterates the context. A loop lives
 * until it is closed or its context is freed.
 */

enum
{
  SIGNAL_COLLECT_TASKS,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

WEFT_THREAD_LOCAL WeftThread weft_thread;

static GMutex registry_lock;
static GHashTable *registry; /* GMainContext → WeftLoop */
static WeftList loops;       /* all that exist, for data/weft-gdb.py */
static GMutex loops_lock;
static atomic_uint registry_generation = 1;
static WeftThread *first_thread;

G_DEFINE_FINAL_TYPE (WeftLoop, weft_loop, G_TYPE_OBJECT)

/* The default context has no owner until its main loop starts. Until then it counts as belonging
 * to the thread that loaded the library. */
__attribute__ ((constructor)) static void
note_first_thread (void)
{
  first_thread = &weft_thread;
}

static void
weft_loop_finalize (GObject *object)
{
  WeftLoop *self = WEFT_LOOP (object);

  g_mutex_lock (&loops_lock);
  weft_list_remove (&loops, &self->link);
  g_mutex_unlock (&loops_lock);

  weft_heap_clear (&self->timers);
  weft_poller_free (self->poller);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (weft_loop_parent_class)->finalize (object);
}

static void
weft_loop_class_init (WeftLoopClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_loop_finalize;

  /**
   * WeftLoop::collect-tasks:
   * @self: the loop
   *
   * Emitted on the loop's thread before its tasks are listed or all cancelled.
   *
   * A language binding that keeps tasks of its own starts a [class@Weft.Task]
   * for each of them here, so that they cost no object until someone looks.
   */
  signals[SIGNAL_COLLECT_TASKS] = g_signal_new ("collect-tasks", WEFT_TYPE_LOOP, G_SIGNAL_RUN_LAST,
                                                0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
weft_loop_init (WeftLoop *self)
{
  g_mutex_init (&self->lock);
  self->budget = DEFAULT_BUDGET;
  self->poller = weft_poller_new ();

  g_mutex_lock (&loops_lock);
  weft_list_append (&loops, &self->link);
  g_mutex_unlock (&loops_lock);
}

/* Moves the loop to @context, which has no loop, or with NULL takes it off its own. */
void
weft_loop_set_context (WeftLoop *self, GMainContext *context)
{
  g_autoptr (GMutexLocker) registry_locker = g_mutex_locker_new (&registry_lock);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (context != NULL)
    g_hash_table_insert (registry, context, self);
  else
    g_hash_table_remove (registry, self->context);

  self->context = context;
  registry_generation++;
}

void
weft_loop_collect_tasks (WeftLoop *self)
{
  g_signal_emit (self, signals[SIGNAL_COLLECT_TASKS], 0);
}

gboolean
weft_loop_owns_context (WeftLoop *self)
{
  gboolean owns;

  /* The lock keeps another thread from freeing the context meanwhile. */
  g_mutex_lock (&self->lock);
  owns = self->context != NULL && g_main_context_is_owner (self->context);
  g_mutex_unlock (&self->lock);

  if (owns)
    atomic_store_explicit (&self->home, &weft_thread, memory_order_relaxed);

  return owns;
}

GMainContext *
weft_loop_claim (WeftLoop *self)
{
  GMainContext *context;

  /* Any other thread would make the loop's own fail to acquire the context. */
  if (!weft_loop_is_home (self) && !weft_loop_is_local (self))
    return NULL;

  g_mutex_lock (&self->lock);
  context = self->context;
  if (context != NULL && !g_main_context_acquire (context))
    context = NULL;
  g_mutex_unlock (&self->lock);

  return context;
}

/**
 * weft_loop_get_for_context:
 * @context: (nullable): a context, or `NULL` for the global default one
 *
 * Gets the loop of @context, making it if there is none. Any thread.
 *
 * Returns: (transfer none): the loop
 */
WeftLoop *
weft_loop_get_for_context (GMainContext *context)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&registry_lock);
  g_autoptr (WeftLoop) fresh = NULL;
  WeftLoop *self;

  if (context == NULL)
    context = g_main_context_default ();
  if (registry == NULL)
    registry = g_hash_table_new (NULL, NULL);

  self = g_hash_table_lookup (registry, context);
  if (self != NULL)
    return self;

  /* The sources keep the loop alive. */
  self = fresh = g_object_new (WEFT_TYPE_LOOP, NULL);
  self->context = context;
  if (g_main_context_is_owner (context))
    self->home = &weft_thread;
  else if (context == g_main_context_default ())
    self->home = first_thread;

  g_hash_table_insert (registry, context, self);
  weft_loop_init_diagnostics (self);
  weft_loop_attach (self, context);

  return self;
}

/**
 * weft_loop_get_current:
 *
 * Gets the loop of the thread-default main context. Inside a task or a
 * callback that is the loop which runs it. Any thread.
 *
 * Returns: (transfer none): the loop
 */
WeftLoop *
weft_loop_get_current (void)
{
  GMainContext *context = g_main_context_get_thread_default ();
  guint generation = atomic_load_explicit (&registry_generation, memory_order_acquire);

  if (G_UNLIKELY (weft_thread.cached_context != context ||
                  weft_thread.cached_generation != generation))
    {
      weft_thread.cached_loop = weft_loop_get_for_context (context);
      weft_thread.cached_context = context;
      weft_thread.cached_generation = generation;
      if (context != NULL)
        weft_thread.cached_loop->home = &weft_thread;
    }

  return weft_thread.cached_loop;
}

/**
 * weft_loop_get_context:
 * @self: a loop
 *
 * Gets the context that drives the loop. The loop's thread.
 *
 * Returns: (transfer none) (nullable): the context, or `NULL` once the loop is closed
 */
GMainContext *
weft_loop_get_context (WeftLoop *self)
{
  g_return_val_if_fail (WEFT_IS_LOOP (self), NULL);

  return self->context;
}

/**
 * weft_loop_is_closed:
 * @self: a loop
 *
 * Tells whether the loop has been closed. Any thread.
 *
 * Returns: whether it is closed
 */
gboolean
weft_loop_is_closed (WeftLoop *self)
{
  g_return_val_if_fail (WEFT_IS_LOOP (self), TRUE);

  return self->closed;
}

/**
 * weft_loop_get_budget:
 * @self: a loop
 *
 * Gets the length of a slice. The loop's thread.
 *
 * Returns: the budget, in microseconds
 */
GTimeSpan
weft_loop_get_budget (WeftLoop *self)
{
  g_return_val_if_fail (WEFT_IS_LOOP (self), 0);

  return self->budget;
}

/**
 * weft_loop_set_budget:
 * @self: a loop
 * @budget: a positive time, in microseconds
 *
 * Sets how long the loop runs before input and drawing get a turn. The default
 * is one millisecond. A step is never interrupted, so a slice lasts at least as
 * long as its last step. The loop's thread.
 */
void
weft_loop_set_budget (WeftLoop *self, GTimeSpan budget)
{
  g_return_if_fail (WEFT_IS_LOOP (self));
  g_return_if_fail (budget > 0);

  self->budget = budget;
}

/**
 * weft_loop_should_yield:
 * @self: a loop
 *
 * Tells whether the running slice has spent its budget. A callback that works
 * through a queue of its own asks this after each item, and posts itself again
 * when the answer is yes. It costs a few nanoseconds. The loop's thread.
 *
 * Returns: whether to give up the turn; `FALSE` outside the loop's callbacks and tasks
 */
gboolean
weft_loop_should_yield (WeftLoop *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return weft_thread.frame.loop == self && weft_loop_slice_is_over (self);
}

/**
 * weft_loop_has_ready_work:
 * @self: a loop
 *
 * Tells whether a task or a callback is queued. A callback that works through a
 * queue of its own need not give up its turn while none is. The loop's thread.
 *
 * Returns: whether something waits for its turn
 */
gboolean
weft_loop_has_ready_work (WeftLoop *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return !weft_queue_is_empty (&self->queue) || self->inbox != NULL;
}

/**
 * weft_loop_get_busy_time:
 * @self: a loop
 *
 * Gets the real time that the loop has spent running tasks and callbacks. The
 * difference between two readings gives its load. The loop's thread.
 *
 * Returns: the time, in microseconds
 */
GTimeSpan
weft_loop_get_busy_time (WeftLoop *self)
{
  g_return_val_if_fail (WEFT_IS_LOOP (self), 0);

  return self->busy_time;
}
