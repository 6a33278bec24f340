/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-error-private.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "weft-body.h"
#include "weft-worker-private.h"

#define START_TIME (60 * G_TIME_SPAN_SECOND)
#define EXIT_TIME (2 * G_TIME_SPAN_SECOND)
#define PATIENCE 250000 /* µs that a read or a write blocks before it looks at the process */

struct _WeftWorker
{
  GSubprocess *process;
  pid_t pid;
  int fd;
  gint64 start_deadline; /* 0 once it has said that it is ready */
  atomic_bool interrupted;
  gboolean hung_up;
  gboolean unread; /* it hung up on data that it had not read */
  guint n_jobs;
  WeftMessageReader reader;
};

static gpointer
do_nothing (gpointer data)
{
  return NULL;
}

/* GLib aborts if it cannot start the thread on which it reaps children, the first time it needs it. */
static gboolean
check_room_for_thread (GError **error)
{
  static atomic_bool had_room;
  g_autoptr (GError) refusal = NULL;
  GThread *thread;

  if (had_room)
    return TRUE;

  thread = g_thread_try_new ("weft-trial", do_nothing, NULL, &refusal);
  if (thread == NULL)
    return weft_fail (error, WEFT_ERROR_NO_RESOURCES, "%s", refusal->message);

  g_thread_join (thread);

  had_room = TRUE;

  return TRUE;
}

/* Its own group keeps the terminal's Ctrl+C from it, and lets its children be killed with it. */
static void
set_up_child (gpointer parent)
{
  setpgid (0, 0);

#ifdef __linux__
  /* This covers the time before weft_run_worker() starts to watch the socket. */
  prctl (PR_SET_PDEATHSIG, SIGKILL);
  if (getppid () != GPOINTER_TO_INT (parent))
    _exit (EXIT_FAILURE);
#endif
}

/* Takes @fd. */
static GSubprocess *
launch (const char *const *argv, int fd, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autofree char *inode = NULL;
  struct stat info = { 0 };

  fstat (fd, &info);
  inode = g_strdup_printf ("%ju", (uintmax_t) info.st_ino);
  g_subprocess_launcher_take_fd (launcher, fd, WEFT_WORKER_FD);
  g_subprocess_launcher_setenv (launcher, WEFT_WORKER_VARIABLE, inode, TRUE);
  g_subprocess_launcher_set_child_setup (launcher, set_up_child, GINT_TO_POINTER (getpid ()), NULL);

  return check_room_for_thread (error) ? g_subprocess_launcher_spawnv (launcher, argv, error)
                                       : NULL;
}

static gboolean
has_exited (WeftWorker *self)
{
  return g_subprocess_get_identifier (self->process) == NULL;
}

/* g_subprocess_wait() opens a descriptor, and aborts the program if there is none to be had. */
static void
wait_for_exit (WeftWorker *self, gint64 deadline)
{
  for (gulong pause = 100; !has_exited (self) && g_get_monotonic_time () < deadline; pause *= 2)
    g_usleep (pause = MIN (pause, 10000));
}

/* With @died_busy, what the worker has started is killed even if it is gone itself. */
static void
stop (WeftWorker *self, GTimeSpan grace, gboolean died_busy)
{
  if (self->fd < 0)
    return;

  shutdown (self->fd, SHUT_RDWR);
  close (self->fd);
  self->fd = -1;
  wait_for_exit (self, g_get_monotonic_time () + grace);

  /* The number of a worker that died while it was idle may belong to another process by now. */
  if (self->pid > 0 && (died_busy || !has_exited (self)))
    kill (-self->pid, SIGKILL);

  g_subprocess_force_exit (self->process);
  wait_for_exit (self, G_MAXINT64);
}

/* Returns whether a read or a write that failed with @code, 0 at the end, is to be tried again. */
static gboolean
should_retry (WeftWorker *self, int code, GError **error)
{
  /* A process that the worker started may keep the socket open after the worker is dead. */
  if (code != EINTR && (code != EAGAIN || has_exited (self)))
    {
      self->hung_up = TRUE;
      self->unread = code == EPIPE || code == ECONNRESET;
      return weft_fail (error, WEFT_ERROR_WORKER_DIED, "%s", g_strerror (code));
    }

  if (self->start_deadline != 0 && g_get_monotonic_time () > self->start_deadline)
    return weft_fail (error, WEFT_ERROR_PROTOCOL,
                      _ ("The worker process has not called weft_run_worker() in time"));

  return TRUE;
}

static gssize
read_socket (gpointer data, char *buffer, gsize size, GError **error)
{
  WeftWorker *self = data;
  gssize count;

  while ((count = recv (self->fd, buffer, size, 0)) <= 0)
    if (!should_retry (self, count < 0 ? errno : 0, error))
      return -1;

  return count;
}

static gboolean
fail_out_of_turn (GError **error)
{
  return weft_fail (error, WEFT_ERROR_PROTOCOL,
                    _ ("The worker process sent a message out of turn"));
}

static gboolean
wait_until_ready (WeftWorker *self, GError **error)
{
  WeftMessage message;

  if (self->start_deadline == 0)
    return TRUE;

  if (!weft_message_read (&self->reader, &message, error))
    return FALSE;

  g_variant_unref (message.value);
  self->start_deadline = 0;

  return message.kind == WEFT_MESSAGE_READY || fail_out_of_turn (error);
}

/* Fails only if the worker does; the job's own failure is a @reply. */
static gboolean
exchange (
    WeftWorker *self, const char *name, GVariant *argument, WeftMessage *reply, GError **error)
{
  gsize sent = 0;
  int code;

  if (!wait_until_ready (self, error))
    return FALSE;

  while ((code = weft_message_send (self->fd, WEFT_MESSAGE_JOB, name, argument, &sent)) != 0)
    if (!should_retry (self, code, error))
      return FALSE;

  while (weft_message_read (&self->reader, reply, error))
    {
      g_autoptr (GVariant) value = NULL;

      if (reply->kind == WEFT_MESSAGE_RESULT || reply->kind == WEFT_MESSAGE_ERROR)
        return TRUE;

      value = reply->value;
      if (reply->kind != WEFT_MESSAGE_PROGRESS)
        return fail_out_of_turn (error);

      weft_report_progress (g_variant_get_double (value));
    }

  return FALSE;
}

static void
interrupt (GCancellable *cancellable, WeftWorker *self)
{
  self->interrupted = TRUE;
  shutdown (self->fd, SHUT_RDWR);
}

static void
explain_death (WeftWorker *self, const char *name, GError **error)
{
  g_autofree char *how = NULL;

  if (g_subprocess_get_if_signaled (self->process))
    how =
        g_strdup_printf (_ ("killed by signal %d (%s)"), g_subprocess_get_term_sig (self->process),
                         g_strsignal (g_subprocess_get_term_sig (self->process)));
  else
    how = g_strdup_printf (_ ("exit status %d"), g_subprocess_get_exit_status (self->process));

  if (self->start_deadline != 0)
    weft_fail (error, WEFT_ERROR_WORKER_DIED,
               _ ("The worker process ended before it called weft_run_worker(): %s"), how);
  else
    weft_fail (error, WEFT_ERROR_WORKER_DIED,
               _ ("The worker process ended during the job “%s”: %s"), name, how);
}

WeftWorker *
weft_worker_start (const char *const *argv, GError **error)
{
  const struct timeval patience = { .tv_usec = PATIENCE };
  g_autoptr (GError) failure = NULL;
  GSubprocess *process = NULL;
  const char *identifier;
  WeftWorker *self;
  int fds[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) < 0)
    weft_fail (&failure, WEFT_ERROR_NO_RESOURCES, "%s", g_strerror (errno));
  else if ((process = launch (argv, fds[1], &failure)) == NULL)
    close (fds[0]);

  if (process == NULL)
    {
      /* GLib reports a lack of descriptors as a file error. */
      if (failure->domain != G_SPAWN_ERROR || failure->code == G_SPAWN_ERROR_FORK ||
          failure->code == G_SPAWN_ERROR_MFILE || failure->code == G_SPAWN_ERROR_FAILED)
        weft_fail (error, WEFT_ERROR_NO_RESOURCES, _ ("No worker process could be started: %s"),
                   failure->message);
      else
        weft_fail_with_copy (error, failure);

      return NULL;
    }

  setsockopt (fds[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt (fds[0], SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  identifier = g_subprocess_get_identifier (process);

  self = g_new0 (WeftWorker, 1);
  self->process = process;
  self->pid = identifier != NULL ? (pid_t) g_ascii_strtoll (identifier, NULL, 10) : 0;
  self->fd = fds[0];
  self->start_deadline = g_get_monotonic_time () + START_TIME;
  self->reader.read = read_socket;
  self->reader.data = self;

  return self;
}

GVariant *
weft_worker_call (WeftWorker *self, const char *name, GVariant *argument, GError **error)
{
  GCancellable *cancellable = weft_get_cancellable ();
  gulong handler = g_cancellable_connect (cancellable, G_CALLBACK (interrupt), self, NULL);
  g_autoptr (GError) failure = NULL;
  WeftMessage reply;
  gboolean answered = exchange (self, name, argument, &reply, &failure);

  g_cancellable_disconnect (cancellable, handler);
  self->n_jobs++;

  /* What follows a reply would be taken for the reply to the next job. */
  if (!answered || self->interrupted || self->reader.start < self->reader.end)
    stop (self, self->hung_up && !self->interrupted ? EXIT_TIME : 0, !self->unread);

  if (answered && reply.kind == WEFT_MESSAGE_RESULT)
    return reply.value;

  if (answered)
    {
      g_propagate_error (error, weft_message_unpack_error (reply.value));
      g_variant_unref (reply.value);
    }
  else if (self->interrupted)
    weft_fail_cancelled (error);
  else if (self->hung_up)
    explain_death (self, name, error);
  else
    weft_fail_with_copy (error, failure);

  return NULL;
}

gboolean
weft_worker_is_usable (WeftWorker *self)
{
  return self->fd >= 0;
}

gboolean
weft_worker_died_idle (WeftWorker *self)
{
  return self->unread && !self->interrupted && self->n_jobs > 1;
}

void
weft_worker_free (WeftWorker *self)
{
  stop (self, EXIT_TIME, FALSE);
  g_object_unref (self->process);
  g_free (self);
}
