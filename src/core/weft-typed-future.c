/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A future's result as a C value of each common type. */

#include "weft-error-private.h"
#include "weft-future-private.h"
#include "weft-typed.h"

/* The result if it is of @type, and otherwise a zero of that type. */
static const GValue *
get_typed (WeftFuture *self, GType type, GValue *zero, GError **error)
{
  const GValue *value = weft_future_get_result (self, error);

  if (value != NULL && weft_future_peek_value (self) != NULL && G_VALUE_HOLDS (value, type))
    return value;
  if (value != NULL)
    weft_fail_type_mismatch (error, type, weft_future_get_result_type (self));

  zero->g_type = type;

  return zero;
}

/**
 * weft_future_set_boolean:
 * @self: a future
 * @value: the result
 *
 * Calls [method@Weft.Future.set_result] with a boolean.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_set_boolean (WeftFuture *self, gboolean value)
{
  GValue result = { G_TYPE_BOOLEAN };

  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);

  g_value_set_boolean (&result, value);

  return weft_future_settle_from_outside (self, &result, NULL);
}

/**
 * weft_future_get_boolean:
 * @self: a future
 * @error: return location for the future's error, or for `WEFT_ERROR_TYPE_MISMATCH`
 *
 * Calls [method@Weft.Future.get_result] for a boolean.
 *
 * Returns: the result, or `FALSE` on error
 */
gboolean
weft_future_get_boolean (WeftFuture *self, GError **error)
{
  GValue zero = G_VALUE_INIT;

  return g_value_get_boolean (get_typed (self, G_TYPE_BOOLEAN, &zero, error));
}

/**
 * weft_future_set_int:
 * @self: a future
 * @value: the result
 *
 * Calls [method@Weft.Future.set_result] with an `int`.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_set_int (WeftFuture *self, int value)
{
  GValue result = { G_TYPE_INT };

  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);

  g_value_set_int (&result, value);

  return weft_future_settle_from_outside (self, &result, NULL);
}

/**
 * weft_future_get_int:
 * @self: a future
 * @error: return location for the future's error, or for `WEFT_ERROR_TYPE_MISMATCH`
 *
 * Calls [method@Weft.Future.get_result] for an `int`.
 *
 * Returns: the result, or 0 on error
 */
int
weft_future_get_int (WeftFuture *self, GError **error)
{
  GValue zero = G_VALUE_INIT;

  return g_value_get_int (get_typed (self, G_TYPE_INT, &zero, error));
}

/**
 * weft_future_set_uint:
 * @self: a future
 * @value: the result
 *
 * Calls [method@Weft.Future.set_result] with a `guint`.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_set_uint (WeftFuture *self, guint value)
{
  GValue result = { G_TYPE_UINT };

  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);

  g_value_set_uint (&result, value);

  return weft_future_settle_from_outside (self, &result, NULL);
}

/**
 * weft_future_get_uint:
 * @self: a future
 * @error: return location for the future's error, or for `WEFT_ERROR_TYPE_MISMATCH`
 *
 * Calls [method@Weft.Future.get_result] for a `guint`.
 *
 * Returns: the result, or 0 on error
 */
guint
weft_future_get_uint (WeftFuture *self, GError **error)
{
  GValue zero = G_VALUE_INIT;

  return g_value_get_uint (get_typed (self, G_TYPE_UINT, &zero, error));
}

/**
 * weft_future_set_int64:
 * @self: a future
 * @value: the result
 *
 * Calls [method@Weft.Future.set_result] with a `gint64`.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_set_int64 (WeftFuture *self, gint64 value)
{
  GValue result = { G_TYPE_INT64 };

  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);

  g_value_set_int64 (&result, value);

  return weft_future_settle_from_outside (self, &result, NULL);
}

/**
 * weft_future_get_int64:
 * @self: a future
 * @error: return location for the future's error, or for `WEFT_ERROR_TYPE_MISMATCH`
 *
 * Calls [method@Weft.Future.get_result] for a `gint64`.
 *
 * Returns: the result, or 0 on error
 */
gint64
weft_future_get_int64 (WeftFuture *self, GError **error)
{
  GValue zero = G_VALUE_INIT;

  return g_value_get_int64 (get_typed (self, G_TYPE_INT64, &zero, error));
}

/**
 * weft_future_set_uint64:
 * @self: a future
 * @value: the result
 *
 * Calls [method@Weft.Future.set_result] with a `guint64`.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_set_uint64 (WeftFuture *self, guint64 value)
{
  GValue result = { G_TYPE_UINT64 };

  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);

  g_value_set_uint64 (&result, value);

  return weft_future_settle_from_outside (self, &result, NULL);
}

/**
 * weft_future_get_uint64:
 * @self: a future
 * @error: return location for the future's error, or for `WEFT_ERROR_TYPE_MISMATCH`
 *
 * Calls [method@Weft.Future.get_result] for a `guint64`.
 *
 * Returns: the result, or 0 on error
 */
guint64
weft_future_get_uint64 (WeftFuture *self, GError **error)
{
  GValue zero = G_VALUE_INIT;

  return g_value_get_uint64 (get_typed (self, G_TYPE_UINT64, &zero, error));
}

/**
 * weft_future_set_double:
 * @self: a future
 * @value: the result
 *
 * Calls [method@Weft.Future.set_result] with a `double`.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_set_double (WeftFuture *self, double value)
{
  GValue result = { G_TYPE_DOUBLE };

  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);

  g_value_set_double (&result, value);

  return weft_future_settle_from_outside (self, &result, NULL);
}

/**
 * weft_future_get_double:
 * @self: a future
 * @error: return location for the future's error, or for `WEFT_ERROR_TYPE_MISMATCH`
 *
 * Calls [method@Weft.Future.get_result] for a `double`.
 *
 * Returns: the result, or 0 on error
 */
double
weft_future_get_double (WeftFuture *self, GError **error)
{
  GValue zero = G_VALUE_INIT;

  return g_value_get_double (get_typed (self, G_TYPE_DOUBLE, &zero, error));
}

/**
 * weft_future_set_string:
 * @self: a future
 * @value: (nullable): the result, which is copied
 *
 * Calls [method@Weft.Future.set_result] with a string.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_set_string (WeftFuture *self, const char *value)
{
  GValue result = G_VALUE_INIT;

  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);

  g_value_set_string (g_value_init (&result, G_TYPE_STRING), value);

  return weft_future_settle_from_outside (self, &result, NULL);
}

/**
 * weft_future_get_string:
 * @self: a future
 * @error: return location for the future's error, or for `WEFT_ERROR_TYPE_MISMATCH`
 *
 * Calls [method@Weft.Future.get_result] for a string.
 *
 * Returns: (transfer none) (nullable): the result, or `NULL` on error
 */
const char *
weft_future_get_string (WeftFuture *self, GError **error)
{
  GValue zero = G_VALUE_INIT;

  return g_value_get_string (get_typed (self, G_TYPE_STRING, &zero, error));
}

/**
 * weft_future_set_object:
 * @self: a future
 * @value: (nullable) (type GObject.Object): the result, which is referenced
 *
 * Calls [method@Weft.Future.set_result] with an object.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_set_object (WeftFuture *self, gpointer value)
{
  GValue result = G_VALUE_INIT;

  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);
  g_return_val_if_fail (value == NULL || G_IS_OBJECT (value), FALSE);

  g_value_set_object (g_value_init (&result, value != NULL ? G_OBJECT_TYPE (value) : G_TYPE_OBJECT),
                      value);

  return weft_future_settle_from_outside (self, &result, NULL);
}

/**
 * weft_future_get_object:
 * @self: a future
 * @error: return location for the future's error, or for `WEFT_ERROR_TYPE_MISMATCH`
 *
 * Calls [method@Weft.Future.get_result] for an object.
 *
 * Returns: (transfer none) (nullable) (type GObject.Object): the result, or `NULL` on error
 */
gpointer
weft_future_get_object (WeftFuture *self, GError **error)
{
  GValue zero = G_VALUE_INIT;

  return g_value_get_object (get_typed (self, G_TYPE_OBJECT, &zero, error));
}

/**
 * weft_future_set_bytes:
 * @self: a future
 * @value: (nullable): the result, which is referenced
 *
 * Calls [method@Weft.Future.set_result] with bytes.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_set_bytes (WeftFuture *self, GBytes *value)
{
  GValue result = G_VALUE_INIT;

  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);

  g_value_set_boxed (g_value_init (&result, G_TYPE_BYTES), value);

  return weft_future_settle_from_outside (self, &result, NULL);
}

/**
 * weft_future_get_bytes:
 * @self: a future
 * @error: return location for the future's error, or for `WEFT_ERROR_TYPE_MISMATCH`
 *
 * Calls [method@Weft.Future.get_result] for bytes.
 *
 * Returns: (transfer none) (nullable): the result, or `NULL` on error
 */
GBytes *
weft_future_get_bytes (WeftFuture *self, GError **error)
{
  GValue zero = G_VALUE_INIT;

  return g_value_get_boxed (get_typed (self, G_TYPE_BYTES, &zero, error));
}

/**
 * weft_future_set_variant:
 * @self: a future
 * @value: (nullable): the result, which is referenced, or sunk if it is floating
 *
 * Calls [method@Weft.Future.set_result] with a variant.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_set_variant (WeftFuture *self, GVariant *value)
{
  GValue result = G_VALUE_INIT;

  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);

  g_value_set_variant (g_value_init (&result, G_TYPE_VARIANT), value);

  return weft_future_settle_from_outside (self, &result, NULL);
}

/**
 * weft_future_get_variant:
 * @self: a future
 * @error: return location for the future's error, or for `WEFT_ERROR_TYPE_MISMATCH`
 *
 * Calls [method@Weft.Future.get_result] for a variant.
 *
 * Returns: (transfer none) (nullable): the result, or `NULL` on error
 */
GVariant *
weft_future_get_variant (WeftFuture *self, GError **error)
{
  GValue zero = G_VALUE_INIT;

  return g_value_get_variant (get_typed (self, G_TYPE_VARIANT, &zero, error));
}

/**
 * weft_future_set_pointer: (skip)
 * @self: a future
 * @value: (nullable): the result, which is never freed
 *
 * Calls [method@Weft.Future.set_result] with a pointer.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_set_pointer (WeftFuture *self, gpointer value)
{
  GValue result = { G_TYPE_POINTER };

  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);

  g_value_set_pointer (&result, value);

  return weft_future_settle_from_outside (self, &result, NULL);
}

/**
 * weft_future_get_pointer: (skip)
 * @self: a future
 * @error: return location for the future's error, or for `WEFT_ERROR_TYPE_MISMATCH`
 *
 * Calls [method@Weft.Future.get_result] for a pointer.
 *
 * Returns: (transfer none) (nullable): the result, or `NULL` on error
 */
gpointer
weft_future_get_pointer (WeftFuture *self, GError **error)
{
  GValue zero = G_VALUE_INIT;

  return g_value_get_pointer (get_typed (self, G_TYPE_POINTER, &zero, error));
}

/**
 * weft_future_set_boxed: (skip)
 * @self: a future
 * @type: a boxed type
 * @value: (nullable): the result, which is copied
 *
 * Calls [method@Weft.Future.set_result] with a boxed value.
 *
 * Returns: `FALSE` if the future had already settled
 */
gboolean
weft_future_set_boxed (WeftFuture *self, GType type, gconstpointer value)
{
  GValue result = G_VALUE_INIT;

  g_return_val_if_fail (WEFT_IS_FUTURE (self), FALSE);
  g_return_val_if_fail (G_TYPE_IS_BOXED (type), FALSE);

  g_value_set_boxed (g_value_init (&result, type), value);

  return weft_future_settle_from_outside (self, &result, NULL);
}

/**
 * weft_future_get_boxed: (skip)
 * @self: a future
 * @type: a boxed type
 * @error: return location for the future's error, or for `WEFT_ERROR_TYPE_MISMATCH`
 *
 * Calls [method@Weft.Future.get_result] for a boxed value.
 *
 * Returns: (transfer none) (nullable): the result, or `NULL` on error
 */
gpointer
weft_future_get_boxed (WeftFuture *self, GType type, GError **error)
{
  GValue zero = G_VALUE_INIT;

  return g_value_get_boxed (get_typed (self, type, &zero, error));
}
