/* What only Linux offers. Each says so, and the functions that would follow it are never reached.
 */

#include "os/tree.h"

static int unsupported(void)
{
    errno = ENOSYS;
    return -1;
}

const char *files_copy_obstacle(void)
{
    return "only Linux has this call for copying files";
}

int64_t files_copy_part(enum kernel_copy call, int from, int to, int64_t length)
{
    return unsupported();
}

int files_shares_blocks(int fd)
{
    return -1;
}

/* Nothing here could tell whether a device is in use. */
int device_open(struct arena *arena, const char *path, bool claim, struct block_device *device)
{
    return unsupported();
}

const char *device_find_content(struct arena *arena, const struct block_device *device)
{
    return "cannot be searched on this system";
}

const char *device_find_user(struct arena *arena, const struct block_device *device)
{
    return device_find_content(arena, device);
}

int64_t drive_queued_ns(const char *name)
{
    return -1;
}

const char *tree_obstacle(void)
{
    return "a project's code runs only on Linux, which can account for all of its processes";
}

int tree_run(const struct tree_command *command, const struct tree_limits *limits,
             struct tree_outcome *outcome)
{
    return unsupported();
}

struct strings tree_match_paths(struct arena *arena, const char *pattern)
{
    return (struct strings){0};
}

void self_adopt_orphans(void)
{
}

bool self_kill_descendants(void)
{
    return false;
}

const char *memory_huge_pages_obstacle(void)
{
    return "only Linux has transparent huge pages";
}

int64_t memory_huge_page_size(void)
{
    return USUAL_HUGE_PAGE;
}

int memory_advise_huge_pages(void *start, int64_t length, bool wanted)
{
    return wanted ? unsupported() : 0;
}

void memory_forbid_huge_pages(void)
{
}

int64_t memory_count_kills(void)
{
    return 0;
}

/* The rest are hints, which change only how fast the work is. */

void files_start_writeback(int fd, int64_t offset, int64_t length)
{
}

int files_await_writeback(int fd, int64_t offset, int64_t length)
{
    return 0;
}

void memory_return_unused(void)
{
}

void memory_limit_heaps(int count)
{
}

void memory_fix_thresholds(int map_from, int trim_from)
{
}
