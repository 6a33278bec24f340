/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future.h"

G_BEGIN_DECLS

/**
 * WeftCopyFlags:
 * @WEFT_COPY_NONE: fail with `G_IO_ERROR_EXISTS` if the destination exists
 * @WEFT_COPY_OVERWRITE: replace a destination that is not a folder
 *
 * How [func@Weft.file_copy_future] treats its destination.
 */
typedef enum /*< flags >*/
{
  WEFT_COPY_NONE = 0,
  WEFT_COPY_OVERWRITE = 1 << 0,
} WeftCopyFlags;

WEFT_EXPORT GBytes *weft_file_load (GFile *file, GError **error);
WEFT_EXPORT WeftFuture *weft_file_load_future (GFile *file);
WEFT_EXPORT GBytes *weft_file_load_limited (GFile *file, gsize limit, GError **error);
WEFT_EXPORT WeftFuture *weft_file_load_limited_future (GFile *file, gsize limit);

WEFT_EXPORT gboolean weft_file_save (GFile *file,
                                     GBytes *contents,
                                     GFileCreateFlags flags,
                                     GError **error);
WEFT_EXPORT WeftFuture *
weft_file_save_future (GFile *file, GBytes *contents, GFileCreateFlags flags);

WEFT_EXPORT gboolean weft_file_copy (GFile *source,
                                     GFile *destination,
                                     WeftCopyFlags flags,
                                     GError **error);
WEFT_EXPORT WeftFuture *
weft_file_copy_future (GFile *source, GFile *destination, WeftCopyFlags flags);

G_END_DECLS
