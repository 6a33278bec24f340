/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What runs inside a worker process. */

#include "weft-error-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "weft-job-private.h"
#include "weft-process-pool.h"
#include "weft-worker-private.h"

#define PROGRESS_INTERVAL (5 * G_TIME_SPAN_MILLISECOND)

/* Jobs run on the caller's thread, as an interpreter needs. A second thread, with a loop of its
 * own, sends their progress and notices when the pool is gone. */
typedef struct
{
  GMainContext *context;
  WeftLoop *loop;
  GMutex lock; /* also keeps two messages from mixing */
  WeftFuture *job;
  gboolean hung_up;
} Service;

static atomic_bool has_served;

static gboolean
send_message (WeftMessageKind kind, GVariant *value)
{
  g_autoptr (GVariant) held = g_variant_ref_sink (value);
  gsize sent = 0;

  return weft_message_send (WEFT_WORKER_FD, kind, "", held, &sent) == 0;
}

static gssize
read_socket (gpointer data, char *buffer, gsize size, GError **error)
{
  gssize count;

  do
    count = recv (WEFT_WORKER_FD, buffer, size, 0);
  while (count < 0 && errno == EINTR);

  if (count > 0)
    return count;

  weft_fail (error, WEFT_ERROR_CLOSED, _ ("The executor has been shut down"));

  return -1;
}

static gboolean
on_hang_up (int fd, GIOCondition condition, gpointer data)
{
  Service *service = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&service->lock);

  /* Behind a wrapper the group is not this process's own, and may be anyone's. */
  if (service->job != NULL)
    kill (getpgrp () == getpid () ? 0 : getpid (), SIGKILL);

  service->hung_up = TRUE;

  return G_SOURCE_REMOVE;
}

static void
on_progress (WeftFuture *job, GParamSpec *pspec, Service *service)
{
  g_mutex_lock (&service->lock);
  if (service->job == job)
    send_message (WEFT_MESSAGE_PROGRESS, g_variant_new_double (weft_future_get_progress (job)));
  g_mutex_unlock (&service->lock);

  /* Reports that come meanwhile merge into one. */
  g_usleep (PROGRESS_INTERVAL);
}

static gpointer
watch (gpointer data)
{
  Service *service = data;

  while (!service->hung_up)
    g_main_context_iteration (service->context, TRUE);

  return NULL;
}

static GCancellable *
get_no_cancellable (WeftFuture *job)
{
  return NULL;
}

static gboolean
run_request (gpointer data, GError **error)
{
  WeftMessage *request = data;

  return weft_registry_run (request->name, request->value, error);
}

/* Returns whether the pool is still there. */
static gboolean
set_job (Service *service, WeftFuture *job)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&service->lock);

  service->job = job;

  return !service->hung_up;
}

static void
serve (Service *service, WeftMessage *request)
{
  g_autoptr (WeftFuture) job = weft_future_alloc (WEFT_TYPE_FUTURE, WEFT_SPARE_NONE, service->loop);
  GValue *result = &weft_future_get_private (job)->value;
  g_autoptr (GError) error = NULL;

  g_signal_connect (job, "notify::progress", G_CALLBACK (on_progress), service);
  if (!set_job (service, job))
    return;

  error = weft_body_run (job, get_no_cancellable, run_request, request);
  set_job (service, NULL);

  /* What the job has printed must not be lost if the worker is killed during a later one. */
  fflush (stdout);

  if (error == NULL && weft_message_check ("", g_value_get_variant (result), &error))
    send_message (WEFT_MESSAGE_RESULT, g_value_get_variant (result));
  else
    send_message (WEFT_MESSAGE_ERROR, weft_message_pack_error (error));

  /* Finalizing the future would wake the other thread to do this. */
  g_value_unset (result);
}

static void
serve_all (Service *service, GError **error)
{
  WeftMessageReader reader = { .read = read_socket };
  WeftMessage request;

  send_message (WEFT_MESSAGE_READY, g_variant_new ("()"));

  while (weft_message_read (&reader, &request, error))
    {
      serve (service, &request);
      g_variant_unref (request.value);
    }
}

gboolean
weft_worker_is_awaited (void)
{
  return !has_served && weft_is_worker ();
}

/**
 * weft_is_worker:
 *
 * Checks whether a [class@Weft.ProcessPool] started this process. A program that
 * is its own worker asks first thing in `main()`. Any thread may call it.
 *
 * Returns: whether the program should call [func@Weft.run_worker]
 */
gboolean
weft_is_worker (void)
{
  const char *inode = g_getenv (WEFT_WORKER_VARIABLE);
  struct stat info;

  return inode != NULL && fstat (WEFT_WORKER_FD, &info) == 0 && S_ISSOCK (info.st_mode) &&
         info.st_ino == g_ascii_strtoull (inode, NULL, 10);
}

/**
 * weft_run_worker:
 *
 * Runs the jobs that the pool sends, one at a time on the calling thread, until
 * the pool has no more use for this worker. Register them first, with
 * [func@Weft.register_job]. Call it once, outside any task.
 *
 * If the pool goes away during a job, the process is killed.
 *
 * Returns: the status to exit with; a failure has been explained on standard error
 */
int
weft_run_worker (void)
{
  g_autoptr (GMainContext) context = NULL;
  g_autoptr (GSource) hang_up = NULL;
  g_autoptr (GError) error = NULL;
  Service service = { 0 };
  GThread *watcher;

  if (!weft_is_worker () || atomic_exchange (&has_served, TRUE))
    {
      g_printerr ("%s\n", _ ("This program is a worker, which only a process pool can start"));
      return EXIT_FAILURE;
    }

  fcntl (WEFT_WORKER_FD, F_SETFD, FD_CLOEXEC);
  g_mutex_init (&service.lock);
  service.context = context = g_main_context_new ();
  service.loop = weft_loop_get_for_context (context);
  hang_up = g_unix_fd_source_new (WEFT_WORKER_FD, G_IO_HUP);
  g_source_set_callback (hang_up, G_SOURCE_FUNC (on_hang_up), &service, NULL);
  g_source_attach (hang_up, context);

  watcher = g_thread_try_new ("weft-watcher", watch, &service, &error);
  if (watcher != NULL)
    {
      serve_all (&service, &error);
      shutdown (WEFT_WORKER_FD, SHUT_RDWR);
      g_thread_join (watcher);
    }

  set_job (&service, NULL);
  weft_loop_close (service.loop, WEFT_FOREVER, NULL);
  g_mutex_clear (&service.lock);

  if (g_error_matches (error, WEFT_ERROR, WEFT_ERROR_CLOSED))
    return EXIT_SUCCESS;

  g_printerr ("%s\n", error->message);

  return EXIT_FAILURE;
}
