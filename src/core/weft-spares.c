/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Using finished futures again. Making and finalizing a GObject costs more than all the rest of a
 * future's life. */

#include "config.h"

#include "weft-future-private.h"

/* Valgrind sees an object and its private part as two blocks, and would call a spare a leak. */
#ifdef HAVE_VALGRIND
#include <valgrind/valgrind.h>
#else
#define RUNNING_ON_VALGRIND 0
#endif

void (*weft_future_reset_flow) (WeftFuture *self);

/* Weak references, toggle references, object data, bindings and language wrappers all live in the
 * object's data list. With none of those, no signal handler and no other reference, nothing can
 * tell whether the instance was finalized. */
static gboolean
is_forgotten (GObject *object)
{
  return g_atomic_int_get (&object->ref_count) == 1 &&
         g_atomic_pointer_get (&object->qdata) == NULL &&
         !weft_future_is_watched (WEFT_FUTURE (object));
}

/* Nobody waits for this lock, so it is cheaper than asking whether the caller runs the loop. */
static inline gboolean
try_lock_spares (WeftLoop *loop)
{
  return !atomic_flag_test_and_set_explicit (&loop->spares_busy, memory_order_acquire);
}

static inline guint
count_spares (WeftLoop *loop, WeftSpareKind kind)
{
  return atomic_load_explicit (&loop->spares[kind].length, memory_order_relaxed);
}

static inline void
unlock_spares (WeftLoop *loop, WeftSpareKind kind, int change)
{
  atomic_store_explicit (&loop->spares[kind].length, count_spares (loop, kind) + change,
                         memory_order_relaxed);
  atomic_flag_clear_explicit (&loop->spares_busy, memory_order_release);
}

static inline WeftFuture *
take_spare (WeftLoop *loop, WeftSpareKind kind)
{
  WeftLink *link;

  if (count_spares (loop, kind) == 0 || !try_lock_spares (loop))
    return NULL;

  link = loop->spares[kind].list.tail;
  if (link != NULL)
    weft_list_remove (&loop->spares[kind].list, link);
  unlock_spares (loop, kind, link != NULL ? -1 : 0);

  return link != NULL ? weft_future_from_link (link) : NULL;
}

gpointer
weft_future_alloc (GType type, WeftSpareKind kind, WeftLoop *loop)
{
  gboolean home = weft_loop_is_home (loop);
  WeftFuture *self = home ? take_spare (loop, kind) : NULL;

  if (self != NULL)
    return self;

  self = weft_future_construct (type, loop);
  weft_future_get_private (self)->spare_kind = kind;

  /* Only what was made for want of a spare becomes one, so there are never more than were once in
   * use together. */
  weft_future_get_private (self)->reusable =
      home && kind != WEFT_SPARE_NONE && !RUNNING_ON_VALGRIND;

  return self;
}

void
weft_future_release (gpointer self)
{
  WeftFuturePrivate *priv = weft_future_get_private (self);
  WeftLoop *loop = priv->loop;

  if (!priv->reusable || weft_thread.frame.loop != loop || !is_forgotten (self) ||
      !(priv->spare_kind == WEFT_SPARE_PLAIN || weft_future_has_flag (self, WEFT_FUTURE_DONE)) ||
      !weft_list_is_empty (&priv->waiters))
    {
      g_object_unref (self);
      return;
    }

  if (priv->spare_kind == WEFT_SPARE_FLOW)
    weft_future_reset_flow (self);
  weft_future_reset (self);
  if (!try_lock_spares (loop))
    {
      g_object_unref (self);
      return;
    }

  weft_list_append (&loop->spares[priv->spare_kind].list, &priv->link);
  unlock_spares (loop, priv->spare_kind, 1);
}

/* Frees at most @most spares. Returns whether there are still more than @keep of some kind. */
gboolean
weft_loop_trim_spares (WeftLoop *self, guint keep, guint most)
{
  for (WeftSpareKind kind = 0; kind < WEFT_N_SPARE_KINDS; kind++)
    while (count_spares (self, kind) > keep)
      {
        g_autoptr (WeftFuture) spare = NULL;

        if (most-- == 0)
          return TRUE;
        spare = take_spare (self, kind);
      }

  return FALSE;
}
