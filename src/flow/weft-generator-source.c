/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-generator-private.h"

#include "weft-error.h"

typedef struct
{
  WeftPullFunc pull;
  gpointer data;
  GDestroyNotify notify;
  gboolean pulling; /* as opposed to yielding */
} Source;

static WeftStep
source_step (const GValue *value, const GError *error, gpointer data)
{
  Source *source = data;
  g_autoptr (WeftFuture) next = NULL;

  if (source->pulling && g_error_matches (error, WEFT_ERROR, WEFT_ERROR_CLOSED))
    return weft_step_return (NULL);
  if (error != NULL)
    return weft_step_fail (error);

  source->pulling = !source->pulling;
  if (!source->pulling)
    return weft_step_yield (value);

  next = source->pull (source->data);
  return weft_step_await (next);
}

static void
source_free (gpointer data)
{
  g_autofree Source *source = data;

  if (source->notify != NULL)
    source->notify (source->data);
}

static WeftFuture *
pull_channel (gpointer data)
{
  return weft_channel_receive_future (data);
}

static WeftFuture *
pull_ticker (gpointer data)
{
  return weft_ticker_wait_future (data);
}

/**
 * weft_generator_new_for_source:
 * @pull: (scope notified) (closure data) (destroy notify): asks for the next item
 * @data: data for @pull
 * @notify: releases @data when the generator ends
 *
 * Makes a stackless generator that calls @pull once for each item that is asked
 * for, and yields the result of the future.
 *
 * Returns: (transfer full): the generator
 */
WeftGenerator *
weft_generator_new_for_source (WeftPullFunc pull, gpointer data, GDestroyNotify notify)
{
  Source *source;

  g_return_val_if_fail (pull != NULL, NULL);

  source = g_new (Source, 1);
  *source = (Source){ .pull = pull, .data = data, .notify = notify };
  return weft_generator_wrap (weft_task_create (weft_loop_get_current (), source_step, source,
                                                source_free, "generator", NULL));
}

/**
 * weft_generator_new_for_channel:
 * @channel: a channel
 *
 * Makes a generator of what it receives from @channel, which ends when that is
 * closed and empty. Closing the generator leaves @channel open.
 *
 * Returns: (transfer full): the generator
 */
WeftGenerator *
weft_generator_new_for_channel (WeftChannel *channel)
{
  g_return_val_if_fail (WEFT_IS_CHANNEL (channel), NULL);

  return weft_generator_new_for_source (pull_channel, g_object_ref (channel), g_object_unref);
}

/**
 * weft_generator_new_for_ticker:
 * @ticker: a ticker
 *
 * Makes an endless generator of the tick numbers of @ticker, each a `gint64`.
 *
 * Returns: (transfer full): the generator
 */
WeftGenerator *
weft_generator_new_for_ticker (WeftTicker *ticker)
{
  g_return_val_if_fail (WEFT_IS_TICKER (ticker), NULL);

  return weft_generator_new_for_source (pull_ticker, g_object_ref (ticker), g_object_unref);
}
