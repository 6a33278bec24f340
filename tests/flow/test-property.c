/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Random trees of scopes, groups, deadlines, channels, locks, generators, failures and
 * cancellations on the virtual clock. A seed fixes a whole run. WEFT_TEST_SEEDS=FIRST:COUNT chooses
 * others than the usual ones. */

#include "test-items.h"

#define N_CHANNELS 3
#define N_PERMITS 2
#define MAX_DEPTH 6
#define MAX_ACTIONS 400
#define MAX_ITEMS (MAX_ACTIONS * 3)
#define PATIENCE 300

/* ThreadSanitizer is slow to set up each fiber. */
extern void __tsan_init (void)
    __attribute__ ((weak)); /* NOLINT(bugprone-reserved-identifier): its name */
#define USUAL_SEEDS (__tsan_init != NULL ? "1:20" : "1:300")

static struct
{
  guint seed;
  GRand *rand;
  GThread *thread;
  WeftChannel *channels[N_CHANNELS];
  WeftLock *lock;
  WeftSemaphore *semaphore;
  GPtrArray *tasks;  /* every one that has started */
  GPtrArray *scopes; /* those that are entered now */
  int n_actions;
  int n_bodies; /* whose data has not been released */
  int n_copies; /* of items */
  int lock_holders;
  int permit_holders;
  int n_items;
  int in_flight[MAX_ITEMS]; /* sends less receives */
  int n_failures;
  int heard[MAX_ACTIONS]; /* how often each failure was caught or reported */
} world;

/* Summed over the seeds, to show that the runs reach what they check. */
static struct
{
  guint received;
  guint timeouts;
  guint cancellations;
  guint reports;
} totals;

#define check(condition) ((condition) ? (void) 0 : fail_check (G_STRLOC ": " #condition))

static void
fail_check (const char *what)
{
  g_error ("%s does not hold; run again with WEFT_TEST_SEEDS=%u:1", what, world.seed);
}

/* An item is its number plus one, as a pointer whose copies are counted. */
typedef struct Item Item;

static Item *
item_copy (Item *item)
{
  world.n_copies++;
  return item;
}

static void
item_free (Item *item)
{
  check (g_thread_self () == world.thread && world.n_copies > 0);
  world.n_copies--;
}

static GType item_get_type (void);
G_DEFINE_BOXED_TYPE (Item, item, item_copy, item_free)

typedef struct
{
  int depth;
  int *siblings; /* on the stack of the block that must outlive it */
} Body;

typedef gboolean (*Action) (int depth, GError **error);

static gboolean run_actions (int depth, GError **error);

static int
roll (int sides)
{
  return g_rand_int_range (world.rand, 0, sides);
}

static gint64
now (void)
{
  return weft_loop_get_time (weft_loop_get_current ());
}

static WeftChannel *
any_channel (void)
{
  return world.channels[roll (N_CHANNELS)];
}

static void
make_item (GValue *value)
{
  g_value_set_boxed (g_value_init (value, item_get_type ()), GINT_TO_POINTER (++world.n_items));
}

static void
count_item (const GValue *value, int change)
{
  world.in_flight[GPOINTER_TO_INT (g_value_get_boxed (value)) - 1] += change;
  totals.received += change < 0;
}

static void
hear (const GError *error)
{
  if (error->domain == G_MARKUP_ERROR)
    world.heard[error->code]++;
  else
    check (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ||
           g_error_matches (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT));
}

static void
hear_report (WeftLoop *loop, WeftFuture *future, const GError *error, gpointer data)
{
  check (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED));
  totals.reports++;
  hear (error);
}

static Body *
body_new (int depth, int *siblings)
{
  Body body = { depth, siblings };

  ++*siblings;
  world.n_bodies++;
  return g_memdup2 (&body, sizeof body);
}

static void
body_free (gpointer data)
{
  g_autofree Body *body = data;

  check (g_thread_self () == world.thread && *body->siblings > 0);
  --*body->siblings;
  world.n_bodies--;
}

static gboolean
body_run (gpointer data, GError **error)
{
  g_ptr_array_add (world.tasks, g_object_ref (weft_task_get_current ()));
  return run_actions (((Body *) data)->depth, error);
}

static gboolean
body_generate (gpointer data, GError **error)
{
  g_auto (GValue) item = G_VALUE_INIT;

  make_item (&item);
  while (run_actions (((Body *) data)->depth, error))
    if (!weft_generator_yield (&item, NULL, error) || roll (4) == 0)
      break;

  return *error == NULL;
}

/* Awaits and drops @future. It is the future that says what happened: an await in a cancelled scope
 * fails even if the operation had committed. */
static gboolean
finish (WeftFuture *taken, GValue *result, GError **error)
{
  g_autoptr (WeftFuture) future = taken;
  const GValue *value;

  weft_await (future, NULL);
  check (weft_future_is_done (future));
  value = weft_future_get_result (future, error);
  if (result != NULL && *error == NULL)
    g_value_copy (value, g_value_init (result, G_VALUE_TYPE (value)));

  return *error == NULL;
}

static gboolean
do_sleep (int depth, GError **error)
{
  int duration = roll (8);
  gint64 end = now () + duration;

  if (weft_sleep (duration, error))
    {
      check (now () == end);
      return TRUE;
    }

  /* Cancellation sticks. */
  totals.cancellations++;
  check (!weft_yield (NULL));
  return FALSE;
}

static gboolean
do_send (int depth, GError **error)
{
  GValue items[3] = { G_VALUE_INIT };
  guint n_items = roll (2) ? 1 : 3;
  guint n_sent;

  for (guint i = 0; i < n_items; i++)
    make_item (&items[i]);

  if (n_items > 1)
    weft_channel_send_many (any_channel (), items, n_items, &n_sent, error);
  else if (roll (2))
    n_sent = weft_channel_send (any_channel (), items, error);
  else
    n_sent = finish (weft_channel_send_future (any_channel (), items), NULL, error);

  for (guint i = 0; i < n_items; i++)
    {
      count_item (&items[i], i < n_sent);
      g_value_unset (&items[i]);
    }

  return *error == NULL;
}

static void
count_batch (WeftBatch *taken)
{
  g_autoptr (WeftBatch) batch = taken;

  for (guint i = 0; batch != NULL && i < weft_batch_get_length (batch); i++)
    count_item (weft_batch_get_item (batch, i), -1);
}

static gboolean
do_receive (int depth, GError **error)
{
  WeftChannel *channel = any_channel ();
  g_auto (GValue) item = G_VALUE_INIT;
  int form = roll (4);

  if (form == 0)
    count_batch (weft_channel_receive_many (channel, 3, error));
  else if (form == 1 && weft_channel_receive (channel, &item, error))
    return weft_channel_put_back (channel, &item, error);
  else if ((form == 2 && weft_channel_receive (channel, &item, error)) ||
           (form == 3 && finish (weft_channel_receive_future (channel), &item, error)))
    count_item (&item, -1);

  return *error == NULL;
}

static gboolean
do_select (int depth, GError **error)
{
  g_autoptr (WeftSelect) select = weft_select_new ();
  g_auto (GValue) item = G_VALUE_INIT;

  make_item (&item);
  weft_select_add_receive (select, any_channel ());
  weft_select_add_send (select, any_channel (), &item);
  weft_select_add_receive (select, any_channel ());
  if (!(roll (2) ? weft_select_wait (select, error)
                 : finish (weft_select_wait_future (select), NULL, error)))
    return FALSE;

  if (weft_select_get_chosen (select) == 1)
    count_item (&item, 1);
  else
    count_item (weft_select_get_received (select), -1);
  return TRUE;
}

static gboolean
sleep_as_holder (int *holders, int limit, GError **error)
{
  check (++*holders <= limit);
  do_sleep (0, error);
  --*holders;
  return *error == NULL;
}

static gboolean
do_lock (int depth, GError **error)
{
  g_auto (WeftLockGuard) guard = weft_lock_hold (world.lock, error);

  return guard != NULL && sleep_as_holder (&world.lock_holders, 1, error);
}

static gboolean
do_permit (int depth, GError **error)
{
  g_auto (WeftSemaphoreGuard) guard = weft_semaphore_hold (world.semaphore, error);

  return guard != NULL && sleep_as_holder (&world.permit_holders, N_PERMITS, error);
}

static gpointer
cancel_and_drop (gpointer task)
{
  weft_future_cancel (task);
  g_object_unref (task);
  return NULL;
}

static gboolean
do_harm (int depth, GError **error)
{
  int form = roll (16);

  if (form < 4)
    g_set_error_literal (error, G_MARKUP_ERROR, world.n_failures++, "Planned");
  else if (form < 9 && world.scopes->len > 0)
    weft_scope_cancel (world.scopes->pdata[roll ((int) world.scopes->len)]);
  else if (world.tasks->len > 0)
    {
      gpointer task = g_ptr_array_steal_index_fast (world.tasks, roll ((int) world.tasks->len));

      if (form == 15)
        g_thread_join (g_thread_new ("cancel", cancel_and_drop, task));
      else
        cancel_and_drop (task);
    }

  return *error == NULL;
}

/* Mostly handles the error that ended a block, and otherwise lets it travel on. */
static gboolean
maybe_catch (GError **error)
{
  if (*error == NULL || roll (5) == 0)
    return *error == NULL;

  hear (*error);
  g_clear_error (error);
  return TRUE;
}

static gboolean
do_scope (int depth, GError **error)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  int timeout = roll (40);
  int form = roll (5);
  gint64 deadline = now () + timeout;
  int children = 0;

  if (form == 0)
    weft_scope_enter_shielded (&scope, timeout);
  else
    weft_scope_enter_timeout (&scope, form == 1 ? WEFT_FOREVER : timeout);

  g_ptr_array_add (world.scopes, &scope);
  for (int n = roll (5); n > 0; n--)
    if (roll (3))
      weft_scope_spawn (&scope, body_run, body_new (depth + 1, &children), body_free);
    else
      {
        g_autoptr (WeftTask) child =
            weft_spawn_eager (body_run, body_new (depth + 1, &children), body_free);

        weft_scope_add (&scope, WEFT_FUTURE (child));
      }

  if (run_actions (depth + 1, error) && roll (10) == 0)
    weft_scope_clear (&scope);
  else
    weft_scope_leave (&scope, error);

  g_ptr_array_remove_fast (world.scopes, &scope);
  check (children == 0);
  if (g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    {
      /* Never passed on, so that it can only be this scope's own. */
      check (form != 1 && now () >= deadline);
      totals.timeouts++;
      g_clear_error (error);
    }

  return maybe_catch (error);
}

static gboolean
do_group (int depth, GError **error)
{
  g_autoptr (WeftTaskGroup) group = weft_task_group_new_full (
      roll (3) ? WEFT_GROUP_CANCEL_ON_ERROR : WEFT_GROUP_INDEPENDENT, roll (3));
  int children = 0;

  if (roll (2))
    weft_task_group_set_timeout (group, roll (40));
  for (int n = roll (5); n > 0; n--)
    weft_task_group_spawn (group, body_run, body_new (depth + 1, &children), body_free);
  if (roll (8) == 0)
    weft_task_group_cancel (group);

  weft_task_group_wait (group, error);
  check (children == 0);
  if (g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    g_clear_error (error);

  return maybe_catch (error);
}

static gboolean
do_generator (int depth, GError **error)
{
  int bodies = 0;
  g_autoptr (WeftGenerator) generator =
      weft_generator_new (body_generate, body_new (depth + 1, &bodies), body_free);
  g_autoptr (GError) late = NULL;

  for (int n = roll (4); n > 0 && weft_generator_next (generator, NULL, error); n--)
    continue;
  weft_clear_closed_error (error);

  if (!weft_generator_close (generator, &late))
    hear (late);
  check (bodies == 0);

  return maybe_catch (error);
}

static gboolean
run_actions (int depth, GError **error)
{
  /* The last four start bodies of their own. */
  static const Action actions[] = { do_sleep,  do_sleep, do_send,     do_send, do_receive,
                                    do_select, do_lock,  do_permit,   do_harm, do_scope,
                                    do_scope,  do_group, do_generator };
  int n_choices = (int) G_N_ELEMENTS (actions) - (depth < MAX_DEPTH ? 0 : 4);

  for (int n = 1 + roll (4); n > 0 && world.n_actions < MAX_ACTIONS; n--)
    {
      world.n_actions++;
      if (!actions[roll (n_choices)](depth, error))
        return FALSE;
    }

  return TRUE;
}

static void
run_tree (void)
{
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  g_autoptr (GError) error = NULL;
  int children = 0;

  weft_scope_enter_timeout (&scope, PATIENCE);
  for (int i = 0; i < 4; i++)
    weft_scope_spawn (&scope, body_run, body_new (0, &children), body_free);
  if (!weft_scope_leave (&scope, &error))
    hear (error);

  check (children == 0);
}

static void
run_seed (guint seed)
{
  static const guint capacities[N_CHANNELS] = { 0, 2, WEFT_CHANNEL_UNBOUNDED };
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autoptr (GPtrArray) tasks = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GPtrArray) scopes = g_ptr_array_new ();
  g_autoptr (WeftLock) lock = weft_lock_new ();
  g_autoptr (WeftSemaphore) semaphore = weft_semaphore_new (N_PERMITS);

  world =
      (typeof (world)){ seed, rand, g_thread_self (), { NULL }, lock, semaphore, tasks, scopes };
  for (int i = 0; i < N_CHANNELS; i++)
    world.channels[i] = weft_channel_new (item_get_type (), capacities[i]);

  while (world.n_actions < MAX_ACTIONS)
    run_tree ();

  /* Long enough for the reports of unobserved failures. */
  test_assert_ok (weft_sleep (G_TIME_SPAN_SECOND, &error));

  for (int i = 0; i < N_CHANNELS; i++)
    {
      check (!weft_channel_is_writable (world.channels[i]) || capacities[i] > 0);
      check (weft_channel_is_readable (world.channels[i]) ==
             (weft_channel_get_length (world.channels[i]) > 0));
      count_batch (weft_channel_try_receive_many (world.channels[i], G_MAXUINT, NULL));
      check (G_OBJECT (world.channels[i])->ref_count == 1);
      g_object_unref (world.channels[i]);
    }

  for (int i = 0; i < world.n_items; i++)
    check (world.in_flight[i] == 0);
  for (int i = 0; i < world.n_failures; i++)
    check (world.heard[i] == 1);
  for (guint i = 0; i < tasks->len; i++)
    check (weft_future_is_done (tasks->pdata[i]) && G_OBJECT (tasks->pdata[i])->ref_count == 1);

  check (world.n_bodies == 0 && world.n_copies == 0);
  check (!weft_lock_is_locked (lock) && weft_semaphore_get_permits (semaphore) == N_PERMITS);
}

static void
test_random_trees (void)
{
  const char *seeds = g_getenv ("WEFT_TEST_SEEDS");
  g_auto (GStrv) range = g_strsplit (seeds != NULL ? seeds : USUAL_SEEDS, ":", 2);
  guint64 first = 0, count = 0;

  g_assert_cmpuint (g_strv_length (range), ==, 2);
  test_assert_ok (g_ascii_string_to_unsigned (range[0], 10, 0, G_MAXINT, &first, &error));
  test_assert_ok (g_ascii_string_to_unsigned (range[1], 10, 1, G_MAXINT, &count, &error));

  /* The budget is in real time, so a slice that ran out would reorder the steps. */
  weft_loop_set_budget (weft_loop_get_current (), G_TIME_SPAN_HOUR);
  weft_loop_set_error_handler (weft_loop_get_current (), hear_report, NULL, NULL);
  for (guint i = 0; i < count; i++)
    run_seed (first + i);

  g_test_message ("%u items, %u timeouts, %u cancelled sleeps, %u reports", totals.received,
                  totals.timeouts, totals.cancellations, totals.reports);
  if (seeds == NULL)
    g_assert_true (totals.received && totals.timeouts && totals.cancellations && totals.reports);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  test_add_task ("/property/random-trees-lose-nothing", WEFT_CLOCK_AUTO, test_random_trees);

  return g_test_run ();
}
