/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "config.h"

#include <glib/gi18n-lib.h>

#include "weft-error.h"

/* Each of these returns FALSE, for `return weft_fail (error, ...)`. */
gboolean weft_fail (GError **error, WeftError code, const char *format, ...) G_GNUC_PRINTF (3, 4);
gboolean weft_fail_cancelled (GError **error);
gboolean weft_fail_timed_out (GError **error);
gboolean weft_fail_with_copy (GError **error, const GError *source);
gboolean weft_fail_type_mismatch (GError **error, GType expected, GType actual);

static inline gboolean
weft_error_is_cancelled (const GError *error)
{
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}
