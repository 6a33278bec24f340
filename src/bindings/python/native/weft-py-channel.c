/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Items in and out of channels. One that is ready needs neither a future nor an exception. */

#include "weft-py-private.h"

static int
parse_channel (PyObject *wrapper, WeftChannel **channel)
{
  *channel = weft_py_get_object (wrapper, WEFT_TYPE_CHANNEL);

  return *channel != NULL;
}

static PyObject *
channel_offer (PyObject *module, PyObject *args)
{
  g_auto (GValue) value = G_VALUE_INIT;
  WeftChannel *channel;
  PyObject *item;
  gboolean sent;

  if (!PyArg_ParseTuple (args, "O&O", parse_channel, &channel, &item) ||
      !weft_py_to_value (item, weft_channel_get_item_type (channel), &value))
    return NULL;

  WITHOUT_GIL (sent = weft_channel_try_send (channel, &value, NULL));

  return PyBool_FromLong (sent);
}

/* Gives the next item, or else its second argument. */
static PyObject *
channel_take (PyObject *module, PyObject *args)
{
  g_auto (GValue) value = G_VALUE_INIT;
  WeftChannel *channel;
  PyObject *fallback;
  gboolean received;

  if (!PyArg_ParseTuple (args, "O&O", parse_channel, &channel, &fallback))
    return NULL;

  WITHOUT_GIL (received = weft_channel_try_receive (channel, &value, NULL));

  return received ? weft_py_from_value (&value) : Py_NewRef (fallback);
}

/* Gives a copy of an item of a batch, or of an argument of an emission. PyGObject 3.42 would let a
 * boxed one point into its container. */
static PyObject *
get_item (PyObject *module, PyObject *args)
{
  const GValue *value = NULL;
  PyObject *wrapper;
  guint index;

  if (!PyArg_ParseTuple (args, "OI", &wrapper, &index))
    return NULL;

  if (pyg_boxed_check (wrapper, WEFT_TYPE_BATCH) &&
      index < weft_batch_get_length (pyg_boxed_get (wrapper, WeftBatch)))
    value = weft_batch_get_item (pyg_boxed_get (wrapper, WeftBatch), index);
  else if (pyg_boxed_check (wrapper, WEFT_TYPE_EMISSION) &&
           index < weft_emission_get_n_arguments (pyg_boxed_get (wrapper, WeftEmission)))
    value = weft_emission_get_argument (pyg_boxed_get (wrapper, WeftEmission), index);

  return value != NULL ? weft_py_from_value (value)
                       : PyErr_Format (PyExc_IndexError, "%R has no item %u", wrapper, index);
}

static PyObject *
select_get_received (PyObject *module, PyObject *wrapper)
{
  WeftSelect *select = weft_py_get_object (wrapper, WEFT_TYPE_SELECT);
  const GValue *value;

  if (select == NULL)
    return NULL;

  value = weft_select_get_received (select);

  return value != NULL ? weft_py_from_value (value) : Py_NewRef (Py_None);
}

PyMethodDef weft_py_channel_functions[] = {
  { "offer", channel_offer, METH_VARARGS },
  { "take", channel_take, METH_VARARGS },
  { "get_item", get_item, METH_VARARGS },
  { "get_received", select_get_received, METH_O },
  { NULL },
};
