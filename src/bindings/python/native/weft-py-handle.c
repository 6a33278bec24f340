/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* asyncio's own Handle and TimerHandle, made and run without entering the interpreter. */

#include "weft-py-private.h"

#define MAX_SPARES 4096

WeftPySlots weft_py_slots;

static PyTypeObject *handle_type;
static PyTypeObject *timer_type;

/* Empty handles, hidden from the collector. */
static PyObject *spares[MAX_SPARES];
static int n_spares;

static gboolean
find_slot (const char *name, Py_ssize_t *offset)
{
  g_autoptr (PyObject) member = PyObject_GetAttrString ((PyObject *) timer_type, name);

  if (member == NULL || !Py_IS_TYPE (member, &PyMemberDescr_Type))
    {
      PyErr_Format (PyExc_ImportError, "Weft does not know this asyncio: handles lack %s", name);
      return FALSE;
    }

  *offset = ((PyMemberDescrObject *) member)->d_member->offset;

  return TRUE;
}

gboolean
weft_py_handle_init (void)
{
  WeftPySlots *slots = &weft_py_slots;

  handle_type = (PyTypeObject *) weft_py_import ("asyncio", "Handle");
  if (handle_type != NULL)
    timer_type = (PyTypeObject *) weft_py_import ("asyncio", "TimerHandle");

  return timer_type != NULL && find_slot ("_callback", &slots->callback) &&
         find_slot ("_args", &slots->args) && find_slot ("_cancelled", &slots->cancelled) &&
         find_slot ("_loop", &slots->loop) && find_slot ("_repr", &slots->repr) &&
         find_slot ("_source_traceback", &slots->source_traceback) &&
         find_slot ("_context", &slots->context) && find_slot ("_scheduled", &slots->scheduled) &&
         find_slot ("_when", &slots->when);
}

static PyObject *
handle_alloc (PyTypeObject *type)
{
  PyObject *handle;

  if (type == handle_type && n_spares > 0)
    {
      handle = spares[--n_spares];
      PyObject_GC_Track (handle);
      return handle;
    }

  handle = type->tp_alloc (type, 0);
  if (handle == NULL)
    return NULL;

  WEFT_PY_SLOT (handle, cancelled) = Py_NewRef (Py_False);
  WEFT_PY_SLOT (handle, source_traceback) = Py_NewRef (Py_None);
  WEFT_PY_SLOT (handle, repr) = Py_NewRef (Py_None);

  return handle;
}

/* @call is the callback and its arguments. With @when the handle is a timer. */
PyObject *
weft_py_handle_new (
    WeftPyLoop *loop, PyObject *const *call, Py_ssize_t length, PyObject *context, PyObject *when)
{
  g_autoptr (PyObject) args = PyTuple_New (length - 1);
  g_autoptr (PyObject) kept = context != Py_None ? Py_NewRef (context) : PyContext_CopyCurrent ();
  PyObject *handle;

  if (args == NULL || kept == NULL)
    return NULL;
  for (Py_ssize_t i = 1; i < length; i++)
    PyTuple_SET_ITEM (args, i - 1, Py_NewRef (call[i]));

  handle = handle_alloc (when != NULL ? timer_type : handle_type);
  if (handle == NULL)
    return NULL;

  WEFT_PY_SLOT (handle, callback) = Py_NewRef (call[0]);
  WEFT_PY_SLOT (handle, args) = g_steal_pointer (&args);
  WEFT_PY_SLOT (handle, context) = g_steal_pointer (&kept);
  WEFT_PY_SLOT (handle, loop) = Py_NewRef (loop);
  if (when != NULL)
    {
      WEFT_PY_SLOT (handle, when) = Py_NewRef (when);
      WEFT_PY_SLOT (handle, scheduled) = Py_NewRef (Py_False);
    }

  return handle;
}

gboolean
weft_py_handle_check (PyObject *handle, gboolean timer)
{
  PyTypeObject *type = timer ? timer_type : handle_type;

  if (PyObject_TypeCheck (handle, type) && WEFT_PY_SLOT (handle, callback) != NULL &&
      (!timer || WEFT_PY_SLOT (handle, when) != NULL))
    return TRUE;

  PyErr_Format (PyExc_TypeError, "expected an asyncio.%s", type->tp_name);

  return FALSE;
}

static gboolean
call_loop (WeftPyLoop *loop, const char *method, PyObject *handle, PyObject *exception)
{
  g_autoptr (PyObject) name = PyUnicode_InternFromString (method);
  g_autoptr (PyObject) result = NULL;

  if (name != NULL)
    result = PyObject_CallMethodObjArgs ((PyObject *) loop, name, handle, exception, NULL);

  return result != NULL;
}

static gboolean
is_ordinary (PyObject *handle)
{
  return (Py_IS_TYPE (handle, handle_type) || Py_IS_TYPE (handle, timer_type)) &&
         PyContext_CheckExact (WEFT_PY_SLOT (handle, context)) &&
         PyTuple_CheckExact (WEFT_PY_SLOT (handle, args));
}

/* Returns FALSE, with an exception, for what must end the run: SystemExit and KeyboardInterrupt. */
gboolean
weft_py_handle_run (PyObject *handle, WeftPyLoop *loop, gboolean nested)
{
  g_autoptr (PyObject) callback = NULL;
  g_autoptr (PyObject) args = NULL;
  g_autoptr (PyObject) context = NULL;
  g_autoptr (PyObject) result = NULL;
  g_autoptr (PyObject) exception = NULL;

  if (WEFT_PY_SLOT (handle, cancelled) != Py_False)
    return TRUE;
  if (G_UNLIKELY (!is_ordinary (handle) || (loop->debug && !nested)))
    return call_loop (loop, "_run_checked", handle, NULL);

  /* The callback may cancel its own handle, which drops these. */
  callback = Py_NewRef (WEFT_PY_SLOT (handle, callback));
  args = Py_NewRef (WEFT_PY_SLOT (handle, args));
  context = Py_NewRef (WEFT_PY_SLOT (handle, context));

  /* Under a nested main loop the context may still be in use, further up the stack. */
  if (G_UNLIKELY (PyContext_Enter (context) < 0))
    {
      PyErr_Clear ();
      Py_SETREF (context, PyContext_Copy (context));
      if (context == NULL || PyContext_Enter (context) < 0)
        return FALSE;
    }

  result = PyObject_Call (callback, args, NULL);
  if (G_UNLIKELY (result == NULL))
    exception = weft_py_take_exception ();
  if (PyContext_Exit (context) < 0)
    return FALSE;

  return exception == NULL || call_loop (loop, "_callback_failed", handle, exception);
}

/* Drops a reference. Nobody keeps the handle of a task's step, so most are used again. */
void
weft_py_handle_release (PyObject *handle)
{
  if (Py_REFCNT (handle) != 1 || !Py_IS_TYPE (handle, handle_type) ||
      *(PyObject **) ((char *) handle + handle_type->tp_weaklistoffset) != NULL ||
      WEFT_PY_SLOT (handle, cancelled) != Py_False ||
      WEFT_PY_SLOT (handle, source_traceback) != Py_None || n_spares == MAX_SPARES)
    {
      Py_DECREF (handle);
      return;
    }

  PyObject_GC_UnTrack (handle);
  Py_CLEAR (WEFT_PY_SLOT (handle, callback));
  Py_CLEAR (WEFT_PY_SLOT (handle, args));
  Py_CLEAR (WEFT_PY_SLOT (handle, context));
  Py_CLEAR (WEFT_PY_SLOT (handle, loop));

  /* A finalizer may have let another thread take the last place. */
  if (n_spares < MAX_SPARES)
    {
      spares[n_spares++] = handle;
      return;
    }

  PyObject_GC_Track (handle);
  Py_DECREF (handle);
}
