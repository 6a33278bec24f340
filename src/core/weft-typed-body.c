/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A body's result as a C value of each common type. */

#include "weft-future-private.h"
#include "weft-typed.h"

/**
 * weft_return_boolean:
 * @value: the result
 *
 * Calls [func@Weft.return_value] with a boolean.
 *
 * Returns: `TRUE`
 */
gboolean
weft_return_boolean (gboolean value)
{
  GValue result = { G_TYPE_BOOLEAN };

  g_value_set_boolean (&result, value);

  return weft_body_take_result (&result);
}

/**
 * weft_return_int:
 * @value: the result
 *
 * Calls [func@Weft.return_value] with an `int`.
 *
 * Returns: `TRUE`
 */
gboolean
weft_return_int (int value)
{
  GValue result = { G_TYPE_INT };

  g_value_set_int (&result, value);

  return weft_body_take_result (&result);
}

/**
 * weft_return_uint:
 * @value: the result
 *
 * Calls [func@Weft.return_value] with a `guint`.
 *
 * Returns: `TRUE`
 */
gboolean
weft_return_uint (guint value)
{
  GValue result = { G_TYPE_UINT };

  g_value_set_uint (&result, value);

  return weft_body_take_result (&result);
}

/**
 * weft_return_int64:
 * @value: the result
 *
 * Calls [func@Weft.return_value] with a `gint64`.
 *
 * Returns: `TRUE`
 */
gboolean
weft_return_int64 (gint64 value)
{
  GValue result = { G_TYPE_INT64 };

  g_value_set_int64 (&result, value);

  return weft_body_take_result (&result);
}

/**
 * weft_return_uint64:
 * @value: the result
 *
 * Calls [func@Weft.return_value] with a `guint64`.
 *
 * Returns: `TRUE`
 */
gboolean
weft_return_uint64 (guint64 value)
{
  GValue result = { G_TYPE_UINT64 };

  g_value_set_uint64 (&result, value);

  return weft_body_take_result (&result);
}

/**
 * weft_return_double:
 * @value: the result
 *
 * Calls [func@Weft.return_value] with a `double`.
 *
 * Returns: `TRUE`
 */
gboolean
weft_return_double (double value)
{
  GValue result = { G_TYPE_DOUBLE };

  g_value_set_double (&result, value);

  return weft_body_take_result (&result);
}

/**
 * weft_return_string:
 * @value: (nullable): the result, which is copied
 *
 * Calls [func@Weft.return_value] with a string.
 *
 * Returns: `TRUE`
 */
gboolean
weft_return_string (const char *value)
{
  GValue result = G_VALUE_INIT;

  g_value_set_string (g_value_init (&result, G_TYPE_STRING), value);

  return weft_body_take_result (&result);
}

/**
 * weft_return_object:
 * @value: (nullable) (type GObject.Object): the result, which is referenced
 *
 * Calls [func@Weft.return_value] with an object.
 *
 * Returns: `TRUE`
 */
gboolean
weft_return_object (gpointer value)
{
  GValue result = G_VALUE_INIT;

  g_return_val_if_fail (value == NULL || G_IS_OBJECT (value), FALSE);

  g_value_set_object (g_value_init (&result, value != NULL ? G_OBJECT_TYPE (value) : G_TYPE_OBJECT),
                      value);

  return weft_body_take_result (&result);
}

/**
 * weft_return_bytes:
 * @value: (nullable): the result, which is referenced
 *
 * Calls [func@Weft.return_value] with bytes.
 *
 * Returns: `TRUE`
 */
gboolean
weft_return_bytes (GBytes *value)
{
  GValue result = G_VALUE_INIT;

  g_value_set_boxed (g_value_init (&result, G_TYPE_BYTES), value);

  return weft_body_take_result (&result);
}

/**
 * weft_return_variant:
 * @value: (nullable): the result, which is referenced, or sunk if it is floating
 *
 * Calls [func@Weft.return_value] with a variant.
 *
 * Returns: `TRUE`
 */
gboolean
weft_return_variant (GVariant *value)
{
  GValue result = G_VALUE_INIT;

  g_value_set_variant (g_value_init (&result, G_TYPE_VARIANT), value);

  return weft_body_take_result (&result);
}

/**
 * weft_return_pointer: (skip)
 * @value: (nullable): the result, which is never freed
 *
 * Calls [func@Weft.return_value] with a pointer.
 *
 * Returns: `TRUE`
 */
gboolean
weft_return_pointer (gpointer value)
{
  GValue result = { G_TYPE_POINTER };

  g_value_set_pointer (&result, value);

  return weft_body_take_result (&result);
}

/**
 * weft_return_boxed: (skip)
 * @type: a boxed type
 * @value: (nullable): the result, which is copied
 *
 * Calls [func@Weft.return_value] with a boxed value.
 *
 * Returns: `TRUE`
 */
gboolean
weft_return_boxed (GType type, gconstpointer value)
{
  GValue result = G_VALUE_INIT;

  g_return_val_if_fail (G_TYPE_IS_BOXED (type), FALSE);

  g_value_set_boxed (g_value_init (&result, type), value);

  return weft_body_take_result (&result);
}
