#include "worker/work.h"

#include "base/units.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A destination 16 bytes past a cache line, as malloc gives, makes the kernel's copy several times
 * slower on some processors. */
enum { CACHE_LINE = 64, WORTH_ALIGNING = 256 };

void buffer_set_up(const struct buffer_style *style)
{
    if (!style->huge_from && !style->beside_mapped_files)
        memory_forbid_huge_pages();
    memory_fix_thresholds(2 * BUFFER_MAPPED_FROM, 2 * MIB);
}

static char *align_up(char *address, int64_t boundary)
{
    return address + (-(uintptr_t)address & (uintptr_t)(boundary - 1));
}

static struct buffer map_fresh(const struct buffer_style *style, int64_t size)
{
    bool huge = style->huge_from && size >= style->huge_from;
    int64_t page = huge ? memory_huge_page_size() : USUAL_HUGE_PAGE;
    int64_t used = size + style->offset;
    /* A last huge page that is mostly empty costs more to clear than the small pages it saves. */
    int64_t huge_pages = larger(1, (used + page - style->huge_from) / page);
    int64_t huge_span = huge_pages * page;
    struct buffer buffer = {.mapped = huge ? larger(used, huge_span) + page : used};
    buffer.base = mmap(NULL, (size_t)buffer.mapped, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer.base == MAP_FAILED)
        protocol_fail_call("map a buffer of", units_size((double)size).text, errno);
    buffer.data = huge ? align_up(buffer.base, page) : buffer.base;
    if (huge && memory_advise_huge_pages(buffer.data, huge_span, true))
        protocol_fail_call("ask for huge pages for", "a buffer", errno);
    if (!style->huge_from && style->beside_mapped_files)
        memory_advise_huge_pages(buffer.base, buffer.mapped, false);
    buffer.data += style->offset;
    return buffer;
}

struct buffer buffer_allocate(const struct buffer_style *style, int64_t size)
{
    if (style->alignment > 1)
        size = round_up(size, style->alignment);
    if (size >= BUFFER_MAPPED_FROM)
        return map_fresh(style, size);

    int64_t boundary = size >= WORTH_ALIGNING ? CACHE_LINE : 1;
    if (style->offset || style->alignment > 1)
        boundary = getpagesize();
    struct buffer buffer = {.base = xmalloc((size_t)(size + style->offset + boundary - 1))};
    buffer.data = align_up(buffer.base, boundary) + style->offset;
    return buffer;
}

void buffer_release(struct buffer *buffer)
{
    if (buffer->mapped)
        munmap(buffer->base, (size_t)buffer->mapped);
    else
        free(buffer->base);
    *buffer = (struct buffer){0};
}
