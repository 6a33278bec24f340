/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-flow.h"

G_BEGIN_DECLS

/**
 * WeftSlotPolicy:
 * @WEFT_SLOT_REPLACE: cancel the older work, and start the new once that has stopped
 * @WEFT_SLOT_DROP: cancel the new work before it starts
 * @WEFT_SLOT_QUEUE: start the new work after everything before it
 *
 * What a busy slot does with new work.
 */
typedef enum
{
  WEFT_SLOT_REPLACE,
  WEFT_SLOT_DROP,
  WEFT_SLOT_QUEUE,
} WeftSlotPolicy;

#define WEFT_TYPE_TASK_SLOT (weft_task_slot_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftTaskSlot, weft_task_slot, WEFT, TASK_SLOT, GObject)

WEFT_EXPORT WeftTaskSlot *weft_task_slot_new (WeftSlotPolicy policy, GTimeSpan debounce);

WEFT_EXPORT WeftSlotPolicy weft_task_slot_get_policy (WeftTaskSlot *self);
WEFT_EXPORT GTimeSpan weft_task_slot_get_debounce (WeftTaskSlot *self);
WEFT_EXPORT void weft_task_slot_set_debounce (WeftTaskSlot *self, GTimeSpan debounce);
WEFT_EXPORT gboolean weft_task_slot_get_busy (WeftTaskSlot *self);

WEFT_EXPORT WeftFuture *weft_task_slot_start (WeftTaskSlot *self,
                                              WeftFutureFunc func,
                                              gpointer data,
                                              GDestroyNotify notify);
WEFT_EXPORT WeftFuture *weft_task_slot_spawn_at (WeftTaskSlot *self,
                                                 WeftFunc func,
                                                 gpointer data,
                                                 GDestroyNotify notify,
                                                 const char *name,
                                                 const char *site);

/**
 * weft_task_slot_spawn:
 * @self: a slot
 * @func: the task's body
 * @data: data for @func
 * @notify: releases @data when the task ends or is dropped
 *
 * Calls [method@Weft.TaskSlot.spawn_at] with the name of @func and the call
 * site, and keeps no reference.
 */
#define weft_task_slot_spawn(self, func, data, notify)                                             \
  g_object_unref (weft_task_slot_spawn_at (self, func, data, notify, #func, G_STRLOC))

WEFT_EXPORT void weft_task_slot_cancel (WeftTaskSlot *self);
WEFT_EXPORT void weft_task_slot_bind_to_object (WeftTaskSlot *self, gpointer owner);
WEFT_EXPORT void weft_task_slot_bind_to_cancellable (WeftTaskSlot *self, GCancellable *cancellable);

WEFT_EXPORT WeftFuture *weft_task_slot_wait_future (WeftTaskSlot *self);
WEFT_EXPORT gboolean weft_task_slot_wait (WeftTaskSlot *self, GError **error);

G_END_DECLS
