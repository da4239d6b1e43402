#include "analysis/groups.h"

struct group *groups_add(struct arena *arena, struct groups *groups, const char *name, size_t index)
{
    name = name ? name : "";
    struct group *group = index_get(&groups->by_name, name);
    if (!group) {
        group = ARENA_NEW(arena, struct group, 1);
        group->name = name;
        index_set(arena, &groups->by_name, name, group);
        LIST_ADD(arena, &groups->list, group);
    }
    LIST_ADD(arena, &group->positions, (int64_t)index);
    return group;
}

struct integers groups_find(const struct groups *groups, const char *name)
{
    const struct group *group = index_get(&groups->by_name, name ? name : "");
    return group ? group->positions : (struct integers){0};
}

struct strings strings_without_repeats(struct arena *arena, struct strings list)
{
    struct groups groups = {0};
    struct strings kept = {0};
    for (size_t i = 0; i < list.count; i++)
        if (groups_add(arena, &groups, list.items[i], i)->positions.count == 1)
            LIST_ADD(arena, &kept, list.items[i]);
    return kept;
}
