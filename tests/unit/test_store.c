#include "test_store.h"

#include "os/os.h"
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
    return store_write_typed(test->store, &test->arena);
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
