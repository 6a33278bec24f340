/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "weft-future.h"

G_BEGIN_DECLS

/**
 * WeftStep:
 * @WEFT_STEP_FAIL: the coroutine failed; see [func@Weft.Step.fail]
 * @WEFT_STEP_RETURN: the coroutine is finished; see [func@Weft.Step.return]
 * @WEFT_STEP_AWAIT: the coroutine waits; see [func@Weft.Step.await] and [func@Weft.Step.pause]
 * @WEFT_STEP_YIELD: the coroutine gives its consumer a value; see [func@Weft.Step.yield]
 *
 * How one step of a coroutine ended.
 */
typedef enum
{
  WEFT_STEP_FAIL,
  WEFT_STEP_RETURN,
  WEFT_STEP_AWAIT,
  WEFT_STEP_YIELD,
} WeftStep;

/**
 * WeftStepFunc:
 * @value: (nullable): the result of what the last step awaited, if it has one
 * @error: (nullable): why that await failed
 * @data: (closure): the data given with the function
 *
 * One step of a stackless coroutine. Both @value and @error are `NULL` at the
 * first step, and are valid until the function returns.
 *
 * Returns: what one of the `weft_step_` functions returned
 */
typedef WeftStep (*WeftStepFunc) (const GValue *value, const GError *error, gpointer data);

#define WEFT_TYPE_COROUTINE (weft_coroutine_get_type ())
WEFT_EXPORT
G_DECLARE_DERIVABLE_TYPE (WeftCoroutine, weft_coroutine, WEFT, COROUTINE, GObject)

/**
 * WeftCoroutineClass:
 * @parent_class: the parent class
 * @resume: runs one step, as a [callback@Weft.StepFunc] does
 * @release: drops what the coroutine holds. Its task calls it once, on the
 *   loop's thread, when it ends, even if it never ran a step.
 *
 * The class of [class@Weft.Coroutine].
 */
struct _WeftCoroutineClass
{
  GObjectClass parent_class;

  WeftStep (*resume) (WeftCoroutine *self, const GValue *value, const GError *error);
  void (*release) (WeftCoroutine *self);

  /*< private >*/
  gpointer padding[8];
};

WEFT_EXPORT WeftCoroutine *
weft_coroutine_new_stackless (WeftStepFunc step, gpointer data, GDestroyNotify notify);

WEFT_EXPORT WeftStep weft_step_await (WeftFuture *future);
WEFT_EXPORT WeftStep weft_step_pause (void);
WEFT_EXPORT WeftStep weft_step_yield (const GValue *value);
WEFT_EXPORT WeftStep weft_step_return (const GValue *value);
WEFT_EXPORT WeftStep weft_step_fail (const GError *error);

G_END_DECLS
