/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Tests one implementation of the switch. It uses only the C library, so that it can be
 * cross-compiled and run under an emulator. */

#include <execinfo.h>
#include <fenv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "weft-switch-private.h"

#define ROUNDS 100

/* The registers that a callee must keep, but for the frame pointer, which the compiler may need. */
/* clang-format off */
#if defined(__x86_64__)
#define INTEGERS(X) X (rbx, 1) X (r12, 2) X (r13, 3) X (r14, 4) X (r15, 5)
#define DOUBLES(X)
#elif defined(__aarch64__)
#define INTEGERS(X) X (x19, 1) X (x20, 2) X (x21, 3) X (x22, 4) X (x23, 5) \
                    X (x24, 6) X (x25, 7) X (x26, 8) X (x27, 9) X (x28, 10)
#define DOUBLES(X) X (d8, 1) X (d9, 2) X (d10, 3) X (d11, 4) \
                   X (d12, 5) X (d13, 6) X (d14, 7) X (d15, 8)
#else
#define INTEGERS(X)
#define DOUBLES(X)
#endif
/* clang-format on */

static char stack[256 << 10];
static WeftRegisters outside;
static WeftRegisters inside;
static bool passed_inside;

static void
start (void (*entry) (void *data), void *data)
{
  passed_inside = false;
  weft_switch_prepare (&inside, stack, stack + sizeof stack - 1, entry, data);
  weft_switch (&outside, &inside);
}

#define SET_INTEGER(name, n)                                                                       \
  register long name __asm__(#name) = seed + (n);                                                  \
  __asm__ volatile("" : "+r"(name));
#define SET_DOUBLE(name, n)                                                                        \
  register double name __asm__(#name) = (double) seed + (n) / 16.0;                                \
  __asm__ volatile("" : "+w"(name));
#define CHECK_INTEGER(name, n)                                                                     \
  __asm__ volatile("" : "+r"(name));                                                               \
  kept &= (name) == seed + (n);
#define CHECK_DOUBLE(name, n)                                                                      \
  __asm__ volatile("" : "+w"(name));                                                               \
  kept &= (name) == (double) seed + (n) / 16.0;

__attribute__ ((noinline)) static bool
switch_keeps_registers (WeftRegisters *from, WeftRegisters *to, volatile long seed)
{
  volatile bool kept = true;

  INTEGERS (SET_INTEGER)
  DOUBLES (SET_DOUBLE)
  weft_switch (from, to);
  INTEGERS (CHECK_INTEGER)
  DOUBLES (CHECK_DOUBLE)

  return kept;
}

static void
juggle_registers (void *data)
{
  passed_inside = true;
  for (long i = 0;; i++)
    if (!switch_keeps_registers (&inside, &outside, -1000 * i))
      passed_inside = false;
}

static bool
test_registers (void)
{
  bool kept = true;

  start (juggle_registers, NULL);
  for (long i = 1; i < ROUNDS; i++)
    kept &= switch_keeps_registers (&outside, &inside, 1000 * i);

  return kept && passed_inside;
}

/* Both widths, since x86 has a mode for each. */
static bool
rounds (int mode)
{
  volatile double three = 3;
  volatile long double wide_three = 3;
  volatile double third = 1 / three;
  volatile long double wide_third = 1 / wide_three;

  if (mode == FE_UPWARD)
    return fegetround () == mode && third * three > 1 && wide_third * wide_three > 1;

  return fegetround () == mode && third * three < 1 && wide_third * wide_three < 1;
}

static void
round_upward (void *data)
{
  bool inherited = rounds (FE_DOWNWARD);

  fesetround (FE_UPWARD);
  weft_switch (&inside, &outside);
  passed_inside = inherited && rounds (FE_UPWARD);
  weft_switch (&inside, &outside);
}

static bool
test_rounding (void)
{
  bool kept;

  fesetround (FE_DOWNWARD);
  start (round_upward, NULL);
  kept = rounds (FE_DOWNWARD);
  weft_switch (&outside, &inside);
  kept &= rounds (FE_DOWNWARD);
  fesetround (FE_TONEAREST);

  return kept && passed_inside;
}

static void
check_entry (void *data)
{
  _Alignas(16) char local[16];
  volatile uintptr_t address = (uintptr_t) local;

  passed_inside = data == &passed_inside && address % 16 == 0 && address > (uintptr_t) stack &&
                  address < (uintptr_t) stack + sizeof stack;
  weft_switch (&inside, &outside);
}

static bool
test_entry (void)
{
  start (check_entry, &passed_inside);
  return passed_inside;
}

static void
unwind (void *data)
{
  void *frames[16];
  int n_frames = backtrace (frames, 16);

  passed_inside = n_frames >= 2 && n_frames <= 3;
  weft_switch (&inside, &outside);
}

static bool
test_unwinding (void)
{
  start (unwind, NULL);
  return passed_inside;
}

int
main (void)
{
  static const struct
  {
    const char *name;
    bool (*func) (void);
  } tests[] = {
    { "entry-gets-its-data-and-an-aligned-stack", test_entry },
    { "registers-survive", test_registers },
    { "each-side-keeps-its-rounding-mode", test_rounding },
    { "unwinding-stops-at-the-first-frame", test_unwinding },
  };
  const size_t n_tests = sizeof tests / sizeof tests[0];
  bool failed = false;

  printf ("1..%zu\n", n_tests);
  for (size_t i = 0; i < n_tests; i++)
    {
      bool passed = tests[i].func ();

      printf ("%s %zu /switch/%s\n", passed ? "ok" : "not ok", i + 1, tests[i].name);
      failed |= !passed;
    }

  return failed;
}
