/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What stacks ask of the kernel: address space, guards, and taking memory back. */

#include "weft-error-private.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>
#ifdef WEFT_USE_GUARD_REGIONS
#include <sys/syscall.h>
#endif

#include "weft-sanitizer-private.h"
#include "weft-slab-private.h"

#ifndef MAP_NORESERVE
#define MAP_NORESERVE 0
#endif
#ifndef MAP_STACK
#define MAP_STACK 0
#endif

/* The C library's headers may be older than the running kernel. */
#define ADVICE_POPULATE_READ 22
#define ADVICE_POPULATE_WRITE 23
#define ADVICE_GUARD_INSTALL 102
#define OWN_PIDFD (-10000)

/* A guard is as wide as its stack, so that no frame which could fit can leap it, up to the gap that
 * Linux keeps below the main thread's stack. A guard region costs time for each of its pages. */
#define MAX_GUARD_SIZE ((gsize) 1 << 20)

/* What one page of page tables maps, with 4 KiB pages. */
#define TABLE_SPAN ((gsize) 2 << 20)

/* Stacks run out before the process does, so that it can still allocate and report the error. */
#define SPARE_ADDRESS_SPACE ((gsize) 16 << 20)
#define SPARE_MAPPINGS_SHARE 16

#define CACHE_LINE 64
#define STAGGER_LINES 23

static gsize n_made;
static guint64 n_protected;

static gsize
page_size (void)
{
  return (gsize) getpagesize ();
}

static WeftSlab *
fail (GError **error)
{
  weft_fail (
      error, WEFT_ERROR_NO_RESOURCES,
      _ ("No stack for the task: the process is out of address space or of memory mappings"));
  return NULL;
}

static char *
map_anonymous (gsize length)
{
  char *memory = mmap (NULL, length, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);

  return memory != MAP_FAILED ? memory : NULL;
}

/* The mapping starts one guard short of a page table's boundary. Each guard then shares its page
 * table with the top of the stack below it, and a parked fiber needs one table instead of two. */
static char *
map_aligned (gsize length)
{
  char *start = map_anonymous (length + SPARE_ADDRESS_SPACE);
  char *end, *base;

  if (start == NULL)
    return NULL;

  end = start + length + SPARE_ADDRESS_SPACE;
  base = end - length;
  base -= ((guintptr) base + MAX_GUARD_SIZE) % TABLE_SPAN;
  munmap (start, base - start);
  if (base + length < end)
    munmap (base + length, end - (base + length));

#ifdef MADV_NOHUGEPAGE
  madvise (base, length, MADV_NOHUGEPAGE);
#endif

  return base;
}

#ifdef WEFT_USE_GUARD_REGIONS

/* Emulators accept advice that they ignore, so a guard must refuse to be read to be believed.
 * Valgrind would not know of the guards, and would fault on each page in its search for leaks. */
static gboolean
have_guard_regions (char *guard)
{
  static enum { UNTRIED, WORKING, MISSING } support;

  if (support == UNTRIED)
    {
      gboolean works = !weft_sanitizer_is_valgrind () &&
                       madvise (guard, 1, ADVICE_GUARD_INSTALL) == 0 &&
                       madvise (guard, 1, ADVICE_POPULATE_READ) != 0 && errno == EFAULT;

      support = works ? WORKING : MISSING;
    }

  return support == WORKING;
}

/* One system call for all the ranges, which have one length. Needs Linux 6.15. */
static gboolean
advise_all (const struct iovec *ranges, guint n_ranges, int advice)
{
#ifdef SYS_process_madvise
  return n_ranges > 1 && syscall (SYS_process_madvise, OWN_PIDFD, ranges, (gsize) n_ranges, advice,
                                  0) == (long) (n_ranges * ranges[0].iov_len);
#else
  return FALSE;
#endif
}

/* Guard regions need no mappings of their own. */
static gboolean
install_guard_regions (WeftSlab *self, const struct iovec *guards)
{
  struct iovec tops[WEFT_SLAB_MAX_STACKS];

  if (!have_guard_regions (guards[0].iov_base))
    return FALSE;

  if (!advise_all (guards, self->n_stacks, ADVICE_GUARD_INSTALL))
    {
      for (guint i = 0; i < self->n_stacks; i++)
        if (madvise (guards[i].iov_base, guards[i].iov_len, ADVICE_GUARD_INSTALL) != 0)
          return FALSE;

      return TRUE;
    }

  /* Every fiber touches its first page, and one call is cheaper than a fault for each. */
  for (guint i = 0; i < self->n_stacks; i++)
    {
      char *last = self->stacks[i].top - 1;

      tops[i] = (struct iovec){ last - (guintptr) last % page_size (), page_size () };
    }
  advise_all (tops, self->n_stacks, ADVICE_POPULATE_WRITE);

  return TRUE;
}

#else

static gboolean
install_guard_regions (WeftSlab *self, const struct iovec *guards)
{
  return FALSE;
}

#endif

static guint64
get_max_protected (void)
{
  static guint64 limit;

  if (limit == 0)
    {
      g_autofree char *text = NULL;
      guint64 mappings = G_MAXUINT64;

      if (g_file_get_contents ("/proc/sys/vm/max_map_count", &text, NULL, NULL))
        mappings = g_ascii_strtoull (text, NULL, 10);
      limit = (mappings - mappings / SPARE_MAPPINGS_SHARE) / 2;
    }

  return limit;
}

/* Gives up the stacks for whose guards there are no mappings left. */
static void
protect_guards (WeftSlab *self, const struct iovec *guards)
{
  for (guint i = 0; i < self->n_stacks; i++)
    {
      if (n_protected >= get_max_protected () ||
          mprotect (guards[i].iov_base, guards[i].iov_len, PROT_NONE) != 0)
        break;

      n_protected++;
      self->n_protected++;
    }

  self->n_stacks = self->n_protected;
}

WeftSlab *
weft_slab_new (gsize stack_size, guint n_stacks, GError **error)
{
  /* The slack rounds a large stack up to whole page tables. A small one gets an odd number of
   * pages, which spreads the tops over the sets of the TLB as the stagger below does for large. */
  gsize guard_size = MIN (stack_size, MAX_GUARD_SIZE);
  gsize slack = stack_size >= TABLE_SPAN ? TABLE_SPAN - guard_size : page_size ();
  gsize stride = guard_size + stack_size + slack;
  struct iovec guards[WEFT_SLAB_MAX_STACKS] = { 0 };
  WeftSlab *self;
  char *base;

  while ((base = map_aligned (n_stacks * stride)) == NULL)
    {
      n_stacks /= 2;
      if (n_stacks == 0)
        return fail (error);
    }

  self = g_malloc0 (sizeof *self + n_stacks * sizeof (WeftStack));
  self->base = base;
  self->length = n_stacks * stride;
  self->stack_size = stack_size;
  self->n_stacks = n_stacks;

  for (guint i = 0; i < n_stacks; i++)
    {
      gsize serial = n_made++;
      gsize stagger = serial * page_size () % slack + serial % STAGGER_LINES * CACHE_LINE;

      guards[i] = (struct iovec){ base + i * stride, guard_size };
      self->stacks[i].slab = self;
      self->stacks[i].bottom = base + i * stride + guard_size;
      self->stacks[i].top = base + (i + 1) * stride - stagger;
    }

  if (!install_guard_regions (self, guards))
    protect_guards (self, guards);

  if (self->n_stacks > 0)
    return self;

  weft_slab_free (self);
  return fail (error);
}

void
weft_slab_free (WeftSlab *self)
{
  n_protected -= self->n_protected;
  munmap (self->base, self->length);
  g_free (self);
}

void
weft_slab_discard_stack (WeftStack *stack, gsize keep)
{
  gsize size = stack->top - stack->bottom;

  /* The kernel rounds the length up to whole pages. */
  if (size > keep)
    madvise (stack->bottom, size - keep, MADV_DONTNEED);
}
