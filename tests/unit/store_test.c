#include "store/db.h"
#include "store/runs.h"
#include "test_store.h"
#include "unit.h"

static int64_t add_job(struct db *db, const char *id)
{
    db_script(db, "INSERT OR IGNORE INTO machines (seq, id, name, platforms, description)"
                  " VALUES (1, 'm', 'bench-1', '[]', '{}')");
    return db_select_integer(
        db,
        "INSERT INTO jobs (id, state, title, priority, exclusive, created_at, case_count,"
        " samples_total, settings, notes, claims, spec, cases)"
        " VALUES (:id, 'done', :id, 0, 1, :now, 1, 1, '{}', '[]', '[]', '{}', '[]') RETURNING seq",
        PARAMS(PARAM("id", id)));
}

TEST(runs_come_back_a_page_at_a_time)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    struct run_place place = {.job_seq = add_job(db, "j"), .machine_seq = 1, .series_key = "k"};
    for (; place.position < 3; place.position++)
        runs_insert_typed(db, &place, test_run(&test->arena, "read", 1000, 50));
    struct runs runs = runs_of_job_typed(db, "j");
    struct page_request_typed request = {.limit = 2};
    map_set(&test->arena, &request.filters, "q", value_of_text("REA"));
    struct page page = page_read_typed(db, &runs_source_typed, &request);
    test_store_commit(db);
    assert_int_equal(runs.count, 3);
    assert_string_equal(runs.items[2].machine, "bench-1");
    assert_near(runs.items[2].time_ns.median, 50, 0);
    assert_ptr_equal(runs.items[0].conditions.items, runs.items[2].conditions.items);
    assert_int_equal(page.items.count, 2);
    assert_string_equal(page.next, "2");
    test_store_destroy(test);
}
