/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Feeds the process pool's message reader. The first byte sets how much each read gives. If the
 * second is odd, the rest is the type string and the value of a message whose header is right;
 * otherwise it is the stream itself. */

#include <weft.h>

#include "fuzz.h"
#include "weft-error-private.h"
#include "weft-message-private.h"

typedef struct
{
  const guint8 *data;
  gsize left;
  gsize step;
} Input;

/* The library does not export the function that the reader's source calls. */
gboolean
weft_fail (GError **error, WeftError code, const char *format, ...)
{
  g_set_error_literal (error, WEFT_ERROR, code, format);

  return FALSE;
}

static gssize
read_input (gpointer data, char *buffer, gsize size, GError **error)
{
  Input *input = data;

  g_assert_cmpuint (size, >, 0);
  size = MIN (size, MIN (input->step, input->left));
  if (size == 0)
    {
      weft_fail (error, WEFT_ERROR_CLOSED, "End");
      return -1;
    }

  memcpy (buffer, input->data, size);
  input->data += size;
  input->left -= size;

  return size;
}

/* Does to a message all that the pool and its callers might. */
static void
use_message (WeftMessage *message)
{
  g_autoptr (GVariant) value = message->value;
  g_autofree char *text = g_variant_print (value, TRUE);

  g_assert_true (g_utf8_validate (message->name, -1, NULL));
  g_assert_true (g_utf8_validate (text, -1, NULL));
  g_assert_true (weft_message_check (message->name, value, NULL));

  if (message->kind == WEFT_MESSAGE_PROGRESS)
    g_assert_true (g_variant_is_of_type (value, G_VARIANT_TYPE_DOUBLE));

  if (message->kind == WEFT_MESSAGE_ERROR)
    g_error_free (weft_message_unpack_error (value));
}

static guint
read_all (const guint8 *data, gsize size, gsize step)
{
  Input input = { data, size, step };
  WeftMessageReader reader = { .read = read_input, .data = &input };
  g_autoptr (GError) error = NULL;
  WeftMessage message;
  guint count = 0;

  for (; weft_message_read (&reader, &message, &error); count++)
    use_message (&message);

  g_assert_true (error != NULL && error->domain == WEFT_ERROR);

  return count;
}

/* Whatever GLib holds to be in normal form must get through. */
static void
read_framed (const guint8 *data, gsize size, gsize step)
{
  gsize type_length = MIN ((gsize) data[0] % 16, size - 1);
  WeftMessageHeader header = { WEFT_MESSAGE_MAGIC, WEFT_MESSAGE_RESULT, 0, type_length,
                               size - 1 - type_length };
  g_autofree char *type = g_strndup ((const char *) data + 1, type_length);
  g_autoptr (GBytes) bytes = g_bytes_new (data + 1 + type_length, header.size);
  g_autoptr (GByteArray) stream = g_byte_array_new ();
  g_autoptr (GVariant) value = NULL;
  guint count;

  g_byte_array_append (stream, (const guint8 *) &header, sizeof header);
  g_byte_array_append (stream, data + 1, size - 1);
  count = read_all (stream->data, stream->len, step);

  if (strlen (type) == type_length && g_variant_type_string_is_valid (type) &&
      g_variant_type_is_definite (G_VARIANT_TYPE (type)))
    value = g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (type), bytes, FALSE));

  if (value == NULL)
    g_assert_cmpuint (count, ==, 0);
  else if (g_variant_get_size (value) == header.size && g_variant_is_normal_form (value))
    g_assert_cmpuint (count, ==, 1);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_log_set_always_fatal (G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);

  if (size < 3)
    return 0;

  if ((data[1] & 1) != 0)
    read_framed (data + 2, size - 2, 1 + data[0] * data[0]);
  else
    read_all (data + 2, size - 2, 1 + data[0] * data[0]);

  return 0;
}
