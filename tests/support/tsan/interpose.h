/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GLib orders threads with futexes and atomics inside a library that ThreadSanitizer has not
 * instrumented, so the sanitizer sees none of that order. The files of this folder are linked into
 * test programs, stand in for GLib's functions and announce the order that each one guarantees.
 *
 * Calls that stay inside one of GLib's libraries do not come this way. That is why functions built
 * on a mutex, such as those of GAsyncQueue, need a stand-in as much as the mutex does. */

#pragma once

#include <dlfcn.h>
#include <glib-object.h>
#include <sanitizer/tsan_interface.h>

/* GLib's own definition of a function. */
#define REAL(name)                                                                                 \
  ({                                                                                               \
    static void *cache;                                                                            \
    (__typeof__ (&name)) find_real (&cache, #name);                                                \
  })

static inline void *
find_real (void **cache, const char *name)
{
  /* Relaxed, since anything stronger would order threads that the program does not. */
  void *address = __atomic_load_n (cache, __ATOMIC_RELAXED);

  if (address == NULL)
    {
      address = dlsym (RTLD_NEXT, name);
      __atomic_store_n (cache, address, __ATOMIC_RELAXED);
    }

  return address;
}

/* What a thread did before it released an address is seen by a thread that acquires it later. */
static inline void
release (const volatile void *address)
{
  if (address != NULL)
    __tsan_release ((void *) address);
}

static inline void
acquire (const volatile void *address)
{
  if (address != NULL)
    __tsan_acquire ((void *) address);
}

static inline gboolean
acquire_if (gboolean condition, const volatile void *address)
{
  if (condition)
    acquire (address);

  return condition;
}
