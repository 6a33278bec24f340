/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-context-private.h"

#include <stdlib.h>

#include "weft-interpreter-private.h"
#include "weft-sanitizer-private.h"
#include "weft-stack-private.h"
#include "weft-switch-private.h"
#include "weft-thread-private.h"

/* It lives at the top of its own stack, in a page that the fiber needs anyway. What every switch
 * reads comes first, next to the frames. */
struct _WeftContext
{
  WeftRegisters own;
  WeftRegisters resumer;
  WeftStack *stack;
  WeftContextFunc func;
  gpointer data;
  WeftSanitizerSide own_side;
  WeftSanitizerSide resumer_side;
  WeftLink link;
};

/* The contexts that exist, kept only for LeakSanitizer. */
static GMutex living_lock;
static WeftList living;

/* NULL on the thread's own stack. */
static WEFT_THREAD_LOCAL const WeftStack *running_stack;

static inline void
set_running_stack (const WeftStack *stack)
{
  running_stack = stack;
  if (G_UNLIKELY (g_atomic_int_get (&weft_interpreter_found)))
    weft_interpreter_set_stack (stack);
}

WEFT_ALWAYS_INLINE void
switch_between (WeftRegisters *from,
                WeftSanitizerSide *from_side,
                WeftRegisters *to,
                WeftSanitizerSide *to_side,
                gboolean for_good)
{
  if (G_LIKELY (!weft_sanitizer_is_present ()))
    {
      weft_switch (from, to);
      return;
    }

  weft_sanitizer_start_switch (from_side, to_side, for_good);
  weft_switch (from, to);
  weft_sanitizer_finish_switch (to_side, from_side);
}

WEFT_ALWAYS_INLINE void
leave (WeftContext *context, gboolean for_good)
{
  switch_between (&context->own, &context->own_side, &context->resumer, &context->resumer_side,
                  for_good);
}

static void
context_main (gpointer data)
{
  WeftContext *context = data;

  weft_sanitizer_finish_switch (&context->resumer_side, &context->own_side);
  context->func (context->data);
  leave (context, TRUE);
}

/* What a parked fiber holds at exit has not leaked, but the search covers only threads' stacks. */
static void
show_parked_stacks (void)
{
  g_mutex_lock (&living_lock);
  weft_list_foreach (link, &living)
    {
      WeftContext *context = weft_container_of (link, WeftContext, link);

      __lsan_register_root_region (context->own.saved,
                                   context->stack->top - (char *) context->own.saved);
    }
  g_mutex_unlock (&living_lock);
}

static void
set_living (WeftContext *context, gboolean is_living)
{
  static gboolean watching_exit;

  if (G_LIKELY (__lsan_register_root_region == NULL))
    return;

  g_mutex_lock (&living_lock);
  if (!watching_exit)
    watching_exit = atexit (show_parked_stacks) == 0;
  (is_living ? weft_list_append : weft_list_remove) (&living, &context->link);
  g_mutex_unlock (&living_lock);
}

WeftContext *
weft_context_new (gsize stack_size, WeftContextFunc func, gpointer data, GError **error)
{
  WeftStack *stack = weft_stack_take (stack_size, error);
  WeftContext *context;

  if (stack == NULL)
    return NULL;

  context = (WeftContext *) (gpointer) stack->top - 1;
  context->stack = stack;
  context->func = func;
  context->data = data;
  weft_sanitizer_add_stack (&context->own_side, stack);
  weft_switch_prepare (&context->own, stack->bottom, (char *) context, context_main, context);
  set_living (context, TRUE);

  return context;
}

void
weft_context_resume (WeftContext *context)
{
  const WeftStack *outer = running_stack;

  set_running_stack (context->stack);
  switch_between (&context->resumer, &context->resumer_side, &context->own, &context->own_side,
                  FALSE);
  set_running_stack (outer);
}

void
weft_context_suspend (WeftContext *context)
{
  leave (context, FALSE);
}

void
weft_context_free (WeftContext *context)
{
  set_living (context, FALSE);
  weft_sanitizer_remove_stack (&context->own_side);
  weft_stack_return (context->stack);
}

gboolean
weft_context_trim (GTimeSpan duration)
{
  return weft_stack_trim (duration);
}
