/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* asyncio's timers, readers and writers, as Weft's timers and watches.
 *
 * One that fires joins the back of the ready queue. A watch stays off until its handle has run, so
 * it is never told twice of the same data, and whatever the handle schedules comes before its next
 * call. Code that removes a reader from a future's done callback depends on that. */

#include "weft-py-private.h"

#include <fcntl.h>
#include <math.h>

/* Adding seconds as floats must not put a timer a whole microsecond late on a virtual clock. */
#define ROUNDING_ERROR 0.01

static const char capsule_name[] = "Weft timer";

WeftPyTrigger *
weft_py_trigger_new (WeftPyLoop *owner)
{
  WeftPyTrigger *self = g_atomic_rc_box_new0 (WeftPyTrigger);

  self->owner = owner;
  self->link.data = self;

  return self;
}

/* Disarms the trigger and puts it in @list, if that is not NULL. */
static void
trigger_move (WeftPyTrigger *self, GQueue *list)
{
  g_autoptr (WeftHandle) armed = g_steal_pointer (&self->armed);

  if (armed != NULL)
    weft_handle_cancel (armed);
  if (self->list != NULL)
    g_queue_unlink (self->list, &self->link);

  self->list = list;
  if (list != NULL)
    g_queue_push_tail_link (list, &self->link);
}

/* Drops the loop's reference to the trigger, and gives its reference to the handle. */
static PyObject *
trigger_withdraw (WeftPyTrigger *self)
{
  PyObject *handle = g_steal_pointer (&self->handle);

  trigger_move (self, NULL);
  self->owner = NULL;
  if (self->events == 0)
    Py_XSETREF (WEFT_PY_SLOT (handle, scheduled), Py_NewRef (Py_False));
  g_atomic_rc_box_release (self);

  return handle;
}

void
weft_py_trigger_park (WeftPyTrigger *self)
{
  trigger_move (self, &self->owner->parked);
}

static void
trigger_fire (WeftPyTrigger *self, gboolean closed)
{
  WeftPyLoop *owner = self->owner;

  if (self->events == 0)
    {
      weft_py_loop_push (owner, trigger_withdraw (self), NULL);
      return;
    }

  /* As with epoll, a descriptor that was closed while watched goes quiet. */
  trigger_move (self, owner->started ? &owner->live : &owner->parked);
  if (owner->started && !closed)
    weft_py_loop_push (owner, Py_NewRef (self->handle), g_atomic_rc_box_acquire (self));
}

/* Without the GIL. */
static void
watch_fired (int fd, GIOCondition ready, gpointer data)
{
  WeftPyTrigger *self = data;
  PyGILState_STATE state;

  if (!Py_IsInitialized ())
    return;

  state = PyGILState_Ensure ();
  if (self->armed != NULL)
    trigger_fire (self, (ready & G_IO_NVAL) != 0);
  PyGILState_Release (state);
}

static void
timer_fired (gpointer data)
{
  watch_fired (-1, 0, data);
}

static gboolean
trigger_arm (WeftPyTrigger *self, GError **error)
{
  WeftPyLoop *owner = self->owner;

  trigger_move (self, owner->started ? &owner->live : &owner->parked);
  if (!owner->started || WEFT_PY_SLOT (self->handle, cancelled) != Py_False)
    return TRUE;

  g_atomic_rc_box_acquire (self);
  if (self->events == 0)
    {
      self->armed =
          weft_loop_call_at (owner->loop, self->time, timer_fired, self, g_atomic_rc_box_release);
      return TRUE;
    }

  self->armed = weft_loop_watch_fd (owner->loop, self->fd, self->events, watch_fired, self,
                                    g_atomic_rc_box_release, error);

  return self->armed != NULL;
}

void
weft_py_trigger_rearm (WeftPyTrigger *self)
{
  if (self->owner != NULL)
    trigger_arm (self, NULL);
}

void
weft_py_loop_clear_triggers (WeftPyLoop *self)
{
  GList *link;

  g_clear_pointer (&self->watches, g_hash_table_unref);
  while ((link = self->live.head ?: self->parked.head) != NULL)
    Py_DecRef (trigger_withdraw (link->data));
}

static void
capsule_free (PyObject *capsule)
{
  g_atomic_rc_box_release (PyCapsule_GetPointer (capsule, capsule_name));
}

gboolean
weft_py_loop_add_timer (WeftPyLoop *self, PyObject *timer)
{
  double when = PyFloat_AsDouble (WEFT_PY_SLOT (timer, when));
  double time = ceil (when * G_USEC_PER_SEC - ROUNDING_ERROR);
  WeftPyTrigger *trigger;
  PyObject *capsule;

  if (when == -1 && PyErr_Occurred ())
    return FALSE;

  trigger = weft_py_trigger_new (self);
  capsule = PyCapsule_New (trigger, capsule_name, capsule_free);
  if (capsule == NULL)
    {
      g_atomic_rc_box_release (trigger);
      return FALSE;
    }

  /* Written so that NaN is due at once. */
  trigger->time = time >= (double) WEFT_FOREVER ? WEFT_FOREVER : time > 0 ? (gint64) time : 0;
  trigger->handle = Py_NewRef (timer);
  Py_XSETREF (WEFT_PY_SLOT (timer, scheduled), capsule);

  return trigger_arm (g_atomic_rc_box_acquire (trigger), NULL);
}

PyObject *
weft_py_loop_cancel_timer (WeftPyLoop *self, PyObject *timer)
{
  WeftPyTrigger *trigger;

  if (!weft_py_handle_check (timer, TRUE))
    return NULL;
  if (!PyCapsule_IsValid (WEFT_PY_SLOT (timer, scheduled), capsule_name))
    Py_RETURN_NONE;

  trigger = PyCapsule_GetPointer (WEFT_PY_SLOT (timer, scheduled), capsule_name);
  if (trigger->owner != NULL)
    Py_DecRef (trigger_withdraw (trigger));

  Py_RETURN_NONE;
}

/* Sets, or with None removes, the handle for one direction of a descriptor. */
PyObject *
weft_py_loop_watch (WeftPyLoop *self, PyObject *args)
{
  g_autoptr (PyObject) replaced = NULL;
  g_autoptr (GError) error = NULL;
  WeftPyTrigger *watch;
  PyObject *handle;
  gpointer key;
  int fd, writing;

  if (!PyArg_ParseTuple (args, "ipO", &fd, &writing, &handle) ||
      (handle != Py_None && !weft_py_handle_check (handle, FALSE)))
    return NULL;
  if (self->watches == NULL)
    self->watches = g_hash_table_new (NULL, NULL);

  key = GUINT_TO_POINTER (2U * fd + writing); /* NOLINT(performance-no-int-to-ptr): a key */
  watch = g_hash_table_lookup (self->watches, key);
  if (watch != NULL && watch->handle == handle)
    Py_RETURN_NONE;
  if (watch != NULL)
    {
      g_hash_table_remove (self->watches, key);
      replaced = trigger_withdraw (watch);
    }
  if (handle == Py_None)
    Py_RETURN_NONE;

  /* A parked watch would fail only later, with nobody to tell. */
  if (!self->started && fcntl (fd, F_GETFD) < 0)
    return PyErr_SetFromErrno (PyExc_OSError);

  watch = weft_py_trigger_new (self);
  watch->handle = Py_NewRef (handle);
  watch->fd = fd;
  watch->events = writing ? G_IO_OUT : G_IO_IN;
  if (trigger_arm (watch, &error))
    {
      g_hash_table_insert (self->watches, key, watch);
      Py_RETURN_NONE;
    }

  Py_DecRef (trigger_withdraw (watch));
  if (fcntl (fd, F_GETFD) < 0)
    return PyErr_SetFromErrno (PyExc_OSError);

  return PyErr_Format (PyExc_OSError, "%s", error->message);
}
