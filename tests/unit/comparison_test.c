/* Pairing, differences, comparisons, gates and matrices. */
#include "analysis/comparison.h"
#include "made_up_runs.h"
#include "spec/settings.h"
#include "unit.h"

/* Two sets of ten samples that do not overlap: 2 of the C(20, 10) orders are so extreme. */
#define P_APART (2.0 / 184756)

static struct pairing pair_equals(struct runs base, struct runs other)
{
    return pairing_match(&test_arena, base, other, &(struct pairing_rule){0});
}

static struct comparison compare_by(const struct metric *metric, struct runs base,
                                    struct runs other)
{
    struct pairing pairing = pair_equals(base, other);
    return comparison_of(&test_arena, &pairing, ONLY(metric), no_history);
}

static struct comparison_row row_of(struct run base, struct run other)
{
    return compare_by(DEFAULT_METRIC, RUNS(base), RUNS(other)).rows.items[0];
}

/* "1000:2000" for each pair, by their medians. */
static const char *pairs_of(struct pairing pairing)
{
    struct text text = {0};
    FOR_EACH (pair, pairing.pairs)
        text_addf(&text, "%g:%g ", pair->base->time_ns.median, pair->other->time_ns.median);
    return arena_take_text(&test_arena, &text);
}

TEST(runs_pair_by_name_and_only_when_both_are_done)
{
    struct comparison comparison = compare_by(
        DEFAULT_METRIC,
        RUNS(made_up_run("a", 1000, 10), made_up_run("b", 1000, 10), made_up_run("c", 1000, 10)),
        RUNS(made_up_run("d", 1000, 10), run_that_failed(made_up_run("b", 1000, 10)),
             made_up_run("a", 2000, 10)));
    assert_int_equal(comparison.rows.count, 1);
    assert_string_equal(comparison.rows.items[0].name, "a");
    assert_string_equal(joined(comparison.only_in_base), "b; c");
    assert_string_equal(joined(comparison.only_in_other), "d; b");
    assert_contains(reply_of(&comparison_type, &comparison),
                    "\"not_done\":[{\"side\":\"other\",\"name\":\"b\",\"machine\":\"m1\","
                    "\"state\":\"failed\",\"error\":\"it broke\"}]");
}

TEST(a_machine_that_is_on_both_sides_pairs_only_with_itself)
{
    struct runs base = RUNS(run_in("j1", "x", made_up_run("a", 100, 10)),
                            run_in("j1", "y", made_up_run("a", 200, 10)));
    struct runs other = RUNS(run_in("j2", "z", made_up_run("a", 300, 10)),
                             run_in("j2", "x", made_up_run("a", 400, 10)));
    assert_string_equal(pairs_of(pair_equals(base, other)), "100:400 200:300 ");
}

TEST(labels_decide_between_runs_of_one_case)
{
    struct runs base = RUNS(made_up_run("a", 100, 10), made_up_run("a", 200, 10));
    struct runs other = RUNS(made_up_run("a", 300, 10), made_up_run("a", 400, 10));
    base.items[0].label = other.items[1].label = "first";
    base.items[1].label = other.items[0].label = "second";
    assert_string_equal(pairs_of(pair_equals(base, other)), "100:400 200:300 ");
    other.items[1].state = RUN_FAILED;
    assert_string_equal(pairs_of(pair_equals(base, other)), "200:300 ");
}

#define GZIP(settings) "{\"workload\": \"gzip\", \"strategy\": \"threads\", " settings "}"

TEST(a_varied_setting_pairs_the_runs_that_agree_in_the_rest)
{
    struct runs runs = RUNS(made_up_case(GZIP("\"level\": 1, \"concurrency\": 2"), 100),
                            made_up_case(GZIP("\"level\": 1, \"concurrency\": 4"), 200),
                            made_up_case(GZIP("\"level\": 9, \"concurrency\": 4"), 300),
                            made_up_case(GZIP("\"level\": 5, \"concurrency\": 2"), 400));
    struct pairing_rule rule = {false, setting_find("level"), value_of_integer(1),
                                .other_value = value_of_integer(9)};
    struct pairing pairing = pairing_match(&test_arena, runs, runs, &rule);
    assert_string_equal(pairs_of(pairing), "200:300 ");
    assert_int_equal(pairing.only_in_base.count, 1);
    assert_int_equal(pairing.only_in_other.count, 0);
}

static const char *text_of(struct differences differences)
{
    struct text text = {0};
    differences_add_text(&text, differences);
    return arena_take_text(&test_arena, &text);
}

TEST(differences_name_settings_and_conditions_with_both_values)
{
    struct run base = made_up_case(GZIP("\"concurrency\": 2"), 100);
    struct run other = made_up_case(GZIP("\"concurrency\": 4"), 100);
    assert_string_equal(text_of(differences_in_settings(&test_arena, &base, &other)),
                        "concurrency from 2 to 4");
    struct causes causes = differences_as_causes(&test_arena, &base, &other);
    assert_false(causes.confounded);
    assert_string_equal(causes.note, "concurrency differs");

    base.conditions = parsed_spec("{\"kernel\": \"6.1\", \"memory_bytes\": 1000, \"versions\": "
                                  "{\"zlib\": \"1\", \"uv\": \"1\"}}");
    other.conditions = parsed_spec("{\"kernel\": \"6.8\", \"memory_bytes\": 1010, \"governor\": "
                                   "\"powersave\", \"versions\": {\"zlib\": \"2\"}}");
    assert_string_equal(
        text_of(differences_in_conditions(&test_arena, &base, &other)),
        "kernel from 6.1 to 6.8, governor from unset to powersave, zlib from 1 to 2");
    assert_true(differences_as_causes(&test_arena, &base, &other).confounded);
    assert_null(differences_as_causes(&test_arena, &base, &base).note);
}

TEST(another_runtime_is_expected_to_have_other_versions)
{
    struct run base = made_up_case("{\"workload\": \"gzip\", \"runtime\": \"native\"}", 100);
    struct run other = made_up_case("{\"workload\": \"gzip\", \"runtime\": \"node\"}", 100);
    base.conditions = parsed_spec("{\"versions\": {\"zlib\": \"1\"}}");
    other.conditions = parsed_spec("{\"versions\": {\"zlib\": \"2\"}}");
    assert_string_equal(text_of(differences_in_conditions(&test_arena, &base, &other)), "");
}

TEST(a_row_has_the_ratio_its_interval_and_the_p_value)
{
    struct comparison_row row = row_of(made_up_run("a", 1000, 10), made_up_run("a", 2000, 10));
    assert_int_equal(row.contrast.verdict, VERDICT_SLOWER);
    assert_near(row.contrast.ratio, 2, 0);
    assert_near(row.contrast.p_value, P_APART, 1e-15);
    /* The 2nd and 9th of ten samples lie 2.299 deviations from the median. The errors are then
     * 0.007 / 4.598 and 0.0035 / 4.598, and the margin is 1.96 times their root sum of squares. */
    assert_near(row.contrast.ratio_ci.high, 2 * exp(0.003336), 1e-5);
    assert_near(row.contrast.ratio_ci.low, 2 / exp(0.003336), 1e-5);
    assert_false(row.provisional);
}

TEST(a_verdict_needs_enough_samples_and_a_difference)
{
    assert_int_equal(row_of(made_up_run("a", 1000, 10), made_up_run("a", 500, 10)).contrast.verdict,
                     VERDICT_FASTER);
    assert_int_equal(
        row_of(made_up_run("a", 1000, 10), made_up_run("a", 1001, 10)).contrast.verdict,
        VERDICT_NO_CLEAR_DIFFERENCE);
    struct contrast few = row_of(made_up_run("a", 1000, 3), made_up_run("a", 9000, 3)).contrast;
    assert_int_equal(few.verdict, VERDICT_TOO_FEW_SAMPLES);
    assert_true(isnan(few.ratio_ci.low));
}

TEST(among_many_rows_a_wide_gap_is_clear_and_a_narrow_one_needs_more_samples)
{
    /* Four samples a side give 2/70 at best, and twice that is more than 5%. */
    struct runs base =
        RUNS(made_up_run("a", 1000, 4), made_up_run("b", 1000, 4), made_up_run("c", 1000, 4));
    struct runs other =
        RUNS(made_up_run("a", 1003.5, 4), made_up_run("b", 8000, 4), made_up_run("c", 1000, 4));
    assert_int_equal(row_of(base.items[0], other.items[0]).contrast.verdict, VERDICT_SLOWER);
    struct comparison all = compare_by(DEFAULT_METRIC, base, other);
    assert_near(all.rows.items[0].adjusted_p_value, 4.0 / 70, 1e-15);
    assert_int_equal(all.rows.items[0].contrast.verdict, VERDICT_TOO_FEW_SAMPLES);
    assert_true(all.rows.items[0].contrast.ratio_ci.low < 1);
    assert_int_equal(all.rows.items[1].contrast.verdict, VERDICT_SLOWER);
    assert_int_equal(all.rows.items[2].contrast.verdict, VERDICT_NO_CLEAR_DIFFERENCE);
    assert_near(all.geomean_ratio, cbrt(8 * 1.0035), 1e-12);
}

/* Ten jobs that alternate between 1000 ns and the context's figure. */
static struct history read_alternating(struct arena *arena, void *context, const struct run *run,
                                       const struct run *counterpart, const struct metric *metric)
{
    (void)run, (void)counterpart, (void)metric;
    struct numbers history = {0};
    for (int i = 0; i < 10; i++)
        LIST_ADD(arena, &history, i % 2 ? 1000 : *(double *)context);
    return (struct history){.values = history, .position = 10};
}

static struct comparison_row row_with_history(double swing)
{
    struct runs base = RUNS(made_up_run("a", 1000, 10));
    struct runs other = RUNS(run_in("j2", "m1", made_up_run("a", 1100, 10)));
    struct pairing pairing = pair_equals(base, other);
    return comparison_judge(&test_arena, pairing.pairs, DEFAULT_METRIC,
                            (struct history_source){read_alternating, &swing})
        .items[0];
}

TEST(a_gap_between_jobs_must_stand_out_from_their_history)
{
    assert_true(row_of(made_up_run("a", 1000, 10), run_in("j2", "m1", made_up_run("a", 1100, 10)))
                    .provisional);
    assert_int_equal(row_with_history(1010).contrast.verdict, VERDICT_SLOWER);
    /* Each job is log(1.2) / 2 from the middle, so t is log(1.1) / (0.0961 * sqrt(2)) = 0.70. */
    struct comparison_row noisy = row_with_history(1200);
    assert_false(noisy.provisional);
    assert_near(noisy.history_p_value, 0.51, 0.01);
    assert_int_equal(noisy.contrast.verdict, VERDICT_NO_CLEAR_DIFFERENCE);
    assert_true(noisy.contrast.ratio_ci.low < 1);
}

static const char *gate_failures(const struct metric *metric, struct run other, double percent)
{
    struct runs base = RUNS(made_up_run("a", 1000, 10));
    struct comparison comparison = compare_by(metric, base, RUNS(other));
    comparison_gate(&test_arena, &comparison, (struct gate_rule){.percent = percent});
    const struct gate *gate = comparison.gate;
    assert_int_equal(gate->passed, !gate->failures.count);
    return joined(gate->failures);
}

TEST(a_gate_fails_for_a_clear_loss_beyond_its_limit_and_for_what_is_missing)
{
    assert_string_equal(gate_failures(DEFAULT_METRIC, made_up_run("a", 1040, 10), 5), "");
    assert_string_equal(gate_failures(DEFAULT_METRIC, made_up_run("a", 500, 10), 5), "");
    assert_string_equal(gate_failures(DEFAULT_METRIC, made_up_run("a", 1060, 10), 5),
                        "a is worse by more than 5%");
    assert_string_equal(gate_failures(DEFAULT_METRIC, made_up_run("a", 1000, 2), 5),
                        "a has too few samples");
    assert_string_equal(gate_failures(DEFAULT_METRIC, made_up_run("b", 1000, 10), 5),
                        "no case matched; a is missing, failed or unfinished");
}

TEST(where_more_is_better_a_fall_is_the_loss)
{
    assert_string_equal(gate_failures(&score_metric, made_up_run("a", 2000, 10), 5), "");
    assert_string_equal(gate_failures(&score_metric, made_up_run("a", 960, 10), 5), "");
    assert_string_equal(gate_failures(&score_metric, made_up_run("a", 940, 10), 5),
                        "score of a is worse by more than 5%");
}

static void add_column(struct matrix_columns *columns, const char *name, struct runs runs)
{
    struct matrix_column *column = LIST_ADD(&test_arena, columns, {.name = name});
    FOR_EACH (run, runs) {
        run->machine = name;
        LIST_ADD(&test_arena, &column->runs, run);
    }
}

TEST(a_matrix_judges_each_cell_against_the_first_column)
{
    struct matrix_columns columns = {0};
    add_column(
        &columns, "x",
        RUNS(made_up_run("a", 1000, 10), made_up_run("b", 1000, 10), made_up_run("a", 500, 10)));
    add_column(&columns, "y",
               RUNS(made_up_run("c", 70, 10), made_up_run("a", 2000, 10),
                    made_up_run("a", 4000, 10), run_that_failed(made_up_run("b", 1000, 10))));
    struct matrix *matrix = matrix_of(&test_arena, columns, DEFAULT_METRIC, no_history, false);
    struct matrix_row *rows = matrix->rows.items;
    assert_int_equal(matrix->rows.count, 4);
    assert_null(rows[0].cells.items[0].against_base);
    assert_near(rows[0].cells.items[1].against_base->contrast.ratio, 2, 0);
    assert_int_equal(rows[0].cells.items[1].against_base->contrast.verdict, VERDICT_SLOWER);
    assert_null(rows[1].cells.items[1].against_base);
    assert_true(isnan(rows[1].cells.items[1].median));
    assert_near(rows[2].cells.items[1].against_base->contrast.ratio, 8, 0);
    assert_contains(reply_of(&matrix_type, matrix),
                    "\"name\":\"c\",\"label\":null,\"work\":\"work\",\"cells\":[null,{");

    assert_true(isnan(matrix->columns.items[0].geomean_ratio));
    assert_int_equal(matrix->columns.items[1].shared_cases, 2);
    assert_near(matrix->columns.items[1].geomean_ratio, 4, 1e-12);
    assert_string_equal(text_of(matrix->columns.items[1].conditions), "machine from x to y");
}
