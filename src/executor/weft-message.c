/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-error-private.h"

#include <errno.h>
#include <sys/socket.h>

#include "weft-message-private.h"
#include "weft-process-pool.h"

#define SMALL_VALUE 4096
#define MAX_FRAMING 16 /* bytes of padding and offset for one child of a container */
#define MAX_ERROR_TEXT 65536

static const char *const kind_types[WEFT_N_MESSAGE_KINDS] = {
  [WEFT_MESSAGE_READY] = "()", [WEFT_MESSAGE_JOB] = "*",       [WEFT_MESSAGE_PROGRESS] = "d",
  [WEFT_MESSAGE_RESULT] = "*", [WEFT_MESSAGE_ERROR] = "(sis)",
};

static gboolean
fail_malformed (GError **error)
{
  return weft_fail (error, WEFT_ERROR_PROTOCOL, _ ("The other process sent a malformed message"));
}

static gboolean
read_exactly (WeftMessageReader *reader, gpointer target, gsize size, GError **error)
{
  char *next = target;

  while (size > 0)
    {
      gssize count = MIN (size, reader->end - reader->start);

      if (count > 0)
        {
          memcpy (next, reader->buffer + reader->start, count);
          reader->start += count;
        }
      else if (size >= sizeof reader->buffer)
        count = reader->read (reader->data, next, size, error);
      else
        {
          gssize filled = reader->read (reader->data, reader->buffer, sizeof reader->buffer, error);

          reader->start = 0;
          reader->end = MAX (filled, 0);
          count = MIN (filled, 0);
        }

      if (count < 0)
        return FALSE;

      next += count;
      size -= count;
    }

  return TRUE;
}

static gboolean
read_text (WeftMessageReader *reader, char *text, gsize length, GError **error)
{
  text[length] = '\0';

  return read_exactly (reader, text, length, error) &&
         (g_utf8_validate_len (text, length, NULL) || fail_malformed (error));
}

/* The size of an element for which any bits will do, or 0 for another type. */
static gsize
get_number_size (const char *type)
{
  if (*type == 'y')
    return 1;

  if (strchr ("nq", *type) != NULL)
    return 2;

  if (strchr ("iuh", *type) != NULL)
    return 4;

  return strchr ("xtd", *type) != NULL ? 8 : 0;
}

/* g_variant_is_normal_form() visits each byte of an array, which takes seconds for a large one. So
 * a large value is taken apart, and its parts must account for its size. */
static gboolean
is_well_formed (GVariant *value)
{
  const char *type = g_variant_get_type_string (value);
  gsize number_size = type[0] == 'a' ? get_number_size (type + 1) : 0;
  gsize size = g_variant_get_size (value);
  guint64 accounted = WEFT_MESSAGE_MAX_TEXT;
  gsize n_children;

  if (size <= SMALL_VALUE || !g_variant_is_container (value))
    return g_variant_is_normal_form (value);

  if (number_size != 0)
    return size % number_size == 0;

  n_children = g_variant_n_children (value);
  for (gsize i = 0; i < n_children; i++)
    {
      g_autoptr (GVariant) child = g_variant_get_child_value (value, i);

      accounted += g_variant_get_size (child) + MAX_FRAMING;
      if (!is_well_formed (child))
        return FALSE;
    }

  return accounted >= size;
}

static gboolean
is_valid_header (const WeftMessageHeader *header)
{
  return header->magic == WEFT_MESSAGE_MAGIC && header->kind < WEFT_N_MESSAGE_KINDS &&
         header->name_length <= WEFT_MESSAGE_MAX_TEXT &&
         header->type_length <= WEFT_MESSAGE_MAX_TEXT && header->size <= WEFT_MAX_MESSAGE_SIZE;
}

static gboolean
is_valid_type (const char *type, WeftMessageKind kind)
{
  return g_variant_type_string_is_valid (type) &&
         g_variant_type_is_definite (G_VARIANT_TYPE (type)) &&
         g_variant_type_is_subtype_of (G_VARIANT_TYPE (type), G_VARIANT_TYPE (kind_types[kind]));
}

gboolean
weft_message_read (WeftMessageReader *reader, WeftMessage *message, GError **error)
{
  char type[WEFT_MESSAGE_MAX_TEXT + 1];
  g_autoptr (GVariant) value = NULL;
  g_autoptr (GBytes) bytes = NULL;
  g_autofree char *data = NULL;
  WeftMessageHeader header;

  if (!read_exactly (reader, &header, sizeof header, error))
    return FALSE;

  if (!is_valid_header (&header))
    return fail_malformed (error);

  if (!read_text (reader, message->name, header.name_length, error) ||
      !read_text (reader, type, header.type_length, error))
    return FALSE;

  if (!is_valid_type (type, header.kind))
    return fail_malformed (error);

  /* A size that is a lie costs only address space: pages are touched as the data comes. */
  data = g_try_malloc (MAX (header.size, 1));
  if (data == NULL)
    return weft_fail (error, WEFT_ERROR_NO_RESOURCES, _ ("There is no memory for the message"));

  if (!read_exactly (reader, data, header.size, error))
    return FALSE;

  bytes = g_bytes_new_take (g_steal_pointer (&data), header.size);
  value = g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (type), bytes, FALSE));
  if (g_variant_get_size (value) != header.size || !is_well_formed (value))
    return fail_malformed (error);

  message->kind = header.kind;
  message->value = g_steal_pointer (&value);

  return TRUE;
}

gboolean
weft_message_check (const char *name, GVariant *value, GError **error)
{
  g_autofree char *size = NULL;

  if (strlen (name) > WEFT_MESSAGE_MAX_TEXT ||
      strlen (g_variant_get_type_string (value)) > WEFT_MESSAGE_MAX_TEXT)
    return weft_fail (
        error, WEFT_ERROR_TOO_LARGE,
        _ ("The name of a job, and the type of a value, may be %d bytes long at most"),
        WEFT_MESSAGE_MAX_TEXT);

  if (g_variant_get_size (value) <= WEFT_MAX_MESSAGE_SIZE)
    return TRUE;

  size = g_format_size_full (g_variant_get_size (value),
                             G_FORMAT_SIZE_IEC_UNITS | G_FORMAT_SIZE_LONG_FORMAT);

  return weft_fail (error, WEFT_ERROR_TOO_LARGE,
                    _ ("A value of %s is past the limit of %d MiB for a message between processes"),
                    size, WEFT_MAX_MESSAGE_SIZE >> 20);
}

int
weft_message_send (int fd, WeftMessageKind kind, const char *name, GVariant *value, gsize *sent)
{
  const char *type = g_variant_get_type_string (value);
  WeftMessageHeader header = { WEFT_MESSAGE_MAGIC, kind, strlen (name), strlen (type),
                               g_variant_get_size (value) };
  struct iovec parts[] = {
    { &header, sizeof header },
    { (char *) name, header.name_length },
    { (char *) type, header.type_length },
    { (char *) g_variant_get_data (value), header.size },
  };
  struct msghdr rest = { .msg_iov = parts, .msg_iovlen = G_N_ELEMENTS (parts) };

  for (gsize skip = *sent;; *sent += skip)
    {
      gssize count;

      for (; rest.msg_iovlen > 0 && skip >= rest.msg_iov->iov_len;
           rest.msg_iov++, rest.msg_iovlen--)
        skip -= rest.msg_iov->iov_len;

      if (rest.msg_iovlen == 0)
        return 0;

      rest.msg_iov->iov_base = (char *) rest.msg_iov->iov_base + skip;
      rest.msg_iov->iov_len -= skip;

      count = sendmsg (fd, &rest, MSG_NOSIGNAL);
      if (count < 0 && errno != EINTR)
        return errno;

      skip = MAX (count, 0);
    }
}

static char *
make_text (const char *text, gsize limit)
{
  return g_utf8_make_valid (text, strnlen (text, limit));
}

GVariant *
weft_message_pack_error (const GError *error)
{
  g_autofree char *domain =
      make_text (g_quark_to_string (error->domain), WEFT_MESSAGE_MAX_TEXT / 4);
  g_autofree char *text = make_text (error->message, MAX_ERROR_TEXT);

  return g_variant_new ("(sis)", domain, error->code, text);
}

GError *
weft_message_unpack_error (GVariant *value)
{
  const char *domain, *text;
  GError *error = NULL;
  int code;

  g_variant_get (value, "(&si&s)", &domain, &code, &text);

  /* A quark is never freed. */
  if (strlen (domain) > WEFT_MESSAGE_MAX_TEXT)
    fail_malformed (&error);
  else
    error = g_error_new_literal (g_quark_from_string (domain), code, text);

  return error;
}
