/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-task.h"

G_BEGIN_DECLS

WEFT_EXPORT WeftCoroutine *weft_coroutine_new (WeftFunc func, gpointer data, GDestroyNotify notify);
WEFT_EXPORT WeftCoroutine *weft_coroutine_new_with_stack_size (WeftFunc func,
                                                               gpointer data,
                                                               GDestroyNotify notify,
                                                               gsize stack_size);

WEFT_EXPORT WeftTask *weft_spawn_at (WeftStart start,
                                     WeftFunc func,
                                     gpointer data,
                                     GDestroyNotify notify,
                                     const char *name,
                                     const char *site);

/**
 * weft_spawn:
 * @func: the task's body
 * @data: data for @func
 * @notify: releases @data when the task ends
 *
 * Runs @func as a task, from the current loop's next turn, and gives a full
 * reference to the task. See [func@Weft.spawn_at].
 */
#define weft_spawn(func, data, notify)                                                             \
  weft_spawn_at (WEFT_START_LAZY, func, data, notify, #func, G_STRLOC)

/**
 * weft_spawn_eager:
 * @func: the task's body
 * @data: data for @func
 * @notify: releases @data when the task ends
 *
 * Like [func@Weft.spawn], but runs @func up to its first suspension at once.
 */
#define weft_spawn_eager(func, data, notify)                                                       \
  weft_spawn_at (WEFT_START_EAGER, func, data, notify, #func, G_STRLOC)

/**
 * weft_spawn_detached:
 * @func: the task's body
 * @data: data for @func
 * @notify: releases @data when the task ends
 *
 * Like [func@Weft.spawn], but keeps no reference. A failure is reported to the
 * loop's error handler.
 */
#define weft_spawn_detached(func, data, notify)                                                    \
  g_object_unref (weft_spawn_at (WEFT_START_LAZY, func, data, notify, #func, G_STRLOC))

WEFT_EXPORT void weft_call_on_native_stack (WeftCallback func, gpointer data);

G_END_DECLS
