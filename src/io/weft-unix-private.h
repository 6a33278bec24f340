/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

/* g_unix_signal_source_new(), with an error for a signal that GLib cannot watch. */
GSource *weft_unix_signal_source_new (int signum, GError **error);
