/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The process's pool of stacks. A returned stack is warm: it keeps its memory, and taking it again
 * costs no system call. Trimming makes it cold, or unmaps its slab once that is all unused. */

#include "weft-error-private.h"

#include "weft-slab-private.h"
#include "weft-thread-private.h"

#define MIN_SIZE ((gsize) 64 << 10)
#define MAX_SIZE ((gsize) 1 << 30)
#define N_SIZES 15 /* the powers of two from the one to the other */

#define MAX_SLAB_SIZE MAX_SIZE

#define KEPT_STACKS 32
#define KEPT_DEPTH ((gsize) 64 << 10)

typedef struct
{
  WeftList warm; /* the most recently used last */
  WeftList cold;
  guint n_warm;
  guint n_mapped;
} Pool;

static void release_spare (gpointer unused);

static GMutex lock;
static Pool pools[N_SIZES];
static int has_surplus; /* (atomic) */

/* A thread that runs one short task after another never takes the lock. */
static WEFT_THREAD_LOCAL WeftStack *spare;
static WEFT_THREAD_LOCAL gboolean watching_exit;
static GPrivate exit_watch = G_PRIVATE_INIT (release_spare);

static Pool *
get_pool (gsize size)
{
  return &pools[g_bit_storage (size / MIN_SIZE) - 1];
}

static void
pool_add (Pool *pool, WeftList *list, WeftStack *stack)
{
  stack->list = list;
  weft_list_append (list, &stack->link);
  pool->n_warm += list == &pool->warm;
}

static void
pool_remove (Pool *pool, WeftStack *stack)
{
  pool->n_warm -= stack->list == &pool->warm;
  weft_list_remove (stack->list, &stack->link);
}

static WeftStack *
stack_from_link (WeftLink *link)
{
  return weft_container_of (link, WeftStack, link);
}

/* Slabs double, so that a program with few tasks reserves little address space. */
static gboolean
pool_grow (Pool *pool, gsize size, GError **error)
{
  guint most = MIN (WEFT_SLAB_MAX_STACKS, MAX_SLAB_SIZE / size);
  WeftSlab *slab = weft_slab_new (size, CLAMP (pool->n_mapped, 1, most), error);

  if (slab == NULL)
    return FALSE;

  pool->n_mapped += slab->n_stacks;
  for (guint i = 0; i < slab->n_stacks; i++)
    pool_add (pool, &pool->cold, &slab->stacks[i]);

  return TRUE;
}

static WeftStack *
pool_take (gsize size, GError **error)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  Pool *pool = get_pool (size);
  WeftStack *stack;

  if (pool->n_warm == 0 && weft_list_is_empty (&pool->cold) && !pool_grow (pool, size, error))
    return NULL;

  stack = stack_from_link (pool->n_warm > 0 ? pool->warm.tail : pool->cold.head);
  pool_remove (pool, stack);
  stack->slab->n_taken++;

  return stack;
}

static void
pool_return (WeftStack *stack)
{
  Pool *pool = get_pool (stack->slab->stack_size);

  g_mutex_lock (&lock);
  stack->slab->n_taken--;
  pool_add (pool, &pool->warm, stack);
  if (pool->n_warm == KEPT_STACKS + 1)
    g_atomic_int_set (&has_surplus, TRUE);
  g_mutex_unlock (&lock);
}

static void
pool_release_oldest (Pool *pool)
{
  WeftStack *stack = stack_from_link (pool->warm.head);
  WeftSlab *slab = stack->slab;

  if (slab->n_taken > 0)
    {
      weft_slab_discard_stack (stack, 0);
      pool_remove (pool, stack);
      pool_add (pool, &pool->cold, stack);
      return;
    }

  for (guint i = 0; i < slab->n_stacks; i++)
    pool_remove (pool, &slab->stacks[i]);
  pool->n_mapped -= slab->n_stacks;
  weft_slab_free (slab);
}

/* Returns FALSE when the time ran out first. */
static gboolean
pool_trim (Pool *pool, gint64 deadline)
{
  if (pool->n_warm <= KEPT_STACKS)
    return TRUE;

  while (pool->n_warm > KEPT_STACKS)
    {
      pool_release_oldest (pool);
      if (pool->n_warm > KEPT_STACKS && g_get_monotonic_time () >= deadline)
        return FALSE;
    }

  weft_list_foreach (link, &pool->warm)
    weft_slab_discard_stack (stack_from_link (link), KEPT_DEPTH);

  return TRUE;
}

static void
release_spare (gpointer unused)
{
  watching_exit = FALSE;
  g_clear_pointer (&spare, pool_return);
}

WeftStack *
weft_stack_take (gsize size, GError **error)
{
  if (size > MAX_SIZE)
    {
      weft_fail (error, WEFT_ERROR_NO_RESOURCES, _ ("A task’s stack cannot be larger than 1 GiB"));
      return NULL;
    }

  if (size == 0)
    size = WEFT_STACK_DEFAULT_SIZE;
  else
    size = (gsize) 1 << g_bit_storage (MAX (size, MIN_SIZE) - 1);

  if (spare != NULL && spare->slab->stack_size == size)
    return g_steal_pointer (&spare);

  return pool_take (size, error);
}

void
weft_stack_return (WeftStack *stack)
{
  if (G_UNLIKELY (!watching_exit))
    {
      watching_exit = TRUE;
      g_private_set (&exit_watch, &exit_watch);
    }

  if (spare != NULL)
    pool_return (spare);
  spare = stack;
}

gboolean
weft_stack_trim (GTimeSpan duration)
{
  gboolean finished = TRUE;
  gint64 deadline;

  if (G_LIKELY (duration == 0))
    return g_atomic_int_get (&has_surplus);

  deadline = g_get_monotonic_time () + duration;

  g_mutex_lock (&lock);
  for (guint i = 0; i < N_SIZES && finished; i++)
    finished = pool_trim (&pools[i], deadline);
  g_atomic_int_set (&has_surplus, !finished);
  g_mutex_unlock (&lock);

  return !finished;
}
