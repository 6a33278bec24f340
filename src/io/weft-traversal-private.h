/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-folder-private.h"

/* The order of a walk. It has one folder open at most, however deep the tree. */
typedef struct
{
  WeftWalkFlags flags;
  guint max_depth;
  GPtrArray *excluded; /* GPatternSpec */

  WeftFolder folder;
  GQueue held;    /* entries of that folder that wait for its end: its folders, or all if sorted */
  GQueue folders; /* to be entered, the next at the head */
  GQueue links;   /* links to folders, which come after every real one */
  GHashTable *visited;
} WeftTraversal;

void weft_traversal_init (WeftTraversal *self, GFile *root, WeftWalkFlags flags);
void weft_traversal_clear (WeftTraversal *self);

/* In a thread job: does a little work, and appends what it finds, if anything, to @found. It fails
 * at the end, with WEFT_ERROR_CLOSED, when the root cannot be listed, and when it is cancelled.
 * After any failure it can be called again, and has lost nothing. */
gboolean weft_traversal_step (WeftTraversal *self, GQueue *found, GError **error);
