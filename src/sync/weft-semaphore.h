/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-types.h"

G_BEGIN_DECLS

#define WEFT_TYPE_SEMAPHORE (weft_semaphore_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftSemaphore, weft_semaphore, WEFT, SEMAPHORE, GObject)

WEFT_EXPORT WeftSemaphore *weft_semaphore_new (guint permits);
WEFT_EXPORT gboolean weft_semaphore_acquire (WeftSemaphore *self, GError **error);
WEFT_EXPORT WeftFuture *weft_semaphore_acquire_future (WeftSemaphore *self);
WEFT_EXPORT gboolean weft_semaphore_try_acquire (WeftSemaphore *self);
WEFT_EXPORT WeftSemaphore *weft_semaphore_hold (WeftSemaphore *self, GError **error);
WEFT_EXPORT void weft_semaphore_release (WeftSemaphore *self);
WEFT_EXPORT guint weft_semaphore_get_permits (WeftSemaphore *self);

#ifndef __GI_SCANNER__
/* For g_auto(); see weft_semaphore_hold(). */
typedef WeftSemaphore *WeftSemaphoreGuard;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (WeftSemaphoreGuard, weft_semaphore_release, NULL)
#endif

G_END_DECLS
