/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-channel.h"

G_BEGIN_DECLS

WEFT_EXPORT WeftChannel *
weft_signal_channel_new (gpointer object, const char *detailed_signal, guint capacity);
WEFT_EXPORT WeftChannel *weft_unix_signal_channel_new (int signum);

G_END_DECLS
