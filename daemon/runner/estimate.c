#include "runner/measurement.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "spec/settings.h"

#include <math.h>

enum { NS_PER_CHECKED_BYTE = 1 };

static const char *const basis_names[] = {"", "history", "guess", NULL};

#define RECORD struct case_estimate
PRIVATE_RECORD_TYPE(case_estimate_type, "PlannedCase", "One case of a dry run.") = {
    FIELD_NAMED("name", planned.name, 0),
    FIELD_NAMED("label", planned.label, NULLABLE),
    NESTED_NAMED("case", planned.bench, FIELD_RECORD, bench_case_type, 0),
    FIELD_NAMED("unsupported", planned.unsupported, NULLABLE, "Why no machine could run it."),
    FIELD(memory_bytes, NULLABLE),
    FIELD(iteration_ns, NULLABLE),
    CHOICE(time_basis, basis_names, NULLABLE),
    {0},
};
#undef RECORD

#define RECORD struct plan_estimate
RECORD_TYPE(plan_estimate_type, "Needs",
            "What a spec expands to, and what that takes on each machine.") = {
    FIELD(case_count, 0),
    NESTED(cases, FIELD_RECORDS, case_estimate_type, 0),
    FIELD(notes, 0),
    FIELD(duration_ms, NULLABLE),
    CHOICE(time_basis, basis_names, 0),
    FIELD(memory_bytes, NULLABLE),
    FIELD(disk_bytes, NULLABLE),
    FIELD(disk_write_bytes, NULLABLE),
    FIELD(machine_count, 0),
    {0},
};

/* Sums over the cases so far. A round is one sample of each. */
struct totals {
    struct arena *arena;
    struct index sets_by_target;
    double test_file_bytes;
    double largest_output;
    double checks_ns;
    double checks_write_bytes;
    double round_ns;
    double round_write_bytes;
};

/* Cases on one target share their test files. */
static void add_test_files(struct totals *totals, const char *target, const struct file_sets *sets)
{
    struct file_sets *reserved = index_get(&totals->sets_by_target, target);
    if (!reserved) {
        reserved = ARENA_NEW(totals->arena, struct file_sets, 1);
        index_set(totals->arena, &totals->sets_by_target, target, reserved);
    }
    FOR_EACH (set, sets->list) {
        struct file_set extra = **set;
        extra.count = larger(0, extra.count - file_sets_count(reserved, extra));
        totals->test_file_bytes += (double)file_set_footprint(extra);
        file_sets_include(totals->arena, reserved, **set);
    }
}

static void add_case(struct totals *totals, struct case_estimate *item, double median_ns)
{
    const struct bench_case *bench = &item->planned.bench;
    LOCAL_ARENA(scratch);
    struct dataset files = {0};
    struct error ignored;
    /* Only the machine that has a user's corpus knows its size. */
    bool unknown = bench->target &&
                   dataset_init(&scratch, &files, bench, NULL, &(struct corpora){0}, &ignored);
    struct workload_needs needs =
        workload_find(bench->workload)->estimate(bench, case_traits(bench), files.totals);
    if (bench->target && !unknown) {
        bool cached = bench->cache == CACHE_WARM && !files.made_by_case;
        item->memory_bytes = (double)needs.memory_bytes + (cached ? (double)files.totals.bytes : 0);
        add_test_files(totals, bench->target, &files.needed);
    }

    double iteration = fmax(1, isnan(median_ns) ? needs.guessed_ns : median_ns);
    double iterations = (double)bench->warmup_iterations +
                        ceil((double)bench->warmup_ns / iteration) +
                        fmax(1, ceil((double)sampler_min_duration(bench) / iteration));
    double start = (double)runtime_type_of(bench->runtime)->start_ns;
    double bytes = (double)files.totals.bytes * (double)bench->passes;
    double written = (double)needs.output_bytes;
    item->time_basis = isnan(median_ns) ? BASIS_GUESS : BASIS_HISTORY;
    item->iteration_ns = unknown && isnan(median_ns) ? NAN : round(iteration);
    totals->checks_ns +=
        isnan(item->iteration_ns) ? NAN : start + iteration + bytes * NS_PER_CHECKED_BYTE;
    totals->checks_write_bytes += unknown ? NAN : written;
    totals->round_ns += start + iterations * iteration;
    totals->round_write_bytes += iterations * written;
    if (files.made_by_case)
        totals->largest_output = fmax(totals->largest_output, written);
}

struct plan_estimate estimate_plan(struct arena *arena, const struct plan *plan,
                                   struct numbers medians)
{
    struct totals totals = {.arena = arena};
    struct plan_estimate estimate = {.case_count = (int64_t)plan->cases.count,
                                     .machine_count = 1,
                                     .notes = plan->notes,
                                     .time_basis = BASIS_HISTORY,
                                     .memory_bytes = NAN};
    for (size_t i = 0; i < plan->cases.count; i++) {
        struct case_estimate *item =
            LIST_ADD(arena, &estimate.cases, {plan->cases.items[i], NAN, NAN, BASIS_NONE});
        if (!item->planned.unsupported)
            add_case(&totals, item, i < medians.count ? medians.items[i] : NAN);
        if (item->time_basis == BASIS_GUESS)
            estimate.time_basis = BASIS_GUESS;
        estimate.memory_bytes = fmax(estimate.memory_bytes, item->memory_bytes);
    }
    double rounds = (double)plan->settings.samples;
    double affordable = ceil((double)plan->settings.time_budget_ns / totals.round_ns);
    if (plan->settings.samples_word == SAMPLES_AUTO)
        rounds = fmin(fmax(affordable, RUNNER_MIN_ROUNDS), SPEC_MAX_SAMPLES);
    estimate.duration_ms = ceil((totals.checks_ns + rounds * totals.round_ns) / MILLISECOND);
    estimate.disk_bytes = totals.test_file_bytes + totals.largest_output;
    estimate.disk_write_bytes =
        totals.test_file_bytes + totals.checks_write_bytes + rounds * totals.round_write_bytes;
    return estimate;
}
