/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-flow-private.h"
#include "weft-map.h"

typedef enum
{
  WEFT_MAP_IDLE, /* nothing runs until a consumer asks */
  WEFT_MAP_STREAM,
  WEFT_MAP_COLLECT,
  WEFT_MAP_DISCARD,
} WeftMapMode;

/* The work of a map. The loop keeps it alive, so it cannot be the handle, whose end stops it. */
typedef struct
{
  WeftFlow flow;
  guint limit;
  WeftMapFlags flags;
  WeftMapMode mode;
  WeftMapFunc func; /* without it or @body, the items are futures that are running already */
  WeftMapBody body;
  gpointer data;
  GDestroyNotify notify;

  /* The input: a count, or one of the three objects. */
  guint count;
  GPtrArray *array;
  GType item_type;
  GListModel *model;
  WeftGenerator *generator;
  gulong model_handler;
  guint cursor;
  WeftFuture *pulled; /* the request for the generator's next item */
  guint8 pull_done;
  guint8 has_input;
  guint8 exhausted;

  guint n_started;
  guint n_done;
  guint n_held;      /* the items that count against the limit */
  WeftList outcomes; /* for a stream, in the order of delivery */
  WeftList readers;
  GPtrArray *collected;
  guint8 closed;
  guint8 failure_taken;
} WeftMapping;

WeftMapping *
weft_mapping_new (guint limit, WeftMapFlags flags, gpointer data, GDestroyNotify notify);
void weft_mapping_set_model (WeftMapping *self, GListModel *model);
void weft_mapping_set_mode (WeftMapping *self, WeftMapMode mode);

/* Ends the map for its consumer, whose undelivered outcomes are dropped. The caller follows with
 * weft_forward_flush(). */
void weft_mapping_close (WeftMapping *self);

/* Any thread. For the handle's finalizer. */
void weft_mapping_abandon (WeftMapping *self);

/* The wait for the next outcome, or for the end. */
typedef struct
{
  WeftWaiter waiter;
  WeftMap *map; /* a reference in the future form */
  WeftMapping *run;
  WeftFuture *outcome;
  guint index;
  guint8 wants_end;
} WeftMapReader;

gboolean weft_map_reader_begin (WeftWaiter *waiter);
gboolean weft_map_reader_abort (WeftWaiter *waiter);

/* Whether a reader that has committed got what it asked for. */
gboolean weft_map_reader_check (WeftMapReader *reader, GError **error);
