/* A store in a temporary folder, for tests that need no daemon. */
#pragma once

#include "model/run.h"
#include "store/store.h"

struct test_store {
    struct store *store;
    struct arena arena; /* of its transactions */
    char directory[256];
    const char *path; /* of the database */
};

struct test_store *test_store_create(void);
/* Removes the folder too. */
void test_store_destroy(struct test_store *test);
struct db *test_store_write(struct test_store *test);
/* Fails the test if the transaction failed. */
void test_store_commit(struct db *db);

/* A done run of a case with that name, with five samples around `median_ns`. */
struct run *test_run(struct arena *arena, const char *name, int64_t started_at, double median_ns);
