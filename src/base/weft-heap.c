/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-heap-private.h"

/* Four children to a node halve the depth, and siblings share cache lines. */
#define ARITY 4
#define MIN_CAPACITY 64

static inline gboolean
entry_precedes (const WeftHeapEntry *a, const WeftHeapEntry *b)
{
  return a->deadline < b->deadline || (a->deadline == b->deadline && a->serial < b->serial);
}

static inline void
heap_place (WeftHeap *heap, gsize index, WeftHeapEntry entry)
{
  heap->entries[index] = entry;
  entry.timer->position = index + 1;
}

static void
heap_resize (WeftHeap *heap, gsize capacity)
{
  heap->entries = g_renew (WeftHeapEntry, heap->entries, capacity);
  heap->capacity = capacity;
}

/* Puts @entry into the hole at @index, or wherever above or below that it belongs. */
static void
heap_settle (WeftHeap *heap, gsize index, WeftHeapEntry entry)
{
  while (index > 0 && entry_precedes (&entry, &heap->entries[(index - 1) / ARITY]))
    {
      heap_place (heap, index, heap->entries[(index - 1) / ARITY]);
      index = (index - 1) / ARITY;
    }

  for (gsize first = index * ARITY + 1; first < heap->length; first = index * ARITY + 1)
    {
      gsize least = first;

      for (gsize child = first + 1; child < MIN (first + ARITY, heap->length); child++)
        if (entry_precedes (&heap->entries[child], &heap->entries[least]))
          least = child;

      if (!entry_precedes (&heap->entries[least], &entry))
        break;

      heap_place (heap, index, heap->entries[least]);
      index = least;
    }

  heap_place (heap, index, entry);
}

void
weft_heap_insert (WeftHeap *heap, WeftTimer *timer, gint64 deadline)
{
  g_assert (!weft_timer_is_running (timer));

  if (heap->length == heap->capacity)
    heap_resize (heap, MAX (heap->capacity * 2, MIN_CAPACITY));

  heap_settle (heap, heap->length++, (WeftHeapEntry){ deadline, heap->next_serial++, timer });
}

void
weft_heap_remove (WeftHeap *heap, WeftTimer *timer)
{
  gsize index = timer->position - 1;

  g_assert (index < heap->length && heap->entries[index].timer == timer);

  timer->position = 0;
  if (index < --heap->length)
    heap_settle (heap, index, heap->entries[heap->length]);

  if (heap->capacity > MIN_CAPACITY && heap->length < heap->capacity / 8)
    heap_resize (heap, heap->capacity / 2);
}

void
weft_heap_clear (WeftHeap *heap)
{
  for (gsize i = 0; i < heap->length; i++)
    heap->entries[i].timer->position = 0;

  g_free (heap->entries);
  *heap = (WeftHeap){ 0 };
}
