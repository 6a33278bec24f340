/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The switch for any CPU. It makes system calls, for the signal mask. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#include "weft-switch-private.h"

typedef struct
{
  ucontext_t context;
  void (*entry) (void *data);
  void *data;
} Launch;

/* makecontext() passes only ints. */
static void
launch_entry (unsigned high, unsigned low)
{
  Launch *launch = (Launch *) (uintptr_t) ((uint64_t) high << 32 | low);

  launch->entry (launch->data);
}

void
weft_switch_prepare (
    WeftRegisters *registers, char *bottom, char *top, void (*entry) (void *data), void *data)
{
  uint64_t address = ((uintptr_t) top - sizeof (Launch)) & ~(uintptr_t) 63;
  Launch *launch = (Launch *) (uintptr_t) address;

  launch->entry = entry;
  launch->data = data;
  registers->saved = &launch->context;

  getcontext (&launch->context);
  launch->context.uc_link = NULL;
  launch->context.uc_stack.ss_sp = bottom;
  launch->context.uc_stack.ss_size = (char *) launch - bottom;
  makecontext (&launch->context, (void (*) (void)) launch_entry, 2, (unsigned) (address >> 32),
               (unsigned) address);
}

/* AddressSanitizer wraps swapcontext() to guess at what it is told anyway, and warns; this pair it
 * leaves alone. The function has no redzones, since its last call on a stack never returns. */
__attribute__ ((no_sanitize ("address", "thread"))) void
weft_switch (WeftRegisters *from, const WeftRegisters *to)
{
  ucontext_t *target = to->saved;
  volatile bool resumed = false;
  ucontext_t here;

  from->saved = &here;
  getcontext (&here);
  if (resumed)
    return;

  /* The mask belongs to the thread, as it does with the other switches. */
  resumed = true;
  target->uc_sigmask = here.uc_sigmask;
  setcontext (target);
}
