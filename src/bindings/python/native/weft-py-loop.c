/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The base class of Weft.EventLoop: its state, and its life. */

#include "weft-py-private.h"

static void
withdraw_turn (WeftPyLoop *self)
{
  self->turning = self->started = FALSE;
  if (self->turn != NULL)
    self->turn->owner = NULL;

  g_clear_pointer (&self->turn, g_atomic_rc_box_release);
}

/* Moves the loop, which is not running, to a Weft.Loop. */
PyObject *
weft_py_loop_bind (WeftPyLoop *self, PyObject *wrapper)
{
  WeftLoop *loop = weft_py_get_object (wrapper, WEFT_TYPE_LOOP);

  if (loop == NULL)
    return NULL;
  if (loop == self->loop)
    Py_RETURN_NONE;

  withdraw_turn (self);
  while (self->live.head != NULL)
    weft_py_trigger_park (self->live.head->data);

  self->turn = weft_py_trigger_new (self);
  g_set_object (&self->loop, loop);

  Py_RETURN_NONE;
}

PyObject *
weft_py_loop_drop_work (WeftPyLoop *self, PyObject *unused)
{
  withdraw_turn (self);
  weft_py_loop_clear_triggers (self);
  weft_py_loop_clear_ready (self);

  Py_RETURN_NONE;
}

static int
traverse_triggers (GQueue *triggers, visitproc visit, void *arg)
{
  for (GList *link = triggers->head; link != NULL; link = link->next)
    Py_VISIT (((WeftPyTrigger *) link->data)->handle);

  return 0;
}

static int
loop_traverse (WeftPyLoop *self, visitproc visit, void *arg)
{
  Py_VISIT (self->task_factory);
  Py_VISIT (self->interrupt);
  for (size_t i = 0; i < self->length; i++)
    Py_VISIT (self->ready[(self->head + i) & (self->capacity - 1)].handle);

  return traverse_triggers (&self->live, visit, arg)
             ?: traverse_triggers (&self->parked, visit, arg);
}

static int
loop_clear (WeftPyLoop *self)
{
  Py_DecRef (weft_py_loop_drop_work (self, NULL));
  Py_CLEAR (self->task_factory);
  Py_CLEAR (self->interrupt);

  return 0;
}

static void
loop_dealloc (WeftPyLoop *self)
{
  PyObject_GC_UnTrack (self);
  loop_clear (self);
  g_clear_object (&self->loop);
  Py_TYPE (self)->tp_free (self);
}

/* The first three stand in for attributes of asyncio's base loop. */
static PyMemberDef loop_members[] = {
  { "_debug", T_BOOL, offsetof (WeftPyLoop, debug) },
  { "_closed", T_BOOL, offsetof (WeftPyLoop, closed) },
  { "_task_factory", T_OBJECT, offsetof (WeftPyLoop, task_factory) },
  { "_guest", T_BOOL, offsetof (WeftPyLoop, guest) },
  { NULL },
};

PyTypeObject weft_py_loop_type = {
  .ob_base = { PyObject_HEAD_INIT (NULL) 0 },
  .tp_name = "_weft_native.LoopCore",
  .tp_basicsize = sizeof (WeftPyLoop),
  .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
  .tp_new = PyType_GenericNew,
  .tp_dealloc = (destructor) loop_dealloc,
  .tp_traverse = (traverseproc) loop_traverse,
  .tp_clear = (inquiry) loop_clear,
  .tp_methods = weft_py_loop_methods,
  .tp_members = loop_members,
};
