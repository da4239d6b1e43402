/* Memory for data. From 128 KiB up it is a fresh mapping: recycled malloc memory is up to five
 * times faster at some sizes, and a sweep over sizes would measure the allocator. */
#pragma once

#include "base/numbers.h"

#include <stdbool.h>

#define BUFFER_MAPPED_FROM (128 * KIB)
#define BUFFER_HUGE_PAGE (2 * MIB)

struct buffer_style {
    int64_t offset;           /* from a page boundary */
    int64_t alignment;        /* of direct I/O, whose last request is rounded up to it */
    int64_t huge_from;        /* the smallest buffer that gets huge pages; 0 for none */
    bool beside_mapped_files; /* whose pages stay as large as the page cache has them */
};

struct buffer {
    char *data;
    void *base;
    int64_t mapped; /* bytes; 0 when `base` came from malloc */
};

/* Once per process: rules out the huge pages that the kernel might hand out unasked. */
void buffer_set_up(const struct buffer_style *style);
struct buffer buffer_allocate(const struct buffer_style *style, int64_t size);
/* Accepts a zeroed buffer, and leaves one. */
void buffer_release(struct buffer *buffer);
