/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Locks and one-time initialisation. GRecMutex and GRWLock are pthread objects, which the sanitizer
 * knows. Parentheses around a name keep GLib's macro of that name from expanding. */

#include "interpose.h"

typedef struct
{
  GOnce *once;
  GThreadFunc func;
  gpointer argument;
} OnceCall;

void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  acquire (mutex);
}

gboolean
g_mutex_trylock (GMutex *mutex)
{
  return acquire_if (REAL (g_mutex_trylock) (mutex), mutex);
}

void
g_mutex_unlock (GMutex *mutex)
{
  release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  gboolean signalled;

  release (mutex);
  signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  acquire (mutex);

  return signalled;
}

void
g_bit_lock (volatile int *address, int lock_bit)
{
  REAL (g_bit_lock) (address, lock_bit);
  acquire (address);
}

gboolean
g_bit_trylock (volatile int *address, int lock_bit)
{
  return acquire_if (REAL (g_bit_trylock) (address, lock_bit), address);
}

void
g_bit_unlock (volatile int *address, int lock_bit)
{
  release (address);
  REAL (g_bit_unlock) (address, lock_bit);
}

void (g_pointer_bit_lock) (volatile void *address, int lock_bit)
{
  REAL (g_pointer_bit_lock) (address, lock_bit);
  acquire (address);
}

gboolean (g_pointer_bit_trylock) (volatile void *address, int lock_bit)
{
  return acquire_if (REAL (g_pointer_bit_trylock) (address, lock_bit), address);
}

void (g_pointer_bit_unlock) (volatile void *address, int lock_bit)
{
  release (address);
  REAL (g_pointer_bit_unlock) (address, lock_bit);
}

gboolean (g_once_init_enter) (volatile void *location)
{
  gboolean first = REAL (g_once_init_enter) (location);

  acquire (location);

  return first;
}

void (g_once_init_leave) (volatile void *location, gsize result)
{
  release (location);
  REAL (g_once_init_leave) (location, result);
}

static gpointer
call_once (gpointer data)
{
  OnceCall *call = data;
  gpointer result = call->func (call->argument);

  /* The g_once() macro loads this field inline. */
  release (&call->once->status);

  return result;
}

gpointer
g_once_impl (GOnce *once, GThreadFunc func, gpointer arg)
{
  OnceCall call = { once, func, arg };
  gpointer result = REAL (g_once_impl) (once, call_once, &call);

  acquire (&once->status);

  return result;
}
