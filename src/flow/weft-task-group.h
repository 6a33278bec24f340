/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-flow.h"
#include "weft-results.h"

G_BEGIN_DECLS

/**
 * WeftGroupPolicy:
 * @WEFT_GROUP_CANCEL_ON_ERROR: the first failure cancels the other children and
 *   is the group's outcome; later ones are reported
 * @WEFT_GROUP_COLLECT: a failure stops nothing, and the group's result is a
 *   [class@Weft.Results] with every child, in the order they were added
 * @WEFT_GROUP_INDEPENDENT: a failure stops nothing, and is reported unless someone
 *   observes it. The group keeps no ended child, so it can live as long as a window.
 *
 * What a group does when a child fails.
 */
typedef enum
{
  WEFT_GROUP_CANCEL_ON_ERROR,
  WEFT_GROUP_COLLECT,
  WEFT_GROUP_INDEPENDENT,
} WeftGroupPolicy;

#define WEFT_TYPE_TASK_GROUP (weft_task_group_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftTaskGroup, weft_task_group, WEFT, TASK_GROUP, GObject)

WEFT_EXPORT WeftTaskGroup *weft_task_group_new (void);
WEFT_EXPORT WeftTaskGroup *weft_task_group_new_full (WeftGroupPolicy policy, guint limit);

WEFT_EXPORT WeftGroupPolicy weft_task_group_get_policy (WeftTaskGroup *self);
WEFT_EXPORT guint weft_task_group_get_limit (WeftTaskGroup *self);
WEFT_EXPORT void weft_task_group_set_limit (WeftTaskGroup *self, guint limit);
WEFT_EXPORT void weft_task_group_set_timeout (WeftTaskGroup *self, GTimeSpan timeout);
WEFT_EXPORT guint weft_task_group_get_n_running (WeftTaskGroup *self);
WEFT_EXPORT guint weft_task_group_get_n_queued (WeftTaskGroup *self);
WEFT_EXPORT WeftResults *weft_task_group_get_results (WeftTaskGroup *self);

WEFT_EXPORT gboolean weft_task_group_add (WeftTaskGroup *self, WeftFuture *child);
WEFT_EXPORT WeftFuture *weft_task_group_start (WeftTaskGroup *self,
                                               WeftFutureFunc func,
                                               gpointer data,
                                               GDestroyNotify notify);
WEFT_EXPORT WeftFuture *weft_task_group_spawn_at (WeftTaskGroup *self,
                                                  WeftFunc func,
                                                  gpointer data,
                                                  GDestroyNotify notify,
                                                  const char *name,
                                                  const char *site);

/**
 * weft_task_group_spawn:
 * @self: a group
 * @func: the child's body
 * @data: data for @func
 * @notify: releases @data when the child ends
 *
 * Calls [method@Weft.TaskGroup.spawn_at] with the name of @func and the call
 * site, and keeps no reference.
 */
#define weft_task_group_spawn(self, func, data, notify)                                            \
  g_object_unref (weft_task_group_spawn_at (self, func, data, notify, #func, G_STRLOC))

WEFT_EXPORT void weft_task_group_cancel (WeftTaskGroup *self);
WEFT_EXPORT gboolean weft_task_group_is_cancelled (WeftTaskGroup *self);
WEFT_EXPORT GCancellable *weft_task_group_get_cancellable (WeftTaskGroup *self);
WEFT_EXPORT void weft_task_group_bind_to_object (WeftTaskGroup *self, gpointer owner);
WEFT_EXPORT void weft_task_group_bind_to_cancellable (WeftTaskGroup *self,
                                                      GCancellable *cancellable);

WEFT_EXPORT WeftFuture *weft_task_group_wait_future (WeftTaskGroup *self);
WEFT_EXPORT gboolean weft_task_group_wait (WeftTaskGroup *self, GError **error);

G_END_DECLS
