/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gtk/gtk.h>
#include <weft.h>

G_BEGIN_DECLS

WEFT_EXPORT void weft_gtk_init (void);
WEFT_EXPORT void weft_gtk_application_attach (GApplication *application, GTimeSpan timeout);
WEFT_EXPORT void weft_gtk_application_add_future (GApplication *application, WeftFuture *future);
WEFT_EXPORT void weft_gtk_application_quit_on_signals (GApplication *application);

G_END_DECLS
