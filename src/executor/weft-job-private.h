/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-executor.h"
#include "weft-future-private.h"

typedef enum
{
  WEFT_JOB_QUEUED,
  WEFT_JOB_RUNNING,
  WEFT_JOB_WITHDRAWN,
  WEFT_JOB_FINISHED,
} WeftJobState;

struct _WeftJob
{
  WeftFuture parent_instance;

  WeftLink link; /* for its executor's queue */
  WeftWork work; /* its way back to the loop */
  atomic_int state;
  WeftExecutor *executor;
  WeftFunc func;
  gpointer data;
  GDestroyNotify notify;
  GVariant *argument; /* of a named job */
  GError *error;
  GCancellable *_Atomic cancellable; /* made when the body asks for it */
};

/* Both give a job of the current loop. The first keeps @name and @site, which are static. */
WeftJob *weft_job_new (
    WeftFunc func, gpointer data, GDestroyNotify notify, const char *name, const char *site);
WeftJob *weft_job_new_named (const char *name, GVariant *argument);

/* Takes a queued job for running or refusing it; FALSE if it has been withdrawn. */
static inline gboolean
weft_job_claim (WeftJob *self)
{
  int queued = WEFT_JOB_QUEUED;

  return atomic_compare_exchange_strong (&self->state, &queued, WEFT_JOB_RUNNING);
}

/* Runs @func as the body of a job that the caller has claimed. */
void weft_job_execute (WeftJob *self, WeftFunc func, gpointer data);

/* Hands a claimed job back to its loop. The job may be gone when this returns. */
void weft_job_deliver (WeftJob *self);

/* Releases what a job was given. */
void weft_job_discard (WeftJob *self);

/* Fails a queued job with @error, which it takes. */
void weft_job_refuse (WeftJob *self, GError *error);

/* Runs what is registered under @name, and makes its result that of the running body. */
gboolean weft_registry_run (const char *name, GVariant *argument, GError **error);
