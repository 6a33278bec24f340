/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-types.h"

G_BEGIN_DECLS

typedef struct _WeftCall WeftCall;

struct _WeftCall
{
  /*< private >*/
  gpointer state[16];
};

/**
 * WEFT_CALL_INIT:
 *
 * Initializes a [struct@Weft.Call] on the stack.
 */
/* clang-format off */
#define WEFT_CALL_INIT { { NULL } }
/* clang-format on */

/**
 * WEFT_ASYNC:
 * @call: a pointer to a [struct@Weft.Call]; evaluated twice
 *
 * Expands to the last three arguments of an `_async` function: the cancellable,
 * the callback and its data.
 */
#define WEFT_ASYNC(call) weft_call_begin (call), weft_call_ready, (call)

WEFT_EXPORT GCancellable *weft_call_begin (WeftCall *call);
WEFT_EXPORT void weft_call_ready (GObject *source, GAsyncResult *result, gpointer call);
WEFT_EXPORT GAsyncResult *weft_call_wait (WeftCall *call);
WEFT_EXPORT void weft_call_clear (WeftCall *call);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftCall, weft_call_clear)

G_END_DECLS
