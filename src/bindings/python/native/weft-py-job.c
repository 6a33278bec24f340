/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A Python function as the body of a job. Through introspection a body could fail only with a
 * GLib.Error, and a job could have no name. */

#include "weft-py-private.h"

/* @body returns a tuple: the description of an error, or None, and the result. */
static gboolean
call_body (PyObject *body, GError **error)
{
  g_autoptr (PyObject) outcome = PyObject_CallNoArgs (body);
  g_auto (GValue) value = G_VALUE_INIT;
  PyObject *description, *result;

  if (outcome == NULL || !PyArg_Parse (outcome, "(OO)", &description, &result))
    return FALSE;
  if (description != Py_None)
    {
      *error = weft_py_to_error (description);
      return FALSE;
    }

  return result == Py_None || (weft_py_to_result (result, &value) && weft_return_value (&value));
}

static gboolean
job_run (gpointer body, GError **error)
{
  PyGILState_STATE state;
  gboolean succeeded;

  if (!Py_IsInitialized ())
    return FALSE;

  state = PyGILState_Ensure ();
  succeeded = call_body (body, error);
  if (PyErr_Occurred ())
    PyErr_WriteUnraisable (body);
  PyGILState_Release (state);

  return succeeded;
}

static PyObject *
run_job (PyObject *module, PyObject *args)
{
  g_autoptr (WeftFuture) job = NULL;
  WeftExecutor *executor = NULL;
  PyObject *wrapper, *body;
  const char *name;

  if (!PyArg_ParseTuple (args, "OOs", &wrapper, &body, &name) ||
      (wrapper != Py_None && (executor = weft_py_get_object (wrapper, WEFT_TYPE_EXECUTOR)) == NULL))
    return NULL;

  Py_INCREF (body);
  WITHOUT_GIL (job = weft_run_in_executor_at (executor, job_run, body, weft_py_release,
                                              g_intern_string (name), NULL));

  return pygobject_new (G_OBJECT (job));
}

PyMethodDef weft_py_job_functions[] = {
  { "run_job", run_job, METH_VARARGS },
  { NULL },
};
