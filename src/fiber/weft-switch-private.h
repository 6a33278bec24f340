/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Where a stack that is not running left off. The registers themselves are on that stack. */
typedef struct
{
  gpointer saved;
} WeftRegisters;

/* Sets up @registers so that a switch to them calls @entry, which must not return, on the stack
 * from @bottom to @top. */
G_GNUC_INTERNAL void weft_switch_prepare (WeftRegisters *registers,
                                          char *bottom,
                                          char *top,
                                          void (*entry) (gpointer data),
                                          gpointer data);

/* Saves the caller in @from and carries on from @to. */
G_GNUC_INTERNAL void weft_switch (WeftRegisters *from, const WeftRegisters *to);
