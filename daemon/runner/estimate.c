#include "runner/measurement.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "spec/settings.h"

#include <math.h>

enum { NS_PER_CHECKED_BYTE = 1, TIMED_CHECK_NS = 100000000 };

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
    FIELD(spec, OPTIONAL, "With `from`: the spec that the job was translated to."),
    {0},
};

/* Sums over the cases so far. A round is one sample of each. */
struct sums {
    struct arena *arena;
    struct index sets_by_target;
    double test_file_bytes;
    double largest_output;
    double checks_ns; /* these two also have the rounds towards a steady state */
    double checks_write_bytes;
    double round_ns;
    double round_write_bytes;
};

/* Cases on one target share their test files. */
static void add_test_files(struct sums *sums, const char *target, const struct file_sets *sets)
{
    struct file_sets *reserved = index_get(&sums->sets_by_target, target);
    if (!reserved) {
        reserved = ARENA_NEW(sums->arena, struct file_sets, 1);
        index_set(sums->arena, &sums->sets_by_target, target, reserved);
    }
    FOR_EACH (set, sets->list) {
        struct file_set extra = **set;
        extra.count = larger(0, extra.count - file_sets_count(reserved, extra));
        sums->test_file_bytes += (double)file_set_footprint(extra);
        file_sets_include(sums->arena, reserved, **set);
    }
}

struct sample_cost {
    double ns;
    double write_bytes;
};

static struct sample_cost add_case(struct sums *sums, struct case_estimate *item, double median_ns)
{
    const struct bench_case *bench = &item->planned.bench;
    LOCAL_ARENA(scratch);
    struct dataset files = {0};
    struct error ignored;
    /* Only the machine that has a user's corpus or a build knows its size. */
    bool unknown = item->planned.code ||
                   (bench->target &&
                    dataset_init(&scratch, &files, bench, NULL, &(struct corpora){0}, &ignored));
    struct workload_needs needs =
        workload_find(bench->workload)->estimate(bench, case_traits(bench), files.totals);
    if (bench->target && !unknown) {
        bool cached = bench->cache == CACHE_WARM && !files.made_by_case;
        item->memory_bytes = (double)needs.memory_bytes + (cached ? (double)files.totals.bytes : 0);
        add_test_files(sums, bench->target, &files.needed);
    }

    /* The history of timed work holds no times. */
    median_ns = bench->duration_ns ? NAN : median_ns;
    double iteration = fmax(1, isnan(median_ns) ? needs.guessed_ns : median_ns);
    double ramp = (double)bench->warmup_ns / iteration;
    /* The check of timed work is brief, however long its samples are. */
    double checked = bench->duration_ns ? fmin(1, TIMED_CHECK_NS / iteration) : 1;
    double iterations = (double)bench->warmup_iterations +
                        (bench->duration_ns ? ramp : ceil(ramp)) +
                        fmax(1, ceil((double)request_min_duration(bench) / iteration));
    double start = (double)case_runtime(bench)->start_ns;
    double bytes = (double)files.totals.bytes * (double)bench->passes;
    double written = (double)needs.output_bytes;
    item->time_basis = isnan(median_ns) ? BASIS_GUESS : BASIS_HISTORY;
    item->iteration_ns = unknown && isnan(median_ns) ? NAN : round(iteration);
    sums->checks_ns += isnan(item->iteration_ns)
                           ? NAN
                           : start + checked * (iteration + bytes * NS_PER_CHECKED_BYTE);
    sums->checks_write_bytes += unknown ? NAN : ceil(checked * written);
    struct sample_cost cost = {start + iterations * iteration, ceil(iterations * written)};
    if (files.made_by_case)
        sums->largest_output = fmax(sums->largest_output, bench->duration_ns ? bytes : written);
    return cost;
}

/* A companion writes at its own pace for as long as the sample lasts. */
static void add_samples(struct sums *sums, struct planned_cases cases,
                        const struct sample_cost *costs, size_t position)
{
    struct sample_cost cost = costs[position];
    struct integers companions = cases_alongside(sums->arena, cases, position);
    FOR_EACH (other, companions)
        if (costs[*other].ns > 0)
            cost.write_bytes += ceil(costs[*other].write_bytes / costs[*other].ns * cost.ns);
    if (cases.items[position].bench.steady_state) {
        sums->checks_ns += MAX_STEADY_ROUNDS * cost.ns;
        sums->checks_write_bytes += MAX_STEADY_ROUNDS * cost.write_bytes;
    } else {
        sums->round_ns += cost.ns;
        sums->round_write_bytes += cost.write_bytes;
    }
}

/* The figures that are bounds or guesses say so. */
static struct strings notes_of(struct arena *arena, const struct plan *plan)
{
    struct strings notes = {0};
    FOR_EACH (note, plan->notes)
        LIST_ADD(arena, &notes, *note);
    FOR_EACH (planned, plan->cases) {
        const struct bench_case *bench = &planned->bench;
        if (bench->steady_state)
            strings_add_note(
                arena, &notes,
                "steady_state is counted with its most rounds, %d, and may end after %d",
                MAX_STEADY_ROUNDS, STEADY_ROUNDS);
        if (bench->duration_ns && bench->fsync && !case_has_rate(bench))
            strings_add_note(arena, &notes,
                             "what timed work writes depends on the disk's speed; it is counted "
                             "here for a modest SSD, at up to 1 GB/s");
    }
    return notes;
}

struct plan_estimate estimate_plan(struct arena *arena, const struct plan *plan,
                                   struct numbers medians)
{
    struct sums sums = {.arena = arena};
    struct plan_estimate estimate = {.case_count = (int64_t)plan->cases.count,
                                     .machine_count = 1,
                                     .notes = notes_of(arena, plan),
                                     .time_basis = BASIS_HISTORY,
                                     .memory_bytes = NAN};
    struct sample_cost *costs = ARENA_NEW(arena, struct sample_cost, plan->cases.count);
    for (size_t i = 0; i < plan->cases.count; i++) {
        struct case_estimate *item =
            LIST_ADD(arena, &estimate.cases, {plan->cases.items[i], NAN, NAN, BASIS_NONE});
        if (!item->planned.unsupported)
            costs[i] = add_case(&sums, item, i < medians.count ? medians.items[i] : NAN);
        if (item->time_basis == BASIS_GUESS)
            estimate.time_basis = BASIS_GUESS;
        estimate.memory_bytes = fmax(estimate.memory_bytes, item->memory_bytes);
    }
    for (size_t i = 0; i < plan->cases.count; i++)
        add_samples(&sums, plan->cases, costs, i);
    double rounds = (double)plan->settings.samples;
    double affordable = ceil((double)plan->settings.time_budget_ns / sums.round_ns);
    if (plan->settings.samples_word == SAMPLES_AUTO)
        rounds = fmin(fmax(affordable, MIN_AUTO_SAMPLES), SPEC_MAX_SAMPLES);
    estimate.duration_ms = ceil((sums.checks_ns + rounds * sums.round_ns) / MILLISECOND);
    estimate.disk_bytes = sums.test_file_bytes + sums.largest_output;
    estimate.disk_write_bytes =
        sums.test_file_bytes + sums.checks_write_bytes + rounds * sums.round_write_bytes;
    return estimate;
}
