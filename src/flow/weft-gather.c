/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-gather.h"

#include "weft-await.h"
#include "weft-fiber-private.h"
#include "weft-flow-private.h"

#define NO_WINNER G_MAXUINT

typedef struct
{
  WeftFlow flow;
  GPtrArray *inputs;
  guint winner;
  guint first_failure;
} Gather;

static void
gather_begin (WeftFlow *flow)
{
  GPtrArray *inputs = ((Gather *) flow)->inputs;

  for (guint i = 0; i < inputs->len; i++)
    weft_flow_add (flow, inputs->pdata[i], GUINT_TO_POINTER (i));
}

static void
gather_release (WeftFlow *flow)
{
  g_ptr_array_unref (((Gather *) flow)->inputs);
}

static void
gather_choose (Gather *self, guint position)
{
  if (weft_flow_decide (&self->flow, self->inputs->pdata[position]))
    self->winner = position;
}

static void
gather_count (Gather *self)
{
  guint left = self->flow.scope.n_children;

  /* About a hundred steps are as many as anyone can see. */
  if (left % (self->inputs->len / 100 + 1) == 0)
    weft_future_set_progress (self->flow.future, 1 - (double) left / self->inputs->len);
}

static gboolean
fail_without_winner (WeftFlow *flow, GValue *result, GError **error)
{
  if (((Gather *) flow)->inputs->len == 0)
    return weft_fail (error, WEFT_ERROR_EMPTY, _ ("There are no futures to choose from"));

  return weft_flow_fail_cut_short (flow, error);
}

static void
all_child_done (WeftFlow *flow, WeftFuture *child, WeftChildEnd end, gpointer tag)
{
  if (end == WEFT_CHILD_FAILED || end == WEFT_CHILD_CANCELLED)
    gather_choose ((Gather *) flow, GPOINTER_TO_UINT (tag));
  else if (!flow->cut_short)
    gather_count ((Gather *) flow);
}

static gboolean
all_conclude (WeftFlow *flow, GValue *result, GError **error)
{
  GPtrArray *inputs = ((Gather *) flow)->inputs;

  if (!flow->cut_short)
    return weft_results_return (inputs, result);

  for (guint i = 0; i < inputs->len; i++)
    weft_flow_report_undelivered (flow, inputs->pdata[i]);

  return weft_flow_fail_cut_short (flow, error);
}

static void
all_settled_child_done (WeftFlow *flow, WeftFuture *child, WeftChildEnd end, gpointer tag)
{
  if (end == WEFT_CHILD_FAILED)
    weft_future_mark_observed (child);
  if (!flow->cut_short)
    gather_count ((Gather *) flow);
}

static void
any_child_done (WeftFlow *flow, WeftFuture *child, WeftChildEnd end, gpointer tag)
{
  Gather *self = (Gather *) flow;

  if (end == WEFT_CHILD_SUCCEEDED)
    gather_choose (self, GPOINTER_TO_UINT (tag));

  if (end == WEFT_CHILD_FAILED)
    {
      weft_future_mark_observed (child);
      if (self->first_failure == NO_WINNER)
        self->first_failure = GPOINTER_TO_UINT (tag);
    }

  if (flow->scope.n_children == 0 && !flow->cut_short && self->first_failure != NO_WINNER)
    gather_choose (self, self->first_failure);
}

static void
race_child_done (WeftFlow *flow, WeftFuture *child, WeftChildEnd end, gpointer tag)
{
  if (end != WEFT_CHILD_CUT_SHORT)
    gather_choose ((Gather *) flow, GPOINTER_TO_UINT (tag));
}

static void
race_settled_child_done (WeftFlow *flow, WeftFuture *child, WeftChildEnd end, gpointer tag)
{
  Gather *self = (Gather *) flow;

  if (end == WEFT_CHILD_CUT_SHORT || self->winner != NO_WINNER)
    return;

  self->winner = GPOINTER_TO_UINT (tag);
  weft_future_mark_observed (child);
  weft_scope_cancel (WEFT_SCOPE (&flow->scope));
}

static gboolean
race_settled_conclude (WeftFlow *flow, GValue *result, GError **error)
{
  Gather *self = (Gather *) flow;

  if (self->winner == NO_WINNER)
    return fail_without_winner (flow, result, error);

  g_value_set_object (g_value_init (result, WEFT_TYPE_FUTURE), self->inputs->pdata[self->winner]);

  return TRUE;
}

#define GATHER_FUNCS(kind, conclude_func)                                                          \
  static const WeftFlowFuncs kind##_funcs = {                                                      \
    .name = "weft_" #kind,                                                                         \
    .begin = gather_begin,                                                                         \
    .child_done = kind##_child_done,                                                               \
    .conclude = conclude_func,                                                                     \
    .release = gather_release,                                                                     \
  }

GATHER_FUNCS (all, all_conclude);
GATHER_FUNCS (all_settled, all_conclude);
GATHER_FUNCS (any, fail_without_winner);
GATHER_FUNCS (race, fail_without_winner);
GATHER_FUNCS (race_settled, race_settled_conclude);

static WeftFuture *
gather_start (const WeftFlowFuncs *funcs, WeftFuture **futures, guint n_futures)
{
  GPtrArray *inputs = weft_flow_copy_futures (futures, n_futures);
  Gather *self;

  if (inputs == NULL)
    return NULL;

  self = weft_flow_new (funcs, sizeof *self, weft_loop_get_current ());
  self->inputs = inputs;
  self->winner = self->first_failure = NO_WINNER;

  return weft_flow_start (&self->flow);
}

static gboolean
gather_wait (const WeftFlowFuncs *funcs,
             WeftFuture **futures,
             guint n_futures,
             guint *winner,
             GError **error)
{
  g_autoptr (WeftFuture) future = NULL;
  gboolean ok;

  if (winner != NULL)
    *winner = NO_WINNER;
  if (weft_fiber_get_task (error) == NULL)
    return FALSE;

  future = gather_start (funcs, futures, n_futures);
  g_return_val_if_fail (future != NULL, FALSE);

  ok = weft_await (future, error);
  if (winner != NULL)
    *winner = ((Gather *) weft_flow_from_future (future))->winner;

  return ok;
}

/**
 * weft_all_future:
 * @futures: (array length=n_futures) (nullable): the inputs
 * @n_futures: how many there are
 *
 * Waits for every input to succeed. The result is a [class@Weft.Results] in the
 * order of @futures, which is empty if there are none. The first input that fails
 * or is cancelled cancels the rest, and its error is the outcome once they have
 * stopped. Progress is the share of the inputs that is done.
 *
 * Any thread may call this. Cancelling the future cancels the inputs that have
 * work behind them and waits for that work.
 *
 * Returns: (transfer full): a future on the current loop
 */
WeftFuture *
weft_all_future (WeftFuture **futures, guint n_futures)
{
  return gather_start (&all_funcs, futures, n_futures);
}

/**
 * weft_all_settled_future:
 * @futures: (array length=n_futures) (nullable): the inputs
 * @n_futures: how many there are
 *
 * Waits for every input to settle, however it does. The result is a
 * [class@Weft.Results] in the order of @futures, which is empty if there are none.
 *
 * Any thread may call this. Cancelling the future cancels the inputs that have
 * work behind them and waits for that work.
 *
 * Returns: (transfer full): a future on the current loop
 */
WeftFuture *
weft_all_settled_future (WeftFuture **futures, guint n_futures)
{
  return gather_start (&all_settled_funcs, futures, n_futures);
}

/**
 * weft_any_future:
 * @futures: (array length=n_futures) (nullable): the inputs
 * @n_futures: how many there are
 *
 * Gives the result of the first input to succeed, once the others have been
 * cancelled and have stopped. If none succeeds, the outcome is the earliest
 * failure; with no inputs it is `WEFT_ERROR_EMPTY`. Failures of the inputs are
 * expected here, and are not reported.
 *
 * Any thread may call this. Cancelling the future cancels the inputs that have
 * work behind them and waits for that work.
 *
 * Returns: (transfer full): a future on the current loop
 */
WeftFuture *
weft_any_future (WeftFuture **futures, guint n_futures)
{
  return gather_start (&any_funcs, futures, n_futures);
}

/**
 * weft_race_future:
 * @futures: (array length=n_futures) (nullable): the inputs
 * @n_futures: how many there are
 *
 * Gives the outcome of the first input to settle, once the others have been
 * cancelled and have stopped. Of inputs that are done already the first wins. With
 * no inputs it fails with `WEFT_ERROR_EMPTY`. A loser that finishes all the same
 * keeps its own outcome.
 *
 * Any thread may call this. Cancelling the future cancels the inputs that have
 * work behind them and waits for that work.
 *
 * Returns: (transfer full): a future on the current loop
 */
WeftFuture *
weft_race_future (WeftFuture **futures, guint n_futures)
{
  return gather_start (&race_funcs, futures, n_futures);
}

/**
 * weft_race_settled_future:
 * @futures: (array length=n_futures) (nullable): the inputs
 * @n_futures: how many there are
 *
 * Like [func@Weft.race_future], but the result is the winning future itself,
 * whether it succeeded or failed.
 *
 * Any thread may call this. Cancelling the future cancels the inputs that have
 * work behind them and waits for that work.
 *
 * Returns: (transfer full): a future on the current loop
 */
WeftFuture *
weft_race_settled_future (WeftFuture **futures, guint n_futures)
{
  return gather_start (&race_settled_funcs, futures, n_futures);
}

/**
 * weft_all: (skip)
 * @futures: (array length=n_futures): the inputs, which keep their results
 * @n_futures: how many there are
 * @error: return location for an error
 *
 * Awaits [func@Weft.all_future] in the calling fiber.
 *
 * Returns: `TRUE` if every input succeeded
 */
gboolean
weft_all (WeftFuture **futures, guint n_futures, GError **error)
{
  return gather_wait (&all_funcs, futures, n_futures, NULL, error);
}

/**
 * weft_all_settled: (skip)
 * @futures: (array length=n_futures): the inputs, which keep their results
 * @n_futures: how many there are
 * @error: return location for an error
 *
 * Awaits [func@Weft.all_settled_future] in the calling fiber.
 *
 * Returns: `TRUE` if every input settled without the wait being cancelled
 */
gboolean
weft_all_settled (WeftFuture **futures, guint n_futures, GError **error)
{
  return gather_wait (&all_settled_funcs, futures, n_futures, NULL, error);
}

/**
 * weft_any: (skip)
 * @futures: (array length=n_futures): the inputs, which keep their results
 * @n_futures: how many there are
 * @winner: (out) (optional): the position of the input whose outcome this is,
 *   or `G_MAXUINT` if there is none
 * @error: return location for an error
 *
 * Awaits [func@Weft.any_future] in the calling fiber.
 *
 * Returns: `TRUE` if an input succeeded
 */
gboolean
weft_any (WeftFuture **futures, guint n_futures, guint *winner, GError **error)
{
  return gather_wait (&any_funcs, futures, n_futures, winner, error);
}

/**
 * weft_race: (skip)
 * @futures: (array length=n_futures): the inputs, which keep their results
 * @n_futures: how many there are
 * @winner: (out) (optional): the position of the input whose outcome this is,
 *   or `G_MAXUINT` if there is none
 * @error: return location for an error
 *
 * Awaits [func@Weft.race_future] in the calling fiber.
 *
 * Returns: `TRUE` if the winner succeeded
 */
gboolean
weft_race (WeftFuture **futures, guint n_futures, guint *winner, GError **error)
{
  return gather_wait (&race_funcs, futures, n_futures, winner, error);
}
