#include "analysis/fleet.h"

#include "analysis/answer.h"
#include "analysis/groups.h"

#include <math.h>

/* The chance that a fleet of equal machines has any outlier. */
#define FLEET_ALPHA 0.01
/* Machines of one make differ by about this much, even where a few of them happen to agree. */
#define MIN_SPREAD 0.01
/* A smaller gap is not worth a visit to the machine. */
#define MIN_GAP 0.05
#define FREEDOM_PER_MACHINE 0.37
#define MIN_FREEDOM 5
/* A condition sets a machine apart when it differs from nearly all, and those have a usual value.
 */
#define MIN_SHARE_THAT_DIFFERS 0.9
#define MIN_SHARE_OF_USUAL 0.2

enum { MAX_ASKED_FOR_CONDITIONS = 50 };

#define RECORD struct fleet_member
PRIVATE_RECORD_TYPE(member_type, "FleetMember", "One machine's result in one case.") = {
    FIELD(machine, 0), FIELD(run_id, 0),
    FIELD(median, 0),  FIELD(ratio, NULLABLE, "Over the median of the other machines."),
    FIELD(outlier, 0), {0},
};
#undef RECORD

#define RECORD struct fleet_case
PRIVATE_RECORD_TYPE(case_type, "FleetCase", "One case in one metric, on every machine.") = {
    FIELD(name, 0),
    FIELD(label, NULLABLE),
    FIELD(metric, 0),
    FIELD(unit, 0),
    CHOICE(better, better_names, 0),
    FIELD(median, 0),
    FIELD(spread_percent, NULLABLE, "The usual difference between machines, as a deviation."),
    NESTED(machines, FIELD_RECORDS, member_type, 0, "From the lowest figure to the highest."),
    {0},
};
#undef RECORD

#define RECORD struct outlier
PRIVATE_RECORD_TYPE(outlier_type, "Outlier", "A machine that is unlike the others in one case.") = {
    FIELD(machine, 0),
    FIELD(name, 0, "Of the case."),
    FIELD(metric, 0),
    FIELD(unit, 0),
    CHOICE(better, better_names, 0),
    FIELD(run_id, 0),
    FIELD(median, 0),
    FIELD(fleet_median, 0, "Of the other machines."),
    FIELD(ratio, NULLABLE),
    FIELD(ratio_ci, NULLABLE),
    CHOICE(verdict, verdict_names, 0),
    NESTED(conditions, FIELD_RECORDS, difference_type, BY_NAME,
           "From the fleet's usual value to this machine's."),
    {0},
};
#undef RECORD

#define RECORD struct fleet
RECORD_TYPE(fleet_type, "Fleet", "Each machine against the median of the others.") = {
    FIELD(answer, 0, "What it comes to, in a sentence for a person."),
    FIELD(metric, 0),
    FIELD(metrics, 0, "The metrics that the runs have."),
    FIELD(machine_count, 0),
    NESTED(outliers, FIELD_RECORDS, outlier_type, 0),
    NESTED(cases, FIELD_RECORDS, case_type, 0),
    NESTED(not_done, FIELD_RECORDS, unfinished_run_type, 0),
    FIELD(notes, 0),
    {0},
};

static int by_median(const void *left, const void *right)
{
    double a = ((const struct fleet_member *)left)->median;
    double b = ((const struct fleet_member *)right)->median;
    return (a > b) - (a < b);
}

/* Each machine counts once in a case, so a case that a job has twice makes two. */
static struct fleet_cases cases_of(struct arena *arena, struct runs runs,
                                   struct metric_choice metrics)
{
    struct fleet_cases cases = {0};
    struct groups places = {0};
    struct groups seen = {0};
    FOR_EACH (run, runs) {
        if (run->state != RUN_DONE)
            continue;
        const char *name = arena_printf(arena, "%s\n%s",
                                        run->origin.project ? run->origin.project : "", run->name);
        size_t turn = groups_add(arena, &seen, arena_printf(arena, "%s\n%s", name, run->machine), 0)
                          ->positions.count;
        struct metric_list chosen = metrics_chosen(arena, metrics, run);
        FOR_EACH (item, chosen) {
            const struct metric *metric = metric_as_in(arena, *item, run);
            double median = metric_median(metric, run);
            if (isnan(median))
                continue;
            struct group *place = groups_add(
                arena, &places, arena_printf(arena, "%s\n%zu\n%s", name, turn, metric->name),
                cases.count);
            size_t first = place->positions.items[0];
            if (first >= cases.count)
                LIST_ADD(arena, &cases,
                         {metric, run->name, run->label, metric->name, metric->unit,
                          .better = metric_better(metric)});
            LIST_ADD(arena, &cases.items[first].machines,
                     {run, run->machine, run->id, median, .ratio = NAN});
        }
    }
    return cases;
}

/* The members are sorted. */
static double median_without(struct fleet_members members, size_t left_out)
{
    size_t low = (members.count - 2) / 2;
    size_t high = (members.count - 1) / 2;
    return (members.items[low + (low >= left_out)].median +
            members.items[high + (high >= left_out)].median) /
           2;
}

static const struct difference *usual_difference(struct differences all, struct integers positions,
                                                 size_t *agreeing)
{
    const struct difference *usual = NULL;
    *agreeing = 0;
    FOR_EACH (candidate, positions) {
        size_t count = 0;
        FOR_EACH (position, positions)
            count += value_equal(all.items[*position].from, all.items[*candidate].from);
        usual = count > *agreeing ? &all.items[*candidate] : usual;
        *agreeing = count > *agreeing ? count : *agreeing;
    }
    return usual;
}

static struct differences conditions_apart(struct arena *arena, struct fleet_members members,
                                           const struct run *run)
{
    struct differences all = {0};
    struct groups by_name = {0};
    double asked = 0;
    for (size_t i = 0; i < members.count; i += 1 + members.count / MAX_ASKED_FOR_CONDITIONS) {
        if (members.items[i].outlier)
            continue;
        struct differences found = differences_in_conditions(arena, members.items[i].run, run);
        FOR_EACH (difference, found) {
            groups_add(arena, &by_name, difference->name, all.count);
            LIST_ADD(arena, &all, *difference);
        }
        asked++;
    }
    struct differences apart = {0};
    FOR_EACH (group, by_name.list) {
        size_t agreeing;
        const struct difference *usual = usual_difference(all, (*group)->positions, &agreeing);
        if ((double)(*group)->positions.count >= MIN_SHARE_THAT_DIFFERS * asked && agreeing > 1 &&
            (double)agreeing >= MIN_SHARE_OF_USUAL * asked)
            LIST_ADD(arena, &apart, *usual);
    }
    return apart;
}

static double spread_of(struct fleet_case *one)
{
    LOCAL_ARENA(scratch);
    struct numbers values = {0};
    FOR_EACH (member, one->machines)
        LIST_ADD(&scratch, &values, member->median);
    one->median = stats_median(values);
    FOR_EACH (value, values)
        *value = *value == one->median ? 0 : fabs(log(*value / one->median));
    return stats_median(values) * STATS_DEVIATIONS_PER_MAD;
}

static void judge_case(struct arena *arena, struct fleet_case *one, size_t tests,
                       struct outliers *outliers)
{
    struct fleet_members members = one->machines;
    LIST_SORT(&members, by_median);
    double spread = spread_of(one);
    one->spread_percent = members.count < FLEET_MIN_MACHINES ? NAN : finite_or_nan(100 * spread);
    if (members.count < FLEET_MIN_MACHINES)
        return;
    double freedom = fmax(MIN_FREEDOM, FREEDOM_PER_MACHINE * (double)members.count);
    double critical = stats_student_critical(FLEET_ALPHA / (double)tests, freedom);
    size_t first = outliers->count;
    for (size_t i = 0; i < members.count; i++) {
        struct fleet_member *member = &members.items[i];
        double others = median_without(members, i);
        double ratio = member->median / others;
        member->ratio = finite_or_nan(ratio);
        /* A machine whose own samples reach the others' median was only noisy. */
        struct estimate own = metric_estimate(one->judged, member->run);
        member->outlier =
            fabs(log(ratio)) > fmax(log1p(MIN_GAP), critical * fmax(MIN_SPREAD, spread)) &&
            !(own.ci_low <= others && others <= own.ci_high);
        if (member->outlier)
            LIST_ADD(arena, outliers,
                     {member->machine, one->name, one->metric, one->unit, one->better,
                      member->run_id, member->median, others, member->ratio,
                      interval_of((struct ratio){ratio, own.ci_low / others, own.ci_high / others}),
                      .verdict = (ratio > 1) == one->judged->higher_is_better ? VERDICT_FASTER
                                                                              : VERDICT_SLOWER});
    }
    FOR_EACH (member, members)
        if (member->outlier)
            outliers->items[first++].conditions = conditions_apart(arena, members, member->run);
}

static int furthest_first(const void *left, const void *right)
{
    double a = fmin(fabs(log(((const struct outlier *)left)->ratio)), INFINITY);
    double b = fmin(fabs(log(((const struct outlier *)right)->ratio)), INFINITY);
    return (a < b) - (a > b);
}

struct fleet fleet_of(struct arena *arena, struct runs runs, struct metric_choice metrics)
{
    struct run_pointers all = {0};
    FOR_EACH (run, runs)
        LIST_ADD(arena, &all, run);
    metrics = metric_choice_among(arena, metrics, all.items, all.count);
    struct fleet fleet = {.metric = metrics.name, .cases = cases_of(arena, runs, metrics)};
    struct groups machines = {0};
    FOR_EACH (run, runs) {
        groups_add(arena, &machines, run->machine, 0);
        metric_names_add(arena, &fleet.metrics, run);
        if (run->state != RUN_DONE)
            LIST_ADD(arena, &fleet.not_done,
                     {NULL, run->name, run->machine, run->state, run->error});
    }
    fleet.machine_count = (int64_t)machines.list.count;
    size_t tests = 0;
    size_t unjudged = 0;
    FOR_EACH (one, fleet.cases) {
        tests += one->machines.count < FLEET_MIN_MACHINES ? 0 : one->machines.count;
        unjudged += one->machines.count < FLEET_MIN_MACHINES;
    }
    FOR_EACH (one, fleet.cases)
        judge_case(arena, one, tests, &fleet.outliers);
    LIST_SORT(&fleet.outliers, furthest_first);
    struct groups odd = {0};
    FOR_EACH (outlier, fleet.outliers)
        groups_add(arena, &odd, outlier->machine, 0);
    fleet.odd_machine_count = odd.list.count;
    if (unjudged)
        STRINGS_ADDF(arena, &fleet.notes,
                     "%zu of the cases ran on fewer than %d machines, which is too few to judge",
                     unjudged, FLEET_MIN_MACHINES);
    if (!fleet.cases.count)
        STRINGS_ADDF(arena, &fleet.notes, "no machine has a usable run with %s",
                     metrics.all ? "any metric" : metrics.name);
    fleet.answer = answer_of_fleet(arena, &fleet);
    return fleet;
}
