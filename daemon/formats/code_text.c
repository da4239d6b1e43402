/* Reports about a project's own code: its commits, its failures, profiles and bisections. */
#include "formats/formats.h"

#include <inttypes.h>
#include <math.h>

enum { CANDIDATES_SHOWN = 400 };

void commits_report(struct report report, struct runs runs)
{
    LOCAL_ARENA(arena);
    struct strings lines = {0};
    FOR_EACH (run, runs) {
        if (!run->code)
            continue;
        const char *id = commit_shortened(&arena, run->code->commit.id);
        const char *typed = commit_shortened(&arena, run->bench.revision);
        bool named = typed && !string_starts_with(id, typed);
        strings_add_note(&arena, &lines, "%s%s%s \"%s\"", named ? typed : "", named ? " is " : "",
                         id, run->code->commit.subject ? run->code->commit.subject : "");
    }
    report_lines(report, "Commit:  ", lines);
}

void outputs_report(struct report report, struct runs runs)
{
    LOCAL_ARENA(arena);
    struct strings shown = {0};
    FOR_EACH (run, runs) {
        /* A summary for a pull request has no table that says why. */
        if (report.style == REPORT_MARKDOWN && run->code && run->error && !run->output.count)
            report_line(report, "%s at %s: %s", run->name, run->title, run->error);
        const char *whole = strings_join(&arena, run->output, "\n");
        if (!run->output.count || strings_has(shown, whole))
            continue;
        LIST_ADD(&arena, &shown, whole);
        report_gap(report);
        report_line(report, "The end of the output of %s at %s:", run->name,
                    run->title ? run->title : "its revision");
        report_verbatim(report, run->output);
    }
}

void profile_report(struct report report, const struct profile *profile,
                    struct function_shares functions)
{
    struct table table;
    table_init(&table, "rrl", "own|with its calls|function");
    FOR_EACH (function, functions) {
        table_addf(&table, "%.1f%%", 100 * function->share);
        table_addf(&table, "%.1f%%", 100 * function->total_share);
        table_add(&table, function->name);
    }
    report_table(report, &table);
    report_gap(report);
    report_line(report, "Of %" PRId64 " samples%s%s.", profile->samples, profile->note ? "; " : "",
                profile->note ? profile->note : "");
}

void profile_folded(struct text *out, const struct profile *profile)
{
    FOR_EACH (stack, profile->stacks) {
        text_add_printable(out, stack->frames);
        text_addf(out, " %" PRId64 "\n", stack->samples);
    }
}

void bisection_report(struct report report, const struct bisection *bisection)
{
    report_gap(report);
    struct table table;
    table_init(&table, "lrlrrll", "step|position|commit|rounds|ratio|verdict|remark");
    struct strings candidates = {0};
    FOR_EACH (id, bisection->candidates)
        LIST_ADD(&table.arena, &candidates, commit_shortened(&table.arena, *id));
    if (candidates.count)
        report_line(report, "Candidates: %s",
                    strings_join_some(&table.arena, candidates, ", ", CANDIDATES_SHOWN));
    FOR_EACH (step, bisection->steps) {
        table_add(&table, step_kind_names[step->kind]);
        table_addf(&table, "%" PRId64 "/%" PRId64, step->position, bisection->commit_count);
        table_add(&table, commit_shortened(&table.arena, step->commit));
        table_addf(&table, "%" PRId64, step->rounds);
        table_addf(&table, isnan(step->ratio) ? "-" : "%.3f", step->ratio);
        table_add(&table, step_verdict_names[step->verdict]);
        table_addf(&table, "%.80s", step->error ? step->error : step->subject ? step->subject : "");
    }
    report_gap(report);
    report_table(report, &table);
    report_gap(report);
}
