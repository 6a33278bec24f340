/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

/* A signal handler that does not keep its emitter alive, and whose owner may leave at any time,
 * whichever thread emits the signal or destroys the emitter. */
typedef struct _WeftTap WeftTap;

/* Both are called with the tap locked, and only until it is muted. */
typedef struct
{
  /* @values begins with the emitter. */
  void (*emitted) (gpointer owner, GQuark detail, const GValue *values, guint n_values);

  /* The emitter is destroyed. The tap is muted already. */
  void (*gone) (gpointer owner, const GError *error);
} WeftTapFuncs;

/* Stores the tap in @tap before any of @funcs can run. */
void weft_tap_connect (WeftTap **tap,
                       GObject *emitter,
                       guint signal_id,
                       GQuark detail,
                       const WeftTapFuncs *funcs,
                       gpointer owner);

/* g_signal_parse_name() with an error. */
gboolean weft_tap_parse_signal (GObject *emitter,
                                const char *detailed_signal,
                                guint *signal_id,
                                GQuark *detail,
                                GError **error);

/* The lock is recursive. weft_tap_lock() returns FALSE, having locked it, if the tap is muted. */
gboolean weft_tap_lock (WeftTap *tap);
void weft_tap_unlock (WeftTap *tap);

/* Runs no code of the user's. Returns FALSE if the tap was muted before. */
gboolean weft_tap_mute (WeftTap *tap);

/* Mutes the tap and removes its handler. */
void weft_tap_disconnect (WeftTap *tap);

/* Disconnects, too. */
void weft_tap_free (WeftTap *tap);
