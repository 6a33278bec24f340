/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-scope.h"

G_BEGIN_DECLS

WEFT_EXPORT void weft_scope_enter (WeftScope *scope);
WEFT_EXPORT void weft_scope_enter_timeout (WeftScope *scope, GTimeSpan timeout);
WEFT_EXPORT void weft_scope_enter_shielded (WeftScope *scope, GTimeSpan timeout);
WEFT_EXPORT gboolean weft_scope_leave (WeftScope *scope, GError **error);
WEFT_EXPORT void weft_scope_clear (WeftScope *scope);

WEFT_EXPORT void weft_scope_spawn_at (WeftScope *scope,
                                      WeftFunc func,
                                      gpointer data,
                                      GDestroyNotify notify,
                                      const char *name,
                                      const char *site);

/**
 * weft_scope_spawn:
 * @scope: a scope that has been entered
 * @func: the child's body
 * @data: data for @func
 * @notify: releases @data when the child ends
 *
 * Calls [method@Weft.Scope.spawn_at] with the name of @func and the call site.
 */
#define weft_scope_spawn(scope, func, data, notify)                                                \
  weft_scope_spawn_at (scope, func, data, notify, #func, G_STRLOC)

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftScope, weft_scope_clear)

G_END_DECLS
