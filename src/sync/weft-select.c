/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-select.h"

#include "weft-channel-private.h"
#include "weft-error-private.h"

/**
 * WeftSelect:
 *
 * A wait for the first of several sends and receives. Exactly one of its cases
 * commits, so no item is taken and then thrown away, as it can be in a race
 * between receive futures.
 *
 * Add the cases once and wait as often as needed. The channels may be shared
 * with any thread. The select itself is for one caller at a time, and cannot be
 * changed during a wait.
 */

typedef struct
{
  WeftChannelOp op;
  WeftChannel *channel;
  GValue item; /* what a send case sends; unset for a receive */
  GValue slot; /* the copy that is on offer, or the place for a received item */
  gboolean enabled;
} Case;

struct _WeftSelect
{
  GObject parent_instance;

  GArray *cases;
  GPtrArray *channels; /* each once, in the order of locking */
  gboolean channels_stale;
  gboolean biased;
  gboolean waiting;
  gboolean enqueued;
  guint n_enabled;
  guint first; /* the case to try first */
  int chosen;
  GValue received;
  gpointer _Atomic winner; /* the op that committed, or the select if it was withdrawn */
};

typedef struct
{
  WeftWaiter waiter;
  WeftSelect *select;
  gboolean concluded;
} SelectWait;

G_DEFINE_FINAL_TYPE (WeftSelect, weft_select, G_TYPE_OBJECT)

static inline Case *
get_case (WeftSelect *self, guint index)
{
  return &g_array_index (self->cases, Case, index);
}

static inline gboolean
case_sends (const Case *c)
{
  return c->item.g_type != G_TYPE_INVALID;
}

static void
case_clear (gpointer data)
{
  Case *c = data;

  weft_item_clear (&c->item);
  weft_item_clear (&c->slot);
  g_clear_error (&c->op.error);
  g_object_unref (c->channel);
}

static int
compare_addresses (gconstpointer a, gconstpointer b)
{
  guintptr first = (guintptr) * (gconstpointer *) a;
  guintptr second = (guintptr) * (gconstpointer *) b;

  return (first > second) - (first < second);
}

/* Every select locks in the order of addresses, so two of them cannot deadlock. */
static void
sort_channels (WeftSelect *self)
{
  GPtrArray *channels = self->channels;
  guint length = 0;

  g_ptr_array_sort (channels, compare_addresses);
  for (guint i = 0; i < channels->len; i++)
    if (length == 0 || channels->pdata[i] != channels->pdata[length - 1])
      channels->pdata[length++] = channels->pdata[i];

  g_ptr_array_set_size (channels, length);
  self->channels_stale = FALSE;
}

static inline void
for_each_lock (WeftSelect *self, void (*func) (GMutex *lock))
{
  for (guint i = 0; i < self->channels->len; i++)
    func (&((WeftChannel *) self->channels->pdata[i])->lock);
}

static gboolean
case_poll (WeftSelect *self, Case *c)
{
  c->op = (WeftChannelOp){ .winner = &self->winner, .items = &c->slot, .n_items = 1 };

  return case_sends (c) ? weft_channel_poll_send (c->channel, &c->op)
                        : weft_channel_poll_receive (c->channel, &c->op);
}

static gboolean
poll_cases (WeftSelect *self)
{
  guint index = self->biased ? 0 : self->first;

  for (guint n = self->cases->len; n > 0; n--, index++)
    {
      Case *c;

      if (index == self->cases->len)
        index = 0;

      c = get_case (self, index);
      if (c->enabled && case_poll (self, c))
        {
          atomic_store_explicit (&self->winner, &c->op, memory_order_relaxed);
          return TRUE;
        }
    }

  return FALSE;
}

static void
enqueue_cases (WeftSelect *self, WeftWaiter *waiter)
{
  for (guint i = 0; i < self->cases->len; i++)
    {
      Case *c = get_case (self, i);

      if (c->enabled && case_sends (c))
        weft_channel_enqueue_sender (c->channel, &c->op, waiter);
      else if (c->enabled)
        weft_channel_op_enqueue (&c->op, &c->channel->receivers, waiter);
    }

  self->enqueued = TRUE;
}

static void
dequeue_cases (WeftSelect *self)
{
  for (guint i = 0; self->enqueued && i < self->cases->len; i++)
    {
      Case *c = get_case (self, i);

      if (!c->enabled)
        continue;

      g_mutex_lock (&c->channel->lock);
      weft_channel_op_dequeue (&c->op);
      g_mutex_unlock (&c->channel->lock);
    }

  self->enqueued = FALSE;
}

/* With every lock held from the first poll to the last enqueue, nobody can claim a case while the
 * select is claiming theirs, and it never meets a case of its own. */
static gboolean
select_begin (WeftWaiter *waiter)
{
  WeftSelect *self = ((SelectWait *) waiter)->select;
  gboolean complete;

  for_each_lock (self, g_mutex_lock);
  complete = poll_cases (self);
  if (!complete)
    enqueue_cases (self, waiter);
  for_each_lock (self, g_mutex_unlock);

  return complete;
}

static gboolean
select_abort (WeftWaiter *waiter)
{
  WeftSelect *self = ((SelectWait *) waiter)->select;
  gpointer nobody = NULL;
  gboolean withdrawn = atomic_compare_exchange_strong (&self->winner, &nobody, self);

  /* This also waits for a thread that has claimed a case to finish with it. */
  dequeue_cases (self);
  return withdrawn;
}

static gboolean
prepare (WeftSelect *self, GError **error)
{
  if (self->waiting)
    return weft_fail (error, WEFT_ERROR_INVALID_STATE, _ ("The select is already waiting"));

  self->chosen = -1;
  weft_item_clear (&self->received);
  if (self->n_enabled == 0)
    return weft_fail (error, WEFT_ERROR_EMPTY, _ ("The select has no case to wait for"));

  for (guint i = 0; i < self->cases->len; i++)
    {
      Case *c = get_case (self, i);

      if (!c->enabled || !case_sends (c) || c->slot.g_type != G_TYPE_INVALID)
        continue;
      if (!weft_channel_check_item (c->channel, &c->item, error))
        return FALSE;

      weft_item_copy (&c->slot, &c->item);
    }

  if (self->channels_stale)
    sort_channels (self);

  atomic_store_explicit (&self->winner, NULL, memory_order_relaxed);
  self->waiting = TRUE;
  return TRUE;
}

static gboolean
conclude (WeftSelect *self, gboolean committed, GError **error)
{
  Case *c;

  dequeue_cases (self);
  self->waiting = FALSE;
  if (!committed)
    return FALSE;

  c = weft_container_of (atomic_load (&self->winner), Case, op);
  self->chosen = (int) (c - get_case (self, 0));
  self->first = self->chosen + 1;

  if (!weft_channel_op_finish (&c->op, error))
    {
      /* A closed channel is always ready, and would win every other wait from now on. */
      weft_select_set_enabled (self, self->chosen, FALSE);
      return FALSE;
    }

  if (!case_sends (c))
    self->received = c->slot;
  c->slot = (GValue) G_VALUE_INIT;
  return TRUE;
}

static gboolean
select_finish (WeftWaiter *waiter, GValue *result, GError **error)
{
  SelectWait *wait = (SelectWait *) waiter;

  wait->concluded = TRUE;
  if (!conclude (wait->select, TRUE, error))
    return FALSE;

  *result = weft_item_for_int (wait->select->chosen);
  return TRUE;
}

static void
select_clear (WeftWaiter *waiter)
{
  SelectWait *wait = (SelectWait *) waiter;

  if (!wait->concluded)
    conclude (wait->select, FALSE, NULL);
  g_object_unref (wait->select);
}

static const WeftWaiterFuncs select_funcs = {
  .name = N_ ("one of several channels"),
  .begin = select_begin,
  .abort = select_abort,
  .finish = select_finish,
  .clear = select_clear,
  .any_thread = TRUE,
};

static int
add_case (WeftSelect *self, WeftChannel *channel, const GValue *item)
{
  Case c = { .enabled = TRUE };

  g_return_val_if_fail (WEFT_IS_SELECT (self), -1);
  g_return_val_if_fail (WEFT_IS_CHANNEL (channel), -1);
  g_return_val_if_fail (!self->waiting, -1);

  c.channel = g_object_ref (channel);
  weft_item_copy (&c.item, item);
  g_array_append_val (self->cases, c);
  g_ptr_array_add (self->channels, channel);
  self->channels_stale = TRUE;
  self->n_enabled++;

  return (int) self->cases->len - 1;
}

static Case *
get_case_to_change (WeftSelect *self, int index)
{
  g_return_val_if_fail (WEFT_IS_SELECT (self), NULL);
  g_return_val_if_fail (index >= 0 && (guint) index < self->cases->len, NULL);
  g_return_val_if_fail (!self->waiting, NULL);

  return get_case (self, index);
}

static void
weft_select_finalize (GObject *object)
{
  WeftSelect *self = WEFT_SELECT (object);

  g_array_unref (self->cases);
  g_ptr_array_unref (self->channels);
  weft_item_clear (&self->received);

  G_OBJECT_CLASS (weft_select_parent_class)->finalize (object);
}

static void
weft_select_class_init (WeftSelectClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_select_finalize;
}

static void
weft_select_init (WeftSelect *self)
{
  self->cases = g_array_new (FALSE, FALSE, sizeof (Case));
  g_array_set_clear_func (self->cases, case_clear);
  self->channels = g_ptr_array_new ();
  self->chosen = -1;
}

/**
 * weft_select_new:
 *
 * Makes a select with no cases.
 *
 * Returns: (transfer full): the select
 */
WeftSelect *
weft_select_new (void)
{
  return g_object_new (WEFT_TYPE_SELECT, NULL);
}

/**
 * weft_select_add_receive:
 * @self: a select
 * @channel: a channel
 *
 * Adds a case that receives from @channel.
 *
 * Returns: the index of the case; they count up from 0
 */
int
weft_select_add_receive (WeftSelect *self, WeftChannel *channel)
{
  return add_case (self, channel, NULL);
}

/**
 * weft_select_add_send:
 * @self: a select
 * @channel: a channel
 * @item: the item, which is copied
 *
 * Adds a case that sends a copy of @item each time that it is chosen. An item
 * of the wrong type fails the wait.
 *
 * Returns: the index of the case; they count up from 0
 */
int
weft_select_add_send (WeftSelect *self, WeftChannel *channel, const GValue *item)
{
  g_return_val_if_fail (G_IS_VALUE (item), -1);

  return add_case (self, channel, item);
}

/**
 * weft_select_set_item:
 * @self: a select
 * @index: the index of a send case
 * @item: the item, which is copied
 *
 * Replaces what a case sends.
 */
void
weft_select_set_item (WeftSelect *self, int index, const GValue *item)
{
  Case *c = get_case_to_change (self, index);

  g_return_if_fail (c != NULL && case_sends (c));
  g_return_if_fail (G_IS_VALUE (item));

  weft_item_clear (&c->slot);
  weft_item_clear (&c->item);
  weft_item_copy (&c->item, item);
}

/**
 * weft_select_set_enabled:
 * @self: a select
 * @index: the index of a case
 * @enabled: whether waits include the case
 *
 * Turns a case off, or on again.
 */
void
weft_select_set_enabled (WeftSelect *self, int index, gboolean enabled)
{
  Case *c = get_case_to_change (self, index);

  if (c == NULL || c->enabled == !!enabled)
    return;

  c->enabled = !!enabled;
  self->n_enabled += enabled ? 1 : -1;
}

/**
 * weft_select_get_n_enabled:
 * @self: a select
 *
 * Counts the cases that are on. A loop over channels that close one by one runs
 * while this is above 0.
 *
 * Returns: the number of cases
 */
guint
weft_select_get_n_enabled (WeftSelect *self)
{
  g_return_val_if_fail (WEFT_IS_SELECT (self), 0);

  return self->n_enabled;
}

/**
 * weft_select_set_biased:
 * @self: a select
 * @biased: whether the lowest index wins
 *
 * Sets how to choose among cases that are ready at once. By default they take
 * turns, so that a busy channel starves no other.
 */
void
weft_select_set_biased (WeftSelect *self, gboolean biased)
{
  g_return_if_fail (WEFT_IS_SELECT (self));

  self->biased = biased;
}

/**
 * weft_select_wait: (skip)
 * @self: a select
 * @error: return location for an error
 *
 * Waits until one case can go ahead, and carries out that one alone. It waits
 * wherever [method@Weft.Channel.receive] does, and cancellation moves no item.
 *
 * If the chosen case meets a closed channel, the wait fails with that channel's
 * error and the case is turned off. With no case on, it fails with
 * `WEFT_ERROR_EMPTY`.
 *
 * Returns: whether an item was sent or received
 */
gboolean
weft_select_wait (WeftSelect *self, GError **error)
{
  SelectWait wait = { .select = self };
  gboolean moved;

  g_return_val_if_fail (WEFT_IS_SELECT (self), FALSE);

  if (!prepare (self, error))
    return FALSE;

  g_object_ref (self);
  moved = conclude (self, weft_waiter_wait_anywhere (&wait.waiter, &select_funcs, error), error);
  g_object_unref (self);
  return moved;
}

/**
 * weft_select_wait_future:
 * @self: a select
 *
 * Starts [method@Weft.Select.wait]. If the future ends as cancelled, no item
 * was moved.
 *
 * Returns: (transfer full): a future for the index of the chosen case, an `int`
 */
WeftFuture *
weft_select_wait_future (WeftSelect *self)
{
  SelectWait wait = { .select = self };
  GError *error = NULL;

  g_return_val_if_fail (WEFT_IS_SELECT (self), NULL);

  if (!prepare (self, &error))
    return weft_waiter_refuse (error);

  g_object_ref (self);
  return weft_waiter_start (&wait.waiter, sizeof wait, &select_funcs);
}

/**
 * weft_select_try:
 * @self: a select
 * @error: return location for an error
 *
 * Like [method@Weft.Select.wait], but fails with `G_IO_ERROR_WOULD_BLOCK` if no
 * case is ready. It never suspends, and ignores cancellation.
 *
 * Returns: whether an item was sent or received
 */
gboolean
weft_select_try (WeftSelect *self, GError **error)
{
  SelectWait wait = { .select = self };

  g_return_val_if_fail (WEFT_IS_SELECT (self), FALSE);

  return prepare (self, error) &&
         conclude (self, weft_waiter_try (&wait.waiter, &select_funcs, error), error);
}

/**
 * weft_select_get_chosen:
 * @self: a select
 *
 * Gets the case that ended the last wait, by moving an item or by meeting a
 * closed channel.
 *
 * Returns: its index, or -1 if there is none
 */
int
weft_select_get_chosen (WeftSelect *self)
{
  g_return_val_if_fail (WEFT_IS_SELECT (self), -1);

  return self->chosen;
}

/**
 * weft_select_get_received:
 * @self: a select
 *
 * Gets the item that the last wait received. The next wait releases it.
 *
 * Returns: (transfer none) (nullable): the item, or `NULL` if none was received
 */
const GValue *
weft_select_get_received (WeftSelect *self)
{
  g_return_val_if_fail (WEFT_IS_SELECT (self), NULL);

  return self->received.g_type != G_TYPE_INVALID ? &self->received : NULL;
}
