/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Reading the clock costs about as much as a task's whole step. The CPU's counter is cheaper, and
 * needs no calibration when it only answers "can more than a few microseconds have passed?". */
#if defined(__x86_64__)
#define WEFT_CLOCK_QUIET_TICKS 32768 /* 33 µs at 1 GHz */
#elif defined(__aarch64__)
#define WEFT_CLOCK_QUIET_TICKS 1024 /* 53 µs at 19.2 MHz */
#else
#define WEFT_CLOCK_QUIET_TICKS 0
#endif

static inline guint64
weft_clock_get_ticks (void)
{
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc ();
#elif defined(__aarch64__)
  guint64 ticks;

  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
  return 0;
#endif
}

/* A sum that stops at G_MAXINT64, which as a deadline means never. */
static inline gint64
weft_clock_add (gint64 time, GTimeSpan span)
{
  gint64 sum;

  return __builtin_add_overflow (time, MAX (span, 0), &sum) ? G_MAXINT64 : sum;
}
