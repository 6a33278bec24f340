/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-error-private.h"

#include <sys/resource.h>
#include <unistd.h>

#include "weft-crew-private.h"

/* Waking a thread costs as much as running dozens of short jobs, so only one is ever on its way to
 * the queue; if it leaves jobs behind, it calls the next. While those at work get through jobs
 * quickly it stands by instead, since another thread would only contend for the lock. */
#define STANDBY_TIME 500 /* µs */
#define MIN_SAMPLE 8     /* jobs */
#define TINY_JOB 2       /* µs; not worth a second thread */
#define SHORT_JOB 25     /* µs; not worth more threads than processors */

#define NICENESS 10

/* A seat outlives its thread, so that its condition can be signalled outside the lock. */
typedef struct
{
  WeftLink link;
  WeftCrew *crew;
  GCond cond;
  WeftJob *job;
  gboolean taken;
  gboolean called;
} Seat;

static gpointer work (gpointer data);

static Seat *
find_free_seat (WeftCrew *self)
{
  Seat *seat;

  for (guint i = 0; i < self->seats->len; i++)
    {
      seat = self->seats->pdata[i];
      if (!seat->taken)
        return seat;
    }

  seat = g_new0 (Seat, 1);
  seat->crew = self;
  g_cond_init (&seat->cond);
  g_ptr_array_add (self->seats, seat);

  return seat;
}

static void
seat_free (gpointer data)
{
  Seat *seat = data;

  g_cond_clear (&seat->cond);
  g_free (seat);
}

static void
start_thread (WeftCrew *self, GError **error)
{
  Seat *seat = find_free_seat (self);
  GThread *thread = g_thread_try_new ("weft-worker", work, seat, error);

  if (thread == NULL)
    return;

  /* The thread begins by taking the lock, so it is not too late for these. */
  g_atomic_rc_box_acquire (self);
  seat->taken = seat->called = self->calling = TRUE;
  self->n_workers++;
  self->n_threads++;
  g_thread_unref (thread);
}

/* Sees to it that a thread comes for the queue, and releases the lock. Failing to start one is an
 * error only if there is no other: then the queue holds just the job that is being pushed. */
static gboolean
call_and_unlock (WeftCrew *self, GError **error)
{
  g_autoptr (GError) refusal = NULL;
  Seat *seat = NULL;

  if (!self->calling && !weft_list_is_empty (&self->queue) && self->n_busy < self->max_workers)
    {
      if (!weft_list_is_empty (&self->idle))
        {
          seat = weft_container_of (self->idle.tail, Seat, link);
          weft_list_remove (&self->idle, &seat->link);
          seat->called = self->calling = TRUE;
        }
      else if (self->n_workers < self->max_workers)
        start_thread (self, self->n_workers == 0 ? &refusal : NULL);
    }

  if (G_UNLIKELY (refusal != NULL))
    weft_list_pop (&self->queue);

  g_mutex_unlock (&self->lock);
  if (seat != NULL)
    g_cond_signal (&seat->cond);

  return refusal == NULL ||
         weft_fail (error, WEFT_ERROR_NO_RESOURCES,
                    _ ("No thread could be started for the job: %s"), refusal->message);
}

static void
rouse_idle (WeftCrew *self)
{
  weft_list_foreach (link, &self->idle)
    g_cond_signal (&weft_container_of (link, Seat, link)->cond);
}

static gboolean
others_keep_up (WeftCrew *self)
{
  GTimeSpan limit = self->n_busy < self->n_processors ? TINY_JOB : SHORT_JOB;
  gint64 now = g_get_monotonic_time ();
  gboolean quick = self->n_busy > 0 && self->n_taken >= MIN_SAMPLE &&
                   (now - self->counted_from) * self->n_busy < limit * self->n_taken;

  self->counted_from = now;
  self->n_taken = 0;

  return quick;
}

static void
deliver_and_unlock (WeftCrew *self)
{
  WeftJob *jobs[WEFT_CREW_BATCH];
  guint count = self->n_finished;

  for (guint i = 0; i < count; i++)
    jobs[i] = self->finished[i];

  self->n_finished = 0;
  g_mutex_unlock (&self->lock);

  for (guint i = 0; i < count; i++)
    weft_job_deliver (jobs[i]);
}

static void
stand_by (WeftCrew *self, Seat *seat)
{
  /* With every processor taken, only a whole period can show that the jobs are waiting, not working.
   * Once one has, threads join as fast as they can be called. */
  gboolean doubtful = self->n_busy >= self->n_processors && !self->blocked;

  self->standing_by = TRUE;
  while (!weft_list_is_empty (&self->queue) && (others_keep_up (self) || doubtful))
    {
      self->blocked = doubtful = FALSE;
      g_cond_wait_until (&seat->cond, &self->lock, self->counted_from + STANDBY_TIME);

      /* Nothing is held back from here until the next wait, so none is left when this ends. */
      self->standing_by = FALSE;
      deliver_and_unlock (self);
      g_mutex_lock (&self->lock);
      self->standing_by = TRUE;
    }

  if (!weft_list_is_empty (&self->queue))
    self->blocked = self->n_busy >= self->n_processors;

  seat->called = self->calling = self->standing_by = FALSE;
}

static gboolean
is_surplus (WeftCrew *self)
{
  return self->n_workers > self->max_workers;
}

/* Takes the next job, or else joins the idle. */
static WeftJob *
take_job (WeftCrew *self, Seat *seat)
{
  WeftLink *link;

  while (self->n_busy < self->max_workers && (link = weft_list_pop (&self->queue)) != NULL)
    {
      WeftJob *job = weft_container_of (link, WeftJob, link);

      if (G_LIKELY (weft_job_claim (job)))
        {
          self->n_taken++;
          self->n_busy++;
          return seat->job = job;
        }
    }

  weft_list_append (&self->idle, &seat->link);

  return NULL;
}

/* Returns FALSE if the thread is to end. */
static gboolean
wait_for_call (WeftCrew *self, Seat *seat)
{
  gint64 since = seat->called ? 0 : g_get_monotonic_time ();

  while (!seat->called && !self->closed && !is_surplus (self))
    {
      gint64 deadline = weft_clock_add (since, self->idle_timeout);

      if (deadline == WEFT_FOREVER)
        g_cond_wait (&seat->cond, &self->lock);
      else if (!g_cond_wait_until (&seat->cond, &self->lock, deadline))
        break;
    }

  if (!seat->called)
    weft_list_remove (&self->idle, &seat->link);

  return seat->called;
}

/* Called and left with the lock held, and leaves the seat among the idle or called again. */
static void
run_jobs (WeftCrew *self, Seat *seat, gpointer *slot)
{
  WeftJob *job = take_job (self, seat);

  if (job == NULL)
    return;

  call_and_unlock (self, NULL);

  while (job != NULL)
    {
      if (self->funcs != NULL)
        self->funcs->execute (job, slot, self->data);
      else
        weft_job_execute (job, job->func, job->data);

      /* The seat is free before the loop hears of the result, so that a job submitted in answer
       * goes to this thread and not to a new one. */
      g_mutex_lock (&self->lock);
      seat->job = NULL;
      self->n_busy--;
      self->finished[self->n_finished++] = job;
      job = take_job (self, seat);

      /* Waking the loop costs as much as a short job, so results go in batches. Should the next job
       * block, the thread that stands by delivers them. */
      if (job != NULL && self->standing_by && self->n_finished < WEFT_CREW_BATCH)
        g_mutex_unlock (&self->lock);
      else
        deliver_and_unlock (self);
    }

  g_mutex_lock (&self->lock);
}

static void
settle_closings (GSList *closings)
{
  for (GSList *link = closings; link != NULL; link = link->next)
    weft_future_set_result (link->data, NULL);

  g_slist_free_full (closings, g_object_unref);
}

/* With every core busy, the thread that draws would otherwise wait its turn for each event. Only
 * on Linux is a nice value the thread's own. */
static void
give_way (void)
{
#ifdef __linux__
  setpriority (PRIO_PROCESS, 0, getpriority (PRIO_PROCESS, getpid ()) + NICENESS);
#endif
}

static gpointer
work (gpointer data)
{
  Seat *seat = data;
  WeftCrew *self = seat->crew;
  gpointer slot = NULL;
  GSList *closings;

  if (self->gives_way)
    give_way ();

  g_mutex_lock (&self->lock);
  while (wait_for_call (self, seat))
    {
      stand_by (self, seat);
      run_jobs (self, seat, &slot);
    }
  self->n_workers--;
  seat->taken = FALSE;
  g_mutex_unlock (&self->lock);

  if (slot != NULL)
    self->funcs->clear_slot (slot);

  g_mutex_lock (&self->lock);
  closings = --self->n_threads == 0 ? g_steal_pointer (&self->closings) : NULL;
  g_mutex_unlock (&self->lock);

  settle_closings (closings);
  weft_crew_unref (self);

  return NULL;
}

static void
crew_clear (gpointer data)
{
  WeftCrew *self = data;

  if (self->funcs != NULL)
    self->funcs->free_data (self->data);

  g_ptr_array_unref (self->seats);
  g_mutex_clear (&self->lock);
}

WeftCrew *
weft_crew_new (void)
{
  WeftCrew *self = g_atomic_rc_box_new0 (WeftCrew);

  g_mutex_init (&self->lock);
  self->seats = g_ptr_array_new_with_free_func (seat_free);
  self->max_workers = self->n_processors = g_get_num_processors ();
  self->idle_timeout = WEFT_CREW_IDLE_TIMEOUT;

  return self;
}

void
weft_crew_unref (WeftCrew *self)
{
  g_atomic_rc_box_release_full (self, crew_clear);
}

gboolean
weft_crew_push (WeftCrew *self, WeftJob *job, GError **error)
{
  g_mutex_lock (&self->lock);

  if (G_UNLIKELY (self->closed))
    {
      g_mutex_unlock (&self->lock);
      return weft_fail (error, WEFT_ERROR_CLOSED, _ ("The executor has been shut down"));
    }

  /* A loop that is closing on another thread may have withdrawn the job already. */
  if (G_LIKELY (job->state == WEFT_JOB_QUEUED))
    weft_list_append (&self->queue, &job->link);

  return call_and_unlock (self, error);
}

void
weft_crew_withdraw (WeftCrew *self, WeftJob *job)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (weft_list_holds (&self->queue, &job->link))
    weft_list_remove (&self->queue, &job->link);
}

GPtrArray *
weft_crew_list_jobs (WeftCrew *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GPtrArray *jobs = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < self->seats->len; i++)
    {
      Seat *seat = self->seats->pdata[i];

      if (seat->job != NULL)
        g_ptr_array_add (jobs, g_object_ref (seat->job));
    }

  weft_list_foreach (link, &self->queue)
    g_ptr_array_add (jobs, g_object_ref (weft_container_of (link, WeftJob, link)));

  return jobs;
}

void
weft_crew_apply_limits (WeftCrew *self)
{
  g_mutex_lock (&self->lock);
  rouse_idle (self);
  call_and_unlock (self, NULL);
}

void
weft_crew_close (WeftCrew *self, WeftFuture *closed)
{
  GSList *closings;

  g_mutex_lock (&self->lock);
  self->closed = TRUE;
  if (closed != NULL)
    self->closings = g_slist_append (self->closings, g_object_ref (closed));
  closings = self->n_threads == 0 ? g_steal_pointer (&self->closings) : NULL;
  rouse_idle (self);
  g_mutex_unlock (&self->lock);

  settle_closings (closings);
}
