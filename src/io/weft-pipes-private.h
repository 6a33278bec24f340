/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-file-private.h"
#include "weft-handle.h"
#include "weft-process-private.h"

/* The pipes to a child's standard descriptors, on the thread of its loop. */
typedef struct _WeftPipes WeftPipes;

/* Takes @failure, for which the child is to be ended. */
typedef void (*WeftPipesFailFunc) (gpointer data, GError *failure);

typedef struct
{
  WeftPipes *pipes;
  WeftFd fd;
  WeftHandle *watch;
  GString *data;
} WeftCollector;

struct _WeftPipes
{
  const WeftRecipe *recipe;
  WeftPipesFailFunc fail;
  gpointer data;
  WeftFd child_fds[WEFT_N_STANDARD_FDS];
  WeftFd input_fd;
  WeftFuture *feeding;
  WeftCollector collectors[2];

  /* These outlast weft_pipes_finish(), and the owner drops them. */
  WeftStream *stream;
  WeftStream *stderr_stream;
};

/* weft_pipes_finish() follows, even if this fails. */
gboolean weft_pipes_open (WeftPipes *self,
                          const WeftRecipe *recipe,
                          WeftPipesFailFunc fail,
                          gpointer data,
                          GError **error);

/* Feeds and collects, once the child has its ends. */
void weft_pipes_start (WeftPipes *self, WeftLoop *loop);

/* Takes in what the child, which has exited, left in the pipes, and closes them. */
WeftProcessOutput *weft_pipes_finish (WeftPipes *self, int wait_status);

static inline void
weft_clear_handle (WeftHandle **handle)
{
  if (*handle != NULL)
    weft_handle_cancel (*handle);

  g_clear_pointer (handle, weft_handle_unref);
}
