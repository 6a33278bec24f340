/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The loop's methods that asyncio calls for every future and step. Each serves the ordinary call
 * here, and leaves debug mode, errors and unusual arguments to the version in Python. */

#include "weft-py-private.h"

static PyObject *base_loop_type;
static PyObject *future_type;
static PyObject *task_type;
static PyObject *context_name;
static PyObject *name_name;
static PyObject *loop_keyword;
static PyObject *task_keywords;

gboolean
weft_py_schedule_init (void)
{
  g_autoptr (PyObject) loop_name = PyUnicode_InternFromString ("loop");

  return loop_name != NULL && (context_name = PyUnicode_InternFromString ("context")) != NULL &&
         (name_name = PyUnicode_InternFromString ("name")) != NULL &&
         (loop_keyword = PyTuple_Pack (1, loop_name)) != NULL &&
         (task_keywords = PyTuple_Pack (3, loop_name, name_name, context_name)) != NULL &&
         (base_loop_type = weft_py_import ("asyncio", "BaseEventLoop")) != NULL &&
         (future_type = weft_py_import ("asyncio", "Future")) != NULL &&
         (task_type = weft_py_import ("asyncio", "Task")) != NULL;
}

/* Calls the method @name of @type on @self. */
static PyObject *
defer (WeftPyLoop *self,
       PyObject *type,
       const char *name,
       PyObject *const *args,
       Py_ssize_t n_args,
       PyObject *keywords)
{
  g_autoptr (PyObject) function = PyObject_GetAttrString (type, name);
  g_autoptr (PyObject) method = NULL;

  if (function != NULL)
    method = PyMethod_New (function, (PyObject *) self);

  return method != NULL ? PyObject_Vectorcall (method, args, n_args, keywords) : NULL;
}

static inline gboolean
is_keyword (PyObject *keyword, PyObject *name)
{
  return keyword == name || PyUnicode_Compare (keyword, name) == 0;
}

/* Gives the context of an ordinary call, which may be None, or else NULL. */
static inline PyObject *
get_context (WeftPyLoop *self, PyObject *const *values, PyObject *keywords)
{
  if (G_UNLIKELY (self->debug || self->closed))
    return NULL;
  if (keywords == NULL)
    return Py_None;

  return PyTuple_GET_SIZE (keywords) == 1 &&
                 is_keyword (PyTuple_GET_ITEM (keywords, 0), context_name)
             ? values[0]
             : NULL;
}

static inline PyObject *
queue_call (WeftPyLoop *self,
            const char *name,
            PyObject *const *args,
            Py_ssize_t n_args,
            PyObject *keywords)
{
  PyObject *context = get_context (self, args + n_args, keywords);
  PyObject *handle;

  if (context == NULL || n_args < 1)
    return defer (self, base_loop_type, name, args, n_args, keywords);

  handle = weft_py_handle_new (self, args, n_args, context, NULL);
  if (handle != NULL)
    weft_py_loop_push (self, Py_NewRef (handle), NULL);

  return handle;
}

static PyObject *
loop_call_soon (WeftPyLoop *self, PyObject *const *args, Py_ssize_t n_args, PyObject *keywords)
{
  return queue_call (self, "call_soon", args, n_args, keywords);
}

/* The GIL guards the queue, and asking Weft for a turn wakes its thread. */
static PyObject *
loop_call_soon_threadsafe (WeftPyLoop *self,
                           PyObject *const *args,
                           Py_ssize_t n_args,
                           PyObject *keywords)
{
  return queue_call (self, "call_soon_threadsafe", args, n_args, keywords);
}

static double
get_time (WeftPyLoop *self)
{
  gint64 time = self->loop != NULL ? weft_loop_get_time (self->loop) : g_get_monotonic_time ();

  return (double) time / G_USEC_PER_SEC;
}

static PyObject *
loop_time (WeftPyLoop *self, PyObject *unused)
{
  return PyFloat_FromDouble (get_time (self));
}

static PyObject *
loop_call_at (WeftPyLoop *self, PyObject *const *args, Py_ssize_t n_args, PyObject *keywords)
{
  PyObject *context = get_context (self, args + n_args, keywords);
  g_autoptr (PyObject) timer = NULL;

  if (context == NULL || n_args < 2)
    return defer (self, (PyObject *) Py_TYPE (self), "_call_at_checked", args, n_args, keywords);

  timer = weft_py_handle_new (self, args + 1, n_args - 1, context, args[0]);

  return timer != NULL && weft_py_loop_add_timer (self, timer) ? g_steal_pointer (&timer) : NULL;
}

static PyObject *
loop_call_later (WeftPyLoop *self, PyObject *const *args, Py_ssize_t n_args, PyObject *keywords)
{
  PyObject *context = get_context (self, args + n_args, keywords);
  g_autoptr (PyObject) when = NULL;
  g_autoptr (PyObject) timer = NULL;
  double delay;

  if (context == NULL || n_args < 2)
    return defer (self, base_loop_type, "call_later", args, n_args, keywords);

  delay = PyFloat_AsDouble (args[0]);
  if (delay == -1 && PyErr_Occurred ())
    return NULL;

  when = PyFloat_FromDouble (get_time (self) + delay);
  if (when != NULL)
    timer = weft_py_handle_new (self, args + 1, n_args - 1, context, when);
  if (timer == NULL)
    return NULL;

  /* Weft looks at its timers once a slice, which is many of asyncio's iterations. */
  if (delay <= 0)
    weft_py_loop_push (self, Py_NewRef (timer), NULL);
  else if (!weft_py_loop_add_timer (self, timer))
    return NULL;

  return g_steal_pointer (&timer);
}

static PyObject *
loop_create_future (WeftPyLoop *self, PyObject *unused)
{
  return PyObject_Vectorcall (future_type, (PyObject **) &self, 0, loop_keyword);
}

static PyObject *
loop_create_task (WeftPyLoop *self, PyObject *const *args, Py_ssize_t n_args, PyObject *keywords)
{
  Py_ssize_t n_keywords = keywords != NULL ? PyTuple_GET_SIZE (keywords) : 0;
  gboolean ordinary = n_args == 1 && !self->debug && !self->closed && self->task_factory == Py_None;
  PyObject *values[] = { NULL, (PyObject *) self, Py_None, Py_None };

  for (Py_ssize_t i = 0; ordinary && i < n_keywords; i++)
    {
      if (is_keyword (PyTuple_GET_ITEM (keywords, i), name_name))
        values[2] = args[1 + i];
      else if (is_keyword (PyTuple_GET_ITEM (keywords, i), context_name))
        values[3] = args[1 + i];
      else
        ordinary = FALSE;
    }

  if (!ordinary)
    return defer (self, base_loop_type, "create_task", args, n_args, keywords);

  values[0] = args[0];

  return PyObject_Vectorcall (task_type, values, 1, n_keywords > 0 ? task_keywords : loop_keyword);
}

static PyObject *
loop_get_debug (WeftPyLoop *self, PyObject *unused)
{
  return Py_NewRef (self->debug ? Py_True : Py_False);
}

static PyObject *
loop_push (WeftPyLoop *self, PyObject *handle)
{
  if (!weft_py_handle_check (handle, FALSE))
    return NULL;

  weft_py_loop_push (self, Py_NewRef (handle), NULL);

  Py_RETURN_NONE;
}

static PyObject *
loop_add_timer (WeftPyLoop *self, PyObject *timer)
{
  if (!weft_py_handle_check (timer, TRUE) || !weft_py_loop_add_timer (self, timer))
    return NULL;

  Py_RETURN_NONE;
}

#define WITH_KEYWORDS (METH_FASTCALL | METH_KEYWORDS)

PyMethodDef weft_py_loop_methods[] = {
  { "call_soon", WEFT_PY_METHOD (loop_call_soon), WITH_KEYWORDS,
    "call_soon($self, callback, *args, context=None)\n--\n\n" },
  { "call_soon_threadsafe", WEFT_PY_METHOD (loop_call_soon_threadsafe), WITH_KEYWORDS,
    "call_soon_threadsafe($self, callback, *args, context=None)\n--\n\n" },
  { "call_at", WEFT_PY_METHOD (loop_call_at), WITH_KEYWORDS,
    "call_at($self, when, callback, *args, context=None)\n--\n\n" },
  { "call_later", WEFT_PY_METHOD (loop_call_later), WITH_KEYWORDS,
    "call_later($self, delay, callback, *args, context=None)\n--\n\n" },
  { "create_task", WEFT_PY_METHOD (loop_create_task), WITH_KEYWORDS,
    "create_task($self, coro, *, name=None, context=None, **kwargs)\n--\n\n" },
  { "create_future", WEFT_PY_METHOD (loop_create_future), METH_NOARGS },
  { "get_debug", WEFT_PY_METHOD (loop_get_debug), METH_NOARGS },
  { "time", WEFT_PY_METHOD (loop_time), METH_NOARGS },
  { "_push", WEFT_PY_METHOD (loop_push), METH_O },
  { "_add_timer", WEFT_PY_METHOD (loop_add_timer), METH_O },
  { "_timer_handle_cancelled", WEFT_PY_METHOD (weft_py_loop_cancel_timer), METH_O },
  { "_watch", WEFT_PY_METHOD (weft_py_loop_watch), METH_VARARGS },
  { "_bind", WEFT_PY_METHOD (weft_py_loop_bind), METH_O },
  { "_start", WEFT_PY_METHOD (weft_py_loop_start), METH_NOARGS },
  { "_run", WEFT_PY_METHOD (weft_py_loop_run), METH_NOARGS },
  { "_take_turn", WEFT_PY_METHOD (weft_py_loop_take_turn), METH_NOARGS },
  { "_stop", WEFT_PY_METHOD (weft_py_loop_stop), METH_NOARGS },
  { "_abort", WEFT_PY_METHOD (weft_py_loop_abort), METH_O },
  { "_finish", WEFT_PY_METHOD (weft_py_loop_finish), METH_NOARGS },
  { "_drop_work", WEFT_PY_METHOD (weft_py_loop_drop_work), METH_NOARGS },
  { NULL },
};
