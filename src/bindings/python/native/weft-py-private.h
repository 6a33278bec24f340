/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The extension module behind the overrides. Everything here needs the GIL unless it says otherwise. */

#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdatomic.h>
#include <structmember.h>
#include <weft.h>

#ifndef WEFT_PY_MODULE
#define NO_IMPORT_PYGOBJECT
#endif
#include <pygobject.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PyObject, Py_DecRef)

#define WEFT_PY_METHOD(func) ((PyCFunction) (void (*) (void)) (func))

/* For whatever takes one of Weft's locks. The lock's holder may be taking a reference to a wrapped
 * object, for which PyGObject wants the GIL. */
#define WITHOUT_GIL(statement)                                                                     \
  G_STMT_START                                                                                     \
  {                                                                                                \
    PyThreadState *thread = PyEval_SaveThread ();                                                  \
    statement;                                                                                     \
    PyEval_RestoreThread (thread);                                                                 \
  }                                                                                                \
  G_STMT_END

typedef struct _WeftPyLoop WeftPyLoop;

/* What Weft holds in place of the asyncio loop, so that the collector sees every Python reference:
 * a timer, a watch, or the request for a turn. It is a reference-counted box. */
typedef struct
{
  WeftPyLoop *owner; /* NULL once it is withdrawn */
  PyObject *handle;
  GList link;
  GQueue *list;
  WeftHandle *armed;
  gint64 time;
  int fd;
  GIOCondition events; /* 0 for a timer */
  atomic_bool posted;  /* a turn is in Weft's queue */
  atomic_bool wanted;  /* and it would find something to do */
} WeftPyTrigger;

typedef struct
{
  PyObject *handle;
  WeftPyTrigger *watch; /* armed again once the handle has run */
} WeftPyEntry;

struct _WeftPyLoop
{
  PyObject ob_base;

  WeftPyEntry *ready; /* a ring, whose capacity is a power of two */
  size_t head;
  size_t length;
  size_t capacity;
  size_t round; /* how many entries are left of asyncio's current iteration */

  WeftLoop *loop;
  WeftPyTrigger *turn;
  GQueue live;
  GQueue parked; /* triggers to arm when the loop next starts */
  GHashTable *watches;

  PyObject *task_factory;
  PyObject *interrupt; /* the exception that ends the run */
  char debug;
  char closed;
  char stopping;
  char guest;   /* someone else runs the main loop */
  char started; /* timers and watches are armed */
  char turning; /* callbacks may run */
};

/* Where asyncio's handles keep their fields. */
typedef struct
{
  Py_ssize_t callback, args, cancelled, loop, source_traceback, repr, context, scheduled, when;
} WeftPySlots;

#define WEFT_PY_SLOT(handle, name) (*(PyObject **) ((char *) (handle) + weft_py_slots.name))

extern WeftPySlots weft_py_slots;
extern PyTypeObject weft_py_loop_type;
extern PyMethodDef weft_py_loop_methods[];
extern PyMethodDef weft_py_future_functions[];
extern PyMethodDef weft_py_channel_functions[];
extern PyMethodDef weft_py_job_functions[];

/* weft-py-module.c */
PyObject *weft_py_import (const char *module, const char *name);
PyObject *weft_py_take_exception (void);
void weft_py_release (gpointer object);
gpointer weft_py_get_object (PyObject *wrapper, GType type);

/* weft-py-handle.c */
gboolean weft_py_handle_init (void);
PyObject *weft_py_handle_new (
    WeftPyLoop *loop, PyObject *const *call, Py_ssize_t length, PyObject *context, PyObject *when);
gboolean weft_py_handle_check (PyObject *handle, gboolean timer);
gboolean weft_py_handle_run (PyObject *handle, WeftPyLoop *loop, gboolean nested);
void weft_py_handle_release (PyObject *handle);

/* weft-py-loop.c */
PyObject *weft_py_loop_bind (WeftPyLoop *self, PyObject *wrapper);
PyObject *weft_py_loop_drop_work (WeftPyLoop *self, PyObject *unused);

/* weft-py-turn.c */
gboolean weft_py_should_yield (void);
void weft_py_loop_push (WeftPyLoop *self, PyObject *handle, WeftPyTrigger *watch);
void weft_py_loop_clear_ready (WeftPyLoop *self);
PyObject *weft_py_loop_start (WeftPyLoop *self, PyObject *unused);
PyObject *weft_py_loop_finish (WeftPyLoop *self, PyObject *unused);
PyObject *weft_py_loop_run (WeftPyLoop *self, PyObject *unused);
PyObject *weft_py_loop_stop (WeftPyLoop *self, PyObject *unused);
PyObject *weft_py_loop_abort (WeftPyLoop *self, PyObject *exception);
PyObject *weft_py_loop_take_turn (WeftPyLoop *self, PyObject *unused);

/* weft-py-trigger.c */
WeftPyTrigger *weft_py_trigger_new (WeftPyLoop *owner);
void weft_py_trigger_rearm (WeftPyTrigger *self);
void weft_py_trigger_park (WeftPyTrigger *self);
void weft_py_loop_clear_triggers (WeftPyLoop *self);
gboolean weft_py_loop_add_timer (WeftPyLoop *self, PyObject *timer);
PyObject *weft_py_loop_cancel_timer (WeftPyLoop *self, PyObject *timer);
PyObject *weft_py_loop_watch (WeftPyLoop *self, PyObject *args);

/* weft-py-schedule.c */
gboolean weft_py_schedule_init (void);

/* weft-py-value.c */
gboolean weft_py_value_init (void);
gboolean weft_py_to_value (PyObject *object, GType type, GValue *value);
gboolean weft_py_to_result (PyObject *object, GValue *value);
PyObject *weft_py_from_value (const GValue *value);
gboolean weft_py_keep_result (PyObject *wrapper, const GValue *value);
GError *weft_py_to_error (PyObject *description);
PyObject *weft_py_from_error (const GError *error);
