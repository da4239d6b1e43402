/* The end of a report in HTML, for a reader who has no benchd: the machines, the warnings, the
 * method, and how to repeat it. */
#include "analysis/groups.h"
#include "formats/formats.h"

#include <math.h>
#include <string.h>

enum { MAX_MACHINES = 12 };

static void add_facts(struct table *table, const char *prefix, struct map facts)
{
    FOR_EACH (fact, facts) {
        const char *name = arena_printf(&table->arena, "%s%s", prefix, fact->name);
        LOCAL_TEXT(value);
        if (fact->value.kind == VALUE_MAP)
            add_facts(table, arena_printf(&table->arena, "%s: ", name), fact->value.map);
        else if (fact->value.kind == VALUE_TEXT)
            text_add(&value, fact->value.text);
        else if (string_ends_with(name, "_bytes") && !isnan(value_number(fact->value)))
            text_add(&value, units_size(value_number(fact->value)).text);
        else if (fact->value.kind != VALUE_NULL)
            text_add_value(&value, fact->value, false);
        if (!value.length)
            continue;
        int length =
            (int)strlen(name) - (string_ends_with(name, "_bytes") ? (int)strlen("_bytes") : 0);
        table_add_verdict(table, arena_printf(&table->arena, "%.*s", length, name));
        table_add(table, value.data);
    }
}

/* One table for each machine and disk. */
static void add_machines(struct arena *arena, struct report report, struct run_pointers runs)
{
    struct groups places = {0};
    for (size_t i = 0; i < runs.count; i++) {
        LOCAL_TEXT(key);
        const struct run *run = runs.items[i];
        text_addf(&key, "%s %s ", run->machine,
                  map_get_text(run->conditions, "kernel") ? map_get_text(run->conditions, "kernel")
                                                          : "");
        text_add_value(&key, map_get(run->conditions, "disk"), false);
        if (run->state == RUN_DONE)
            groups_add(arena, &places, arena_take_text(arena, &key), i);
    }
    for (size_t i = 0; i < places.list.count && i < MAX_MACHINES; i++) {
        const struct run *run = runs.items[places.list.items[i]->positions.items[0]];
        bool has_drive = map_get(run->conditions, "disk").kind == VALUE_MAP;
        report_heading(report, 2,
                       arena_printf(arena, "The machine %s%s", run->machine,
                                    has_drive ? " and its drive" : ""));
        struct table table;
        table_init(&table, "ll", "condition|value");
        TABLE_ADD(&table, "measured at", units_time(run->started_at).text);
        add_facts(&table, "", run->conditions);
        report_table(report, &table);
    }
    if (places.list.count > MAX_MACHINES)
        report_line(report, "%zu more machines or disks are not described here.",
                    places.list.count - MAX_MACHINES);
}

static void add_warnings(struct arena *arena, struct report report, struct run_pointers runs)
{
    struct groups by_text = {0};
    for (size_t i = 0; i < runs.count; i++) {
        FOR_EACH (warning, runs.items[i]->warnings)
            groups_add(arena, &by_text, *warning, i);
        if (runs.items[i]->error)
            groups_add(arena, &by_text, runs.items[i]->error, i);
    }
    report_heading(report, 2, "Warnings");
    if (!by_text.list.count)
        report_line(report, "There were none.");
    FOR_EACH (group, by_text.list) {
        struct strings names = {0};
        FOR_EACH (position, (*group)->positions) {
            const struct run *run = runs.items[*position];
            /* The charts know a labelled case by its label alone. */
            const char *name =
                run->label ? arena_printf(arena, "%s (%s)", run->label, run->name) : run->name;
            STRINGS_ADDF(arena, &names, "%s on %s", name, run->machine);
        }
        report_line(
            report, "For %s: %s.",
            strings_join_some(arena, strings_without_repeats(arena, names), "; ", A_FEW_NAMES),
            (*group)->name);
    }
}

static void add_method(struct arena *arena, struct report report, struct run_pointers runs)
{
    struct strings tools = {0};
    size_t own = 0, steadied = 0, verified = 0, cached = 0, shown = 0;
    FOR_EACH (item, runs) {
        const struct run *run = *item;
        bool imported = run->source && !run->code;
        if (imported)
            strings_add_once(arena, &tools, run->source);
        if (imported || run->state != RUN_DONE)
            continue;
        own++;
        steadied += run->steady_state != NULL;
        verified += run->verified && !run->code;
        cached += run->cache.achieved != ANSWER_UNKNOWN;
        shown += run->cache.achieved == ANSWER_YES;
    }
    report_heading(report, 2, "Method");
    if (tools.count)
        report_line(report,
                    "Some or all of these results were measured by %s and imported, so that "
                    "tool's method applies to them.",
                    strings_join(arena, tools, " and "));
    if (steadied)
        report_line(report,
                    "For %zu of %zu results, one case was repeated without another in between, "
                    "until five rounds met SNIA's rule for a steady state or 25 had run. The last "
                    "five are the samples.",
                    steadied, own);
    if (own > steadied)
        report_line(report,
                    "%s sample was taken in a new process. The cases of one job took turns, so "
                    "that a change in the machine's speed hit them alike.",
                    steadied ? "Otherwise, each" : "Each");
    if (verified)
        report_line(report,
                    "For %zu of %zu results, a separate untimed run checked that the work was "
                    "done in full and that its data was right.",
                    verified, own);
    if (cached)
        report_line(report,
                    "The page cache was found as the case asked in %zu of the %zu results where "
                    "that could be checked. A drive's or a server's own cache was left as it was.",
                    shown, cached);
    report_line(report,
                "A figure is the median of its samples, and its 95%% interval describes the noise "
                "within one job. A difference is called clear only if a test of the samples "
                "shows it, allowing for the number of comparisons.");
}

void appendix_report(struct report report, struct run_pointers runs)
{
    LOCAL_ARENA(arena);
    if (report.style != REPORT_HTML || !runs.count)
        return;
    add_warnings(&arena, report, runs);
    add_machines(&arena, report, runs);
    add_method(&arena, report, runs);
}

void spec_report(struct report report, struct map spec)
{
    if (report.style != REPORT_HTML || !spec.count)
        return;
    LOCAL_TEXT(json);
    text_add_value(&json, value_of_map(spec), false);
    report_heading(report, 2, "How to repeat it");
    report_line(report,
                "Save this as spec.json, and send it to a benchd with: "
                "curl 'localhost:8470/api/v1/jobs?wait=3600&format=text' --data-binary @spec.json");
    report_verbatim(report, STRINGS(json.data));
}

void cases_report(struct report report, struct run_pointers runs)
{
    LOCAL_ARENA(arena);
    struct values cases = {0};
    struct index seen = {0};
    struct map spec = {0};
    FOR_EACH (item, runs) {
        const struct run *run = *item;
        struct value settings = value_of_map(run_pinned_case(&arena, run).settings);
        struct text key = {0};
        text_add_value(&key, settings, false);
        const char *text = arena_take_text(&arena, &key);
        if (!settings.map.count || index_get(&seen, text))
            continue;
        index_set(&arena, &seen, text, &seen);
        LIST_ADD(&arena, &cases, settings);
        if (run->code)
            map_set(&arena, &spec, "project", value_of_text(run->code->project));
    }
    if (cases.count)
        map_set(&arena, &spec, "cases", value_of_list(cases));
    spec_report(report, spec);
}
