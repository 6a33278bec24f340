/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Takes libFuzzer's place in an ordinary build: runs a target on the files that are named, or else
 * on random inputs. */

#include "fuzz.h"

#define N_INPUTS 1000

/* Inputs draw on few bytes, so that patterns of several turn up. */
static void
test_random_inputs (void)
{
  for (int i = 0; i < N_INPUTS; i++)
    {
      static const guint8 notable[] = { 0, 1, '\n', '\r', 'a', 0xbb, 0xbf, 0xc3, 0xef, 0xff };
      gsize size = g_test_rand_int_range (0, 200);
      g_autofree guint8 *data = g_malloc (size + 1);
      gboolean uniform = g_test_rand_bit ();

      for (gsize j = 0; j < size; j++)
        data[j] = uniform ? (guint8) g_test_rand_int ()
                          : notable[g_test_rand_int_range (0, sizeof notable)];

      LLVMFuzzerTestOneInput (data, size);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  if (argc == 1)
    {
      g_test_add_func ("/fuzz/random-inputs", test_random_inputs);
      return g_test_run ();
    }

  for (int i = 1; i < argc; i++)
    {
      g_autoptr (GError) error = NULL;
      g_autofree char *data = NULL;
      gsize size;

      g_file_get_contents (argv[i], &data, &size, &error);
      g_assert_no_error (error);
      LLVMFuzzerTestOneInput ((const guint8 *) data, size);
    }

  return 0;
}
