/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What stacks ask of the kernel: address space, guards, and taking memory back. */

#include "weft-error-private.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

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
#define ADVICE_GUARD_INSTALL 102

/* What one page of page tables maps, with 4 KiB pages. */
#define TABLE_SPAN ((gsize) 2 << 20)

/* Stacks run out before the process does, so that it can still allocate and report the error. */
#define SPARE_ADDRESS_SPACE ((gsize) 16 << 20)
#define SPARE_MAPPINGS_SHARE 16

#define CACHE_LINE 64
#define STAGGER_LINES 16

static guint64 n_protected;

static gsize
page_size (void)
{
  return (gsize) getpagesize ();
}

static gboolean
fail_with_errno (GError **error, int number)
{
  return weft_fail (error, WEFT_ERROR_NO_RESOURCES, _ ("Cannot allocate a stack for the task: %s"),
                    g_strerror (number));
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
  base -= ((guintptr) base + WEFT_STACK_GUARD_SIZE) % TABLE_SPAN;
  munmap (start, base - start);
  if (base + length < end)
    munmap (base + length, end - (base + length));

#ifdef MADV_NOHUGEPAGE
  madvise (base, length, MADV_NOHUGEPAGE);
#endif

  return base;
}

/* A guard region needs no mapping of its own. Emulators accept advice that they ignore, so success
 * is believed only once a guarded page has refused to be read. */
static gboolean
install_guard_region (char *guard)
{
#ifdef WEFT_USE_GUARD_REGIONS
  static enum { UNTRIED, WORKING, MISSING } support;

  if (support == MISSING || weft_sanitizer_is_valgrind ())
    return FALSE;

  if (madvise (guard, WEFT_STACK_GUARD_SIZE, ADVICE_GUARD_INSTALL) != 0)
    {
      if (support == UNTRIED && errno != ENOMEM)
        support = MISSING;
      return FALSE;
    }

  if (support == UNTRIED)
    {
      gboolean refused = madvise (guard, 1, ADVICE_POPULATE_READ) != 0 && errno == EFAULT;

      support = refused ? WORKING : MISSING;
    }

  return support == WORKING;
#else
  return FALSE;
#endif
}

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

WeftSlab *
weft_slab_new (gsize stack_size, guint n_stacks, GError **error)
{
  /* The slack rounds a large stack up to whole page tables. A small one gets an odd number of
   * pages, which spreads the tops over the sets of the TLB as the stagger below does for large. */
  gsize slack = stack_size >= TABLE_SPAN ? TABLE_SPAN - WEFT_STACK_GUARD_SIZE : page_size ();
  gsize stride = WEFT_STACK_GUARD_SIZE + stack_size + slack;
  WeftSlab *self;
  char *base;

  while ((base = map_aligned (n_stacks * stride)) == NULL)
    {
      n_stacks /= 2;
      if (n_stacks == 0)
        {
          fail_with_errno (error, errno);
          return NULL;
        }
    }

  self = g_malloc0 (sizeof *self + n_stacks * sizeof (WeftStack));
  self->base = base;
  self->length = n_stacks * stride;
  self->stack_size = stack_size;
  self->n_stacks = n_stacks;

  for (guint i = 0; i < n_stacks; i++)
    {
      gsize stagger = i * page_size () % slack + (gsize) (i % STAGGER_LINES) * CACHE_LINE;

      self->stacks[i].slab = self;
      self->stacks[i].bottom = base + i * stride + WEFT_STACK_GUARD_SIZE;
      self->stacks[i].top = base + (i + 1) * stride - stagger;
    }

  return self;
}

void
weft_slab_free (WeftSlab *self)
{
  n_protected -= self->n_protected;
  munmap (self->base, self->length);
  g_free (self);
}

gboolean
weft_slab_guard_stack (WeftStack *stack, GError **error)
{
  char *guard = stack->bottom - WEFT_STACK_GUARD_SIZE;

  if (!install_guard_region (guard))
    {
      if (n_protected >= get_max_protected ())
        return fail_with_errno (error, ENOMEM);
      if (mprotect (guard, WEFT_STACK_GUARD_SIZE, PROT_NONE) != 0)
        return fail_with_errno (error, errno);

      n_protected++;
      stack->slab->n_protected++;
    }

  stack->guarded = TRUE;
  return TRUE;
}

void
weft_slab_discard_stack (WeftStack *stack, gsize keep)
{
  gsize size = stack->top - stack->bottom;

  /* The kernel rounds the length up to whole pages. */
  if (size > keep)
    madvise (stack->bottom, size - keep, MADV_DONTNEED);
}
