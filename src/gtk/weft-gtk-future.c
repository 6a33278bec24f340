/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the rest of the library does with futures. */

#include "weft-gtk-private.h"

G_DECLARE_FINAL_TYPE (WeftGtkOperation, weft_gtk_operation, WEFT_GTK, OPERATION, WeftFuture)

struct _WeftGtkOperation
{
  WeftFuture parent_instance;

  void (*stop) (gpointer data);
  gpointer data;
};

G_DEFINE_FINAL_TYPE (WeftGtkOperation, weft_gtk_operation, WEFT_TYPE_FUTURE)

typedef struct
{
  GList link; /* its data is the future */
  gulong handler;
  WeftDoneFunc func;
  gpointer data;
} Tracker;

static GQueue trackers;

static void
weft_gtk_operation_request_stop (WeftFuture *future)
{
  WeftGtkOperation *self = WEFT_GTK_OPERATION (future);

  self->stop (self->data);
}

static void
weft_gtk_operation_class_init (WeftGtkOperationClass *klass)
{
  WEFT_FUTURE_CLASS (klass)->request_stop = weft_gtk_operation_request_stop;
}

static void
weft_gtk_operation_init (WeftGtkOperation *self)
{
}

WeftFuture *
weft_gtk_future_new (void (*stop) (gpointer data), gpointer data)
{
  WeftGtkOperation *self = g_object_new (weft_gtk_operation_get_type (), NULL);

  self->stop = stop;
  self->data = data;

  return WEFT_FUTURE (self);
}

void
weft_gtk_future_set_cancelled (WeftFuture *future)
{
  g_autoptr (GError) error =
      g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Cancelled"));

  weft_future_set_error (future, error);
}

gboolean
weft_gtk_await_new (WeftFuture *future, GValue *result, GError **error)
{
  g_autoptr (WeftFuture) owned = future;
  gboolean ok;

  /* The function that should have made it has said why it did not. */
  if (owned == NULL)
    return FALSE;

  ok = weft_await (owned, error);
  if (ok && result != NULL)
    g_value_copy (weft_future_get_result (owned, NULL),
                  g_value_init (result, weft_future_get_result_type (owned)));

  /* It is still pending only if the caller could not suspend. */
  weft_future_cancel (owned);

  return ok;
}

static void
tracker_finish (gpointer data)
{
  g_autofree Tracker *tracker = data;
  g_autoptr (WeftFuture) future = tracker->link.data;

  g_clear_signal_handler (&tracker->handler, future);
  g_queue_unlink (&trackers, &tracker->link);
  if (tracker->func != NULL)
    tracker->func (future, tracker->data);
}

void
weft_gtk_track (WeftFuture *future, WeftDoneFunc func, gpointer data)
{
  Tracker *tracker = g_new0 (Tracker, 1);

  tracker->link.data = g_object_ref (future);
  tracker->func = func;
  tracker->data = data;
  g_queue_push_tail_link (&trackers, &tracker->link);

  /* Connected before the check, since another thread may be settling the future. */
  tracker->handler =
      g_signal_connect_swapped (future, "notify::done", G_CALLBACK (tracker_finish), tracker);
  if (weft_future_is_done (future))
    {
      g_clear_signal_handler (&tracker->handler, future);
      weft_loop_post (weft_loop_get_current (), tracker_finish, tracker, NULL);
    }
}

void
weft_gtk_cancel_tracked (void)
{
  for (GList *link = trackers.head; link != NULL; link = link->next)
    weft_future_cancel (link->data);
}

guint
weft_gtk_count_tracked (void)
{
  return trackers.length;
}
