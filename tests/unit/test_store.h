/* A store in a temporary folder, for tests that need no daemon. */
#pragma once

#include "store/tables.h"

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
/* Adds a job that is done, with no runs, on the machine "bench-1". Gives the place of its first. */
struct run_place test_job(struct db *db, const char *id);
/* Stores the run at that place, in the series that its name stands for, and moves the place on. */
void test_add_run(struct db *db, struct run_place *place, const struct run *run);
/* Fails the test unless the transaction failed in that way. */
void test_store_refuse(struct db *db, enum error_kind kind, const char *words);
