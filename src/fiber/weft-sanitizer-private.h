/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "config.h"

#include "weft-stack-private.h"

#ifdef HAVE_VALGRIND
#include <valgrind/valgrind.h>
#endif

/* Tells AddressSanitizer, ThreadSanitizer and Valgrind about stacks and switches. The sanitizers
 * are found at run time, since a program that uses one seldom rebuilds its libraries with it. */

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define WEFT_WEAK __attribute__ ((weak, visibility ("default")))
WEFT_WEAK void __sanitizer_start_switch_fiber (void **fake_stack, const void *bottom, size_t size);
WEFT_WEAK void
__sanitizer_finish_switch_fiber (void *fake_stack, const void **bottom, size_t *size);
WEFT_WEAK void __lsan_register_root_region (const void *start, size_t size);
WEFT_WEAK void *__tsan_get_current_fiber (void);
WEFT_WEAK void *__tsan_create_fiber (unsigned flags);
WEFT_WEAK void __tsan_destroy_fiber (void *fiber);
WEFT_WEAK void __tsan_switch_to_fiber (void *fiber, unsigned flags);
/* NOLINTEND(bugprone-reserved-identifier) */

/* ThreadSanitizer pairs each return with a call, so no function may return between telling it of
 * a switch and making it. */
#define WEFT_ALWAYS_INLINE static inline __attribute__ ((always_inline))

/* What the tools know of one side of a switch. */
typedef struct
{
  const void *bottom;
  size_t size;
  void *fake_stack;
  void *tsan_fiber;
  unsigned valgrind_id;
} WeftSanitizerSide;

static inline gboolean
weft_sanitizer_is_valgrind (void)
{
#ifdef HAVE_VALGRIND
  return RUNNING_ON_VALGRIND != 0;
#else
  return FALSE;
#endif
}

/* Whether the functions for switches need calling. */
static inline gboolean
weft_sanitizer_is_present (void)
{
  return ((guintptr) __sanitizer_start_switch_fiber | (guintptr) __tsan_switch_to_fiber) != 0;
}

static inline void
weft_sanitizer_add_stack (WeftSanitizerSide *side, const WeftStack *stack)
{
  *side = (WeftSanitizerSide){ .bottom = stack->bottom, .size = stack->top - stack->bottom };

  if (__tsan_create_fiber != NULL)
    side->tsan_fiber = __tsan_create_fiber (0);
#ifdef HAVE_VALGRIND
  side->valgrind_id = VALGRIND_STACK_REGISTER (stack->bottom, stack->top);
#endif
}

static inline void
weft_sanitizer_remove_stack (WeftSanitizerSide *side)
{
  if (__tsan_destroy_fiber != NULL)
    __tsan_destroy_fiber (side->tsan_fiber);
#ifdef HAVE_VALGRIND
  VALGRIND_STACK_DEREGISTER (side->valgrind_id);
#endif
}

WEFT_ALWAYS_INLINE void
weft_sanitizer_start_switch (WeftSanitizerSide *from, WeftSanitizerSide *to, gboolean for_good)
{
  if (__sanitizer_start_switch_fiber != NULL)
    __sanitizer_start_switch_fiber (for_good ? NULL : &from->fake_stack, to->bottom, to->size);

  if (__tsan_switch_to_fiber != NULL)
    {
      from->tsan_fiber = __tsan_get_current_fiber ();
      __tsan_switch_to_fiber (to->tsan_fiber, 0);
    }
}

WEFT_ALWAYS_INLINE void
weft_sanitizer_finish_switch (WeftSanitizerSide *from, WeftSanitizerSide *to)
{
  if (__sanitizer_finish_switch_fiber != NULL)
    __sanitizer_finish_switch_fiber (to->fake_stack, &from->bottom, &from->size);
}
