/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future.h"

G_BEGIN_DECLS

#define WEFT_TYPE_RESULTS (weft_results_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftResults, weft_results, WEFT, RESULTS, GObject)

WEFT_EXPORT guint weft_results_get_length (WeftResults *self);
WEFT_EXPORT WeftFuture *weft_results_get_future (WeftResults *self, guint index);
WEFT_EXPORT const GValue *weft_results_get_value (WeftResults *self, guint index, GError **error);

G_END_DECLS
