/* Transactions, migrations, runs and pages. */
#include "base/assets.h"
#include "store/db.h"
#include "store/tables.h"
#include "test_store.h"
#include "unit.h"

static int64_t count_jobs(struct test_store *test)
{
    struct db *db = store_read(test->store, &test->arena);
    int64_t count = db_select_integer(db, "SELECT count(*) FROM jobs", NULL);
    test_store_commit(db);
    return count;
}

static void note_news(void *heard, const struct news *news)
{
    FOR_EACH (id, news->ids)
        text_add_item(heard, " ", *id);
    if (news->alert)
        text_add_item(heard, " ", "!");
}

TEST(a_failed_transaction_leaves_nothing_and_announces_nothing)
{
    struct test_store *test = test_store_create();
    struct text heard = {0};
    store_listen(test->store, note_news, &heard);
    struct db *db = test_store_write(test);
    test_job(db, "twice");
    db_announce(db, "twice");
    test_job(db, "twice");
    assert_int_equal(test_job(db, "later").job_seq, 0);
    db_refuse(db, ERROR_INVALID, "The first failure is the one that counts.");
    test_store_refuse(db, ERROR_CONFLICT, "UNIQUE");
    assert_int_equal(count_jobs(test), 0);
    assert_int_equal(store_revision(test->store), 0);

    db = test_store_write(test);
    test_job(db, "once");
    db_announce(db, "once");
    db_announce(db, "once");
    db->news.alert = true;
    assert_int_equal(count_jobs(test), 0);
    test_store_commit(db);
    assert_int_equal(count_jobs(test), 1);
    assert_string_equal(text_get(&heard), "once !");
    text_fini(&heard);
    test_store_destroy(test);
}

TEST(a_misspelt_parameter_or_column_fails_the_transaction)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    db_select_integer(db, "SELECT :nmae", PARAMS(PARAM("name", "x")));
    test_store_refuse(db, ERROR_SYSTEM, ":nmae");
    db = test_store_write(test);
    assert_null(db_select_one(db, &run_type, "SELECT 'x' AS nmae", NULL));
    test_store_refuse(db, ERROR_SYSTEM, "nmae");
    db = test_store_write(test);
    assert_null(db_select_one(db, &run_type, "SELECT '[1,' AS samples_ns", NULL));
    test_store_refuse(db, ERROR_SYSTEM, "damaged value for samples_ns");
    test_store_destroy(test);
}

TEST(values_keep_their_type_and_their_nulls_through_sql)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    assert_string_equal(
        db_select_text(db, "SELECT json_array(:a, :b, :c, :d, :e, :f, json(:g), :h)",
                       PARAMS(PARAM("a", -1), PARAM_WITH("b", NONE, NULLABLE), PARAM("c", 0.5),
                              PARAM("d", (double)NAN), PARAM("e", "one\nline"),
                              PARAM_WITH("f", "a\tb", VERBATIM),
                              PARAM("g", strings_from_words(&test->arena, "x y")),
                              PARAMS_OF(PARAMS(PARAM("a", 7), PARAM("h", NULL))))),
        "[-1,null,0.5,null,\"one line\",\"a\\tb\",[\"x\",\"y\"],null]");

    struct run *given = test_run(&test->arena, "read", 1000, 50);
    given->state = RUN_OOM;
    const struct run *run = db_select_one(
        db, &run_type,
        "SELECT :state AS state, :samples_ns AS samples_ns, :bytes AS bytes, 1 AS shared,"
        " 0 AS 'cache.achieved', '{\"label\": \"a\"}' AS '*'",
        PARAMS(PARAM_FIELDS(&run_type, given)));
    test_store_commit(db);
    assert_int_equal(run->state, RUN_OOM);
    assert_int_equal(run->samples_ns.count, 5);
    assert_true(isnan(run->bytes) && run->shared);
    assert_int_equal(run->cache.achieved, ANSWER_NO);
    assert_string_equal(run->label, "a");
    test_store_destroy(test);
}

/* Applies the first migrations to a new database, and gives its path. */
static const char *make_old_database(struct test_store *test, int version, const char *more_sql)
{
    const char *path = arena_printf(&test->arena, "%s/%d.db", test->directory, version);
    struct db *db = db_open(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    db_script(db, "BEGIN");
    int left = version;
    for (const struct asset *asset = assets; asset->path; asset++)
        if (string_starts_with(asset->path, "schema/migrations/") && left-- > 0)
            db_script(db, asset->data);
    migrate_touch(db);
    db_script(db, more_sql);
    db_script(db, arena_printf(&test->arena, "PRAGMA user_version = %d; COMMIT", version));
    assert_false(db_failed(db));
    db_close(db);
    return path;
}

#define WHOLE_SCHEMA "SELECT group_concat(sql) FROM (SELECT sql FROM sqlite_schema ORDER BY name)"

TEST(every_old_schema_is_migrated_to_the_newest_with_its_rows)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    int64_t newest = migrate_version(db);
    const char *schema = db_select_text(db, WHOLE_SCHEMA, NULL);
    test_store_commit(db);
    assert_true(newest >= 5);
    for (int version = 1; version < newest; version++) {
        struct error error;
        const char *path = make_old_database(
            test, version,
            "INSERT INTO machines (id, name, platforms, description) VALUES ('m', 'old', '', '')");
        struct store *store = store_open(path, arena_printf(&test->arena, "%s.lock", path), &error);
        assert_non_null(store);
        db = store_read(store, &test->arena);
        assert_int_equal(migrate_version(db), newest);
        assert_string_equal(db_select_text(db, WHOLE_SCHEMA, NULL), schema);
        assert_string_equal(db_select_text(db, "SELECT name FROM machines", NULL), "old");
        test_store_commit(db);
        store_close(store);
    }
    test_store_destroy(test);
}

TEST(a_newer_schema_and_a_foreign_database_are_refused)
{
    struct test_store *test = test_store_create();
    const char *lock = arena_printf(&test->arena, "%s/other.lock", test->directory);
    struct error error;
    assert_null(store_open(make_old_database(test, 999, ""), lock, &error));
    assert_contains(error.detail, "schema version 999");
    assert_null(store_open(make_old_database(test, 1, "PRAGMA application_id = 1"), lock, &error));
    assert_contains(error.detail, "another program's");
    test_store_destroy(test);
}

static const char *document_of(struct arena *arena, const struct run *run)
{
    struct text text = {0};
    text_add_record(&text, &run_type, run, IN_DOCUMENT);
    return arena_take_text(arena, &text);
}

TEST(a_run_comes_back_as_it_went_in)
{
    struct test_store *test = test_store_create();
    struct arena *arena = &test->arena;
    struct run *run = test_run(arena, "read 1KiB", 1234, 50.5);
    run->id = "not-the-place's";
    run->label = "\"quoted\" é";
    run->cache = (struct run_cache){CACHE_COLD, ANSWER_YES, 0.25, 4096, NONE};
    figures_set(arena, &run->counters, "user_cpu_ns", 12.5);
    sample_figures_add(arena, &run->sample_figures, "peak_rss_bytes", 1e6);
    LIST_ADD(arena, &run->warnings, "It was noisy.");
    record_add(arena, &bench_case_type, &run->bench, "copies", value_of_integer(3));

    struct db *db = test_store_write(test);
    struct run_place place = test_job(db, "job");
    place.id = "run";
    place.platform = "fast";
    test_add_run(db, &place, run);
    const struct run *found = runs_find(db, "run");
    test_store_commit(db);
    assert_string_equal(document_of(arena, found), document_of(arena, run));
    assert_string_equal(found->job_id, "job");
    assert_string_equal(found->machine, "bench-1");
    assert_string_equal(found->platform, "fast");
    assert_int_equal(found->started_at, 1234);
    assert_int_equal(found->bench.copies, 3);
    assert_true(value_equal(value_of_map(found->conditions), value_of_map(run->conditions)));

    db = test_store_write(test);
    assert_null(runs_find(db, "absent"));
    test_store_refuse(db, ERROR_NOT_FOUND, "There is no run \"absent\".");
    test_store_destroy(test);
}

TEST(the_runs_of_a_job_keep_their_order_and_share_equal_conditions)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    struct run_place place = test_job(db, "job");
    for (int i = 0; i < 4; i++) {
        struct run *run = test_run(&test->arena, "read", 1000 - i, 50 + i);
        map_set(&test->arena, &run->conditions, "odd", value_of_flag(i % 2));
        test_add_run(db, &place, run);
    }
    struct runs runs = runs_of_job(db, "job");
    assert_int_equal(db_select_integer(db, "SELECT count(*) FROM conditions", NULL), 2);
    test_store_commit(db);
    assert_int_equal(runs.count, 4);
    for (size_t i = 0; i < runs.count; i++) {
        assert_near(runs.items[i].time_ns.median, 50.0 + (double)i, 0);
        assert_int_equal(map_get(runs.items[i].conditions, "odd").flag, i % 2);
        assert_ptr_equal(runs.items[i].conditions.items, runs.items[i % 2].conditions.items);
    }
    test_store_destroy(test);
}

/* The start times of a page's runs. `filters` are names and values, with spaces between them. */
static const char *list_runs(struct db *db, struct page_request *request, const char *filters)
{
    struct strings words = strings_from_words(db->arena, filters);
    request->filters = (struct map){0};
    for (size_t i = 0; i < words.count; i += 2)
        map_set(db->arena, &request->filters, words.items[i], value_of_text(words.items[i + 1]));
    struct page page = page_read(db, &runs_source, request);
    struct runs runs = LIST_AS(runs, page.items);
    struct text times = {0};
    FOR_EACH (run, runs)
        text_addf(&times, "%d ", (int)run->started_at);
    text_add(&times, page.next ? "..." : "end");
    request->cursor = page.next_cursor;
    return arena_take_text(db->arena, &times);
}

TEST(pages_neither_repeat_nor_skip_while_rows_come_and_go)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    struct run_place place = test_job(db, "job");
    for (int i = 1; i <= 6; i++)
        test_add_run(db, &place, test_run(&test->arena, "read", i, 50));
    struct page_request request = {.limit = 2};
    assert_string_equal(list_runs(db, &request, ""), "6 5 ...");
    test_add_run(db, &place, test_run(&test->arena, "read", 7, 50));
    db_script(db, "DELETE FROM runs WHERE started_at = 5");
    assert_string_equal(list_runs(db, &request, ""), "4 3 ...");
    assert_string_equal(list_runs(db, &request, ""), "2 1 end");

    request = (struct page_request){.limit = 100, .max_bytes = 1};
    assert_string_equal(list_runs(db, &request, ""), "7 ...");
    assert_string_equal(list_runs(db, &request, ""), "6 ...");
    test_store_commit(db);
    test_store_destroy(test);
}

/* There are enough runs for some filters to be looked up and for others to be scanned. */
TEST(filters_combine_whether_they_match_few_runs_or_many)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    struct run_place few = test_job(db, "few");
    few.platform = "fast";
    test_add_run(db, &few, test_run(&test->arena, "Read", 1, 50));
    test_add_run(db, &few, test_run(&test->arena, "gzip", 2, 50));
    struct run_place many = test_job(db, "many");
    for (int i = 3; i <= 700; i++) {
        struct run *run = test_run(&test->arena, i % 3 ? "Read" : "gzip", i, 50);
        run->state = i % 2 ? RUN_FAILED : RUN_DONE;
        test_add_run(db, &many, run);
    }
    static const char *const cases[][2] = {
        {"q rea", "700 698 ..."},
        {"q gzip state failed", "699 693 ..."},
        {"q gzip state done machine bench-1 job many", "696 690 ..."},
        {"q gzip job few", "2 end"},
        {"platform fast", "2 1 end"},
        {"platform fast state failed", "end"},
        {"machine other", "end"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(list_runs(db, &(struct page_request){.limit = 2}, cases[i][0]),
                            cases[i][1]);

    db_execute(db, "INSERT INTO job_meta VALUES (:seq, 'branch', 'main')",
               PARAMS(PARAM("seq", few.job_seq)));
    struct page_request request = {.limit = 2};
    map_set(&test->arena, &request.meta, "branch", value_of_text("main"));
    assert_string_equal(list_runs(db, &request, "q read"), "1 end");
    map_set(&test->arena, &request.meta, "commit", value_of_text("main"));
    assert_string_equal(list_runs(db, &request, ""), "end");
    test_store_commit(db);
    test_store_destroy(test);
}

TEST(a_machine_stands_for_the_latest_usable_run_of_each_case)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    struct run_place place = test_job(db, "job");
    struct run *disturbed = test_run(&test->arena, "read", 9, 50);
    disturbed->shared = true;
    test_add_run(db, &place, disturbed);
    test_add_run(db, &place, test_run(&test->arena, "read", 5, 50));
    test_add_run(db, &place, test_run(&test->arena, "read", 4, 50));
    test_add_run(db, &place, test_run(&test->arena, "gzip", 3, 50));
    struct runs runs = selection_runs(db, (struct selector){SELECT_MACHINE, .name = "bench-1"});
    assert_int_equal(runs.count, 2);
    assert_int_equal(runs.items[0].started_at, 3);
    assert_int_equal(runs.items[1].started_at, 5);
    assert_int_equal(selection_runs(db, (struct selector){SELECT_JOB, .name = "job"}).count, 4);
    assert_int_equal(selection_runs(db, (struct selector){SELECT_PLATFORM, .name = "none"}).count,
                     0);
    test_store_refuse(db, ERROR_NOT_FOUND, "platform \"none\"");
    test_store_destroy(test);
}
