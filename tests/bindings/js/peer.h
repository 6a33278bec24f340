/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <weft.h>

WeftFuture *peer_relay (WeftFuture *future);
WeftFuture *peer_sleep_forever (void);
char *peer_describe (WeftFuture *future);
WeftFuture *peer_result (const char *kind);
WeftFuture *peer_activate (GAction *action);
WeftFuture *peer_flood (WeftChannel *channel);
WeftGenerator *peer_count (int last);
