/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-stream-private.h"

/**
 * WeftStream:
 *
 * Reads and writes a GIO stream from tasks.
 *
 * Sockets and pipes wait on the loop's own poller. Any other stream, TLS
 * included, is driven through GIO by the same calls.
 *
 * Reads run one at a time in the order they were asked for, and so do writes. A
 * read that fails or is cancelled consumes nothing: its bytes stay in the
 * stream's buffer for the next one. Since that buffer may hold bytes that were
 * read ahead, call [method@Weft.Stream.take_buffered] before reading the GIO
 * stream by other means.
 *
 * A stream is for one thread at a time. It can move to another loop while none
 * of its operations is pending.
 */

enum
{
  PROP_CONNECTION = 1,
  PROP_INPUT,
  PROP_OUTPUT,
  PROP_LINE_LIMIT,
  PROP_REPLACE_INVALID,
  N_PROPS,
};

static GParamSpec *props[N_PROPS];

G_DEFINE_FINAL_TYPE (WeftStream, weft_stream, G_TYPE_OBJECT)

static void
set_streams (WeftStream *self, GInputStream *input, GOutputStream *output)
{
  if (input != NULL && self->input.stream == NULL)
    weft_port_init (&self->input, self, input, G_IO_IN);
  if (output != NULL && self->output.stream == NULL)
    weft_port_init (&self->output, self, output, G_IO_OUT);

  /* Were they two files to the poller, it would register the socket anew at each turn. */
  if (self->input.socket != NULL && self->input.socket == self->output.socket)
    self->output.watch.file_id = self->input.watch.file_id;
}

static void
set_connection (WeftStream *self, GIOStream *connection)
{
  if (g_set_object (&self->connection, connection))
    set_streams (self, g_io_stream_get_input_stream (connection),
                 g_io_stream_get_output_stream (connection));
}

static void
weft_stream_finalize (GObject *object)
{
  WeftStream *self = WEFT_STREAM (object);

  weft_port_clear (&self->input);
  weft_port_clear (&self->output);
  g_clear_object (&self->connection);

  G_OBJECT_CLASS (weft_stream_parent_class)->finalize (object);
}

static void
weft_stream_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  WeftStream *self = WEFT_STREAM (object);

  switch (id)
    {
    case PROP_CONNECTION:
      g_value_set_object (value, self->connection);
      break;
    case PROP_INPUT:
      g_value_set_object (value, self->input.stream);
      break;
    case PROP_OUTPUT:
      g_value_set_object (value, self->output.stream);
      break;
    case PROP_LINE_LIMIT:
      g_value_set_uint (value, self->line_limit);
      break;
    case PROP_REPLACE_INVALID:
      g_value_set_boolean (value, self->replace_invalid);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
weft_stream_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  WeftStream *self = WEFT_STREAM (object);

  switch (id)
    {
    case PROP_CONNECTION:
      set_connection (self, g_value_get_object (value));
      break;
    case PROP_INPUT:
      set_streams (self, g_value_get_object (value), NULL);
      break;
    case PROP_OUTPUT:
      set_streams (self, NULL, g_value_get_object (value));
      break;
    case PROP_LINE_LIMIT:
      weft_stream_set_line_limit (self, g_value_get_uint (value));
      break;
    case PROP_REPLACE_INVALID:
      weft_stream_set_replace_invalid (self, g_value_get_boolean (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
weft_stream_class_init (WeftStreamClass *klass)
{
  const GParamFlags fixed = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | G_PARAM_CONSTRUCT_ONLY;
  const GParamFlags settable = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | G_PARAM_EXPLICIT_NOTIFY;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = weft_stream_finalize;
  object_class->get_property = weft_stream_get_property;
  object_class->set_property = weft_stream_set_property;

  /**
   * WeftStream:connection:
   *
   * The connection that the input and the output belong to, if there is one.
   */
  props[PROP_CONNECTION] = g_param_spec_object ("connection", NULL, NULL, G_TYPE_IO_STREAM, fixed);

  /**
   * WeftStream:input:
   *
   * The stream that is read.
   */
  props[PROP_INPUT] = g_param_spec_object ("input", NULL, NULL, G_TYPE_INPUT_STREAM, fixed);

  /**
   * WeftStream:output:
   *
   * The stream that is written.
   */
  props[PROP_OUTPUT] = g_param_spec_object ("output", NULL, NULL, G_TYPE_OUTPUT_STREAM, fixed);

  /**
   * WeftStream:line-limit:
   *
   * The most bytes that a line or a delimited record may have, without its end.
   */
  props[PROP_LINE_LIMIT] =
      g_param_spec_uint ("line-limit", NULL, NULL, 0, G_MAXUINT, WEFT_DEFAULT_LINE_LIMIT, settable);

  /**
   * WeftStream:replace-invalid:
   *
   * Whether a line gets U+FFFD for each byte that is not UTF-8 text, instead of
   * failing to be read.
   */
  props[PROP_REPLACE_INVALID] =
      g_param_spec_boolean ("replace-invalid", NULL, NULL, FALSE, settable);

  g_object_class_install_properties (object_class, N_PROPS, props);
}

static void
weft_stream_init (WeftStream *self)
{
  weft_port_init (&self->input, self, NULL, G_IO_IN);
  weft_port_init (&self->output, self, NULL, G_IO_OUT);
  self->line_limit = WEFT_DEFAULT_LINE_LIMIT;
}

/**
 * weft_stream_new:
 * @connection: a two-way stream, such as a socket or TLS connection
 *
 * Wraps a connection. Any thread may call this.
 *
 * Returns: (transfer full): the stream
 */
WeftStream *
weft_stream_new (GIOStream *connection)
{
  g_return_val_if_fail (G_IS_IO_STREAM (connection), NULL);

  return g_object_new (WEFT_TYPE_STREAM, "connection", connection, NULL);
}

/**
 * weft_stream_new_for_streams:
 * @input: (nullable): the stream to read
 * @output: (nullable): the stream to write
 *
 * Wraps one stream or a pair, such as a child's pipes. Using a direction that is
 * missing fails with `G_IO_ERROR_NOT_SUPPORTED`. Any thread may call this.
 *
 * Returns: (transfer full): the stream
 */
WeftStream *
weft_stream_new_for_streams (GInputStream *input, GOutputStream *output)
{
  g_return_val_if_fail (input == NULL || G_IS_INPUT_STREAM (input), NULL);
  g_return_val_if_fail (output == NULL || G_IS_OUTPUT_STREAM (output), NULL);

  return g_object_new (WEFT_TYPE_STREAM, "input", input, "output", output, NULL);
}

/**
 * weft_stream_get_connection:
 * @self: a stream
 *
 * Gets [property@Weft.Stream:connection]. Any thread may call this.
 *
 * Returns: (transfer none) (nullable): the connection
 */
GIOStream *
weft_stream_get_connection (WeftStream *self)
{
  g_return_val_if_fail (WEFT_IS_STREAM (self), NULL);

  return self->connection;
}

/**
 * weft_stream_get_input:
 * @self: a stream
 *
 * Gets [property@Weft.Stream:input]. Any thread may call this.
 *
 * Returns: (transfer none) (nullable): the stream that is read
 */
GInputStream *
weft_stream_get_input (WeftStream *self)
{
  g_return_val_if_fail (WEFT_IS_STREAM (self), NULL);

  return G_INPUT_STREAM (self->input.stream);
}

/**
 * weft_stream_get_output:
 * @self: a stream
 *
 * Gets [property@Weft.Stream:output]. Any thread may call this.
 *
 * Returns: (transfer none) (nullable): the stream that is written
 */
GOutputStream *
weft_stream_get_output (WeftStream *self)
{
  g_return_val_if_fail (WEFT_IS_STREAM (self), NULL);

  return G_OUTPUT_STREAM (self->output.stream);
}

/**
 * weft_stream_get_line_limit:
 * @self: a stream
 *
 * Gets [property@Weft.Stream:line-limit], on the stream's thread.
 *
 * Returns: the limit in bytes
 */
guint
weft_stream_get_line_limit (WeftStream *self)
{
  g_return_val_if_fail (WEFT_IS_STREAM (self), 0);

  return self->line_limit;
}

/**
 * weft_stream_set_line_limit:
 * @self: a stream
 * @limit: the limit in bytes
 *
 * Sets [property@Weft.Stream:line-limit], on the stream's thread.
 */
void
weft_stream_set_line_limit (WeftStream *self, guint limit)
{
  g_return_if_fail (WEFT_IS_STREAM (self));

  if (self->line_limit == limit)
    return;

  self->line_limit = limit;
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_LINE_LIMIT]);
}

/**
 * weft_stream_get_replace_invalid:
 * @self: a stream
 *
 * Gets [property@Weft.Stream:replace-invalid], on the stream's thread.
 *
 * Returns: whether bytes that are not text are replaced
 */
gboolean
weft_stream_get_replace_invalid (WeftStream *self)
{
  g_return_val_if_fail (WEFT_IS_STREAM (self), FALSE);

  return self->replace_invalid;
}

/**
 * weft_stream_set_replace_invalid:
 * @self: a stream
 * @replace: whether to replace bytes that are not text
 *
 * Sets [property@Weft.Stream:replace-invalid], on the stream's thread.
 */
void
weft_stream_set_replace_invalid (WeftStream *self, gboolean replace)
{
  g_return_if_fail (WEFT_IS_STREAM (self));

  if (self->replace_invalid == !!replace)
    return;

  self->replace_invalid = !!replace;
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_REPLACE_INVALID]);
}
