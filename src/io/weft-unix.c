/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-unix.h"

#include <errno.h>
#include <glib-unix.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "weft-io-private.h"
#include "weft-unix-private.h"

/* How often a child is asked after where it cannot be waited for, in milliseconds. */
#define CHILD_POLL_INTERVAL 20

typedef struct
{
  WeftWaiter waiter;
  WeftWatch watch;
  GSource *source;
  gboolean committed;
  int subject; /* the signal or the process */
  int outcome; /* the conditions or the wait status */
  gboolean owns_fd;
  GError *error;
} UnixWait;

static gboolean
commit (gpointer data)
{
  UnixWait *wait = data;

  wait->committed = TRUE;
  weft_waiter_wake (&wait->waiter);

  return G_SOURCE_REMOVE;
}

static gboolean
wait_abort (WeftWaiter *waiter)
{
  UnixWait *wait = (UnixWait *) waiter;

  if (wait->committed)
    return FALSE;

  if (wait->source != NULL)
    g_source_destroy (wait->source);
  else
    weft_poller_remove (waiter->loop->poller, &wait->watch);

  return TRUE;
}

static void
wait_clear (WeftWaiter *waiter)
{
  UnixWait *wait = (UnixWait *) waiter;

  if (wait->owns_fd)
    close (wait->watch.fd);
  weft_clear_source (&wait->source);
  g_clear_error (&wait->error);
}

static void
on_fd_ready (WeftWatch *watch, GIOCondition ready)
{
  UnixWait *wait = weft_container_of (watch, UnixWait, watch);

  if (ready & G_IO_NVAL)
    g_set_error (&wait->error, G_IO_ERROR, G_IO_ERROR_CLOSED,
                 _ ("Descriptor %d was closed during the wait"), watch->fd);

  wait->outcome = ready;
  commit (wait);
}

static gboolean
fd_begin (WeftWaiter *waiter)
{
  UnixWait *wait = (UnixWait *) waiter;

  if (wait->watch.events == 0 ||
      (wait->watch.events & ~(G_IO_IN | G_IO_OUT | G_IO_PRI | G_IO_HUP | G_IO_ERR)))
    {
      g_set_error_literal (&wait->error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                           _ ("A descriptor cannot be awaited for these conditions"));
      return TRUE;
    }

  wait->watch.fire = on_fd_ready;
  return !weft_poller_add (waiter->loop->poller, &wait->watch, &wait->error);
}

static gboolean
fd_finish (WeftWaiter *waiter, GValue *result, GError **error)
{
  UnixWait *wait = (UnixWait *) waiter;

  if (!weft_pass_error (&wait->error, error))
    return FALSE;

  g_value_set_flags (g_value_init (result, G_TYPE_IO_CONDITION), wait->outcome);
  return TRUE;
}

static const WeftWaiterFuncs fd_funcs = {
  .name = N_ ("a descriptor"),
  .begin = fd_begin,
  .abort = wait_abort,
  .finish = fd_finish,
  .clear = wait_clear,
};

GSource *
weft_unix_signal_source_new (int signum, GError **error)
{
  static const int supported[] = { SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH };

  for (guint i = 0; i < G_N_ELEMENTS (supported); i++)
    {
      if (supported[i] == signum)
        return g_unix_signal_source_new (signum);
    }

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, _ ("Unix signal %d cannot be awaited"),
               signum);
  return NULL;
}

static gboolean
signal_begin (WeftWaiter *waiter)
{
  UnixWait *wait = (UnixWait *) waiter;

  wait->source = weft_unix_signal_source_new (wait->subject, &wait->error);
  if (wait->source == NULL)
    return TRUE;

  weft_attach_source (waiter->loop, wait->source, commit, wait);
  return FALSE;
}

static gboolean
signal_finish (WeftWaiter *waiter, GValue *result, GError **error)
{
  return weft_pass_error (&((UnixWait *) waiter)->error, error);
}

static const WeftWaiterFuncs signal_funcs = {
  .name = N_ ("a Unix signal"),
  .begin = signal_begin,
  .abort = wait_abort,
  .finish = signal_finish,
  .clear = wait_clear,
  .any_thread = TRUE,
};

/* Returns whether the wait is over. A child is reaped only here, in the step that commits, so a
 * cancelled wait never loses its status; GLib's child watch reaps some time before it reports. */
static gboolean
reap (UnixWait *wait)
{
  pid_t reaped = waitpid (wait->subject, &wait->outcome, WNOHANG);

  if (reaped < 0)
    g_set_error (&wait->error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("Process %d is not a child of this one, or has been reaped"), wait->subject);

  return reaped != 0;
}

static gboolean
poll_child (gpointer wait)
{
  return reap (wait) ? commit (wait) : G_SOURCE_CONTINUE;
}

static void
start_polling_child (UnixWait *wait)
{
  wait->source = g_timeout_source_new (CHILD_POLL_INTERVAL);
  weft_attach_source (wait->waiter.loop, wait->source, poll_child, wait);
}

static void
on_child_ready (WeftWatch *watch, GIOCondition ready)
{
  UnixWait *wait = weft_container_of (watch, UnixWait, watch);

  /* A debugger sees the exit of a child that it traces before the parent can. */
  if (poll_child (wait) == G_SOURCE_CONTINUE)
    start_polling_child (wait);
}

static gboolean
child_begin (WeftWaiter *waiter)
{
  UnixWait *wait = (UnixWait *) waiter;

  if (reap (wait))
    return TRUE;

#ifdef SYS_pidfd_open
  wait->watch.fd = syscall (SYS_pidfd_open, wait->subject, 0);
  wait->owns_fd = wait->watch.fd >= 0;
#endif
  wait->watch.events = G_IO_IN;
  wait->watch.fire = on_child_ready;

  /* Also with no descriptor to spare, since the child would otherwise stay a zombie. */
  if (!wait->owns_fd || !weft_poller_add (waiter->loop->poller, &wait->watch, NULL))
    start_polling_child (wait);

  return FALSE;
}

static gboolean
child_finish (WeftWaiter *waiter, GValue *result, GError **error)
{
  UnixWait *wait = (UnixWait *) waiter;

  if (!weft_pass_error (&wait->error, error))
    return FALSE;

  g_value_set_int (g_value_init (result, G_TYPE_INT), wait->outcome);
  return TRUE;
}

static const WeftWaiterFuncs child_funcs = {
  .name = N_ ("a child process"),
  .begin = child_begin,
  .abort = wait_abort,
  .finish = child_finish,
  .clear = wait_clear,
};

/**
 * weft_wait_fd: (skip)
 * @fd: a descriptor
 * @events: what to wait for
 * @ready: (out) (optional): return location for what the descriptor is ready for
 * @error: return location for an error
 *
 * The form of [func@Weft.wait_fd_future] that suspends the task. Call it from a
 * fiber. Cancellation ends the wait.
 *
 * Returns: `TRUE` if the descriptor is ready
 */
gboolean
weft_wait_fd (int fd, GIOCondition events, GIOCondition *ready, GError **error)
{
  UnixWait wait = { .watch = { .fd = fd, .events = events } };
  GValue result = G_VALUE_INIT;
  gboolean ok = weft_waiter_run (&wait.waiter, &fd_funcs, &result, error);

  if (ready != NULL)
    *ready = ok ? wait.outcome : 0;

  return ok;
}

/**
 * weft_wait_fd_future:
 * @fd: a descriptor
 * @events: what to wait for
 *
 * Waits until a descriptor is ready. A hang-up or an error ends every wait, as
 * `G_IO_HUP` or `G_IO_ERR`, and a regular file is always ready. Any number of
 * waits may be on one descriptor. If it is closed meanwhile, they fail shortly
 * after with `G_IO_ERROR_CLOSED`.
 *
 * Any thread may call this. Cancelling the future ends the wait.
 *
 * Returns: (transfer full): a future for the `GIOCondition` that holds
 */
WeftFuture *
weft_wait_fd_future (int fd, GIOCondition events)
{
  UnixWait wait = { .watch = { .fd = fd, .events = events } };

  return weft_waiter_start (&wait.waiter, sizeof wait, &fd_funcs);
}

/**
 * weft_wait_unix_signal: (skip)
 * @signum: a signal
 * @error: return location for an error
 *
 * The form of [func@Weft.wait_unix_signal_future] that suspends the task. Call
 * it from a fiber. Cancellation ends the wait.
 *
 * Returns: `TRUE` if the signal arrived
 */
gboolean
weft_wait_unix_signal (int signum, GError **error)
{
  UnixWait wait = { .subject = signum };

  return weft_waiter_run (&wait.waiter, &signal_funcs, NULL, error);
}

/**
 * weft_wait_unix_signal_future:
 * @signum: `SIGHUP`, `SIGINT`, `SIGTERM`, `SIGUSR1`, `SIGUSR2` or `SIGWINCH`
 *
 * Waits until the process gets a signal. It is caught from when this returns
 * until the wait ends, and then has its default action again, unless something
 * else is watching it. [func@Weft.unix_signal_channel_new] leaves no such gap.
 *
 * For any other signal the future fails with `G_IO_ERROR_NOT_SUPPORTED`. Any
 * thread may call this. Cancelling the future ends the wait.
 *
 * Returns: (transfer full): a future with no value
 */
WeftFuture *
weft_wait_unix_signal_future (int signum)
{
  UnixWait wait = { .subject = signum };

  return weft_waiter_start (&wait.waiter, sizeof wait, &signal_funcs);
}

/**
 * weft_wait_child: (skip)
 * @pid: a child process
 * @wait_status: (out) (optional): return location for its wait status
 * @error: return location for an error
 *
 * The form of [func@Weft.wait_child_future] that suspends the task. Call it from
 * a fiber. Cancellation leaves the child running and unreaped.
 *
 * Returns: `TRUE` if the child has ended, with whatever status
 */
gboolean
weft_wait_child (GPid pid, int *wait_status, GError **error)
{
  UnixWait wait = { .subject = pid };
  GValue result = G_VALUE_INIT;

  g_return_val_if_fail (pid > 0, FALSE);

  if (!weft_waiter_run (&wait.waiter, &child_funcs, &result, error))
    return FALSE;

  if (wait_status != NULL)
    *wait_status = wait.outcome;

  return TRUE;
}

/**
 * weft_wait_child_future:
 * @pid: a child process that nothing else reaps, such as one spawned with
 *   `G_SPAWN_DO_NOT_REAP_CHILD`; not that of a `GSubprocess`
 *
 * Waits until a child process ends, and reaps it. The future fails with
 * `G_IO_ERROR_NOT_FOUND` if there is no such child.
 *
 * Any thread may call this. Cancelling the future leaves the child running and
 * unreaped, so that it can be waited for again.
 *
 * Returns: (transfer full): a future for the wait status, an `int` that
 *   g_spawn_check_wait_status() reads
 */
WeftFuture *
weft_wait_child_future (GPid pid)
{
  UnixWait wait = { .subject = pid };

  g_return_val_if_fail (pid > 0, NULL);

  return weft_waiter_start (&wait.waiter, sizeof wait, &child_funcs);
}
