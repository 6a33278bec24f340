/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-message-private.h"

/* The pool's side of one worker process. Its calls block, and all come from one thread, which
 * outlives the process. */
typedef struct _WeftWorker WeftWorker;

WeftWorker *weft_worker_start (const char *const *argv, GError **error);

/* Runs a job whose argument has passed weft_message_check(), as part of the running body. */
GVariant *weft_worker_call (WeftWorker *self, const char *name, GVariant *argument, GError **error);

/* Whether the process can take another job. */
gboolean weft_worker_is_usable (WeftWorker *self);

/* Whether the process had served before, and ended without reading the last job. */
gboolean weft_worker_died_idle (WeftWorker *self);

/* Ends the process and waits for that. */
void weft_worker_free (WeftWorker *self);

/* Whether this process is a worker that has yet to call weft_run_worker(). */
gboolean weft_worker_is_awaited (void);
