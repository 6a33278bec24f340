/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-file-private.h"

#include <sys/stat.h>

/* A hidden local file that takes the place of its target once it is whole. Clearing a draft that
 * was not committed removes it. Only a thread job uses one, since it looks for cancellation. */
typedef struct
{
  WeftFd fd;
  char *path;
  const char *target;
} WeftDraft;

#define WEFT_DRAFT_INIT                                                                            \
  {                                                                                                \
    -1, NULL, NULL                                                                                 \
  }
#define WEFT_DRAFT_CHUNK (4 << 20) /* bytes between two looks at the cancellation */

/* @target outlives the draft. The umask applies to @mode. */
gboolean weft_draft_open (WeftDraft *self, const char *target, mode_t mode, GError **error);
gboolean weft_draft_write (WeftDraft *self, const char *data, gsize size, GError **error);

/* @sync has the contents reach the disk before the name does. Without @replace, a target that
 * exists by now is an error. */
gboolean weft_draft_commit (WeftDraft *self, gboolean sync, gboolean replace, GError **error);
gboolean weft_draft_fail (WeftDraft *self, GError **error);
void weft_draft_clear (WeftDraft *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftDraft, weft_draft_clear)

/* The same for a target that is not local. The first only names a draft; the second moves it into
 * place if it is @whole, and otherwise removes it and leaves @error as it is. */
GFile *weft_draft_place_beside (GFile *target, GError **error);
gboolean
weft_draft_settle (GFile *draft, gboolean whole, GFile *target, gboolean replace, GError **error);
