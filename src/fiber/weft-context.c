/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-context-private.h"

#include "weft-interpreter-private.h"
#include "weft-sanitizer-private.h"
#include "weft-stack-private.h"
#include "weft-switch-private.h"
#include "weft-thread-private.h"

typedef struct
{
  WeftRegisters registers;
  WeftSanitizerSide sanitizer;
} Side;

/* It lives at the top of its own stack, in a page that the fiber needs anyway. */
struct _WeftContext
{
  Side own;
  Side resumer;
  WeftStack *stack;
  WeftContextFunc func;
  gpointer data;
};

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
switch_sides (Side *from, Side *to, gboolean for_good)
{
  if (G_LIKELY (!weft_sanitizer_is_present ()))
    {
      weft_switch (&from->registers, &to->registers);
      return;
    }

  weft_sanitizer_start_switch (&from->sanitizer, &to->sanitizer, for_good);
  weft_switch (&from->registers, &to->registers);
  weft_sanitizer_finish_switch (&to->sanitizer, &from->sanitizer);
}

static void
context_main (gpointer data)
{
  WeftContext *context = data;

  weft_sanitizer_finish_switch (&context->resumer.sanitizer, &context->own.sanitizer);
  context->func (context->data);
  switch_sides (&context->own, &context->resumer, TRUE);
}

WeftContext *
weft_context_new (gsize stack_size, WeftContextFunc func, gpointer data, GError **error)
{
  WeftStack *stack = weft_stack_take (stack_size, error);
  WeftContext *context;

  if (stack == NULL)
    return NULL;

  weft_interpreter_look ();

  context = (WeftContext *) (gpointer) stack->top - 1;
  context->stack = stack;
  context->func = func;
  context->data = data;
  weft_sanitizer_add_stack (&context->own.sanitizer, stack);
  weft_switch_prepare (&context->own.registers, stack->bottom, (char *) context, context_main,
                       context);

  return context;
}

void
weft_context_resume (WeftContext *context)
{
  const WeftStack *outer = running_stack;

  set_running_stack (context->stack);
  switch_sides (&context->resumer, &context->own, FALSE);
  set_running_stack (outer);
}

void
weft_context_suspend (WeftContext *context)
{
  switch_sides (&context->own, &context->resumer, FALSE);
}

void
weft_context_free (WeftContext *context)
{
  weft_sanitizer_remove_stack (&context->own.sanitizer);
  weft_stack_return (context->stack);
}

gboolean
weft_context_trim (void)
{
  return weft_stack_trim ();
}
