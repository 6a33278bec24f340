/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* A timer that its owner allocates. All zeros is a stopped timer. */
typedef struct _WeftTimer WeftTimer;
typedef void (*WeftTimerFunc) (WeftTimer *timer);

struct _WeftTimer
{
  WeftTimerFunc fire;
  gsize position; /* its index in the heap plus one, or 0 */
};

/* Keys sit in the array so that sifting touches no timer but those that move. */
typedef struct
{
  gint64 deadline;
  guint64 serial; /* timers with one deadline fire in the order they were started */
  WeftTimer *timer;
} WeftHeapEntry;

typedef struct
{
  WeftHeapEntry *entries;
  gsize length;
  gsize capacity;
  guint64 next_serial;
} WeftHeap;

void weft_heap_insert (WeftHeap *heap, WeftTimer *timer, gint64 deadline);
void weft_heap_remove (WeftHeap *heap, WeftTimer *timer);
void weft_heap_clear (WeftHeap *heap);

static inline gint64
weft_heap_get_deadline (const WeftHeap *heap)
{
  return heap->length > 0 ? heap->entries[0].deadline : G_MAXINT64;
}

static inline gboolean
weft_timer_is_running (const WeftTimer *timer)
{
  return timer->position != 0;
}
