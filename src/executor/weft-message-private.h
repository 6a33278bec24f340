/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

/* What a process pool and its worker say to each other. The worker finds its end of a socket at
 * WEFT_WORKER_FD. The variable holds that socket's inode, so a process that merely inherits the
 * environment does not take itself for a worker. */
#define WEFT_WORKER_FD 3
#define WEFT_WORKER_VARIABLE "WEFT_WORKER"

#define WEFT_MESSAGE_MAGIC 0x31746657 /* "Wft1" */
#define WEFT_MESSAGE_MAX_TEXT 1024    /* bytes of a name, and of a type string */

typedef enum
{
  WEFT_MESSAGE_READY,    /* (), once */
  WEFT_MESSAGE_JOB,      /* the argument, with the job's name; the only one that the pool sends */
  WEFT_MESSAGE_PROGRESS, /* d */
  WEFT_MESSAGE_RESULT,   /* any type */
  WEFT_MESSAGE_ERROR,    /* (sis): domain, code and message */
  WEFT_N_MESSAGE_KINDS,
} WeftMessageKind;

/* The name, the type string and the serialized value follow it. */
typedef struct
{
  guint32 magic;
  guint32 kind;
  guint32 name_length;
  guint32 type_length;
  guint64 size;
} WeftMessageHeader;

typedef struct
{
  WeftMessageKind kind;
  char name[WEFT_MESSAGE_MAX_TEXT + 1];
  GVariant *value;
} WeftMessage;

/* Gives how many bytes it has read, at least one, or -1 with an error. */
typedef gssize (*WeftReadFunc) (gpointer data, char *buffer, gsize size, GError **error);

typedef struct
{
  WeftReadFunc read;
  gpointer data;
  gsize start;
  gsize end;
  char buffer[8192];
} WeftMessageReader;

/* Trusts nothing that it reads. After a failure the stream is of no more use. */
gboolean weft_message_read (WeftMessageReader *reader, WeftMessage *message, GError **error);

/* Fails with WEFT_ERROR_TOO_LARGE for what a reader would refuse. */
gboolean weft_message_check (const char *name, GVariant *value, GError **error);

/* Sends what has passed that check from byte *@sent on, and advances that. Returns 0 or an errno
 * code; after EAGAIN it can be called again. */
int
weft_message_send (int fd, WeftMessageKind kind, const char *name, GVariant *value, gsize *sent);

/* The first gives a floating value. */
GVariant *weft_message_pack_error (const GError *error);
GError *weft_message_unpack_error (GVariant *value);
