/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib-object.h>

#define WEFT_RING_KEPT_SIZE 1024

/* A queue of values, which are moved in and out. All zeros is an empty ring. */
typedef struct
{
  GValue *slots;
  gsize size; /* 0 or a power of two */
  gsize head;
  gsize length;
} WeftRing;

void weft_ring_resize (WeftRing *ring, gsize size);

/* Frees an allocated ring with the values in it. */
void weft_ring_free (gpointer data);

static inline void
weft_ring_make_room (WeftRing *ring)
{
  if (G_UNLIKELY (ring->length == ring->size))
    weft_ring_resize (ring, MAX (ring->size * 2, 2));
}

static inline void
weft_ring_push (WeftRing *ring, const GValue *item)
{
  weft_ring_make_room (ring);
  ring->slots[(ring->head + ring->length++) & (ring->size - 1)] = *item;
}

static inline void
weft_ring_push_front (WeftRing *ring, const GValue *item)
{
  weft_ring_make_room (ring);
  ring->head = (ring->head - 1) & (ring->size - 1);
  ring->slots[ring->head] = *item;
  ring->length++;
}

/* The ring must not be empty. */
static inline void
weft_ring_pop (WeftRing *ring, GValue *item)
{
  *item = ring->slots[ring->head];
  ring->head = (ring->head + 1) & (ring->size - 1);
  ring->length--;

  /* The memory of a burst is given back as it drains. */
  if (G_UNLIKELY (ring->size > WEFT_RING_KEPT_SIZE && ring->length < ring->size / 8))
    weft_ring_resize (ring, ring->size / 4);
}
