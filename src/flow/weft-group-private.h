/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-flow-private.h"
#include "weft-task-group.h"

/* The work of a group. The loop keeps it alive, so it cannot be the handle, whose end closes it. */
typedef struct
{
  WeftFlow flow;
  WeftGroupPolicy policy;
  guint limit;
  WeftList queue; /* of WeftDeferred; they are children too */
  guint n_queued;
  GPtrArray *children;  /* when collecting; the handle holds it */
  GPtrArray *unclaimed; /* the same, from a handle that went without asking for them */
  atomic_bool cancel_wanted;
} WeftGroup;

/* A group that weft_flow_start() has yet to start. */
WeftGroup *weft_group_new (void);

gboolean weft_group_is_cancelled (WeftGroup *self);

/* Starts as many queued children as the limit allows. */
void weft_group_admit_queued (WeftGroup *self);

/* A WeftCallback that cancels the group behind @future. */
void weft_group_apply_cancel (gpointer future);

/* A GDestroyNotify that reports the failures among the unclaimed children of @group. */
void weft_group_report_unclaimed (gpointer group);

/* Makes @child a child. @deferred is its place in the queue, or NULL. */
void weft_group_adopt (WeftGroup *self, WeftFuture *child, WeftDeferred *deferred);

/* Takes over @job, and gives a full reference to its future. */
WeftFuture *weft_group_submit (WeftGroup *self, WeftFlowJob *job);
