/* SPDX-License-Identifier: LGPL-2.1-or-later */

#define WEFT_PY_MODULE
#include "weft-py-private.h"

PyMODINIT_FUNC PyInit__weft_native (void);

PyObject *
weft_py_import (const char *module, const char *name)
{
  g_autoptr (PyObject) imported = PyImport_ImportModule (module);

  return imported != NULL ? PyObject_GetAttrString (imported, name) : NULL;
}

/* Clears the exception that is being raised, and gives it with its traceback. */
PyObject *
weft_py_take_exception (void)
{
  g_autoptr (PyObject) type = NULL;
  g_autoptr (PyObject) traceback = NULL;
  PyObject *exception;

  PyErr_Fetch (&type, &exception, &traceback);
  PyErr_NormalizeException (&type, &exception, &traceback);
  if (traceback != NULL)
    PyException_SetTraceback (exception, traceback);

  return exception;
}

/* Drops a reference, on any thread and with or without the GIL. */
void
weft_py_release (gpointer object)
{
  PyGILState_STATE state;

  if (!Py_IsInitialized ())
    return;

  state = PyGILState_Ensure ();
  Py_DECREF (object);
  PyGILState_Release (state);
}

gpointer
weft_py_get_object (PyObject *wrapper, GType type)
{
  if (pygobject_check (wrapper, &PyGObject_Type) &&
      G_TYPE_CHECK_INSTANCE_TYPE (pygobject_get (wrapper), type))
    return pygobject_get (wrapper);

  return PyErr_Format (PyExc_TypeError, "expected a %s, not %R", g_type_name (type), wrapper);
}

PyMODINIT_FUNC
PyInit__weft_native (void)
{
  static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "_weft_native",
    .m_doc = "The parts of Weft's overrides that are written in C.",
    .m_size = -1,
    .m_methods = weft_py_future_functions,
  };
  g_autoptr (PyObject) gi = pygobject_init (3, 42, 0);
  g_autoptr (PyObject) module = NULL;

  if (gi == NULL || !weft_py_handle_init () || !weft_py_schedule_init () || !weft_py_value_init ())
    return NULL;

  module = PyModule_Create (&definition);
  if (module == NULL || PyModule_AddType (module, &weft_py_loop_type) < 0 ||
      PyModule_AddFunctions (module, weft_py_channel_functions) < 0 ||
      PyModule_AddFunctions (module, weft_py_job_functions) < 0)
    return NULL;

  return g_steal_pointer (&module);
}
