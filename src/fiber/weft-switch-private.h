/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

/* The switches need only the C library, so that they can be tested with any cross compiler. */

#pragma GCC visibility push(hidden)

/* Where a stack that is not running left off. The registers themselves are on that stack. */
typedef struct
{
  void *saved;
} WeftRegisters;

/* Sets up @registers so that a switch to them calls @entry, which must not return, on the stack
 * from @bottom to @top. */
void weft_switch_prepare (
    WeftRegisters *registers, char *bottom, char *top, void (*entry) (void *data), void *data);

/* Saves the caller in @from and carries on from @to. */
void weft_switch (WeftRegisters *from, const WeftRegisters *to);

#pragma GCC visibility pop
