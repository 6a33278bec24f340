/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <stdatomic.h>
#include <weft.h>

#define SOAK_N_LOOPS 3
#define SOAK_PERMITS 5

/* What the loops share. */
typedef struct
{
  WeftLoop *loops[SOAK_N_LOOPS];
  GSocketAddress *servers[SOAK_N_LOOPS];
  WeftExecutor *threads;
  WeftExecutor *processes;
  WeftChannel *channel;
  WeftSemaphore *semaphore;
  GFile *folder;

  atomic_int holders;
  _Atomic gint64 open_tickets;
  _Atomic gint64 channel_balance; /* the sum of what was sent, less that of what was received */
  _Atomic guint64 n_cancelled;
  _Atomic guint64 n_deaths;
  _Atomic guint64 n_drops;
} Soak;

extern Soak soak;

/* Runs one operation, drawn from @rand, in the calling task. */
void soak_run_operation (GRand *rand);

void soak_register_jobs (void);
gboolean soak_serve_connection (WeftStream *stream, gpointer data, GError **error);
