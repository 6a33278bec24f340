/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-macros.h"

G_BEGIN_DECLS

/**
 * WEFT_ERROR:
 *
 * The domain of [error@Weft.Error].
 */
#define WEFT_ERROR (weft_error_quark ())

/**
 * WeftError:
 * @WEFT_ERROR_FAILED: a body failed without saying why
 * @WEFT_ERROR_NOT_IN_TASK: a call that suspends was made outside a fiber
 * @WEFT_ERROR_NESTED_DISPATCH: a call that suspends was made from a main loop nested in the task
 * @WEFT_ERROR_DEADLOCK: a task would wait for itself
 * @WEFT_ERROR_NO_RESOURCES: no stack, thread or process could be had
 * @WEFT_ERROR_INVALID_STATE: the object cannot do this now
 * @WEFT_ERROR_PENDING: the future has no outcome yet
 * @WEFT_ERROR_STOPPED: the loop was stopped before the future settled
 * @WEFT_ERROR_CLOSED: the loop, executor, channel or generator is closed
 * @WEFT_ERROR_TYPE_MISMATCH: a value is not of the type asked for
 * @WEFT_ERROR_EMPTY: there is nothing to wait for
 * @WEFT_ERROR_ABANDONED: a task ended while it held the lock
 * @WEFT_ERROR_EMITTER_GONE: the object whose signal was awaited is destroyed
 * @WEFT_ERROR_TOO_LARGE: the input is past a documented limit
 * @WEFT_ERROR_UNKNOWN_JOB: no job is registered under the name
 * @WEFT_ERROR_WORKER_DIED: the worker process ended during the job
 * @WEFT_ERROR_PROTOCOL: a worker process sent a malformed message
 * @WEFT_ERROR_EXCEPTION: Python or JavaScript code raised an exception
 *
 * Weft's own errors. Cancellation and deadlines are `G_IO_ERROR_CANCELLED` and
 * `G_IO_ERROR_TIMED_OUT`, as in GIO.
 */
typedef enum
{
  WEFT_ERROR_FAILED,
  WEFT_ERROR_NOT_IN_TASK,
  WEFT_ERROR_NESTED_DISPATCH,
  WEFT_ERROR_DEADLOCK,
  WEFT_ERROR_NO_RESOURCES,
  WEFT_ERROR_INVALID_STATE,
  WEFT_ERROR_PENDING,
  WEFT_ERROR_STOPPED,
  WEFT_ERROR_CLOSED,
  WEFT_ERROR_TYPE_MISMATCH,
  WEFT_ERROR_EMPTY,
  WEFT_ERROR_ABANDONED,
  WEFT_ERROR_EMITTER_GONE,
  WEFT_ERROR_TOO_LARGE,
  WEFT_ERROR_UNKNOWN_JOB,
  WEFT_ERROR_WORKER_DIED,
  WEFT_ERROR_PROTOCOL,
  WEFT_ERROR_EXCEPTION,
} WeftError;

WEFT_EXPORT GQuark weft_error_quark (void);

G_END_DECLS
