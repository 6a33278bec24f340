/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future.h"
#include "weft-waiter-private.h"

typedef enum
{
  WEFT_FUTURE_DONE = 1 << 0,
  WEFT_FUTURE_CANCELLING = 1 << 1,
  WEFT_FUTURE_OBSERVED = 1 << 2,
  WEFT_FUTURE_PROGRESS_QUEUED = 1 << 3,
} WeftFutureFlags;

typedef struct
{
  GMutex lock;
  atomic_uchar flags;
  guint8 spare_kind;
  guint8 reusable;
  guint8 sealed; /* only its own work settles it */
  guint8 owns_name;
  guint8 scoped; /* other work waits for it, and decides when it is cancelled */
  WeftLoop *loop;
  GValue value; /* until the future is done, what its body has returned so far */
  GError *error;
  WeftList waiters;
  gpointer spare_callback; /* the memory of one that has run, for a future that is used again */
  WeftLink link;           /* in the loop's active list, or among its spares */
  _Atomic double progress;
  const char *name; /* both for reports; may be NULL */
  const char *site;
} WeftFuturePrivate;

extern int weft_future_private_offset;

static inline WeftFuturePrivate *
weft_future_get_private (gpointer self)
{
  return G_STRUCT_MEMBER_P (self, weft_future_private_offset);
}

static inline WeftFuture *
weft_future_from_link (WeftLink *link)
{
  return G_STRUCT_MEMBER_P (weft_container_of (link, WeftFuturePrivate, link),
                            -weft_future_private_offset);
}

static inline gboolean
weft_future_has_flag (gpointer self, WeftFutureFlags flag)
{
  return (atomic_load_explicit (&weft_future_get_private (self)->flags, memory_order_acquire) &
          flag) != 0;
}

/* The result of a future that succeeded, or NULL if it has none. */
static inline const GValue *
weft_future_peek_value (gpointer self)
{
  const GValue *value = &weft_future_get_private (self)->value;

  return G_VALUE_TYPE (value) != G_TYPE_INVALID ? value : NULL;
}

/* Copies @source, which may be NULL, into the unset @copy. */
static inline GValue *
weft_value_copy (const GValue *source, GValue *copy)
{
  if (source != NULL && G_VALUE_TYPE (source) != G_TYPE_INVALID)
    g_value_copy (source, g_value_init (copy, G_VALUE_TYPE (source)));

  return copy;
}

/* How reports name a future: "name (site)". */
char *weft_future_describe (WeftFuture *self);

/* The error of a future that is done, or NULL, without counting as an observation. */
static inline const GError *
weft_future_peek_error (gpointer self)
{
  return weft_future_get_private (self)->error;
}

/* g_object_new() for a future of @loop. A subclass that needs no more than the current loop can
 * call g_object_new() itself. With a @kind, the instance may be a spare, whose own fields are as
 * its last user left them. */
gpointer weft_future_alloc (GType type, WeftSpareKind kind, WeftLoop *loop);

/* Set by the flow layer. Drops what a future of WEFT_SPARE_FLOW holds, before it is kept. */
extern void (*weft_future_reset_flow) (WeftFuture *self);

/* g_object_unref(), except that a future which nothing else knows of is kept as a spare. */
void weft_future_release (gpointer self);

/* Any thread. Seals a future of a class with request_stop and puts it on its loop's active list,
 * which holds a reference. Closing the loop cancels what is on that list, and waits for it. Returns
 * FALSE, having failed the future, if the loop is closed. */
gboolean weft_future_begin_work (gpointer self);

/* The loop's thread. Ends that work: settles the future with @error, which it takes, or else with
 * the private value, and drops the list's reference. Release the work's user data first. */
void weft_future_end_work (gpointer self, GError *error);

/* Any thread. Settles a future, sealed or not, with @error or else @value, which may be NULL. It
 * takes both, even when it returns FALSE because the future was done. */
gboolean weft_future_settle (gpointer self, GValue *value, GError *error);

/* What a body that returned @ok and set @error, which is taken, has failed with, or NULL. */
GError *weft_body_check_outcome (gboolean ok, GError *error);

/* Runs a thread job's body with @future as the target of weft_return_value() and
 * weft_report_progress(). weft_get_cancellable() gives what @get_cancellable does, which the body's
 * own thread calls. Returns the failure, or NULL. */
GError *weft_body_run (WeftFuture *future,
                       GCancellable *(*get_cancellable) (WeftFuture *future),
                       WeftFunc func,
                       gpointer data);

/* Moves @value into the result of the running body. Returns TRUE. */
gboolean weft_body_take_result (GValue *value);

/* The wait for a future. The waiter does not hold a reference, and does not observe the outcome. */
typedef struct
{
  WeftWaiter waiter;
  WeftFuture *future;
} WeftFutureWaiter;

/* Aborting passes the request on to the work behind the future, if there is any. */
extern const WeftWaiterFuncs weft_future_waiter_funcs;

/* The loop's thread. Runs @done on @loop after @future settles, and never before this returns.
 * weft_future_unlisten() returns FALSE if @done is queued already, and will run. */
void weft_future_listen (WeftFutureWaiter *listener,
                         WeftFuture *future,
                         WeftLoop *loop,
                         WeftWorkFunc done,
                         gpointer owner);
gboolean weft_future_unlisten (WeftFutureWaiter *listener);

/* Between the files of the future. */
gboolean weft_future_wake_waiters (WeftFuture *self);
gboolean weft_future_is_watched (WeftFuture *self);
void weft_future_notify_done (WeftFuture *self);
void weft_future_post (WeftFuture *self, void (*func) (WeftFuture *future));
void weft_value_release (WeftLoop *loop, GValue *value);
void weft_future_drop_callbacks (WeftFuture *self);
void weft_future_watch_failure (WeftFuture *self);
void weft_future_reset (WeftFuture *self);
gpointer weft_future_construct (GType type, WeftLoop *loop);

/* weft_future_settle() for the public setters, which a sealed future refuses. */
gboolean weft_future_settle_from_outside (WeftFuture *self, GValue *value, GError *error);
