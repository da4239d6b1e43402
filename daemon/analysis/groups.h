/* Things gathered by name, in time that grows no faster than their number. */
#pragma once

#include "base/list.h"

struct group {
    const char *name;
    struct integers positions; /* of its members, in the caller's list */
};
DEFINE_LIST(group_list, struct group *);

/* A zeroed one is empty and ready. */
struct groups {
    struct group_list list; /* in the order in which their names first came */
    struct index by_name;
};

/* NULL counts as the empty name. The name is not copied. */
struct group *groups_add(struct arena *arena, struct groups *groups, const char *name,
                         size_t index);
/* The list is empty when there is no such group. */
struct integers groups_find(const struct groups *groups, const char *name);

/* Unlike strings_add_note(), it does not search the list. */
#define STRINGS_ADDF(arena, list, ...) LIST_ADD(arena, list, arena_printf(arena, __VA_ARGS__))
/* Keeps the first of equal strings. */
struct strings strings_without_repeats(struct arena *arena, struct strings list);
