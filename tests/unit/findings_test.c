/* Rankings, claims and explanations. */
#include "analysis/explanation.h"
#include "analysis/findings.h"
#include "made_up_runs.h"
#include "spec/spec.h"
#include "unit.h"

#include <inttypes.h>

/* Each run's name and rank, with a bar after each ranking. */
static const char *ranks_of(struct runs runs, const struct metric *metric)
{
    struct text text = {0};
    struct rankings rankings = rankings_of(&test_arena, runs, ONLY(metric));
    FOR_EACH (ranking, rankings) {
        FOR_EACH (place, ranking->rows)
            text_addf(&text, place->rank == NONE ? "%s " : "%s=%" PRId64 " ",
                      runs.items[place->position].name, place->rank);
        text_add(&text, "|");
    }
    return arena_take_text(&test_arena, &text);
}

TEST(runs_that_cannot_be_told_apart_share_a_rank)
{
    struct runs runs =
        RUNS(run_that_failed(made_up_run("e", 10, 10)), made_up_run("c", 2000, 10),
             made_up_run("b", 1001, 10), made_up_run("a", 1000, 10), made_up_run("d", 2001, 10));
    assert_string_equal(ranks_of(runs, DEFAULT_METRIC), "a=1 b=1 c=3 d=3 e |");
    assert_string_equal(ranks_of(runs, &score_metric), "d=1 c=1 b=3 a=3 e |");

    struct place *rows = rankings_of(&test_arena, runs, ONLY(DEFAULT_METRIC)).items[0].rows.items;
    assert_null(rows[0].contrast);
    assert_int_equal(rows[1].contrast->verdict, VERDICT_NO_CLEAR_DIFFERENCE);
    assert_int_equal(rows[3].contrast->verdict, VERDICT_SLOWER);
    assert_near(rows[3].contrast->ratio, 2.001, 1e-12);
    assert_null(rows[4].contrast);
}

TEST(only_runs_of_one_job_with_the_same_work_are_ranked_together)
{
    struct runs runs =
        RUNS(made_up_run("a", 2000, 10), made_up_run("b", 500, 10),
             run_in("j2", "m2", made_up_run("c", 100, 10)), made_up_run("d", 1000, 10));
    runs.items[1].work = "other work";
    assert_string_equal(ranks_of(runs, DEFAULT_METRIC), "d=1 a=2 |b=1 |c=1 |");
}

/* Judges a claim about all the other runs against the first. */
static struct claim judged(double min_ratio, double max_ratio, struct runs runs)
{
    struct claim claim;
    record_init(&claim_type, &claim);
    claim.base = "base";
    claim.metric = "time";
    claim.labels = value_of_list((struct values){0});
    claim.min_ratio = min_ratio;
    claim.max_ratio = max_ratio;
    claim.base_run = 0;
    for (size_t i = 1; i < runs.count; i++) {
        runs.items[i].label = runs.items[i].name;
        LIST_ADD(&test_arena, &claim.case_runs, (int64_t)i);
    }
    findings_judge(&test_arena, &(struct findings){.claims = {.items = &claim, .count = 1}}, runs);
    return claim;
}

TEST(a_claim_is_judged_by_its_whole_interval)
{
    /* The ratio is 2, and its interval is from 1.993 to 2.007. */
    struct runs runs = RUNS(made_up_run("base", 1000, 10), made_up_run("a", 2000, 10));
    assert_near(judged(1.9, NAN, runs).ratio, 2, 0);
    assert_int_equal(judged(1.99, 2.01, runs).verdict, CLAIM_HOLDS);
    assert_int_equal(judged(1.995, NAN, runs).verdict, CLAIM_UNCLEAR);
    assert_int_equal(judged(NAN, 1.995, runs).verdict, CLAIM_UNCLEAR);
    assert_int_equal(judged(2.01, NAN, runs).verdict, CLAIM_DOES_NOT_HOLD);
    assert_int_equal(judged(NAN, 1.99, runs).verdict, CLAIM_DOES_NOT_HOLD);
    runs.items[1] = made_up_run("a", 2000, 3);
    assert_int_equal(judged(1.1, NAN, runs).verdict, CLAIM_UNCLEAR);
}

TEST(the_worst_case_decides_a_claim_and_a_missing_one_leaves_it_unclear)
{
    struct runs runs =
        RUNS(made_up_run("base", 1000, 10), made_up_run("a", 4000, 10), made_up_run("b", 2000, 10));
    assert_string_equal(judged(1.5, NAN, runs).worst_case, "b");
    assert_string_equal(judged(NAN, 3, runs).worst_case, "a");
    assert_int_equal(judged(NAN, 3, runs).verdict, CLAIM_DOES_NOT_HOLD);
    runs.items[1].state = RUN_FAILED;
    assert_int_equal(judged(1.5, NAN, runs).verdict, CLAIM_UNCLEAR);
    runs.items[0].state = RUN_FAILED;
    assert_int_equal(judged(1.5, NAN, runs).verdict, CLAIM_NOT_RUN);
}

#define BASE "{\"workload\": \"gzip\", \"strategy\": \"threads\", \"concurrency\": 2, \"level\": 1}"
#define OTHER                                                                                      \
    "{\"workload\": \"gzip\", \"strategy\": \"threads\", \"concurrency\": 4, \"level\": 9}"

/* Plans the job that explains BASE against OTHER, and judges it as if its four mixes had taken
 * these times. NaN stands for a run that failed. */
static struct findings explained(double base, double more_threads, double higher_level,
                                 double other)
{
    struct run ends[] = {made_up_case(BASE, 1000), made_up_case(OTHER, 5000)};
    struct map spec;
    struct plan plan;
    struct error error;
    struct findings findings = {.inquiry = inquiry_design(&test_arena, &ends[0], &ends[1],
                                                          (struct map){0}, NULL, &spec, &error)};
    assert_non_null(findings.inquiry);
    assert_int_equal(spec_plan(&test_arena, spec, NULL, &plan, &error), 0);
    assert_int_equal(plan.cases.count, 4);
    struct runs runs = {0};
    FOR_EACH (planned, plan.cases) {
        bool high = value_number(map_get(planned->bench.settings, "level")) == 9;
        double time = planned->bench.concurrency == 4 ? (high ? other : more_threads)
                                                      : (high ? higher_level : base);
        struct run run =
            isnan(time) ? run_that_failed(made_up_run(NULL, 0, 0)) : made_up_run(NULL, time, 10);
        run_set_case(&run, planned);
        figures_set(&test_arena, &run.counters, "page_faults", high ? 900 : 20);
        LIST_ADD(&test_arena, &runs, run);
    }
    findings_judge(&test_arena, &findings, runs);
    return findings;
}

TEST(costs_that_add_up_get_their_shares_of_the_gap)
{
    struct findings findings = explained(1000, 2000, 4000, 5000);
    assert_int_equal(findings.gap->repeated->reproduced, ANSWER_YES);
    assert_int_equal(findings.explanation.count, 2);
    assert_near(findings.explanation.items[0].size->effect_ns, 3000, 0);
    assert_string_equal(findings.explanation.items[0].text,
                        "Changing level from 1 to 9 accounts for 75% of the gap (75% to 75%). It "
                        "multiplies the time by 4.00 at the base and by 2.50 at the other. With "
                        "it, page faults went from 20 to 900.");
    assert_string_equal(joined(findings.explanation.items[1].settings), "concurrency");
    assert_near(findings.explanation.items[1].share, 0.25, 1e-12);
    assert_int_equal(findings.explanation.items[1].counters.count, 0);
}

TEST(settings_that_only_matter_together_are_one_effect)
{
    struct findings findings = explained(1000, 1000, 1000, 5000);
    assert_int_equal(findings.explanation.count, 1);
    assert_true(findings.explanation.items[0].interaction);
    assert_int_equal(findings.explanation.items[0].settings.count, 2);
    assert_near(findings.explanation.items[0].share, 1, 1e-12);
}

TEST(a_gap_that_does_not_come_back_has_an_empty_explanation)
{
    struct findings findings = explained(1000, 1000, 1000, 1000);
    assert_int_equal(findings.gap->repeated->reproduced, ANSWER_NO);
    assert_near(findings.gap->repeated->original_ratio, 5, 0);
    assert_contains(reply_of(&findings_type, &findings), "\"explanation\":[]");
}

TEST(a_step_that_failed_is_measured_at_the_other_end)
{
    struct effect level = explained(1000, 2000, NAN, 5000).explanation.items[0];
    assert_true(isnan(level.ratio_from_base));
    assert_near(level.share, 0.75, 1e-12);
    assert_contains(level.text, "The step at the base is untested: it broke.");
}

TEST(the_mixes_of_an_inquiry_are_stored_but_not_shown)
{
    struct findings findings = explained(1000, 2000, 4000, 5000);
    const char *reply = reply_of(&findings_type, &findings);
    assert_null(strstr(reply, "mixes"));
    struct findings *stored = record_copy(&test_arena, &findings_type, &findings);
    assert_int_equal(inquiry_position(stored->inquiry, inquiry_full_mask(stored->inquiry)), 1);
    assert_string_equal(reply_of(&findings_type, stored), reply);
}

TEST(two_runs_of_one_case_are_explained_by_their_conditions)
{
    struct run base = made_up_case(BASE, 1000);
    struct run other = run_in("j2", "m2", made_up_case(BASE, 2000));
    struct map spec;
    struct error error;
    struct findings findings = {.inquiry = inquiry_design(&test_arena, &base, &other,
                                                          (struct map){0}, NULL, &spec, &error)};
    assert_null(map_find(spec, "cases"));
    struct changes stepped = {.items = &(struct change){.name = "read", .ratio = 1.9}, .count = 1};
    explanation_untested(&test_arena, &findings, &base, &other, NULL, stepped);
    assert_string_equal(findings.explanation.items[0].text,
                        "Not tested: between the two runs there was a change of machine from m1 to "
                        "m2. Other series stepped in that time: read (1.90 times).");
    assert_null(inquiry_design(&test_arena, &base, &base, (struct map){0}, NULL, &spec, &error));
    assert_contains(error.detail, "the same run");
}

TEST(the_first_child_that_is_done_is_the_base_of_a_parents_matrix)
{
    struct job_part parts[] = {{.id = "c1", .machine = "x", .state = JOB_FAILED},
                               {.id = "c2", .machine = "y", .state = JOB_CANCELLED},
                               {.id = "c3", .machine = "z", .state = JOB_DONE}};
    struct job parent = {.state = JOB_DONE,
                         .children = strings_from_words(&test_arena, "c1 c2 c3"),
                         .parts = {.items = parts, .count = 3}};
    struct runs runs = RUNS(run_in("c1", "x", run_that_failed(made_up_run("a", 0, 0))),
                            run_in("c3", "z", made_up_run("a", 1000, 10)));
    struct matrix_columns columns =
        job_view_create(&test_arena, &parent, runs, ONLY(DEFAULT_METRIC), no_history)
            ->matrix->columns;
    assert_int_equal(columns.count, 2);
    assert_string_equal(columns.items[0].name, "z");
    assert_string_equal(columns.items[1].name, "x");
}
