/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-tap-private.h"

#include "weft-error-private.h"

struct _WeftTap
{
  GRecMutex lock;
  const WeftTapFuncs *funcs;
  gpointer owner; /* NULL once muted */
  gulong handler;
  guint signal_id;
  GType emitter_type;
  GWeakRef *emitter;
};

static G_DEFINE_QUARK (weft_tap_emitter, emitter)

    static void release_weak_ref (gpointer weak_ref)
{
  g_atomic_rc_box_release_full (weak_ref, (GDestroyNotify) g_weak_ref_clear);
}

/* The taps of an object share one weak reference, since GObject searches a list to clear one. */
static GWeakRef *
acquire_weak_ref (GObject *emitter)
{
  GWeakRef *weak_ref;

  while ((weak_ref = g_object_get_qdata (emitter, emitter_quark ())) == NULL)
    {
      weak_ref = g_atomic_rc_box_new0 (GWeakRef);
      if (!g_object_replace_qdata (emitter, emitter_quark (), NULL, weak_ref, release_weak_ref,
                                   NULL))
        release_weak_ref (weak_ref);
    }

  /* Each time, since g_object_run_dispose() empties it. */
  g_weak_ref_set (weak_ref, emitter);

  return g_atomic_rc_box_acquire (weak_ref);
}

static void
clear_tap (gpointer data)
{
  WeftTap *tap = data;

  release_weak_ref (tap->emitter);
  g_rec_mutex_clear (&tap->lock);
}

static void
marshal (GClosure *closure,
         GValue *result,
         guint n_values,
         const GValue *values,
         gpointer hint,
         gpointer marshal_data)
{
  WeftTap *tap = closure->data;

  if (weft_tap_lock (tap))
    tap->funcs->emitted (tap->owner, ((GSignalInvocationHint *) hint)->detail, values, n_values);
  weft_tap_unlock (tap);
}

/* An object drops its handlers when it is disposed of, even if references to it remain. */
static void
on_handler_dropped (gpointer data, GClosure *closure)
{
  WeftTap *tap = data;

  if (weft_tap_lock (tap))
    {
      g_autoptr (GError) error = NULL;

      weft_fail (&error, WEFT_ERROR_EMITTER_GONE,
                 _ ("The %s whose signal “%s” was awaited is destroyed"),
                 g_type_name (tap->emitter_type), g_signal_name (tap->signal_id));
      tap->funcs->gone (g_steal_pointer (&tap->owner), error);
    }

  tap->handler = 0;
  weft_tap_unlock (tap);
  g_atomic_rc_box_release_full (tap, clear_tap);
}

gboolean
weft_tap_parse_signal (
    GObject *emitter, const char *detailed_signal, guint *signal_id, GQuark *detail, GError **error)
{
  if (g_signal_parse_name (detailed_signal, G_OBJECT_TYPE (emitter), signal_id, detail, TRUE))
    return TRUE;

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, _ ("%s has no signal “%s”"),
               G_OBJECT_TYPE_NAME (emitter), detailed_signal);
  return FALSE;
}

void
weft_tap_connect (WeftTap **tap,
                  GObject *emitter,
                  guint signal_id,
                  GQuark detail,
                  const WeftTapFuncs *funcs,
                  gpointer owner)
{
  WeftTap *self = g_atomic_rc_box_new0 (WeftTap);
  GClosure *closure = g_closure_new_simple (sizeof (GClosure), g_atomic_rc_box_acquire (self));

  g_rec_mutex_init (&self->lock);
  self->funcs = funcs;
  self->owner = owner;
  self->signal_id = signal_id;
  self->emitter_type = G_OBJECT_TYPE (emitter);
  self->emitter = acquire_weak_ref (emitter);
  *tap = self;

  g_closure_set_marshal (closure, marshal);
  g_closure_add_finalize_notifier (closure, self, on_handler_dropped);

  weft_tap_lock (self);
  self->handler = g_signal_connect_closure_by_id (emitter, signal_id, detail, closure, FALSE);
  weft_tap_unlock (self);
}

gboolean
weft_tap_lock (WeftTap *tap)
{
  g_rec_mutex_lock (&tap->lock);
  return tap->owner != NULL;
}

void
weft_tap_unlock (WeftTap *tap)
{
  g_rec_mutex_unlock (&tap->lock);
}

gboolean
weft_tap_mute (WeftTap *tap)
{
  gboolean was_live = weft_tap_lock (tap);

  tap->owner = NULL;
  weft_tap_unlock (tap);

  return was_live;
}

void
weft_tap_disconnect (WeftTap *tap)
{
  g_autoptr (GObject) emitter = NULL;
  gulong handler;

  weft_tap_lock (tap);
  tap->owner = NULL;
  handler = tap->handler;
  tap->handler = 0;
  weft_tap_unlock (tap);

  if (handler != 0)
    emitter = g_weak_ref_get (tap->emitter);
  if (emitter != NULL && g_signal_handler_is_connected (emitter, handler))
    g_signal_handler_disconnect (emitter, handler);
}

void
weft_tap_free (WeftTap *tap)
{
  weft_tap_disconnect (tap);
  g_atomic_rc_box_release_full (tap, clear_tap);
}
