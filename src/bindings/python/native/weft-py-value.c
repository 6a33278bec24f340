/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Between Python objects and GValues.
 *
 * An object becomes a value that C can read when that loses nothing, and else PyGObject's boxed
 * reference. PyGObject's own choice of type would overflow large integers and cut strings. */

#include "weft-py-private.h"

#define MAX_COPIED 4096

/* Lives in the dictionary of a future's wrapper, and owns up to the collector for the reference in
 * the future's GValue. Without it, a result that refers to its future would never be freed. */
typedef struct
{
  PyObject ob_base;
  PyObject *result;
} Keeper;

static GType reference_type;
static PyObject *keeper_name;

static int
keeper_traverse (Keeper *self, visitproc visit, void *arg)
{
  /* Once for its own reference, once for the value's. */
  Py_VISIT (self->result);
  Py_VISIT (self->result);

  return 0;
}

static void
keeper_dealloc (Keeper *self)
{
  PyObject_GC_UnTrack (self);
  Py_CLEAR (self->result);
  PyObject_GC_Del (self);
}

static PyTypeObject keeper_type = {
  .ob_base = { PyObject_HEAD_INIT (NULL) 0 },
  .tp_name = "_weft_native.Keeper",
  .tp_basicsize = sizeof (Keeper),
  .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,
  .tp_dealloc = (destructor) keeper_dealloc,
  .tp_traverse = (traverseproc) keeper_traverse,
};

gboolean
weft_py_value_init (void)
{
  reference_type = pyg_type_from_object ((PyObject *) &PyBaseObject_Type);
  keeper_name = PyUnicode_InternFromString ("_weft_keeper");

  return reference_type != G_TYPE_INVALID && keeper_name != NULL &&
         PyType_Ready (&keeper_type) == 0;
}

static GType
choose_integer_type (PyObject *integer)
{
  int overflow;
  long long number = PyLong_AsLongLongAndOverflow (integer, &overflow);

  if (overflow != 0)
    return reference_type;

  return number >= G_MININT && number <= G_MAXINT ? G_TYPE_INT : G_TYPE_INT64;
}

static gboolean
is_c_string (PyObject *string)
{
  Py_ssize_t length;
  const char *text = PyUnicode_AsUTF8AndSize (string, &length);

  if (text == NULL)
    PyErr_Clear ();

  return text != NULL && strlen (text) == (size_t) length;
}

static GType
choose_type (PyObject *object)
{
  if (PyBool_Check (object))
    return G_TYPE_BOOLEAN;
  if (PyLong_CheckExact (object))
    return choose_integer_type (object);
  if (PyFloat_CheckExact (object))
    return G_TYPE_DOUBLE;
  if (PyUnicode_CheckExact (object) && is_c_string (object))
    return G_TYPE_STRING;
  if (pygobject_check (object, &PyGObject_Type) && pygobject_get (object) != NULL)
    return G_OBJECT_TYPE (pygobject_get (object));
  if (PyObject_TypeCheck (object, &PyGBoxed_Type) && ((PyGBoxed *) object)->gtype != G_TYPE_VALUE &&
      G_TYPE_IS_BOXED (((PyGBoxed *) object)->gtype))
    return ((PyGBoxed *) object)->gtype;
  if (PyObject_TypeCheck (object, &PyGPointer_Type) &&
      ((PyGPointer *) object)->gtype == G_TYPE_VARIANT)
    return G_TYPE_VARIANT;

  return reference_type;
}

/* A few bytes are quicker to copy than it is to take the GIL when they are freed. */
static GBytes *
to_bytes (PyObject *bytes)
{
  if (PyBytes_GET_SIZE (bytes) <= MAX_COPIED)
    return g_bytes_new (PyBytes_AS_STRING (bytes), PyBytes_GET_SIZE (bytes));

  return g_bytes_new_with_free_func (PyBytes_AS_STRING (bytes), PyBytes_GET_SIZE (bytes),
                                     weft_py_release, Py_NewRef (bytes));
}

/* @type is G_TYPE_VALUE to have one chosen. On failure @value stays unset. */
gboolean
weft_py_to_value (PyObject *object, GType type, GValue *value)
{
  if (type == G_TYPE_STRING && PyUnicode_Check (object) && !is_c_string (object))
    {
      PyErr_SetString (PyExc_ValueError, "a C string cannot hold a NUL or a surrogate");
      return FALSE;
    }

  g_value_init (value, type == G_TYPE_VALUE ? choose_type (object) : type);
  if (G_VALUE_TYPE (value) == reference_type)
    g_value_set_boxed (value, object);
  else if (type == G_TYPE_BYTES && PyBytes_Check (object))
    g_value_take_boxed (value, to_bytes (object));
  else if (pyg_value_from_pyobject_with_error (value, object) < 0)
    g_value_unset (value);

  if (!G_IS_VALUE (value) && !PyErr_Occurred ())
    PyErr_Format (PyExc_TypeError, "cannot make a %s of %R", g_type_name (type), object);

  return G_IS_VALUE (value);
}

/* A future's wrapper keeps the very object, so C can have bytes as its own kind. */
gboolean
weft_py_to_result (PyObject *object, GValue *value)
{
  return weft_py_to_value (object, PyBytes_CheckExact (object) ? G_TYPE_BYTES : G_TYPE_VALUE,
                           value);
}

PyObject *
weft_py_from_value (const GValue *value)
{
  if (G_VALUE_TYPE (value) == G_TYPE_POINTER && g_value_get_pointer (value) == NULL)
    Py_RETURN_NONE;

  return pyg_value_as_pyobject (value, TRUE);
}

/* @wrapper stands for a future whose result is @value. */
gboolean
weft_py_keep_result (PyObject *wrapper, const GValue *value)
{
  g_autoptr (PyObject) keeper = NULL;
  PyObject *result = G_VALUE_TYPE (value) == reference_type ? g_value_get_boxed (value) : NULL;

  if (result == NULL || !PyObject_IS_GC (result) || PyObject_HasAttr (wrapper, keeper_name))
    return TRUE;

  keeper = keeper_type.tp_alloc (&keeper_type, 0);
  if (keeper == NULL || PyObject_SetAttr (wrapper, keeper_name, keeper) < 0)
    return FALSE;

  ((Keeper *) keeper)->result = Py_NewRef (result);

  return TRUE;
}

/* @description is a tuple of a domain's name, a code and a message. */
GError *
weft_py_to_error (PyObject *description)
{
  const char *domain, *message;
  int code;

  if (!PyArg_Parse (description, "(sis)", &domain, &code, &message))
    return NULL;

  return g_error_new_literal (g_quark_from_string (domain), code, message);
}

PyObject *
weft_py_from_error (const GError *error)
{
  g_autofree char *message = g_utf8_make_valid (error->message, -1);

  return Py_BuildValue ("(sis)", g_quark_to_string (error->domain), error->code, message);
}
