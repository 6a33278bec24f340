/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Something for a loop to run, allocated by its owner. It is in one queue at most, cannot be taken
 * out again, and may be freed or queued anew by its own function. */
typedef struct _WeftWork WeftWork;
typedef void (*WeftWorkFunc) (WeftWork *work);

struct _WeftWork
{
  WeftWork *next;
  WeftWorkFunc run;
};

/* One lane for each priority. */
enum
{
  WEFT_LANE_HIGH,
  WEFT_LANE_DEFAULT,
  WEFT_LANE_LOW,
  WEFT_N_LANES,
};

#define WEFT_LANE_STREAK 8

typedef struct
{
  struct
  {
    WeftWork *head;
    WeftWork *tail;
  } lanes[WEFT_N_LANES];
  guint8 streaks[WEFT_N_LANES]; /* turns that a lane took while those below it waited */
  guint occupied;               /* a bit for each lane that has work */
} WeftQueue;

static inline gboolean
weft_queue_is_empty (const WeftQueue *queue)
{
  return queue->occupied == 0;
}

static inline void
weft_queue_push (WeftQueue *queue, guint lane, WeftWork *work)
{
  work->next = NULL;
  if (queue->lanes[lane].head == NULL)
    queue->lanes[lane].head = work;
  else
    queue->lanes[lane].tail->next = work;
  queue->lanes[lane].tail = work;
  queue->occupied |= 1U << lane;
}

static inline void
weft_queue_push_front (WeftQueue *queue, guint lane, WeftWork *work)
{
  work->next = queue->lanes[lane].head;
  if (work->next == NULL)
    queue->lanes[lane].tail = work;
  queue->lanes[lane].head = work;
  queue->occupied |= 1U << lane;
}

/* The queue must not be empty. */
static inline WeftWork *
weft_queue_pop (WeftQueue *queue)
{
  guint candidates = queue->occupied;
  guint lane = __builtin_ctz (candidates);
  WeftWork *work;

  while (G_UNLIKELY ((candidates &= candidates - 1) != 0) &&
         queue->streaks[lane]++ == WEFT_LANE_STREAK)
    {
      queue->streaks[lane] = 0;
      lane = __builtin_ctz (candidates);
    }

  work = queue->lanes[lane].head;
  queue->lanes[lane].head = work->next;
  if (work->next == NULL)
    queue->occupied &= ~(1U << lane);

  return work;
}
