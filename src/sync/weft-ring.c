/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-ring-private.h"

#include "weft-item-private.h"

void
weft_ring_resize (WeftRing *ring, gsize size)
{
  GValue *slots = g_new (GValue, size);

  for (gsize i = 0; i < ring->length; i++)
    slots[i] = ring->slots[(ring->head + i) & (ring->size - 1)];

  g_free (ring->slots);
  *ring = (WeftRing){ .slots = slots, .size = size, .length = ring->length };
}

void
weft_ring_free (gpointer data)
{
  WeftRing *ring = data;

  for (gsize i = 0; i < ring->length; i++)
    weft_item_clear (&ring->slots[(ring->head + i) & (ring->size - 1)]);

  g_free (ring->slots);
  g_free (ring);
}
