/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-types.h"

G_BEGIN_DECLS

typedef struct _WeftScope WeftScope;

struct _WeftScope
{
  /*< private >*/
  gpointer state;
};

/**
 * WEFT_SCOPE_INIT:
 *
 * Initializes a [struct@Weft.Scope] on the stack.
 */
/* clang-format off */
#define WEFT_SCOPE_INIT { NULL }
/* clang-format on */

WEFT_EXPORT void weft_scope_add (WeftScope *scope, WeftFuture *child);
WEFT_EXPORT void weft_scope_cancel (WeftScope *scope);
WEFT_EXPORT gboolean weft_scope_is_cancelled (WeftScope *scope);
WEFT_EXPORT void weft_scope_set_timeout (WeftScope *scope, GTimeSpan timeout);
WEFT_EXPORT GCancellable *weft_scope_get_cancellable (WeftScope *scope);

G_END_DECLS
