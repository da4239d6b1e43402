/* Change points in tables and in words. */
#include "analysis/differences.h"
#include "formats/formats.h"
#include "model/metric.h"

#include <inttypes.h>
#include <math.h>

static void add_commits(struct text *out, const struct change *change)
{
    LOCAL_ARENA(arena);
    const char *good = commit_shortened(&arena, change->last_good_commit);
    const char *bad = commit_shortened(&arena, change->first_bad_commit);
    if (good && string_is(change->last_good_commit, change->first_bad_commit))
        text_addf(out, "commit %s on both sides", good);
    else
        text_addf(out, "last good commit %s, first bad commit %s", good ? good : "unknown",
                  bad ? bad : "unknown");
}

static bool has_commits(const struct change *change)
{
    return change->last_good_commit || change->first_bad_commit;
}

static bool is_in_time(const struct change *change)
{
    return !change->metric || string_is(change->metric, DEFAULT_METRIC->name);
}

void change_add_cells(struct table *table, const struct change *change)
{
    LOCAL_TEXT(causes);
    differences_add_text(&causes, change->conditions);
    if (has_commits(change)) {
        text_add(&causes, causes.length ? "; " : "");
        add_commits(&causes, change);
    }
    TABLE_ADD(table, figure_text(change->ratio, units_figure).text, causes.data);
}

const char *change_series_name(struct arena *arena, const struct change *change)
{
    struct strings details = {0};
    const char *all[] = {change->project, change->branch,
                         is_in_time(change) ? NULL : change->metric};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i])
            LIST_ADD(arena, &details, all[i]);
    if (!details.count)
        return change->name;
    return arena_printf(arena, "%s (%s)", change->name, strings_join(arena, details, ", "));
}

/* As in "8% more time". */
static void add_amount(struct text *out, const struct change *change)
{
    const char *metric = change->metric ? change->metric : DEFAULT_METRIC->name;
    double percent = fabs(change->ratio - 1) * 100;
    if (isnan(percent))
        text_addf(out, "%s %s, from or past 0",
                  change->verdict == CHANGE_FASTER ? "better" : "worse", metric);
    else
        text_addf(out, "%.*f%% %s %s", percent<1, percent, change->ratio> 1 ? "more" : "less",
                  metric);
}

void change_add_text(struct text *out, const struct change *change)
{
    text_addf(out, "%s on %s %s ", change->name, change->machine,
              is_in_time(change) ? "takes" : "has");
    add_amount(out, change);
    FOR_EACH (other, change->also_changed) {
        text_add(out, other == change->also_changed.items ? ", with " : " and ");
        add_amount(out, other);
    }
    text_add(out, change->conditions.count ? " (" : "");
    differences_add_text(out, change->conditions);
    text_add(out, change->conditions.count ? ")" : "");
    if (change->project)
        text_addf(out, "; project %s", change->project);
    if (change->branch)
        text_addf(out, "; branch %s", change->branch);
    if (has_commits(change)) {
        text_add(out, "; ");
        add_commits(out, change);
    }
    if (change->last_good_url && !string_is(change->last_good_url, change->first_bad_url))
        text_addf(out, " %s", change->last_good_url);
    if (change->first_bad_url)
        text_addf(out, " %s", change->first_bad_url);
}

void joint_step_add_text(struct text *out, const struct joint_step *step)
{
    text_addf(out, "%" PRId64 " series on %s got %s together.", step->series_count, step->machine,
              step->verdict == CHANGE_FASTER ? "better" : "worse");
    if (step->same_commit == ANSWER_YES)
        text_add(out, " The commit is the same on both sides, so look at the machine.");
}
