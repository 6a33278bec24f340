/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Bytes that have been read from a stream and not yet handed out. All zeros is an empty buffer. */
typedef struct
{
  guint8 *memory;
  gsize capacity;
  gsize start;
  gsize length;
  guint64 position; /* how many bytes of the stream come before these */
} WeftBuffer;

static inline const guint8 *
weft_buffer_peek (WeftBuffer *buffer)
{
  return buffer->length > 0 ? buffer->memory + buffer->start : (const guint8 *) "";
}

static inline void
weft_buffer_skip (WeftBuffer *buffer, gsize size)
{
  buffer->length -= size;
  buffer->start = buffer->length > 0 ? buffer->start + size : 0;
  buffer->position += size;
}

/* Room for @size more bytes, which the caller adds to the length. NULL if memory has run out. */
guint8 *weft_buffer_reserve (WeftBuffer *buffer, gsize size, GError **error);

/* Moves up to @size bytes out, and returns how many. */
gsize weft_buffer_take (WeftBuffer *buffer, void *destination, gsize size);
GBytes *weft_buffer_take_bytes (WeftBuffer *buffer, gsize size);

/* Undoes the taking of @size bytes. */
void weft_buffer_put_back (WeftBuffer *buffer, const void *data, gsize size);

/* Frees the memory of a buffer that is empty. */
void weft_buffer_trim (WeftBuffer *buffer);
