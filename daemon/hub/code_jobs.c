#include "hub/code_jobs.h"

#include "base/numbers.h"
#include "spec/settings.h"
#include "spec/spec.h"

enum { MAX_REVISIONS = 100, MAX_BISECTED = 20000, MAX_FOLLOWED = 20 };

int code_open(struct arena *arena, const struct lab *lab, const char *project,
              struct repository *repository, struct error *error)
{
    return repository_open(arena, lab->projects, lab->repositories, project, repository, error)
               ? -1
               : repository_fetch(repository);
}

const char *code_default_revision(const struct repository *repository)
{
    return repository->main_line ? repository->main_line : "HEAD";
}

static bool runs_code(const struct planned_case *planned)
{
    return case_traits(&planned->bench) & TRAIT_RUNS_CODE;
}

static const char *revision_of(const struct repository *repository,
                               const struct planned_case *planned)
{
    return planned->bench.revision ? planned->bench.revision : code_default_revision(repository);
}

/* Each revision is resolved once, so that a push meanwhile cannot split its cases. Sets `last` to
 * the last case's. */
static int resolve_all(struct repository *repository, const struct plan *plan,
                       struct index *commits, const char **last)
{
    FOR_EACH (planned, plan->cases) {
        if (!runs_code(planned))
            continue;
        *last = revision_of(repository, planned);
        if (index_get(commits, *last))
            continue;
        if (commits->count == MAX_REVISIONS)
            return error_at(repository->error, ERROR_INVALID, "revision",
                            "A job has at most %d revisions; split it.", MAX_REVISIONS);
        struct commit *commit = ARENA_NEW(repository->arena, struct commit, 1);
        if (repository_resolve(repository, *last, plan->settings.origin.branch, "revision", commit))
            return -1;
        index_set(repository->arena, commits, *last, commit);
    }
    return 0;
}

static int fill_in_defaults(struct repository *repository, const struct offers *names,
                            const struct manifest *manifest, struct submission *submission)
{
    struct arena *arena = repository->arena;
    struct values all = {0};
    FOR_EACH (benchmark, manifest->benchmarks)
        LIST_ADD(arena, &all, value_of_text(benchmark->name));
    struct map spec = {0};
    map_update(arena, &spec, submission->spec);
    FOR_EACH (planned, submission->plan.cases) {
        if (runs_code(planned) && !planned->bench.benchmark)
            map_set(arena, &spec, "benchmark", value_of_list(all));
        if (runs_code(planned) && !planned->bench.revision)
            map_set(arena, &spec, "revision", value_of_text(code_default_revision(repository)));
    }
    return spec_plan(arena, spec, names, &submission->plan, repository->error);
}

static int add_code(struct repository *repository, const struct manifest *manifest,
                    const struct commit *commit, struct planned_case *planned)
{
    FOR_EACH (benchmark, manifest->benchmarks) {
        if (!string_is(benchmark->name, planned->bench.benchmark))
            continue;
        planned->code = ARENA_NEW(repository->arena, struct code, 1);
        *planned->code = (struct code){repository->project, *commit, manifest->build, *benchmark};
        return 0;
    }
    return suggest_error(repository->error, ERROR_INVALID, "benchmark", planned->bench.benchmark,
                         "a benchmark in the last revision's " MANIFEST_NAME,
                         manifest_names(repository->arena, manifest));
}

static bool prints_results(const struct plan *plan, int64_t position)
{
    const struct code *code = position == NONE ? NULL : plan->cases.items[position].code;
    return code && code->benchmark.prints_results;
}

static int check_claims(const struct plan *plan, struct error *error)
{
    bool about_printed = false;
    FOR_EACH (claim, plan->findings.claims) {
        about_printed |= prints_results(plan, claim->base_run);
        FOR_EACH (position, claim->case_runs)
            about_printed |= prints_results(plan, *position);
    }
    if (!about_printed)
        return 0;
    return error_at(error, ERROR_INVALID, "expect",
                    "A claim is about one figure, and a benchmark that prints results has many. "
                    "Compare two revisions with gate_percent instead.");
}

int code_complete_plan(struct repository *repository, const struct offers *names,
                       struct submission *submission)
{
    struct arena *arena = repository->arena;
    struct plan *plan = &submission->plan;
    struct index commits = {0};
    const char *revision = NULL;
    if (resolve_all(repository, plan, &commits, &revision))
        return -1;
    const struct commit *last = index_get(&commits, revision);
    struct manifest manifest;
    if (manifest_read(repository, last->id, revision, &manifest) ||
        fill_in_defaults(repository, names, &manifest, submission))
        return -1;
    FOR_EACH (planned, plan->cases)
        if (runs_code(planned) &&
            add_code(repository, &manifest, index_get(&commits, planned->bench.revision), planned))
            return -1;
    job_settings_set(arena, &plan->settings, "branch", value_of_text(last->branch));
    job_settings_set(arena, &plan->settings, "commit", value_of_text(last->id));
    return check_claims(plan, repository->error);
}

int code_plan_bisection(struct submission *submission, struct bisection *bisection,
                        struct error *error)
{
    struct arena *arena = submission->repository->arena;
    struct planned_cases cases = submission->plan.cases;
    if (cases.count != 2)
        return error_at(error, ERROR_INVALID, "benchmark",
                        "A bisection follows one case. Name one benchmark, and give no lists.");
    const struct commit *good = &cases.items[0].code->commit;
    const struct commit *bad = &cases.items[1].code->commit;
    if (string_is(good->id, bad->id))
        return error_at(error, ERROR_INVALID, "bad", "good and bad are the same commit, %s.",
                        commit_shortened(arena, good->id));
    if (repository_path(submission->repository, good, bad, &bisection->commits))
        return -1;
    if (!bisection->commits.count)
        return error_at(error, ERROR_INVALID, "good",
                        "good must be an ancestor of bad. If they are on two branches, give the "
                        "commit that `git merge-base` names as good.");
    if (bisection->commits.count > MAX_BISECTED)
        return error_at(error, ERROR_INVALID, "good",
                        "A bisection covers at most %d commits; choose a later good one.",
                        MAX_BISECTED);
    bisection->good = good->id;
    bisection->bad = bad->id;
    bisection->commit_count = (int64_t)bisection->commits.count - 1;
    submission->plan.findings.bisection = bisection;
    return 0;
}

static struct commits commits_of(struct arena *arena, struct planned_cases cases)
{
    struct commits commits = {0};
    FOR_EACH (planned, cases)
        if (planned->code && !commits_find(commits, planned->code->commit.id))
            LIST_ADD(arena, &commits, planned->code->commit);
    return commits;
}

void code_follow(const struct submission *submission, struct planned_cases before, struct map *spec)
{
    struct arena *arena = submission->repository->arena;
    struct commits measured = commits_of(arena, before);
    struct commits wanted = commits_of(arena, submission->plan.cases);
    *spec = (struct map){0};
    FOR_EACH (commit, wanted)
        if (!spec->count && !commits_find(measured, commit->id))
            map_update(arena, spec, submission->spec);
    bool entries_name_revisions = false;
    FOR_EACH (entry, value_list(map_get(*spec, "cases")))
        entries_name_revisions |= map_get(value_map(*entry), "revision").kind != VALUE_NULL;
    if (!spec->count || wanted.count != 1 || !measured.count || entries_name_revisions)
        return;

    /* After a forced push, the last commit may be gone. The tip alone is then measured. */
    struct commits path;
    if (repository_path(submission->repository, &measured.items[measured.count - 1], wanted.items,
                        &path) ||
        path.count <= 2)
        return;
    /* Of too many, evenly spaced ones stand for the rest. A bisection can look between them. */
    size_t new = path.count - 1;
    size_t room =
        (size_t)clamp(SPEC_MAX_CASES / (int64_t)submission->plan.cases.count, 1, MAX_FOLLOWED);
    size_t taken = new < room ? new : room;
    struct values revisions = {0};
    for (size_t i = 1; i <= taken; i++)
        LIST_ADD(arena, &revisions, value_of_text(path.items[i * new / taken].id));
    map_set(arena, spec, "revision", value_of_list(revisions));
    map_set(arena, spec, "branch", value_of_text(wanted.items[0].branch));
}

int code_write_source(const struct lab *lab, const struct assignment *job, const char *commit,
                      const char *path, const struct cancel_token *cancel, struct error *error)
{
    LOCAL_ARENA(arena);
    const struct code *code = job ? assignment_find_code(job, commit) : NULL;
    if (!code)
        return error_set(error, ERROR_FORBIDDEN,
                         "That commit is of no job that this machine runs.");
    struct repository repository;
    if (repository_open(&arena, lab->projects, lab->repositories, code->project, &repository,
                        error))
        return -1;
    repository.cancel = cancel;
    return repository_archive(&repository, commit, path);
}
