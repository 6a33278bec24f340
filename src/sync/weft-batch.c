/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-batch-private.h"

#include "weft-item-private.h"

/**
 * WeftBatch:
 *
 * The items that one bulk receive took from a [class@Weft.Channel], oldest
 * first. A batch never changes, so any thread may read it.
 */
struct _WeftBatch
{
  GValue *items;
  guint length;
};

G_DEFINE_BOXED_TYPE (WeftBatch, weft_batch, weft_batch_ref, weft_batch_unref)

static void
batch_clear (gpointer data)
{
  WeftBatch *self = data;

  for (guint i = 0; i < self->length; i++)
    weft_item_clear (&self->items[i]);
  g_free (self->items);
}

WeftBatch *
weft_batch_new_take (GValue *items, guint length)
{
  WeftBatch *self = g_atomic_rc_box_new (WeftBatch);

  *self = (WeftBatch){ .items = items, .length = length };
  return self;
}

/**
 * weft_batch_ref:
 * @self: a batch
 *
 * Adds a reference.
 *
 * Returns: (transfer full): @self
 */
WeftBatch *
weft_batch_ref (WeftBatch *self)
{
  return g_atomic_rc_box_acquire (self);
}

/**
 * weft_batch_unref:
 * @self: (transfer full): a batch
 *
 * Drops a reference. The last one releases the items, on the calling thread.
 */
void
weft_batch_unref (WeftBatch *self)
{
  g_atomic_rc_box_release_full (self, batch_clear);
}

/**
 * weft_batch_get_length:
 * @self: a batch
 *
 * Counts the items.
 *
 * Returns: the number of items, at least 1
 */
guint
weft_batch_get_length (WeftBatch *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->length;
}

/**
 * weft_batch_get_item:
 * @self: a batch
 * @position: less than the length
 *
 * Gets one item.
 *
 * Returns: (transfer none): the item
 */
const GValue *
weft_batch_get_item (WeftBatch *self, guint position)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (position < self->length, NULL);

  return &self->items[position];
}
