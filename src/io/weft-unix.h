/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future.h"

G_BEGIN_DECLS

WEFT_EXPORT gboolean weft_wait_fd (int fd,
                                   GIOCondition events,
                                   GIOCondition *ready,
                                   GError **error);
WEFT_EXPORT WeftFuture *weft_wait_fd_future (int fd, GIOCondition events);

WEFT_EXPORT gboolean weft_wait_unix_signal (int signum, GError **error);
WEFT_EXPORT WeftFuture *weft_wait_unix_signal_future (int signum);

WEFT_EXPORT gboolean weft_wait_child (GPid pid, int *wait_status, GError **error);
WEFT_EXPORT WeftFuture *weft_wait_child_future (GPid pid);

G_END_DECLS
