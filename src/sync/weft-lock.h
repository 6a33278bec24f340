/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-types.h"

G_BEGIN_DECLS

#define WEFT_TYPE_LOCK (weft_lock_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftLock, weft_lock, WEFT, LOCK, GObject)

WEFT_EXPORT WeftLock *weft_lock_new (void);
WEFT_EXPORT gboolean weft_lock_acquire (WeftLock *self, GError **error);
WEFT_EXPORT WeftFuture *weft_lock_acquire_future (WeftLock *self);
WEFT_EXPORT gboolean weft_lock_try_acquire (WeftLock *self);
WEFT_EXPORT WeftLock *weft_lock_hold (WeftLock *self, GError **error);
WEFT_EXPORT void weft_lock_release (WeftLock *self);
WEFT_EXPORT gboolean weft_lock_is_locked (WeftLock *self);

WEFT_EXPORT void weft_lock_adopt (WeftLock *self);
WEFT_EXPORT void weft_lock_abandon (WeftLock *self, const char *holder);
WEFT_EXPORT gboolean weft_lock_recover (WeftLock *self);

#ifndef __GI_SCANNER__
/* For g_auto(); see weft_lock_hold(). */
typedef WeftLock *WeftLockGuard;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (WeftLockGuard, weft_lock_release, NULL)
#endif

G_END_DECLS
