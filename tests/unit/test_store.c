#include "test_store.h"

#include "os/os.h"
#include "store/db.h"
#include "unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

struct test_store *test_store_create(void)
{
    struct test_store *test = xcalloc(1, sizeof *test);
    const char *temporary = getenv("TMPDIR");
    snprintf(test->directory, sizeof test->directory, "%s/benchd-test-XXXXXX",
             temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(test->directory));
    test->path = arena_printf(&test->arena, "%s/benchd.db", test->directory);
    struct error error;
    test->store =
        store_open(test->path, arena_printf(&test->arena, "%s/lock", test->directory), &error);
    if (!test->store)
        fail_msg("%s", error.detail);
    return test;
}

void test_store_destroy(struct test_store *test)
{
    store_close(test->store);
    files_remove_tree(AT_FDCWD, test->directory);
    arena_fini(&test->arena);
    free(test);
}

struct db *test_store_write(struct test_store *test)
{
    return store_write(test->store, &test->arena);
}

void test_store_commit(struct db *db)
{
    struct error error;
    if (store_end(db, &error))
        fail_msg("%s", error.detail);
}

struct run *test_run(struct arena *arena, const char *name, int64_t started_at, double median_ns)
{
    struct run *run = record_create(arena, &run_type);
    run->name = name;
    run->state = RUN_DONE;
    run->started_at = started_at;
    for (int i = -2; i <= 2; i++)
        LIST_ADD(arena, &run->samples_ns, median_ns + i);
    run_summarise_time(run);
    map_set(arena, &run->conditions, "kernel", value_of_text("6.1"));
    return run;
}

struct run_place test_job(struct db *db, const char *id)
{
    db_execute(db,
               "INSERT OR IGNORE INTO machines (id, name, platforms, description)"
               " VALUES ('bench-1-id', 'bench-1', '[]', '{}')",
               NULL);
    struct run_place place = {.machine_seq = db_select_integer(
                                  db, "SELECT seq FROM machines WHERE name = 'bench-1'", NULL)};
    place.job_seq = db_select_integer(
        db,
        "INSERT INTO jobs (id, state, title, priority, exclusive, created_at, case_count,"
        " samples_total, settings, notes, claims, spec, cases)"
        " VALUES (:id, 'done', :id, 0, 1, :now, 1, 1, '{}', '[]', '[]', '{}', pack('[]'))"
        " RETURNING seq",
        PARAMS(PARAM("id", id)));
    return place;
}

void test_add_run(struct db *db, struct run_place *place, const struct run *run)
{
    place->series_key = run->name;
    runs_insert(db, place, run);
    place->position++;
}

void test_store_refuse(struct db *db, enum error_kind kind, const char *words)
{
    struct error error;
    assert_int_equal(store_end(db, &error), -1);
    assert_contains(error.detail, words);
    assert_int_equal(error.kind, kind);
}
