/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* asyncio's ready queue, and the turns that Weft gives it.
 *
 * The whole queue is one callback in Weft's. A turn takes the GIL once and runs handles until the
 * queue is empty or the slice is over, with no poll in between. */

#include "weft-py-private.h"

#define MIN_CAPACITY 64
#define CAPACITY_KEPT 4096

/* The loop whose callback this thread is in. */
static _Thread_local WeftPyLoop *current;

static void turn_dispatch (gpointer data);

static inline WeftPyEntry *
entry_at (WeftPyLoop *self, size_t position)
{
  return &self->ready[(self->head + position) & (self->capacity - 1)];
}

static inline WeftPyEntry
pop_entry (WeftPyLoop *self)
{
  WeftPyEntry entry = *entry_at (self, 0);

  self->head++;
  self->length--;

  return entry;
}

static void
grow (WeftPyLoop *self)
{
  size_t capacity = MAX (MIN_CAPACITY, 2 * self->capacity);
  WeftPyEntry *ready = g_new (WeftPyEntry, capacity);

  for (size_t i = 0; i < self->length; i++)
    ready[i] = *entry_at (self, i);

  g_free (self->ready);
  self->ready = ready;
  self->capacity = capacity;
  self->head = 0;
}

/* Also called during a turn, so that the queue is served if a callback runs a nested main loop. */
static inline void
request_turn (WeftPyLoop *self)
{
  WeftPyTrigger *turn = self->turn;

  if (!self->turning || atomic_load_explicit (&turn->wanted, memory_order_relaxed))
    return;

  turn->wanted = TRUE;
  if (!atomic_exchange (&turn->posted, TRUE))
    weft_loop_post (self->loop, turn_dispatch, g_atomic_rc_box_acquire (turn),
                    g_atomic_rc_box_release);
}

/* Takes both references. */
void
weft_py_loop_push (WeftPyLoop *self, PyObject *handle, WeftPyTrigger *watch)
{
  if (G_UNLIKELY (self->length == self->capacity))
    grow (self);

  *entry_at (self, self->length++) = (WeftPyEntry){ handle, watch };
  request_turn (self);
}

void
weft_py_loop_clear_ready (WeftPyLoop *self)
{
  self->round = 0;
  while (self->length > 0)
    {
      WeftPyEntry entry = pop_entry (self);

      g_clear_pointer (&entry.watch, g_atomic_rc_box_release);
      Py_DECREF (entry.handle);
    }

  g_clear_pointer (&self->ready, g_free);
  self->capacity = 0;
}

/* Whether there is an entry to run. As in asyncio, a stop takes effect between iterations. */
static inline gboolean
has_next (WeftPyLoop *self)
{
  if (self->round == 0 && G_UNLIKELY (self->stopping))
    self->turning = FALSE;
  else if (self->round == 0)
    self->round = self->length;

  return self->turning && self->round > 0;
}

static gboolean
take_turn (WeftPyLoop *self)
{
  WeftPyLoop *outer = current;
  gboolean sound = TRUE;

  current = self;
  while (sound && has_next (self))
    {
      WeftPyEntry entry = pop_entry (self);

      self->round--;
      if (self->length > 0)
        request_turn (self);

      sound = weft_py_handle_run (entry.handle, self, outer != NULL);
      if (entry.watch != NULL)
        {
          weft_py_trigger_rearm (entry.watch);
          g_atomic_rc_box_release (entry.watch);
        }
      weft_py_handle_release (entry.handle);

      if (weft_loop_should_yield (self->loop))
        break;
    }
  current = outer;

  if (self->length > 0 || self->stopping)
    request_turn (self);
  else if (self->turn != NULL)
    self->turn->wanted = FALSE;

  if (self->length == 0 && self->capacity > CAPACITY_KEPT)
    weft_py_loop_clear_ready (self);

  return sound;
}

static void
dispatch_with_gil (WeftPyLoop *self)
{
  g_autoptr (PyObject) kept = Py_NewRef (self);
  g_autoptr (PyObject) result = NULL;

  self->turn->wanted = FALSE;
  if (!self->turning)
    return;

  if (self->guest || current != NULL)
    {
      result = PyObject_CallMethod (kept, "_take_turn_as_guest", NULL);
      if (result == NULL)
        PyErr_Print ();
    }
  else if (!take_turn (self))
    {
      g_autoptr (PyObject) exception = weft_py_take_exception ();

      result = weft_py_loop_abort (self, exception);
    }
}

/* Without the GIL. */
static void
turn_dispatch (gpointer data)
{
  WeftPyTrigger *turn = data;
  PyGILState_STATE state;

  turn->posted = FALSE;
  if (!turn->wanted || !Py_IsInitialized ())
    return;

  state = PyGILState_Ensure ();
  if (turn->owner != NULL)
    dispatch_with_gil (turn->owner);
  PyGILState_Release (state);
}

gboolean
weft_py_should_yield (void)
{
  return current != NULL && weft_loop_should_yield (current->loop);
}

PyObject *
weft_py_loop_take_turn (WeftPyLoop *self, PyObject *unused)
{
  return take_turn (self) ? Py_NewRef (Py_None) : NULL;
}

static void
start_turning (WeftPyLoop *self)
{
  self->round = self->length;
  self->turning = TRUE;
  request_turn (self);
}

PyObject *
weft_py_loop_start (WeftPyLoop *self, PyObject *unused)
{
  if (self->turn == NULL)
    return PyErr_Format (PyExc_RuntimeError, "Event loop is closed");

  self->started = TRUE;
  while (self->parked.head != NULL)
    weft_py_trigger_rearm (self->parked.head->data);

  if (self->guest)
    start_turning (self);

  Py_RETURN_NONE;
}

PyObject *
weft_py_loop_finish (WeftPyLoop *self, PyObject *unused)
{
  size_t kept = 0;

  self->started = self->turning = self->stopping = FALSE;
  self->round = 0;

  /* By the next run a descriptor may no longer be ready. */
  for (size_t i = 0; i < self->length; i++)
    {
      WeftPyEntry entry = *entry_at (self, i);

      if (entry.watch == NULL || entry.watch->owner == NULL)
        {
          *entry_at (self, kept++) = entry;
          continue;
        }

      weft_py_trigger_park (entry.watch);
      g_atomic_rc_box_release (entry.watch);
      Py_DECREF (entry.handle);
    }
  self->length = kept;

  Py_RETURN_NONE;
}

static gboolean
iterate (WeftPyLoop *self, gboolean block)
{
  GMainContext *context = weft_loop_get_context (self->loop);
  PyThreadState *thread;

  if (context == NULL)
    {
      PyErr_SetString (PyExc_RuntimeError, "The Weft.Loop under the event loop is closed");
      return FALSE;
    }

  thread = PyEval_SaveThread ();
  g_main_context_iteration (context, block);
  PyEval_RestoreThread (thread);

  return PyErr_CheckSignals () == 0;
}

PyObject *
weft_py_loop_run (WeftPyLoop *self, PyObject *unused)
{
  g_autoptr (PyObject) interrupt = NULL;

  /* An iteration of asyncio begins with a poll, even if it is the only one. It then takes one turn
   * of Weft's to arm the timers that were set meanwhile, and another to fire them. */
  gboolean sound = iterate (self, FALSE) && (!self->stopping || iterate (self, FALSE));

  start_turning (self);
  while (sound && self->turning)
    sound = iterate (self, TRUE);

  self->turning = FALSE;
  interrupt = g_steal_pointer (&self->interrupt);
  if (!sound)
    return NULL;
  if (interrupt == NULL)
    Py_RETURN_NONE;

  PyErr_SetObject ((PyObject *) Py_TYPE (interrupt), interrupt);

  return NULL;
}

PyObject *
weft_py_loop_stop (WeftPyLoop *self, PyObject *unused)
{
  if (current != self && !self->stopping)
    self->round = self->length;

  self->stopping = TRUE;
  request_turn (self);

  Py_RETURN_NONE;
}

/* Ends the run at once, which raises @exception. */
PyObject *
weft_py_loop_abort (WeftPyLoop *self, PyObject *exception)
{
  self->turning = FALSE;
  Py_XSETREF (self->interrupt, Py_NewRef (exception));

  Py_RETURN_NONE;
}
