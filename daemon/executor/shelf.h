/* A shelf is a directory of test files of one kind and size, named 0, 1, 2 and so on. A case that
 * needs N such files takes the first N, so jobs share them. */
#pragma once

#include "base/error.h"
#include "base/halt.h"
#include "base/units.h"

enum shelf_kind { SHELF_DATA, SHELF_TEXT, SHELF_SITE, SHELF_KINDS };

struct shelf {
    enum shelf_kind kind;
    int64_t size; /* 0 for the site, whose files each have their own */
    int64_t count;
};

struct short_text shelf_name(struct shelf shelf);
/* False for a name that is not a shelf's. Leaves the count at 0. */
bool shelf_from_name(const char *name, struct shelf *shelf);
/* Disk space, in whole blocks. */
int64_t shelf_footprint(struct shelf shelf);
/* The space for files that are absent, or were changed after we wrote them. Both give up when the
 * halt is due. */
int64_t shelf_missing_bytes(int stock_fd, struct shelf shelf, const struct halt *halt);
int shelf_remove(int stock_fd, struct shelf shelf, const struct halt *halt);

struct shelf_writer {
    int stock_fd;
    int scratch_fd; /* files move to the shelf only once they are complete and on the disk */
    const struct halt *halt;
    void (*wrote)(void *context, int64_t footprint);
    void *context;
};

/* Writes the missing files and leaves nothing dirty or cached. */
int shelf_fill(const struct shelf_writer *writer, struct shelf shelf, struct error *error);
/* Makes an open test file count as missing. */
int shelf_unseal(int fd);
