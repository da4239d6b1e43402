/* One job's view of the test files in one target. They live in a folder of ours there, are reused
 * between jobs and daemons, and are evicted least recently used first to stay under the quota.
 *
 * Byte ranges of one lock file say who is using what, so a crash releases everything. */
#pragma once

#include "base/json.h"
#include "executor/shelf.h"

#define STOCK_FOLDER "benchd-files"

struct stock;

struct stock *stock_open(const char *target_directory, int64_t quota_bytes, struct error *error);
/* Releases the files. Accepts NULL. */
void stock_close(struct stock *stock);

const char *stock_path(const struct stock *stock);
int stock_fd(const struct stock *stock);
int64_t stock_direct_alignment(const struct stock *stock);

/* `shelves` maps shelf names to counts of files. They must fit the quota and the free space
 * together with all that is reserved already. */
int stock_check_room(const struct stock *stock, const json_t *shelves, struct error *error);
void stock_reserve(struct stock *stock, const json_t *shelves);

/* Output is removed after each sample, so it needs free space but no quota. */
int stock_check_output_room(const struct stock *stock, int64_t bytes, struct error *error);

struct stock_observer {
    void (*progress)(void *context, int64_t bytes_written, int64_t bytes_to_write);
    void *context;
};

/* Makes the reserved files exist, and locks them until the stock is closed. */
int stock_provide(struct stock *stock, const struct halt *halt, struct stock_observer observer,
                  struct error *error);
/* The name of an empty folder of this job's, within the stock; it goes with stock_close(). */
const char *stock_scratch(struct stock *stock, struct error *error);
/* Removes the scratch folders of jobs that died. */
void stock_sweep(struct stock *stock);
