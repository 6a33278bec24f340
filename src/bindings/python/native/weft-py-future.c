/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The calls on futures that carry Python objects, or that every await makes. */

#include "weft-py-private.h"

static int
parse_future (PyObject *wrapper, WeftFuture **future)
{
  *future = weft_py_get_object (wrapper, WEFT_TYPE_FUTURE);

  return *future != NULL;
}

static PyObject *
future_is_done (PyObject *module, PyObject *wrapper)
{
  WeftFuture *future;

  return parse_future (wrapper, &future) ? PyBool_FromLong (weft_future_is_done (future)) : NULL;
}

/* Also where Python first meets a result that it did not set itself. */
static PyObject *
future_has_succeeded (PyObject *module, PyObject *wrapper)
{
  const GValue *value;
  WeftFuture *future;

  if (!parse_future (wrapper, &future))
    return NULL;

  value = weft_future_is_done (future) ? weft_future_get_result (future, NULL) : NULL;
  if (value != NULL && !weft_py_keep_result (wrapper, value))
    return NULL;

  return PyBool_FromLong (value != NULL);
}

static PyObject *
future_get_result (PyObject *module, PyObject *wrapper)
{
  const GValue *value;
  WeftFuture *future;

  if (!parse_future (wrapper, &future))
    return NULL;

  value = weft_future_get_result (future, NULL);

  return value != NULL ? weft_py_from_value (value) : Py_NewRef (Py_None);
}

static PyObject *
future_get_error (PyObject *module, PyObject *wrapper)
{
  const GError *error;
  WeftFuture *future;

  if (!parse_future (wrapper, &future))
    return NULL;

  error = weft_future_get_error (future);

  return error != NULL ? weft_py_from_error (error) : Py_NewRef (Py_None);
}

static PyObject *
future_get_origin (PyObject *module, PyObject *wrapper)
{
  WeftFuture *future;

  if (!parse_future (wrapper, &future))
    return NULL;

  return pygobject_new (G_OBJECT (weft_future_get_origin (future)));
}

static PyObject *
future_set_result (PyObject *module, PyObject *args)
{
  g_auto (GValue) value = G_VALUE_INIT;
  WeftFuture *future;
  PyObject *result;
  gboolean first;

  if (!PyArg_ParseTuple (args, "O&O", parse_future, &future, &result) ||
      (result != Py_None && !weft_py_to_result (result, &value)))
    return NULL;

  WITHOUT_GIL (first = weft_future_set_result (future, result != Py_None ? &value : NULL));
  if (first && !weft_py_keep_result (PyTuple_GET_ITEM (args, 0), &value))
    return NULL;

  return PyBool_FromLong (first);
}

static PyObject *
future_set_error (PyObject *module, PyObject *args)
{
  g_autoptr (GError) error = NULL;
  PyObject *description;
  WeftFuture *future;
  gboolean first;

  if (!PyArg_ParseTuple (args, "O&O", parse_future, &future, &description) ||
      (error = weft_py_to_error (description)) == NULL)
    return NULL;

  WITHOUT_GIL (first = weft_future_set_error (future, error));

  return PyBool_FromLong (first);
}

/* Holds no Python object: the listeners are on the wrapper, where the collector sees them. */
static void
call_listeners (WeftFuture *future, gpointer loop)
{
  PyGILState_STATE state;
  PyObject *wrapper, *result = NULL;

  if (!Py_IsInitialized ())
    return;

  state = PyGILState_Ensure ();
  wrapper = pygobject_new (G_OBJECT (future));
  if (wrapper != NULL)
    result = PyObject_CallMethod (wrapper, "_call_listeners", "N", PyLong_FromVoidPtr (loop));
  if (result == NULL)
    PyErr_Print ();

  Py_XDECREF (result);
  Py_XDECREF (wrapper);
  PyGILState_Release (state);
}

static PyObject *
future_listen (PyObject *module, PyObject *wrapper)
{
  WeftFuture *future;

  if (!parse_future (wrapper, &future))
    return NULL;

  WITHOUT_GIL ({
    /* Awaiting a task starts it. */
    g_object_unref (weft_ensure_future (G_OBJECT (future)));
    weft_future_add_done_callback (future, call_listeners, weft_loop_get_current (), NULL);
  });

  Py_RETURN_NONE;
}

static PyObject *
future_unlisten (PyObject *module, PyObject *args)
{
  WeftFuture *future;
  PyObject *key;
  gpointer loop;

  if (!PyArg_ParseTuple (args, "O&O!", parse_future, &future, &PyLong_Type, &key))
    return NULL;

  loop = PyLong_AsVoidPtr (key);
  WITHOUT_GIL (weft_future_remove_done_callback (future, call_listeners, loop));

  Py_RETURN_NONE;
}

static PyObject *
get_loop_key (PyObject *module, PyObject *unused)
{
  return PyLong_FromVoidPtr (weft_loop_get_current ());
}

static PyObject *
should_yield (PyObject *module, PyObject *unused)
{
  return PyBool_FromLong (weft_py_should_yield ());
}

static PyObject *
to_value (PyObject *module, PyObject *args)
{
  g_auto (GValue) value = G_VALUE_INIT;
  PyObject *object, *type_object = NULL;
  GType type = G_TYPE_VALUE;

  if (!PyArg_ParseTuple (args, "O|O", &object, &type_object) ||
      (type_object != NULL && (type = pyg_type_from_object (type_object)) == G_TYPE_INVALID) ||
      !weft_py_to_value (object, type, &value))
    return NULL;

  return pyg_boxed_new (G_TYPE_VALUE, &value, TRUE, TRUE);
}

PyMethodDef weft_py_future_functions[] = {
  { "is_done", future_is_done, METH_O },
  { "has_succeeded", future_has_succeeded, METH_O },
  { "get_result", future_get_result, METH_O },
  { "get_error", future_get_error, METH_O },
  { "get_origin", future_get_origin, METH_O },
  { "set_result", future_set_result, METH_VARARGS },
  { "set_error", future_set_error, METH_VARARGS },
  { "listen", future_listen, METH_O },
  { "unlisten", future_unlisten, METH_VARARGS },
  { "get_loop_key", get_loop_key, METH_NOARGS },
  { "should_yield", should_yield, METH_NOARGS },
  { "to_value", to_value, METH_VARARGS },
  { NULL },
};
