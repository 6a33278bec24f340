/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Using finished futures again. Making and finalizing a GObject costs more than all the rest of a
 * future's life. */

#include "weft-future-private.h"

#define MAX_SPARES 16384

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

gpointer
weft_future_alloc (GType type, WeftSpareKind kind, WeftLoop *loop)
{
  WeftFuture *self;

  if (weft_thread.frame.loop == loop && loop->spares[kind].length > 0)
    {
      WeftLink *link = loop->spares[kind].list.tail;

      weft_list_remove (&loop->spares[kind].list, link);
      loop->spares[kind].length--;

      return weft_future_from_link (link);
    }

  self = weft_future_construct (type, loop);
  weft_future_get_private (self)->spare_kind = kind;

  return self;
}

void
weft_future_release (gpointer self)
{
  WeftFuturePrivate *priv = weft_future_get_private (self);
  WeftLoop *loop = priv->loop;

  if (priv->spare_kind == WEFT_SPARE_NONE || weft_thread.frame.loop != loop ||
      loop->spares[priv->spare_kind].length >= MAX_SPARES || !is_forgotten (self) ||
      !weft_future_has_flag (self, WEFT_FUTURE_DONE) || !weft_list_is_empty (&priv->waiters))
    {
      g_object_unref (self);
      return;
    }

  if (priv->spare_kind == WEFT_SPARE_FLOW)
    weft_future_reset_flow (self);
  weft_future_reset (self);
  weft_list_append (&loop->spares[priv->spare_kind].list, &priv->link);
  loop->spares[priv->spare_kind].length++;
}

/* Returns whether there were more than @keep of some kind. */
gboolean
weft_loop_trim_spares (WeftLoop *self, guint keep)
{
  gboolean trimmed = FALSE;

  for (int kind = 0; kind < WEFT_N_SPARE_KINDS; kind++)
    for (; self->spares[kind].length > keep; self->spares[kind].length--)
      {
        g_object_unref (weft_future_from_link (weft_list_pop (&self->spares[kind].list)));
        trimmed = TRUE;
      }

  return trimmed;
}
