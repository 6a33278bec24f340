/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-signal-channel.h"

#include "weft-emission-private.h"
#include "weft-io-private.h"
#include "weft-tap-private.h"
#include "weft-unix-private.h"

/* What fills a channel. The channel owns it, so dropping the channel ends the subscription. */
typedef struct
{
  GWeakRef channel;
  WeftTap *tap;
  GSource *source;
  int signum;
} Feed;

static void
clear_feed (gpointer data)
{
  g_weak_ref_clear (&((Feed *) data)->channel);
}

static void
release_feed (gpointer feed)
{
  g_atomic_rc_box_release_full (feed, clear_feed);
}

static void
stop_feed (gpointer data)
{
  Feed *feed = data;

  g_clear_pointer (&feed->tap, weft_tap_free);
  weft_clear_source (&feed->source);
  release_feed (feed);
}

static Feed *
add_feed (WeftChannel *channel)
{
  Feed *feed = g_atomic_rc_box_new0 (Feed);

  g_weak_ref_init (&feed->channel, channel);
  g_object_set_data_full (G_OBJECT (channel), "weft-feed", feed, stop_feed);

  return feed;
}

static void
on_emitted (gpointer owner, GQuark detail, const GValue *values, guint n_values)
{
  Feed *feed = owner;
  g_autoptr (WeftChannel) channel = g_weak_ref_get (&feed->channel);
  g_auto (GValue) item = G_VALUE_INIT;
  g_autoptr (GError) error = NULL;

  if (channel == NULL)
    return;

  g_value_take_boxed (g_value_init (&item, WEFT_TYPE_EMISSION),
                      weft_emission_new (detail, values + 1, n_values - 1));
  if (weft_channel_try_send (channel, &item, NULL))
    return;

  /* An emitter cannot be held back, and a gap that nobody is told of is worse than an end. */
  if (!weft_channel_is_closed (channel))
    {
      weft_fail (
          &error, WEFT_ERROR_TOO_LARGE,
          _ ("Emissions came faster than they were received, and the channel’s capacity is %u"),
          weft_channel_get_capacity (channel));
      weft_channel_close_with_error (channel, error);
    }

  weft_tap_disconnect (feed->tap);
}

static void
on_gone (gpointer owner, const GError *error)
{
  g_autoptr (WeftChannel) channel = g_weak_ref_get (&((Feed *) owner)->channel);

  if (channel != NULL)
    weft_channel_close_with_error (channel, error);
}

static gboolean
on_unix_signal (gpointer data)
{
  Feed *feed = data;
  g_autoptr (WeftChannel) channel = g_weak_ref_get (&feed->channel);
  GValue item = G_VALUE_INIT;

  if (channel == NULL || weft_channel_is_closed (channel))
    return G_SOURCE_REMOVE;

  g_value_set_int (g_value_init (&item, G_TYPE_INT), feed->signum);
  weft_channel_try_send (channel, &item, NULL);

  return G_SOURCE_CONTINUE;
}

/**
 * weft_signal_channel_new:
 * @object: (type GObject) (not nullable): the emitter, which the channel does not keep alive
 * @detailed_signal: a signal's name, with a detail or without
 * @capacity: how many emissions may wait to be received, or `WEFT_CHANNEL_UNBOUNDED`
 *
 * Makes a channel that gets a [struct@Weft.Emission] for each emission of a
 * signal, on any thread, until it is closed or dropped.
 *
 * After the emissions that it holds, the channel ends with
 * `WEFT_ERROR_EMITTER_GONE` if @object is destroyed, `WEFT_ERROR_TOO_LARGE` if an
 * emission found it full, and `G_IO_ERROR_INVALID_ARGUMENT` if there is no such
 * signal. Any thread may call this. A cancelled receive loses no emission.
 *
 * Returns: (transfer full): the channel
 */
WeftChannel *
weft_signal_channel_new (gpointer object, const char *detailed_signal, guint capacity)
{
  static const WeftTapFuncs funcs = { on_emitted, on_gone };
  g_autoptr (GError) error = NULL;
  WeftChannel *channel;
  guint signal_id;
  GQuark detail;
  Feed *feed;

  g_return_val_if_fail (G_IS_OBJECT (object), NULL);
  g_return_val_if_fail (detailed_signal != NULL, NULL);

  channel = weft_channel_new (WEFT_TYPE_EMISSION, capacity);
  feed = add_feed (channel);

  if (weft_tap_parse_signal (object, detailed_signal, &signal_id, &detail, &error))
    weft_tap_connect (&feed->tap, object, signal_id, detail, &funcs, feed);
  else
    weft_channel_close_with_error (channel, error);

  return channel;
}

/**
 * weft_unix_signal_channel_new:
 * @signum: one of the signals that [func@Weft.wait_unix_signal_future] lists
 *
 * Makes a channel that gets @signum, as an `int`, when the process does. The
 * signal is caught for as long as the channel lives, between receives too.
 * Signals that arrive while one waits to be received merge with it.
 *
 * For any other signal the channel ends with `G_IO_ERROR_NOT_SUPPORTED`. Any
 * thread may call this; the current loop must run for signals to arrive.
 *
 * Returns: (transfer full): the channel
 */
WeftChannel *
weft_unix_signal_channel_new (int signum)
{
  WeftChannel *channel = weft_channel_new (G_TYPE_INT, 1);
  Feed *feed = add_feed (channel);
  g_autoptr (GError) error = NULL;

  feed->signum = signum;
  feed->source = weft_unix_signal_source_new (signum, &error);
  if (feed->source == NULL)
    {
      weft_channel_close_with_error (channel, error);
      return channel;
    }

  g_source_set_callback (feed->source, on_unix_signal, g_atomic_rc_box_acquire (feed),
                         release_feed);
  g_source_attach (feed->source, weft_loop_get_context (weft_loop_get_current ()));

  return channel;
}
