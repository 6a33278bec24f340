/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-process.h"

G_BEGIN_DECLS

#define WEFT_TYPE_COMMAND (weft_command_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftCommand, weft_command, WEFT, COMMAND, GObject)

/**
 * WeftCommandFlags:
 * @WEFT_COMMAND_NONE: collect both outputs, and fail unless the exit status is 0
 * @WEFT_COMMAND_ANY_STATUS: succeed however the child ends by itself
 * @WEFT_COMMAND_MERGE_STDERR: send standard error where standard output goes
 * @WEFT_COMMAND_STREAM_STDIN: write standard input through [method@Weft.Process.get_stream]
 * @WEFT_COMMAND_STREAM_STDOUT: read standard output through [method@Weft.Process.get_stream]
 * @WEFT_COMMAND_STREAM_STDERR: read standard error through
 *   [method@Weft.Process.get_stderr_stream], unless it is merged
 * @WEFT_COMMAND_SHARE_TERMINAL: keep the child in the caller's session and process
 *   group, where it can prompt on the terminal and gets Ctrl+C. Cancelling then
 *   kills only the child, not the processes that it has started.
 *
 * How a [class@Weft.Command] runs.
 */
typedef enum /*< flags >*/
{
  WEFT_COMMAND_NONE = 0,
  WEFT_COMMAND_ANY_STATUS = 1 << 0,
  WEFT_COMMAND_MERGE_STDERR = 1 << 1,
  WEFT_COMMAND_STREAM_STDIN = 1 << 2,
  WEFT_COMMAND_STREAM_STDOUT = 1 << 3,
  WEFT_COMMAND_STREAM_STDERR = 1 << 4,
  WEFT_COMMAND_SHARE_TERMINAL = 1 << 5,
} WeftCommandFlags;

/**
 * WEFT_DEFAULT_OUTPUT_LIMIT:
 *
 * How much a [class@Weft.Command] collects of each output by default: 256 MiB.
 */
#define WEFT_DEFAULT_OUTPUT_LIMIT 268435456

WEFT_EXPORT WeftCommand *weft_command_new (const char *const *argv, WeftCommandFlags flags);
WEFT_EXPORT void weft_command_set_cwd (WeftCommand *self, const char *cwd);
WEFT_EXPORT void weft_command_setenv (WeftCommand *self, const char *name, const char *value);
WEFT_EXPORT void weft_command_set_input (WeftCommand *self, GBytes *input);
WEFT_EXPORT void weft_command_set_timeout (WeftCommand *self, GTimeSpan timeout);
WEFT_EXPORT void weft_command_set_grace (WeftCommand *self, GTimeSpan grace);
WEFT_EXPORT void weft_command_set_output_limit (WeftCommand *self, gsize limit);

WEFT_EXPORT WeftProcess *weft_command_start (WeftCommand *self, GError **error);
WEFT_EXPORT WeftProcessOutput *weft_command_run (WeftCommand *self, GError **error);
WEFT_EXPORT WeftFuture *weft_command_run_future (WeftCommand *self);

WEFT_EXPORT WeftProcessOutput *
weft_run_command (const char *const *argv, GTimeSpan timeout, GError **error);
WEFT_EXPORT WeftFuture *weft_run_command_future (const char *const *argv, GTimeSpan timeout);

G_END_DECLS
