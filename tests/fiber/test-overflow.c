/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <alloca.h>
#include <signal.h>
#include <unistd.h>

#include "test-support.h"

#define KIB ((gsize) 1 << 10)
#define MIB ((gsize) 1 << 20)
#define N_NEIGHBOURS 24
#define CANARY_SIZE 256
#define CANARY 0x5a

typedef struct
{
  gsize stack_size;
  gsize frame_size;
} Overflow;

static const Overflow *overflow;
static volatile char *canaries[N_NEIGHBOURS];
static guintptr neighbour_frames[N_NEIGHBOURS];
static guintptr first_frame;

static gboolean
hold_canary (gpointer data, GError **error)
{
  guint index = GPOINTER_TO_UINT (data);

  canaries[index] = memset (alloca (CANARY_SIZE), CANARY, CANARY_SIZE);
  neighbour_frames[index] = (guintptr) __builtin_frame_address (0);
  return test_sleep_forever (NULL, error);
}

/* Only the far end of each frame is touched, which is how a frame leaps a narrow guard. */
__attribute__ ((noinline, no_sanitize ("address", "thread"))) static gsize
descend (gsize levels)
{
  volatile char *frame = alloca (overflow->frame_size);

  frame[0] = 1;
  return levels > 0 ? descend (levels - 1) + frame[0] : 0;
}

static gboolean
run_away (gpointer data, GError **error)
{
  if (!weft_sleep (1, error))
    return FALSE;

  first_frame = (guintptr) __builtin_frame_address (0);
  return descend (G_MAXSIZE) > 0;
}

static void
on_fault (int signum, siginfo_t *info, void *context)
{
  guintptr fault = (guintptr) info->si_addr;
  gboolean contained = first_frame - fault > overflow->stack_size - 4 * KIB;
  gboolean had_neighbour_below = FALSE;

  for (guint i = 0; i < N_NEIGHBOURS; i++)
    {
      if (neighbour_frames[i] < first_frame)
        {
          had_neighbour_below |= first_frame - neighbour_frames[i] < 3 * overflow->stack_size;
          contained &= neighbour_frames[i] < fault;
        }
      for (guint j = 0; j < CANARY_SIZE; j++)
        contained &= canaries[i][j] == CANARY;
    }

  _exit (contained && had_neighbour_below ? 0 : 1);
}

static void
spawn_sized (WeftFunc func, guint index)
{
  g_autoptr (WeftCoroutine) coroutine = weft_coroutine_new_with_stack_size (
      func, GUINT_TO_POINTER (index), NULL, overflow->stack_size);

  g_object_unref (weft_ensure_future (G_OBJECT (coroutine)));
}

static void
test_overflow (gconstpointer data)
{
  static char signal_stack[256 * KIB];
  stack_t alternate = { .ss_sp = signal_stack, .ss_size = sizeof signal_stack };
  struct sigaction action = { .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK };

  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
      g_test_trap_assert_passed ();
      return;
    }

  overflow = data;
  g_assert_no_errno (sigaltstack (&alternate, NULL));
  g_assert_no_errno (sigaction (SIGSEGV, &action, NULL));

  for (guint i = 0; i < N_NEIGHBOURS; i++)
    {
      spawn_sized (hold_canary, i);
      if (i == N_NEIGHBOURS / 2)
        spawn_sized (run_away, 0);
    }

  weft_loop_run_forever (weft_loop_get_current ());
  g_assert_not_reached ();
}

int
main (int argc, char **argv)
{
  static const Overflow overflows[] = {
    { 8 * MIB, 64 },  { 8 * MIB, 100 * KIB }, { 8 * MIB, 700 * KIB }, { 8 * MIB, 1000 * KIB },
    { 64 * KIB, 64 }, { 64 * KIB, 60 * KIB }, { MIB, 900 * KIB },
  };

  g_test_init (&argc, &argv, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (overflows); i++)
    {
      g_autofree char *path = g_strdup_printf ("/overflow/hits-the-guard/stack-%zu/frame-%zu",
                                               overflows[i].stack_size, overflows[i].frame_size);

      g_test_add_data_func (path, &overflows[i], test_overflow);
    }

  return g_test_run ();
}
