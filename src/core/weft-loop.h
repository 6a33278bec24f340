/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-types.h"

G_BEGIN_DECLS

#define WEFT_TYPE_LOOP (weft_loop_get_type ())
WEFT_EXPORT G_DECLARE_FINAL_TYPE (WeftLoop, weft_loop, WEFT, LOOP, GObject)

    /**
 * WeftClock:
 * @WEFT_CLOCK_REAL: the monotonic clock
 * @WEFT_CLOCK_MANUAL: a virtual clock that only [method@Weft.Loop.advance] moves
 * @WEFT_CLOCK_AUTO: a virtual clock that also jumps to the next timer whenever
 *   the loop has nothing to run, even while threads or I/O are busy
 *
 * The clock that a loop's timers follow.
 */
    typedef enum {
      WEFT_CLOCK_REAL,
      WEFT_CLOCK_MANUAL,
      WEFT_CLOCK_AUTO,
    } WeftClock;

/**
 * WeftErrorHandler:
 * @loop: the loop
 * @future: the future or task in which the failure happened
 * @error: the failure
 * @data: (closure): the data given with the handler
 *
 * Receives, on the loop's thread, each failure that nobody observed.
 */
typedef void (*WeftErrorHandler) (WeftLoop *loop,
                                  WeftFuture *future,
                                  const GError *error,
                                  gpointer data);

WEFT_EXPORT WeftLoop *weft_loop_get_current (void);
WEFT_EXPORT WeftLoop *weft_loop_get_for_context (GMainContext *context);
WEFT_EXPORT GMainContext *weft_loop_get_context (WeftLoop *self);

WEFT_EXPORT gboolean weft_loop_run_until_complete (WeftLoop *self,
                                                   WeftFuture *future,
                                                   GError **error);
WEFT_EXPORT void weft_loop_run_forever (WeftLoop *self);
WEFT_EXPORT void weft_loop_run_until_idle (WeftLoop *self);
WEFT_EXPORT void weft_loop_stop (WeftLoop *self);

WEFT_EXPORT WeftFuture *weft_loop_cancel_all (WeftLoop *self, GTimeSpan timeout);
WEFT_EXPORT gboolean weft_loop_close (WeftLoop *self, GTimeSpan timeout, GError **error);
WEFT_EXPORT gboolean weft_loop_is_closed (WeftLoop *self);

WEFT_EXPORT GTimeSpan weft_loop_get_budget (WeftLoop *self);
WEFT_EXPORT void weft_loop_set_budget (WeftLoop *self, GTimeSpan budget);
WEFT_EXPORT gboolean weft_loop_should_yield (WeftLoop *self);
WEFT_EXPORT gboolean weft_loop_has_ready_work (WeftLoop *self);
WEFT_EXPORT GTimeSpan weft_loop_get_busy_time (WeftLoop *self);

WEFT_EXPORT gint64 weft_loop_get_time (WeftLoop *self);
WEFT_EXPORT WeftClock weft_loop_get_clock (WeftLoop *self);
WEFT_EXPORT void weft_loop_set_clock (WeftLoop *self, WeftClock clock);
WEFT_EXPORT void weft_loop_advance (WeftLoop *self, GTimeSpan duration);

WEFT_EXPORT void weft_loop_set_error_handler (WeftLoop *self,
                                              WeftErrorHandler handler,
                                              gpointer data,
                                              GDestroyNotify notify);
WEFT_EXPORT gboolean weft_loop_has_error_handler (WeftLoop *self);
WEFT_EXPORT void weft_loop_report_error (WeftLoop *self, WeftFuture *future, const GError *error);

G_END_DECLS
