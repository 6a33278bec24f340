/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-buffer-private.h"

#include <string.h>

#include "weft-error-private.h"

/* Contents at least this large are handed over instead of being copied. */
#define STEAL_SIZE ((gsize) 32 * 1024)

guint8 *
weft_buffer_reserve (WeftBuffer *buffer, gsize size, GError **error)
{
  gsize needed = buffer->length + size;

  if (buffer->start > 0 && buffer->start + needed > buffer->capacity)
    {
      memmove (buffer->memory, buffer->memory + buffer->start, buffer->length);
      buffer->start = 0;
    }

  if (needed > buffer->capacity)
    {
      gsize capacity = needed + buffer->length / 2;
      guint8 *memory = g_try_realloc (buffer->memory, capacity);

      if (memory == NULL)
        {
          weft_fail (error, WEFT_ERROR_NO_RESOURCES, _ ("Not enough memory to read more"));
          return NULL;
        }

      buffer->memory = memory;
      buffer->capacity = capacity;
    }

  return buffer->memory + buffer->start + buffer->length;
}

gsize
weft_buffer_take (WeftBuffer *buffer, void *destination, gsize size)
{
  size = MIN (size, buffer->length);
  if (size > 0)
    memcpy (destination, weft_buffer_peek (buffer), size);
  weft_buffer_skip (buffer, size);

  return size;
}

GBytes *
weft_buffer_take_bytes (WeftBuffer *buffer, gsize size)
{
  GBytes *bytes;

  if (size >= STEAL_SIZE && size == buffer->length && buffer->start == 0)
    {
      bytes = g_bytes_new_take (g_realloc (g_steal_pointer (&buffer->memory), size), size);
      buffer->capacity = 0;
    }
  else
    {
      bytes = g_bytes_new (weft_buffer_peek (buffer), size);
    }

  weft_buffer_skip (buffer, size);
  return bytes;
}

void
weft_buffer_put_back (WeftBuffer *buffer, const void *data, gsize size)
{
  if (size == 0)
    return;

  if (size + buffer->length > buffer->capacity)
    {
      buffer->capacity = size + buffer->length;
      buffer->memory =
          g_realloc (buffer->memory, MAX (buffer->capacity, buffer->start + buffer->length));
    }

  memmove (buffer->memory + size, weft_buffer_peek (buffer), buffer->length);
  memcpy (buffer->memory, data, size);
  buffer->start = 0;
  buffer->length += size;
  buffer->position -= size;
}

void
weft_buffer_trim (WeftBuffer *buffer)
{
  if (buffer->length > 0)
    return;

  g_clear_pointer (&buffer->memory, g_free);
  buffer->capacity = 0;
}
