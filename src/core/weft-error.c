/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-error-private.h"

/* Loading the library is the one moment that comes before every message. */
__attribute__ ((constructor)) static void
bind_translations (void)
{
  bindtextdomain (GETTEXT_PACKAGE, LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
}

/**
 * weft_error_quark:
 *
 * Gets the domain of [error@Weft.Error].
 *
 * Returns: the quark
 */
GQuark
weft_error_quark (void)
{
  return g_quark_from_static_string ("weft-error-quark");
}

gboolean
weft_fail (GError **error, WeftError code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (WEFT_ERROR, code, format, args));
  va_end (args);

  return FALSE;
}

gboolean
weft_fail_cancelled (GError **error)
{
  if (error != NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("Operation was cancelled"));

  return FALSE;
}

gboolean
weft_fail_timed_out (GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT, _ ("Operation timed out"));

  return FALSE;
}

gboolean
weft_fail_with_copy (GError **error, const GError *source)
{
  if (error != NULL)
    g_propagate_error (error, g_error_copy (source));

  return FALSE;
}

gboolean
weft_fail_type_mismatch (GError **error, GType expected, GType actual)
{
  return weft_fail (error, WEFT_ERROR_TYPE_MISMATCH,
                    _ ("Expected a value of type %s, not of type %s"), g_type_name (expected),
                    g_type_name (actual != G_TYPE_INVALID ? actual : G_TYPE_NONE));
}
