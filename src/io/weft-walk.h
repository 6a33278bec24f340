/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-file-entry.h"
#include "weft-future.h"

G_BEGIN_DECLS

#define WEFT_TYPE_WALK (weft_walk_get_type ())
WEFT_EXPORT
G_DECLARE_FINAL_TYPE (WeftWalk, weft_walk, WEFT, WALK, GObject)

/**
 * WeftWalkFlags:
 * @WEFT_WALK_NONE: list everything, and follow no symbolic link
 * @WEFT_WALK_FOLLOW_SYMLINKS: treat a link as what it points to. Each folder is
 *   entered once, by its real path if the walk has one.
 * @WEFT_WALK_SKIP_HIDDEN: leave out what has a name that starts with a dot
 * @WEFT_WALK_SORTED: give each folder's files, and its folders, in the byte order
 *   of their names; the folder is read whole first
 * @WEFT_WALK_DETAILS: fill in each entry's size and modification time
 *
 * What a [class@Weft.Walk] lists.
 */
typedef enum /*< flags >*/
{
  WEFT_WALK_NONE = 0,
  WEFT_WALK_FOLLOW_SYMLINKS = 1 << 0,
  WEFT_WALK_SKIP_HIDDEN = 1 << 1,
  WEFT_WALK_SORTED = 1 << 2,
  WEFT_WALK_DETAILS = 1 << 3,
} WeftWalkFlags;

WEFT_EXPORT WeftWalk *weft_walk_new (GFile *root, WeftWalkFlags flags);
WEFT_EXPORT void weft_walk_set_max_depth (WeftWalk *self, guint depth);
WEFT_EXPORT void weft_walk_exclude (WeftWalk *self, const char *pattern);

WEFT_EXPORT WeftFileEntry *weft_walk_next (WeftWalk *self, GError **error);
WEFT_EXPORT WeftFuture *weft_walk_next_future (WeftWalk *self);
WEFT_EXPORT WeftFuture *weft_walk_next_batch_future (WeftWalk *self);

G_END_DECLS
