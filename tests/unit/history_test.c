/* Series, thinning, change points, baselines and deletion. */
#include "analysis/series.h"
#include "analysis/steps.h"
#include "histories.h"
#include "hub/history.h"
#include "store/db.h"
#include "store/tables.h"
#include "test_store.h"
#include "unit.h"

#define SERIES "the-series"

/* Adds the job "jTIME" with the run "rTIME". Its peak memory is 1,000 times its time. */
static void add_point(struct db *db, int time, double median_ns, const char *kernel)
{
    struct run *run = test_run(db->arena, "read", time, median_ns);
    map_set(db->arena, &run->conditions, "kernel", value_of_text(kernel));
    sample_figures_add(db->arena, &run->sample_figures, "peak_rss_bytes", 1000 * median_ns);
    struct run_place place = test_job(db, arena_printf(db->arena, "j%d", time));
    place.id = arena_printf(db->arena, "r%d", time);
    place.series_id = SERIES;
    test_add_run(db, &place, run);
}

static void refresh(struct db *db)
{
    history_refresh(
        db, (struct series_spans){&(struct series_span){SERIES, 0, INT64_MAX, false}, 1, 0});
}

/* The time doubles with the kernel, from the 21st point on. */
static void add_step(struct db *db)
{
    for (int time = 1; time <= 40; time++)
        add_point(db, time, (time > 20 ? 2000 : 1000) + time * 7 % 11, time > 20 ? "6.8" : "6.1");
    history_refresh(db, series_of(db, "j40"));
}

static struct series_history *read_history(struct db *db, const char *metric, int64_t max_points)
{
    struct series_history *history = history_read(
        db, (struct point_range){SERIES, metric_find(store_arena(db), metric), 0, INT64_MAX},
        max_points);
    assert_non_null(history);
    return history;
}

static bool has_run(struct points points, const char *run_id)
{
    FOR_EACH (point, points)
        if (string_is(point->run_id, run_id))
            return true;
    return false;
}

TEST(a_series_has_its_usable_runs_in_the_order_of_time)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    add_point(db, 30, 300, "6.1");
    add_point(db, 10, 100, "6.1");
    struct run *failed = test_run(db->arena, "read", 40, 400);
    failed->state = RUN_FAILED;
    struct run_place place = test_job(db, "other");
    test_add_run(db, &place, failed);
    place.platform = "fast";
    test_add_run(db, &place, test_run(db->arena, "read", 20, 200));

    const struct series_history *history = read_history(db, "peak_rss", 100);
    assert_int_equal(history->points.count, 2);
    assert_near(history->points.items[0].value, 100000, 0);
    assert_int_equal(history->runs_left_out, 1);
    assert_int_equal(history->series.latest_at, 30);
    assert_true(isnan(read_history(db, "cpu", 100)->points.items[0].value));
    struct point_range from_20 = {SERIES, DEFAULT_METRIC, 20, 30};
    assert_int_equal(history_read(db, from_20, 100)->point_count, 1);

    struct plan plan = {0};
    LIST_ADD(db->arena, &plan.cases, {.series_key = "read"});
    plan.settings.platform = "fast";
    assert_near(figures_get(series_latest_medians(db, &plan), "read"), 200, 0);
    plan.settings.platform = "unused";
    assert_near(figures_get(series_latest_medians(db, &plan), "read"), 300, 0);
    test_store_commit(db);
    test_store_destroy(test);
}

TEST(thinning_keeps_the_ends_and_the_extremes_of_each_span)
{
    struct arena arena = {0};
    static const double values[] = {5, 9, 1, 5, 5, 2, 8, 5};
    struct thinning thinning =
        thinning_begin(&arena, (struct extreme){1, 1, 5}, (struct extreme){8, 8, 5}, 6);
    for (int i = 1; i <= 8; i++) {
        struct extreme point = {i, i, values[i - 1]};
        thinning_add(&thinning, &(struct block){i, i, 1, point, point});
    }
    struct extremes kept = thinning_end(&thinning);
    static const int expected[] = {1, 8, 3, 2, 6, 7};
    assert_int_equal(kept.count, COUNT_OF(expected));
    for (size_t i = 0; i < kept.count; i++)
        assert_int_equal(kept.items[i].seq, expected[i]);
    assert_int_equal(thinning.points, 8);
    arena_fini(&arena);
}

TEST(a_block_never_ends_between_points_of_one_moment)
{
    struct arena arena = {0};
    struct block_builder builder = {.arena = &arena};
    for (int i = 0; i < 2 * POINTS_PER_BLOCK; i++) {
        int time = i < POINTS_PER_BLOCK + 5 ? 1 : 2;
        block_builder_add(&builder,
                          &(struct block){.first_at = time, .last_at = time, .points = 1});
    }
    assert_int_equal(builder.complete.count, 1);
    assert_int_equal(builder.complete.items[0].points, POINTS_PER_BLOCK + 5);
    arena_fini(&arena);
}

static int64_t count_blocks(struct db *db, const char *metric)
{
    return db_select_integer(db, "SELECT count(*) FROM blocks WHERE metric = :metric",
                             PARAMS(PARAM("metric", metric)));
}

TEST(a_long_series_shows_its_spikes_even_when_they_come_late_or_go)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    for (int time = 2; time <= 600; time += 2)
        add_point(db, time, time == 100 ? 9000 : 1000 + time % 7, "6.1");
    refresh(db);
    assert_int_equal(count_blocks(db, "time"), 300 / POINTS_PER_BLOCK);
    db_script(db, "INSERT INTO blocks (series_seq, metric, first_at, last_at, points)"
                  " SELECT seq, 'of a later release', 2, 600, 300 FROM series");

    add_point(db, 301, 10, "6.1");
    assert_int_equal(count_blocks(db, "time"), 150 / POINTS_PER_BLOCK);
    assert_int_equal(count_blocks(db, "of a later release"), 0);
    refresh(db);
    const struct series_history *history = read_history(db, "time", 8);
    assert_true(history->thinned && history->points.count <= 8);
    assert_int_equal(history->point_count, 301);
    assert_true(has_run(history->points, "r100") && has_run(history->points, "r301"));
    assert_true(has_run(history->points, "r2") && has_run(history->points, "r600"));

    history_delete_runs(db, strings_from_words(db->arena, "r100"));
    assert_int_equal(read_history(db, "time", 8)->point_count, 300);
    test_store_commit(db);
    test_store_destroy(test);
}

static bool add_plan_step(void *plan, sqlite3_stmt *row)
{
    text_add(plan, (const char *)sqlite3_column_text(row, 3));
    return true;
}

TEST(blocks_are_dropped_through_an_index)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    struct text plan = {0};
    db_visit(db, "EXPLAIN QUERY PLAN DELETE FROM blocks WHERE series_seq = 1 AND last_at >= 2",
             NULL, add_plan_step, &plan);
    assert_contains(text_get(&plan), "(series_seq=? AND last_at>?)");
    text_fini(&plan);
    test_store_commit(db);
    test_store_destroy(test);
}

TEST(a_metric_that_is_newer_than_the_runs_needs_no_migration)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    add_step(db);
    db_script(db, "UPDATE runs SET medians = x'02';"
                  "DELETE FROM blocks WHERE metric = 'peak_rss'");
    test_store_commit(db);

    db = store_read(test->store, &test->arena);
    const struct series_history *history = read_history(db, "peak_rss", 100);
    assert_near(history->points.items[0].value, 1007000, 0);
    assert_int_equal(history->unstored_changes.count, 1);
    assert_string_equal(history->unstored_changes.items[0].run_id, "r21");
    test_store_commit(db);

    db = test_store_write(test);
    for (int time = 41; time <= 70; time++)
        add_point(db, time, 2000, "6.8");
    refresh(db);
    assert_int_equal(count_blocks(db, "peak_rss"), 2);
    assert_int_equal(
        db_select_integer(db, "SELECT min(low) FROM blocks WHERE metric = 'peak_rss'", NULL),
        1000000);
    test_store_commit(db);
    test_store_destroy(test);
}

TEST(a_change_point_names_its_cause_and_keeps_its_id_and_its_state)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    add_step(db);
    struct changes changes = read_history(db, "time", 100)->stored_changes;
    assert_int_equal(changes.count, 1);
    const struct change *change = changes.items;
    assert_string_equal(change->run_id, "r21");
    assert_near(change->ratio, 2, 0.02);
    assert_int_equal(change->conditions.count, 1);
    assert_string_equal(change->conditions.items[0].name, "kernel");
    assert_string_equal(value_text(change->conditions.items[0].to), "6.8");
    assert_int_equal(change->state, CHANGE_OPEN);

    changes_acknowledge(db, change->id);
    history_delete_job(db, "j21");
    const struct change *moved = changes_find(db, change->id);
    assert_non_null(moved);
    assert_string_equal(moved->run_id, "r22");
    assert_int_equal(moved->state, CHANGE_ACKNOWLEDGED);

    struct strings later = {0};
    for (int time = 22; time <= 40; time++)
        LIST_ADD(db->arena, &later, arena_printf(db->arena, "r%d", time));
    history_delete_runs(db, later);
    assert_int_equal(read_history(db, "time", 100)->stored_changes.count, 0);
    test_store_commit(db);
    test_store_destroy(test);
}

TEST(a_step_takes_the_id_of_the_nearest_change_in_its_direction)
{
    LOCAL_ARENA(arena);
    struct point_window window = {.has_earlier = true};
    for (int i = 0; i < 300; i++)
        LIST_ADD(&arena, &window.points,
                 {.run_id = arena_printf(&arena, "r%d", i),
                  .job = arena_printf(&arena, "j%d", i),
                  .time = i,
                  .value = (i < 200 ? 1000 : 2000) + i * 7 % 11});
    struct change known[] = {
        {.id = "settled", .time = 50, .verdict = CHANGE_SLOWER},
        {.id = "further", .time = 197, .verdict = CHANGE_SLOWER, .hidden = true},
        {.id = "down", .time = 200, .verdict = CHANGE_FASTER, .hidden = true},
        {.id = "nearest", .time = 201, .verdict = CHANGE_SLOWER, .hidden = true},
        {.id = "false", .time = 250, .verdict = CHANGE_SLOWER, .ratio = 1.01},
    };
    struct step_findings findings =
        steps_find(&arena, window, DEFAULT_METRIC, (struct changes){known, COUNT_OF(known), 0});
    assert_int_equal(findings.found.count, 1);
    assert_string_equal(findings.found.items->change.run_id, "r200");
    assert_string_equal(findings.found.items->stored->id, "nearest");
    assert_string_equal(strings_join(&arena, findings.lost, " "), "false");
}

TEST(fed_one_job_at_a_time_flat_series_stay_quiet_and_steps_are_found_once)
{
    struct history_shape shape = {.length = 200, .noise = 0.02, .correlation = 0.5};
    assert_true(histories_feed(shape, 100, 1).alarmed <= 0.05);
    shape.length = 80;
    shape.step = 0.1;
    struct history_outcome stepped = histories_feed(shape, 200, 2);
    assert_true(stepped.timely >= 0.95 && stepped.ids <= 1.1);
}

TEST(drift_a_second_level_and_a_change_of_noise_make_no_train_of_steps)
{
    static const struct history_shape shapes[] = {
        {150, 0.01, .drift = 0.001},
        {150, 0.005, .second_level = 0.26, .leave_chance = 0.3, .return_chance = 0.7},
        {150, 0.01, .later_noise = 0.1},
        {150, 0.1, .later_noise = 0.01},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        assert_true(histories_feed(shapes[i], 15, i).ids < 0.5);
    struct history_shape sticky = {150, 0.01, .second_level = 0.26, .leave_chance = 0.1,
                                   .return_chance = 0.1};
    assert_true(histories_feed(sticky, 15, 1).ids < 3);
}

TEST(the_history_around_a_run_has_one_value_for_each_other_job)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    for (int time = 1; time <= 4; time++)
        add_point(db, time, 100 * time, "6.1");
    struct run_place place = test_job(db, "two runs");
    test_add_run(db, &place, test_run(db->arena, "read", 5, 500));
    test_add_run(db, &place, test_run(db->arena, "read", 6, 600));
    struct numbers values =
        history_around(db->arena, db, runs_find(db, "r2"), runs_find(db, "r3"), DEFAULT_METRIC)
            .values;
    test_store_commit(db);
    assert_int_equal(values.count, 3);
    assert_memory_equal(values.items, ((double[]){100, 400, 500}), 3 * sizeof(double));
    test_store_destroy(test);
}

TEST(a_baseline_protects_its_job_until_it_moves)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    add_point(db, 1, 100, "6.1");
    add_point(db, 2, 100, "6.1");
    history_pin_baseline(db, NULL, "main", "j1");
    test_store_commit(db);

    history_delete_job(db = test_store_write(test), "j1");
    test_store_refuse(db, ERROR_CONFLICT, "baseline \"main\"");
    history_delete_runs(db = test_store_write(test), strings_from_words(&test->arena, "r2 r1"));
    test_store_refuse(db, ERROR_CONFLICT, "baseline \"main\"");
    history_delete_runs(db = test_store_write(test), strings_from_words(&test->arena, "r2 r9"));
    test_store_refuse(db, ERROR_NOT_FOUND, "r9");

    db = test_store_write(test);
    assert_int_equal(read_history(db, "time", 100)->point_count, 2);
    history_pin_baseline(db, NULL, "main", "j2");
    assert_string_equal(baselines_find(db, NULL, "main")->job_id, "j2");
    history_delete_job(db, "j1");
    baselines_delete(db, NULL, "main");
    history_delete_runs(db, strings_from_words(db->arena, "r2"));
    assert_false(db_failed(db));
    assert_null(series_find(db, SERIES));
    test_store_refuse(db, ERROR_NOT_FOUND, "no series");
    test_store_destroy(test);
}

TEST(a_job_that_has_not_ended_can_be_neither_pinned_nor_deleted)
{
    struct test_store *test = test_store_create();
    struct db *db = test_store_write(test);
    test_job(db, "job");
    db_script(db, "UPDATE jobs SET state = 'running'");
    test_store_commit(db);
    history_pin_baseline(db = test_store_write(test), NULL, "main", "job");
    test_store_refuse(db, ERROR_CONFLICT, "only one that is done");
    history_delete_job(db = test_store_write(test), "job");
    test_store_refuse(db, ERROR_CONFLICT, "cancel it first");
    test_store_destroy(test);
}
