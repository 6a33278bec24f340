/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-gtk-private.h"

/* The inspector's plot of frame gaps and loop load. It samples while it is mapped. */
#define WEFT_GTK_TYPE_PLOT (weft_gtk_plot_get_type ())
G_DECLARE_FINAL_TYPE (WeftGtkPlot, weft_gtk_plot, WEFT_GTK, PLOT, GtkDrawingArea)

/* The longest gap on the plot, and the share of the last second that the loop spent on its work. */
void weft_gtk_plot_summarize (WeftGtkPlot *self, GTimeSpan *longest_gap, double *load);
