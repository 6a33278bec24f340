/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench.h"

#define INT_VALUE(n) (&(GValue){ .g_type = G_TYPE_INT, .data = { { .v_int = (int) (n) } } })
#define N_ITEMS 20000
#define N_SELECTS 2000

/* What the parties of one sample share. */
typedef struct
{
  gpointer there;
  gpointer back;
  guint count;
  guint done;
} Link;

static void
await (gpointer future, GValue *result)
{
  g_assert_true (weft_await_take (future, result, NULL));
}

static WeftStep
step_await_take (WeftFuture *taken)
{
  g_autoptr (WeftFuture) future = taken;

  return weft_step_await (future);
}

static void
expect (WeftChannel *channel, guint expected)
{
  int item;

  g_assert_true (weft_channel_receive_int (channel, &item, NULL) && item == (int) expected);
}

static gboolean
echo (gpointer data, GError **error)
{
  Link *link = data;
  GValue item = G_VALUE_INIT;

  for (guint i = 0; i < link->count; i++)
    g_assert_true (weft_channel_receive (link->there, &item, error) &&
                   weft_channel_send (link->back, &item, error));

  return TRUE;
}

/* Sends need no await here, as there is always room. */
static WeftStep
echo_step (const GValue *value, const GError *error, gpointer data)
{
  Link *link = data;

  if (value != NULL)
    g_assert_true (weft_channel_try_send (link->back, value, NULL));

  return link->done++ < link->count ? step_await_take (weft_channel_receive_future (link->there))
                                    : weft_step_return (NULL);
}

static void
round_trip_weft (Bench *bench)
{
  g_autoptr (WeftChannel) there = weft_channel_new (G_TYPE_INT, 1);
  g_autoptr (WeftChannel) back = weft_channel_new (G_TYPE_INT, 1);
  Link link = { there, back, bench->size };
  gboolean futures = bench->data != NULL;
  WeftTask *peer =
      futures ? weft_spawn_stackless (echo_step, &link, NULL) : weft_spawn (echo, &link, NULL);

  for (guint i = 0; i < bench->size && !futures; i++)
    {
      g_assert_true (weft_channel_send_int (there, (int) i, NULL));
      expect (back, i);
    }

  for (guint i = 0; i < bench->size && futures; i++)
    {
      GValue item = G_VALUE_INIT;

      await (weft_channel_send_future (there, INT_VALUE (i)), NULL);
      await (weft_channel_receive_future (back), &item);
      g_assert_true (g_value_get_int (&item) == (int) i);
    }

  await (peer, NULL);
}

static gboolean
produce (gpointer channel, GError **error)
{
  for (int i = 0; i < N_ITEMS; i++)
    g_assert_true (weft_channel_send_int (channel, i, error));

  return TRUE;
}

static gpointer
produce_in_thread (gpointer channel)
{
  produce (channel, NULL);
  return NULL;
}

static void
consume (WeftChannel *channel, gboolean in_batches)
{
  for (guint i = 0; i < N_ITEMS && !in_batches; i++)
    expect (channel, i);

  for (int i = 0; i < N_ITEMS && in_batches;)
    {
      g_autoptr (WeftBatch) batch = weft_channel_receive_many (channel, G_MAXUINT, NULL);

      for (guint j = 0, n = weft_batch_get_length (batch); j < n; j++)
        g_assert_true (g_value_get_int (weft_batch_get_item (batch, j)) == i++);
    }
}

static void
stream_weft (Bench *bench)
{
  g_autoptr (WeftChannel) channel = weft_channel_new (G_TYPE_INT, bench->size);

  bench_start (bench);
  weft_spawn_detached (produce, channel, NULL);
  consume (channel, bench->data != NULL);
  bench_stop (bench, N_ITEMS);
  g_assert_true (weft_yield (NULL));
}

static void
threads_weft (Bench *bench)
{
  g_autoptr (WeftChannel) channel = weft_channel_new (G_TYPE_INT, bench->size);
  GThread *thread = g_thread_new ("producer", produce_in_thread, channel);

  bench_start (bench);
  consume (channel, bench->data != NULL);
  bench_stop (bench, N_ITEMS);
  g_thread_join (thread);
}

static gboolean
count_down (gpointer pending)
{
  --*(guint *) pending;
  return G_SOURCE_REMOVE;
}

static gpointer
post_idles (gpointer pending)
{
  for (int i = 0; i < N_ITEMS; i++)
    g_idle_add (count_down, pending);

  return NULL;
}

static void
threads_gio (Bench *bench)
{
  guint pending = N_ITEMS;
  GThread *thread = g_thread_new ("producer", post_idles, &pending);

  bench_start (bench);
  bench_iterate (&pending);
  bench_stop (bench, N_ITEMS);
  g_thread_join (thread);
}

typedef struct
{
  Bench *bench;
  GPtrArray *channels;
} Fan;

static gpointer
fan_pick (Fan *fan)
{
  return fan->channels->pdata[g_rand_int_range (fan->bench->rand, 0, (int) fan->channels->len)];
}

static gboolean
scatter (gpointer fan, GError **error)
{
  for (int i = 0; i < N_SELECTS; i++)
    g_assert_true (weft_channel_send_int (fan_pick (fan), i, error) && weft_yield (error));

  return TRUE;
}

static void
select_weft (Bench *bench)
{
  g_autoptr (GPtrArray) channels = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (WeftSelect) select = weft_select_new ();
  Fan fan = { bench, channels };
  WeftTask *sender = weft_spawn (scatter, &fan, NULL);

  for (guint i = 0; i < bench->size; i++)
    {
      g_ptr_array_add (channels, weft_channel_new (G_TYPE_INT, 0));
      weft_select_add_receive (select, channels->pdata[i]);
    }

  bench_start (bench);
  for (int i = 0; i < N_SELECTS; i++)
    {
      if (bench->data != NULL)
        await (weft_select_wait_future (select), NULL);
      else
        g_assert_true (weft_select_wait (select, NULL));
      g_assert_true (g_value_get_int (weft_select_get_received (select)) == i);
    }
  bench_stop (bench, N_SELECTS);
  await (sender, NULL);
}

static gboolean
contend (gpointer data, GError **error)
{
  Link *link = data;

  while (link->done < N_ITEMS)
    {
      if (link->back != NULL)
        await (weft_lock_acquire_future (link->there), NULL);
      else
        g_assert_true (weft_lock_acquire (link->there, error));
      link->done++;
      weft_lock_release (link->there);
    }

  return TRUE;
}

static void
lock_weft (Bench *bench)
{
  g_autoptr (WeftLock) lock = weft_lock_new ();
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;
  Link link = { lock, (gpointer) bench->data };

  bench_start (bench);
  weft_scope_enter (&scope);
  for (guint i = 0; i < bench->size; i++)
    weft_scope_spawn (&scope, contend, &link, NULL);

  /* Once all of them wait, each release hands the lock to another task. */
  g_assert_true (weft_lock_acquire (lock, NULL) && weft_yield (NULL));
  weft_lock_release (lock);
  g_assert_true (weft_scope_leave (&scope, NULL));
  bench_stop (bench, link.done);
}

static gboolean
count_up (gpointer data, GError **error)
{
  for (guint i = 0; i < ((Link *) data)->count; i++)
    g_assert_true (weft_generator_yield_int ((int) i, error));

  return TRUE;
}

static WeftStep
count_up_step (const GValue *value, const GError *error, gpointer data)
{
  Link *link = data;

  return link->done < link->count ? weft_step_yield (INT_VALUE (link->done++))
                                  : weft_step_return (NULL);
}

static void
generator_weft (Bench *bench)
{
  Link link = { .count = bench->size };
  g_autoptr (WeftGenerator) generator = weft_generator_new (count_up, &link, NULL);
  GValue item = G_VALUE_INIT;

  while (weft_generator_next (generator, &item, NULL))
    g_assert_true (g_value_get_int (&item) == (int) link.done++);
  g_assert_true (link.done == link.count);
}

static void
generator_weft_future (Bench *bench)
{
  Link link = { .count = bench->size };
  g_autoptr (WeftCoroutine) body = weft_coroutine_new_stackless (count_up_step, &link, NULL);
  g_autoptr (WeftGenerator) generator = weft_generator_new_for_coroutine (body);

  for (guint i = 0; i < link.count; i++)
    {
      GValue item = G_VALUE_INIT;

      await (weft_generator_next_future (generator), &item);
      g_assert_true (g_value_get_int (&item) == (int) i);
    }
  g_assert_true (weft_generator_close (generator, NULL));
}

static void
cancel_weft (Bench *bench)
{
  g_autoptr (WeftChannel) channel = weft_channel_new (G_TYPE_INT, 0);
  g_auto (WeftScope) scope = WEFT_SCOPE_INIT;

  weft_scope_enter (&scope);
  for (guint i = 0; i < bench->size; i++)
    {
      g_autoptr (WeftFuture) receive = weft_channel_receive_future (channel);

      weft_scope_add (&scope, receive);
    }
  weft_scope_cancel (&scope);
  g_assert_true (weft_scope_leave (&scope, NULL) && !weft_channel_is_writable (channel));
}

#ifdef HAVE_LIBDEX
static DexFuture *
spawn_dex (DexFiberFunc func, gpointer data)
{
  return dex_scheduler_spawn (NULL, 0, func, data, NULL);
}

static void
send_dex (DexChannel *channel, guint item)
{
  g_assert_true (dex_await (dex_channel_send (channel, dex_future_new_for_uint (item)), NULL));
}

static guint
receive_dex (DexChannel *channel)
{
  return dex_await_uint (dex_channel_receive (channel), NULL);
}

static DexFuture *
echo_dex (gpointer data)
{
  Link *link = data;

  for (guint i = 0; i < link->count; i++)
    send_dex (link->back, receive_dex (link->there));

  return dex_future_new_true ();
}

static DexFuture *
round_trip_dex_fiber (gpointer data)
{
  g_autoptr (DexChannel) there = dex_channel_new (1);
  g_autoptr (DexChannel) back = dex_channel_new (1);
  Link link = { there, back, ((Bench *) data)->size };
  DexFuture *peer = spawn_dex (echo_dex, &link);

  for (guint i = 0; i < link.count; i++)
    {
      send_dex (there, i);
      g_assert_true (receive_dex (back) == i);
    }

  return dex_future_new_for_boolean (dex_await (peer, NULL));
}

static DexFuture *
produce_dex (gpointer data)
{
  for (guint i = 0; i < ((Link *) data)->count; i++)
    send_dex (((Link *) data)->there, i);

  return dex_future_new_true ();
}

static DexFuture *
produce_dex_in_thread (gpointer data)
{
  Link *link = data;

  for (guint i = 0; i < link->count; i++)
    g_assert_true (
        dex_thread_wait_for (dex_channel_send (link->there, dex_future_new_for_uint (i)), NULL));

  return dex_future_new_true ();
}

static DexFuture *
transfer_dex (Bench *bench, guint capacity, guint count, gboolean threaded)
{
  g_autoptr (DexChannel) channel = dex_channel_new (capacity);
  Link link = { channel, NULL, count };
  DexFuture *producer = threaded ? dex_thread_spawn ("producer", produce_dex_in_thread, &link, NULL)
                                 : spawn_dex (produce_dex, &link);

  bench_start (bench);
  for (guint i = 0; i < count; i++)
    g_assert_true (receive_dex (channel) == i);
  bench_stop (bench, count);

  return dex_future_new_for_boolean (dex_await (producer, NULL));
}

static DexFuture *
stream_dex_fiber (gpointer bench)
{
  return transfer_dex (bench, ((Bench *) bench)->size, N_ITEMS, FALSE);
}

static DexFuture *
threads_dex_fiber (gpointer bench)
{
  return transfer_dex (bench, ((Bench *) bench)->size, N_ITEMS, TRUE);
}

/* libdex has no generators; the nearest thing is a fiber behind the smallest channel. */
static DexFuture *
generator_dex_fiber (gpointer bench)
{
  return transfer_dex (bench, 1, ((Bench *) bench)->size, FALSE);
}

/* Nor has it a lock; a channel with one token is one. */
static DexFuture *
contend_dex (gpointer data)
{
  Link *link = data;

  while (link->done < N_ITEMS)
    {
      receive_dex (link->there);
      link->done++;
      send_dex (link->there, 0);
    }

  return dex_future_new_true ();
}

static DexFuture *
lock_dex_fiber (gpointer data)
{
  Bench *bench = data;
  g_autoptr (DexChannel) token = dex_channel_new (1);
  g_autofree DexFuture **fibers = g_new (DexFuture *, bench->size);
  Link link = { token };

  bench_start (bench);
  for (guint i = 0; i < bench->size; i++)
    fibers[i] = spawn_dex (contend_dex, &link);
  dex_await (spawn_dex (produce_dex, &(Link){ token, NULL, 1 }), NULL);
  for (guint i = 0; i < bench->size; i++)
    g_assert_true (dex_await (fibers[i], NULL));
  bench_stop (bench, link.done);

  return dex_future_new_true ();
}

static void
run_dex (Bench *bench)
{
  bench_run_dex_fiber ((DexFiberFunc) bench->data, bench);
}
#endif

#define FIBER(func)                                                                                \
  {                                                                                                \
    "weft", func, .in_task = TRUE                                                                  \
  }
#define OTHER_FORM(name, func)                                                                     \
  {                                                                                                \
    name, func, .in_task = TRUE, .data = name                                                      \
  }
#define DEX(fiber, ratio)                                                                          \
  {                                                                                                \
    "libdex", BENCH_DEX (run_dex), .target = (ratio), .data = BENCH_DEX (fiber)                    \
  }

/* clang-format off */
static const BenchRow rows[] = {
  { "sync/round-trip", "An integer goes to another task and back through two channels; the size counts trips",
    { 100, 1000, 10000 },
    { FIBER (round_trip_weft), OTHER_FORM ("weft-future", round_trip_weft), DEX (round_trip_dex_fiber, 20) },
    .cpu_time = TRUE },
  { "sync/stream", "An item passes between two tasks; the size is the channel's capacity",
    { 1, 64, 1024 },
    { FIBER (stream_weft), OTHER_FORM ("weft-batch", stream_weft), DEX (stream_dex_fiber, 2) },
    .cpu_time = TRUE },
  { "sync/threads", "An item passes from a thread to the loop; the size is the capacity, which GIO's idles ignore",
    { 16, 1024, 10240 },
    { FIBER (threads_weft), OTHER_FORM ("weft-batch", threads_weft), DEX (threads_dex_fiber, 2), { "gio", threads_gio } } },
  { "sync/select", "A select waits for an item; the size counts its channels",
    { 2, 8, 80 },
    { FIBER (select_weft), OTHER_FORM ("weft-future", select_weft) },
    .cpu_time = TRUE },
  { "sync/lock", "A lock passes to the next task (libdex: a token in a channel); the size counts tasks",
    { 2, 100, 1000 },
    { FIBER (lock_weft), OTHER_FORM ("weft-future", lock_weft), DEX (lock_dex_fiber, 2) },
    .cpu_time = TRUE },
  { "sync/generator", "A generator yields an item (libdex: a fiber behind a channel); the size counts items",
    { 10, 1000, 10000 },
    { FIBER (generator_weft), OTHER_FORM ("weft-future", generator_weft_future), DEX (generator_dex_fiber, 2) },
    .cpu_time = TRUE },
  { "sync/cancel-receive", "A receive is started and cancelled; the size counts those that wait at once",
    { 100, 10000, 100000 },
    { FIBER (cancel_weft) },
    .cpu_time = TRUE },
};
/* clang-format on */

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, rows, G_N_ELEMENTS (rows));
}
