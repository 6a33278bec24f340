/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-stream.h"

G_BEGIN_DECLS

#define WEFT_TYPE_PROCESS_OUTPUT (weft_process_output_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftProcessOutput, weft_process_output, WEFT, PROCESS_OUTPUT, GObject)

WEFT_EXPORT GBytes *weft_process_output_get_stdout (WeftProcessOutput *self);
WEFT_EXPORT GBytes *weft_process_output_get_stderr (WeftProcessOutput *self);
WEFT_EXPORT char *weft_process_output_dup_text (WeftProcessOutput *self);
WEFT_EXPORT int weft_process_output_get_exit_status (WeftProcessOutput *self);
WEFT_EXPORT int weft_process_output_get_signal (WeftProcessOutput *self);

#define WEFT_TYPE_PROCESS (weft_process_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftProcess, weft_process, WEFT, PROCESS, WeftFuture)

WEFT_EXPORT WeftStream *weft_process_get_stream (WeftProcess *self);
WEFT_EXPORT WeftStream *weft_process_get_stderr_stream (WeftProcess *self);
WEFT_EXPORT WeftProcessOutput *weft_process_get_output (WeftProcess *self);
WEFT_EXPORT GPid weft_process_get_pid (WeftProcess *self);
WEFT_EXPORT void weft_process_send_signal (WeftProcess *self, int signum);

G_END_DECLS
