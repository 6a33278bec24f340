/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sending and receiving when a channel is ready, which needs neither a future nor an exception. */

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

static PyObject *
batch_to_list (PyObject *module, PyObject *wrapper)
{
  g_autoptr (PyObject) list = NULL;
  WeftBatch *batch;

  if (!pyg_boxed_check (wrapper, WEFT_TYPE_BATCH))
    return PyErr_Format (PyExc_TypeError, "expected a WeftBatch, not %R", wrapper);

  batch = pyg_boxed_get (wrapper, WeftBatch);
  list = PyList_New (weft_batch_get_length (batch));
  for (guint i = 0; list != NULL && i < weft_batch_get_length (batch); i++)
    {
      PyObject *item = weft_py_from_value (weft_batch_get_item (batch, i));

      if (item == NULL)
        return NULL;
      PyList_SET_ITEM (list, i, item);
    }

  return g_steal_pointer (&list);
}

PyMethodDef weft_py_channel_functions[] = {
  { "offer", channel_offer, METH_VARARGS },
  { "take", channel_take, METH_VARARGS },
  { "to_list", batch_to_list, METH_O },
  { NULL },
};
