/* Reading the files of /proc and /sys. */
#pragma once

#include "base/numbers.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

#define HUGE_PAGES_DIRECTORY "/sys/kernel/mm/transparent_hugepage"
#define HUGE_PAGES_MODE_FILE HUGE_PAGES_DIRECTORY "/enabled"

/* This process's cgroups for a controller, with all their ancestors, since any of them may hold the
 * tightest limit. Some of the directories may not exist. */
struct strings cgroup_directories(struct arena *arena, const char *root, const char *controller);

/* Empty when the file is missing. */
static inline char *proc_read(struct arena *arena, const char *directory, const char *name)
{
    struct text content = {0};
    files_read_small(arena_printf(arena, "%s/%s", directory, name), &content);
    return arena_take_text(arena, &content);
}

/* The number after `name` at the start of a line; -1 when absent. */
static inline int64_t proc_field(const char *content, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = content; (at = strstr(at, name)); at++)
        if ((at == content || at[-1] == '\n') && (at[length] == ':' || at[length] == ' '))
            return strtoll(at + length + 1, NULL, 10);
    return -1;
}

static inline int64_t proc_read_field(const char *path, const char *name)
{
    LOCAL_TEXT(content);
    return files_read_small(path, &content) ? -1 : proc_field(text_get(&content), name);
}
