/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-types.h"

/* What the calling thread is running. */
typedef struct
{
  WeftLoop *loop;   /* the loop whose slice this is */
  WeftTask *task;   /* the task whose step this is */
  WeftFuture *body; /* that task, or the thread job; weft_return_value() sets its result */
  GCancellable *(*get_cancellable) (WeftFuture *job);
  int depth;           /* g_main_depth() when the slice began */
  gboolean forwarding; /* a call further up the stack is passing on cancellations */
} WeftFrame;

typedef struct
{
  WeftFrame frame;
  gpointer fiber;  /* the fiber whose stack this is; NULL on the native one */
  GQueue forwards; /* futures and cancellables that are about to be cancelled */

  /* The last answer of weft_loop_get_current(), good while the registry is at @generation. */
  GMainContext *cached_context;
  WeftLoop *cached_loop;
  guint cached_generation;
} WeftThread;

/* Only glibc keeps room for initial-exec variables of a library that dlopen() loads. */
#ifdef __GLIBC__
#define WEFT_THREAD_LOCAL __thread __attribute__ ((tls_model ("initial-exec")))
#else
#define WEFT_THREAD_LOCAL __thread
#endif

extern WEFT_THREAD_LOCAL WeftThread weft_thread;
