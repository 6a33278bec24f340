/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib-object.h>

/* The GValues that channels and generators carry. Going through a type's value table costs more
 * than a whole send, so numbers and pointers are copied as they are. */

static inline gboolean
weft_item_type_is_plain (GType type)
{
  return type <= G_TYPE_DOUBLE || type == G_TYPE_POINTER;
}

/* @copy is overwritten. A @source of NULL leaves it unset. */
static inline void
weft_item_copy (GValue *copy, const GValue *source)
{
  if (source != NULL && weft_item_type_is_plain (source->g_type))
    {
      *copy = *source;
      return;
    }

  *copy = (GValue) G_VALUE_INIT;
  if (source != NULL)
    g_value_copy (source, g_value_init (copy, source->g_type));
}

static inline void
weft_item_clear (GValue *item)
{
  if (weft_item_type_is_plain (item->g_type))
    *item = (GValue) G_VALUE_INIT;
  else
    g_value_unset (item);
}

/* Moves @item to an out argument, which may be NULL or hold an earlier item. */
static inline void
weft_item_deliver (GValue *item, GValue *out)
{
  if (out == NULL)
    {
      weft_item_clear (item);
      return;
    }

  weft_item_clear (out);
  *out = *item;
  *item = (GValue) G_VALUE_INIT;
}

/* These borrow what they are given, and are not to be unset. */

static inline GValue
weft_item_for_int (int value)
{
  GValue item = { .g_type = G_TYPE_INT };

  item.data[0].v_int = value;
  return item;
}

static inline GValue
weft_item_for_string (const char *value)
{
  GValue item = G_VALUE_INIT;

  g_value_set_static_string (g_value_init (&item, G_TYPE_STRING), value);
  return item;
}

static inline GValue
weft_item_for_object (gpointer value)
{
  GValue item = { .g_type = value != NULL ? G_OBJECT_TYPE (value) : G_TYPE_OBJECT };

  item.data[0].v_pointer = value;
  return item;
}
