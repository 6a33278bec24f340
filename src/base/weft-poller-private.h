/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

#include "weft-list-private.h"

/* Waits for descriptors on behalf of one loop. Every call belongs to that loop's thread. */
typedef struct _WeftPoller WeftPoller;
typedef struct _WeftWatch WeftWatch;

/* Only queues work: it runs no code of the user's, and adds or removes no watch. */
typedef void (*WeftWatchFunc) (WeftWatch *watch, GIOCondition ready);

/* One wait, which its owner allocates. It fires once and is then out of the poller. */
struct _WeftWatch
{
  WeftLink link;
  WeftWatchFunc fire;
  int fd;
  GIOCondition events; /* G_IO_HUP, G_IO_ERR and G_IO_NVAL are always reported */

  /* Zero, or a number that no other open file has had. With it the caller also promises that the
   * file is not ready now, and the kernel need only be told about the first wait on that file. */
  guint64 file_id;
};

/* A number for WeftWatch.file_id. Any thread. */
guint64 weft_poller_new_file_id (void);

/* Opens no descriptor before the first watch. */
WeftPoller *weft_poller_new (void);
void weft_poller_free (WeftPoller *poller);

/* Has GLib poll for the poller through @source, with g_source_add_poll(), so that the source's
 * check function alone decides whether it is ready. The previous source, if any, is gone and is
 * not touched. NULL leaves the poller without one. */
void weft_poller_set_source (WeftPoller *poller, GSource *source);

/* A file that is always ready, as a regular one is, may fire before this returns. So may, with
 * G_IO_NVAL, the watches of a closed file that had the same number. */
gboolean weft_poller_add (WeftPoller *poller, WeftWatch *watch, GError **error);

/* Does nothing if @watch has fired. */
void weft_poller_remove (WeftPoller *poller, WeftWatch *watch);

/* Whether no input has come to the file of @watch, which has a file_id, since the last call, or else
 * has yet to be collected. A socket that was read dry then is as good as not ready. FALSE if the
 * poller cannot tell. Makes no system call. */
gboolean weft_poller_take_quiet (WeftPoller *poller, WeftWatch *watch);

/* Whether GLib's last poll found something. Makes no system call. */
gboolean weft_poller_is_ready (WeftPoller *poller);

/* Fires the watches that are ready now, without blocking. Free when there is no watch. */
void weft_poller_collect (WeftPoller *poller);
