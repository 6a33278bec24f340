/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>
#include <stddef.h>

#define weft_container_of(pointer, type, member)                                                   \
  ((type *) (gpointer) ((char *) (pointer) -offsetof (type, member)))

/* An intrusive doubly linked list. All zeros is an empty list, and an unlinked link. */
typedef struct _WeftLink WeftLink;

struct _WeftLink
{
  WeftLink *next;
  WeftLink *prev;
};

typedef struct
{
  WeftLink *head;
  WeftLink *tail;
} WeftList;

/* The body must not unlink @link. */
#define weft_list_foreach(link, list)                                                              \
  for (WeftLink * (link) = (list)->head; (link) != NULL; (link) = (link)->next)

static inline gboolean
weft_list_is_empty (const WeftList *list)
{
  return list->head == NULL;
}

/* @link must be in @list or in none. */
static inline gboolean
weft_list_holds (const WeftList *list, const WeftLink *link)
{
  return link->prev != NULL || list->head == link;
}

static inline void
weft_list_append (WeftList *list, WeftLink *link)
{
  link->next = NULL;
  link->prev = list->tail;
  *(list->tail != NULL ? &list->tail->next : &list->head) = link;
  list->tail = link;
}

static inline void
weft_list_remove (WeftList *list, WeftLink *link)
{
  *(link->prev != NULL ? &link->prev->next : &list->head) = link->next;
  *(link->next != NULL ? &link->next->prev : &list->tail) = link->prev;
  link->next = link->prev = NULL;
}

static inline WeftLink *
weft_list_pop (WeftList *list)
{
  WeftLink *link = list->head;

  if (link != NULL)
    weft_list_remove (list, link);

  return link;
}
