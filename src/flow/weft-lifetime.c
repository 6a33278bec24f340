/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "weft-lifetime.h"

#include "weft-future-private.h"

typedef struct
{
  WeftFutureWaiter listener;
  GCancellable *cancellable;
  gulong handler;
} Binding;

static G_DEFINE_QUARK (weft - lifetime, lifetime)

    static void on_disposed (gpointer lifetime, GObject *object)
{
  g_cancellable_cancel (lifetime);
}

static void
drop_future (gpointer future, GClosure *closure)
{
  g_object_unref (future);
}

static void
on_future_done (WeftWork *work)
{
  Binding *binding = weft_container_of (work, Binding, listener.waiter.work);

  g_signal_handler_disconnect (binding->cancellable, binding->handler);
  g_object_unref (binding->cancellable);
  g_free (binding);
}

/**
 * weft_get_lifetime:
 * @object: any object
 *
 * Gets a cancellable that is cancelled when @object is disposed. All callers
 * share it, so do not cancel or reset it. It holds no reference to @object.
 *
 * Any thread that holds a reference to @object may call this.
 *
 * Returns: (transfer none): the cancellable
 */
GCancellable *
weft_get_lifetime (GObject *object)
{
  GCancellable *lifetime;

  g_return_val_if_fail (G_IS_OBJECT (object), NULL);

  lifetime = g_object_get_qdata (object, lifetime_quark ());
  if (lifetime != NULL)
    return lifetime;

  /* One weak reference serves all, since removing one takes time in proportion to their number. */
  lifetime = g_cancellable_new ();
  if (g_object_replace_qdata (object, lifetime_quark (), NULL, lifetime, g_object_unref, NULL))
    g_object_weak_ref (object, on_disposed, lifetime);
  else
    g_object_unref (lifetime);

  return g_object_get_qdata (object, lifetime_quark ());
}

/**
 * weft_future_bind_to_object:
 * @self: a task or any other future
 * @owner: (type GObject): the object that the work is for
 *
 * Cancels @self when @owner is disposed. It holds no reference to @owner.
 *
 * Cancelling is a request: a task still runs until its next await fails, so it
 * must reach @owner through a weak reference.
 *
 * Any thread may call this.
 */
void
weft_future_bind_to_object (WeftFuture *self, gpointer owner)
{
  g_return_if_fail (G_IS_OBJECT (owner));

  weft_future_bind_to_cancellable (self, weft_get_lifetime (owner));
}

/**
 * weft_future_bind_to_cancellable:
 * @self: a task or any other future
 * @cancellable: (nullable): a cancellable, or `NULL` to do nothing
 *
 * Cancels @self when @cancellable is cancelled, or now if it has been. The tie
 * ends when @self settles, and does not count as observing a failure.
 *
 * Any thread may call this, and any thread may cancel @cancellable.
 */
void
weft_future_bind_to_cancellable (WeftFuture *self, GCancellable *cancellable)
{
  Binding *binding;

  g_return_if_fail (WEFT_IS_FUTURE (self));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  if (cancellable == NULL || weft_future_is_done (self))
    return;

  /* Not g_cancellable_connect(), whose disconnect blocks while a handler runs. The closure keeps
   * the future alive for a handler that is running, and cancelling twice does no harm. */
  binding = g_new (Binding, 1);
  binding->cancellable = g_object_ref (cancellable);
  binding->handler =
      g_signal_connect_data (cancellable, "cancelled", G_CALLBACK (weft_future_cancel),
                             g_object_ref (self), drop_future, G_CONNECT_SWAPPED);
  weft_future_listen (&binding->listener, self, weft_future_get_loop (self), on_future_done,
                      binding);

  if (g_cancellable_is_cancelled (cancellable))
    weft_future_cancel (self);
}
