/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-emission-private.h"

/**
 * WeftEmission: (ref-func weft_emission_ref) (unref-func weft_emission_unref)
 *
 * The arguments of one emission of a signal, without the emitter.
 *
 * Strings and boxed values are copies, and objects are references. An argument
 * of type `G_TYPE_POINTER` is only an address: what it pointed to may be gone.
 *
 * An emission never changes, so any thread may use it.
 */
struct _WeftEmission
{
  gatomicrefcount references;
  GQuark detail;
  guint n_arguments;
  GValue arguments[];
};

G_DEFINE_BOXED_TYPE (WeftEmission, weft_emission, weft_emission_ref, weft_emission_unref)

WeftEmission *
weft_emission_new (GQuark detail, const GValue *arguments, guint n_arguments)
{
  WeftEmission *self = g_malloc (sizeof *self + n_arguments * sizeof (GValue));

  g_atomic_ref_count_init (&self->references);
  self->detail = detail;
  self->n_arguments = n_arguments;

  for (guint i = 0; i < n_arguments; i++)
    {
      self->arguments[i] = (GValue) G_VALUE_INIT;
      g_value_copy (&arguments[i],
                    g_value_init (&self->arguments[i], G_VALUE_TYPE (&arguments[i])));
    }

  return self;
}

/**
 * weft_emission_ref:
 * @self: an emission
 *
 * Adds a reference. Any thread may call this.
 *
 * Returns: (transfer full): @self
 */
WeftEmission *
weft_emission_ref (WeftEmission *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_atomic_ref_count_inc (&self->references);
  return self;
}

/**
 * weft_emission_unref:
 * @self: (transfer full): an emission
 *
 * Drops a reference. The last one releases the arguments on the calling thread.
 */
void
weft_emission_unref (WeftEmission *self)
{
  g_return_if_fail (self != NULL);

  if (!g_atomic_ref_count_dec (&self->references))
    return;

  for (guint i = 0; i < self->n_arguments; i++)
    g_value_unset (&self->arguments[i]);
  g_free (self);
}

/**
 * weft_emission_get_detail:
 * @self: an emission
 *
 * Gets the detail that the signal was emitted with, such as the property's name
 * for `notify`. Any thread may call this.
 *
 * Returns: (nullable): the detail, or `NULL` if there was none
 */
const char *
weft_emission_get_detail (WeftEmission *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_quark_to_string (self->detail);
}

/**
 * weft_emission_get_n_arguments:
 * @self: an emission
 *
 * Counts the arguments. Any thread may call this.
 *
 * Returns: the number of arguments, without the emitter
 */
guint
weft_emission_get_n_arguments (WeftEmission *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->n_arguments;
}

/**
 * weft_emission_get_argument:
 * @self: an emission
 * @index: which argument; 0 is the first after the emitter
 *
 * Gets an argument. Any thread may call this.
 *
 * Returns: (transfer none): the argument
 */
const GValue *
weft_emission_get_argument (WeftEmission *self, guint index)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (index < self->n_arguments, NULL);

  return &self->arguments[index];
}
