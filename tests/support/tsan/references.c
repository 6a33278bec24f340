/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reference counts: whoever drops the last reference sees what the other holders did. */

#include "interpose.h"

static _Thread_local GDestroyNotify pending_clear;

void
g_object_unref (gpointer object)
{
  GObject *self = object;
  guint count = __atomic_load_n (&self->ref_count, __ATOMIC_ACQUIRE);

  /* Dropping a reference that is not the last one here makes the drop and its announcement one
   * step. An object with flags is floating or has a toggle reference, and is left to GLib. */
  while (count > 1 && g_datalist_get_flags (&self->qdata) == 0)
    if (__atomic_compare_exchange_n (&self->ref_count, &count, count - 1, FALSE, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
      return;

  release (&self->ref_count);
  REAL (g_object_unref) (object);
}

void
g_value_unset (GValue *value)
{
  /* GObject would drop the reference without passing through the function above. */
  GObject *object = G_VALUE_HOLDS_OBJECT (value) ? g_value_dup_object (value) : NULL;

  REAL (g_value_unset) (value);
  if (object != NULL)
    g_object_unref (object);
}

gboolean
g_atomic_ref_count_dec (gatomicrefcount *arc)
{
  release (arc);
  return acquire_if (REAL (g_atomic_ref_count_dec) (arc), arc);
}

static void
clear_box (gpointer box)
{
  acquire (box);
  pending_clear (box);
}

void
g_atomic_rc_box_release_full (gpointer mem_block, GDestroyNotify clear_func)
{
  pending_clear = clear_func;
  release (mem_block);
  REAL (g_atomic_rc_box_release_full) (mem_block, clear_func != NULL ? clear_box : NULL);
}

/* These counts are private, so every drop has to be treated as if it were the last. */
#define INTERPOSE_UNREF(name, Type)                                                                \
  void name (Type *self)                                                                           \
  {                                                                                                \
    release (self);                                                                                \
    acquire (self);                                                                                \
    REAL (name) (self);                                                                            \
  }

INTERPOSE_UNREF (g_bytes_unref, GBytes)
INTERPOSE_UNREF (g_main_context_unref, GMainContext)
INTERPOSE_UNREF (g_ptr_array_unref, GPtrArray)
INTERPOSE_UNREF (g_source_unref, GSource)
