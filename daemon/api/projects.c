/* /projects, /bisect and a run's profile. */

#include "api/routes.h"
#include "formats/formats.h"
#include "hub/code_jobs.h"
#include "spec/settings.h"

#define BISECT_OWN_MEMBERS "good bad change metric result improvement machine"
#define BISECT_SETTINGS                                                                            \
    "project benchmark parameters cache target warmup name meta platform branch profile "          \
    "time_budget timeout max_duration memory_limit priority seed"

enum { MOST_FUNCTIONS = 200, FUNCTIONS_AS_TEXT = 30 };

struct project {
    const char *name;
    const char *main_line;
    struct strings revisions;
    struct commit commit;
    const char *build;
    struct benchmarks benchmarks;
    const char *problem;
};

#define RECORD struct project
RECORD_TYPE(project_type, "Project", "A project whose code can be run.") = {
    FIELD(name, 0),
    FIELD(main_line, 0, "The revision of a job that names none."),
    FIELD(revisions, 0, "Its branches and tags, the latest first."),
    NESTED(commit, FIELD_RECORD, commit_type, 0, "Of the revision that was asked for."),
    FIELD(build, NULLABLE | VERBATIM),
    NESTED(benchmarks, FIELD_RECORDS, benchmark_type, 0),
    FIELD(problem, NULLABLE, "Why that revision's benchd.json cannot be used."),
    {0},
};
#undef RECORD

static void project_text(struct text *out, const void *record)
{
    const struct project *project = record;
    LOCAL_ARENA(arena);
    struct report report = {out, false};
    report_line(report, "Project %s at %s, \"%s\"", project->name,
                commit_shortened(&arena, project->commit.id), project->commit.subject);
    report_line(report, "Revisions: %s",
                strings_join_some(&arena, project->revisions, ", ", A_FEW_NAMES));
    if (project->problem) {
        report_line(report, "%s", project->problem);
        return;
    }
    report_line(report, "Build: %s", project->build ? project->build : "none");
    struct table table;
    table_init(&table, "ll", "benchmark|command");
    FOR_EACH (benchmark, project->benchmarks)
        TABLE_ADD(&table, benchmark->name, benchmark->run);
    report_gap(report);
    report_table(report, &table);
}

int api_show_project(struct call *call)
{
    const struct lab *lab = call->service->lab;
    struct repository repository;
    if (code_open(call->arena, lab, call->id, &repository, &call->error)) {
        if (!map_find(lab->projects->repositories, call->id))
            call->error.kind = ERROR_NOT_FOUND;
        return -1;
    }
    struct project project = {call->id, .main_line = code_default_revision(&repository)};
    const char *asked = call_filled_parameter(call, "revision");
    struct value revision = value_of_text(asked ? asked : project.main_line);
    if (setting_parse(call->arena, setting_find("revision"), revision, "revision", NULL, &revision,
                      &call->error) ||
        repository_resolve(&repository, revision.text, NULL, "revision", &project.commit) ||
        repository_names(&repository, &project.revisions))
        return -1;
    struct manifest manifest = {0};
    if (manifest_read(&repository, project.commit.id, revision.text, &manifest)) {
        project.problem = arena_strdup(call->arena, call->error.detail);
        call->error = (struct error){0};
    } else {
        project.build = manifest.build;
        project.benchmarks = manifest.benchmarks;
    }
    return call_reply(call, &project_type, &project, project_text);
}

static void set_unless_given(struct arena *arena, struct map *body, const char *name,
                             struct value value)
{
    if (!map_get(*body, name).kind && value.kind)
        map_set(arena, body, name, value);
}

/* Noise may hide at which point a step came, so this takes all at which it may have. */
static int fill_from_change(struct call *call, struct map *body)
{
    struct arena *arena = call->arena;
    const char *id = map_get_text(*body, "change");
    if (!id)
        return error_at(&call->error, ERROR_INVALID, "change",
                        "change must be a change point's id.");
    struct db *db = call_begin_read(call);
    const struct change *change = changes_find(db, id);
    const struct run *run = change ? runs_find(db, change->run_id) : NULL;
    struct points span = {0};
    if (run)
        span = points_read(db, (struct point_range){change->series_id, DEFAULT_METRIC,
                                                    change->earliest_at, change->latest_at});
    if (call_commit(call) || !run)
        return -1;
    const char *good = change->last_good_commit;
    const char *bad = change->first_bad_commit;
    if (span.count > 1) {
        good = span.items[0].origin.commit;
        bad = span.items[span.count - 1].origin.commit;
    }
    if (!good || !bad || !change->project || (!run->code && !map_get(*body, "benchmark").kind))
        return error_at(
            &call->error, ERROR_INVALID, "change",
            "This change point is not of a project's own benchmark. If it has a project "
            "and commits, add the benchmark that shows it.");
    const struct map_entry found[] = {
        {"project", value_of_text(change->project)},
        {"branch", value_of_text(change->branch)},
        {"good", value_of_text(good)},
        {"bad", value_of_text(bad)},
        {"improvement", value_of_flag(change->verdict == CHANGE_FASTER)},
        {"metric", value_of_text(change->metric)},
    };
    for (size_t i = 0; i < COUNT_OF(found); i++)
        set_unless_given(arena, body, found[i].name, found[i].value);
    if (!run->code)
        return 0;
    /* The gap may be that machine's alone. */
    if (!map_get(*body, "platform").kind)
        set_unless_given(arena, body, "machine", value_of_text(run->machine));
    set_unless_given(arena, body, "platform", value_of_text(run->platform));
    set_unless_given(arena, body, "result", value_of_text(run->result));
    struct strings settings = strings_from_words(arena, BISECT_SETTINGS);
    FOR_EACH (name, settings)
        set_unless_given(arena, body, *name, map_get(run->bench.settings, *name));
    return 0;
}

/* Puts a member of the body into its stored form. */
static int parse_member(struct call *call, struct map body, const char *name,
                        const struct setting *setting, bool required)
{
    struct value *value = map_find(body, name);
    if (value && value->kind)
        return setting_parse(call->arena, setting, *value, name, NULL, value, &call->error);
    return required ? error_at(&call->error, ERROR_INVALID, name,
                               "Give the revisions good and bad, or the id of a change point as "
                               "change.")
                    : 0;
}

static int read_bisection(struct call *call, struct map body, struct bisection *bisection)
{
    static const struct setting text = {.type = TYPE_TEXT, .min = 1, .max = 600};
    static const struct setting flag = {.type = TYPE_BOOLEAN};
    if (parse_member(call, body, "good", setting_find("revision"), true) ||
        parse_member(call, body, "bad", setting_find("revision"), true) ||
        parse_member(call, body, "metric", &text, false) ||
        parse_member(call, body, "result", &text, false) ||
        parse_member(call, body, "machine", &text, false) ||
        parse_member(call, body, "improvement", &flag, false))
        return -1;
    bisection->metric = map_get_text(body, "metric");
    bisection->result = map_get_text(body, "result");
    bisection->seeks_improvement = value_equal(map_get(body, "improvement"), value_of_flag(true));
    return !bisection->metric || metric_parse(call->arena, bisection->metric, "metric",
                                              ERROR_INVALID, &call->error)
               ? 0
               : -1;
}

static struct map spec_of_bisection(struct arena *arena, struct map body)
{
    struct values ends = {0};
    LIST_ADD(arena, &ends, map_get(body, "good"));
    LIST_ADD(arena, &ends, map_get(body, "bad"));
    struct map spec = {0};
    map_set(arena, &spec, "workload", value_of_text(workload_with(TRAIT_RUNS_CODE)->name));
    map_set(arena, &spec, "revision", value_of_list(ends));
    struct strings settings = strings_from_words(arena, BISECT_SETTINGS);
    FOR_EACH (name, settings)
        set_unless_given(arena, &spec, *name, map_get(body, *name));
    return spec;
}

int api_bisect(struct call *call)
{
    struct arena *arena = call->arena;
    struct map body;
    struct bisection *bisection = record_create(arena, &bisection_type);
    struct submission submission;
    if (call_read_wait(call, 0) ||
        call_read_map(call, BISECT_OWN_MEMBERS " " BISECT_SETTINGS, &body) ||
        (map_get(body, "change").kind && fill_from_change(call, &body)) ||
        read_bisection(call, body, bisection) ||
        api_plan_spec(call, spec_of_bisection(arena, body), &submission) ||
        code_plan_bisection(&submission, bisection, &call->error))
        return -1;
    struct plan *plan = &submission.plan;
    if (!plan->settings.name)
        job_settings_set(arena, &plan->settings, "name",
                         value_of_text(arena_printf(arena, "bisect %.100s from %s to %s",
                                                    plan->cases.items[0].bench.benchmark,
                                                    commit_shortened(arena, bisection->good),
                                                    commit_shortened(arena, bisection->bad))));
    submission.machine = map_get_text(body, "machine");
    return api_accept_job(call, &submission);
}

struct profile_reply {
    const char *run_id;
    struct profile profile;
    struct function_shares functions;
};

#define RECORD struct profile_reply
RECORD_TYPE(profile_reply_type, "Profile", "Where the processor's time went in a run.") = {
    FIELD(run_id, 0),
    NESTED(profile, FIELD_EMBEDDED, profile_type, 0),
    NESTED(functions, FIELD_RECORDS, function_share_type, 0, "The first 200, by their own share."),
    {0},
};

static void profile_text(struct text *out, const void *record)
{
    const struct profile_reply *reply = record;
    struct function_shares first = reply->functions;
    first.count = (size_t)smaller((int64_t)first.count, FUNCTIONS_AS_TEXT);
    profile_report((struct report){out, REPORT_PLAIN}, &reply->profile, first);
}

/* The results that one process printed share its profile. */
static const struct profile *find_profile(struct db *db, const struct run *run)
{
    struct runs others = run->result ? runs_of_job(db, run->job_id) : (struct runs){0};
    FOR_EACH (other, others)
        if (other->profile && string_is(other->label, run->label) &&
            value_equal(value_of_map(other->bench.settings), value_of_map(run->bench.settings)))
            return other->profile;
    return run->profile;
}

int api_show_profile(struct call *call)
{
    const struct run *run = runs_find(call_begin_read(call), call->id);
    const struct profile *profile = run ? find_profile(call->db, run) : NULL;
    if (call_commit(call))
        return -1;
    if (!profile || !profile->samples)
        return error_set(&call->error, ERROR_NOT_FOUND, "Run %s has no profile: %s.", call->id,
                         profile && profile->note ? profile->note
                                                  : "repeat its job with \"profile\": true");
    if (call->format == FORMAT_FOLDED) {
        profile_folded(call_begin_reply(call), profile);
        return 0;
    }
    struct profile_reply reply = {call->id, *profile, profile_functions(call->arena, profile)};
    reply.functions.count = (size_t)smaller((int64_t)reply.functions.count, MOST_FUNCTIONS);
    return call_reply(call, &profile_reply_type, &reply, profile_text);
}
