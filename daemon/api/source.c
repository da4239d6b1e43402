/* /catalog/source: the code that a case runs. */

#include "runtimes/source.h"
#include "api/routes.h"
#include "hub/submission.h"
#include "runtimes/runtime.h"
#include "store/tables.h"

#include <inttypes.h>

struct timed_source {
    const char *runtime;
    const char *workload;
    const char *strategy;
    const char *summary;
    struct excerpts excerpts;
};

#define RECORD struct timed_source
RECORD_TYPE(timed_source_type, "Source", "The code that is timed, as this release has it.") = {
    FIELD(runtime, 0),
    FIELD(workload, 0),
    FIELD(strategy, 0),
    FIELD(summary, 0),
    NESTED(excerpts, FIELD_RECORDS, excerpt_type, 0),
    {0},
};

static void source_text(struct text *out, const void *record)
{
    const struct timed_source *source = record;
    text_addf(out, "%s %s in %s: %s\n", source->workload, source->strategy, source->runtime,
              source->summary);
    FOR_EACH (excerpt, source->excerpts)
        text_addf(out, "\n== %s, line %" PRId64 "\n%s", excerpt->file, excerpt->line,
                  excerpt->code);
}

static int read_case_of_run(struct call *call, const char *id, struct bench_case *bench)
{
    const struct run *run = runs_find(call_begin_read(call), id);
    if (call_commit(call) || !run)
        return -1;
    *bench = run->bench;
    return case_strategy(bench)
               ? 0
               : error_at(&call->error, ERROR_NOT_FOUND, "run",
                          "Another program measured this run, so benchd does not have its code.");
}

static int check_name(struct call *call, const char *parameter, const char *name, const char *what,
                      struct strings known)
{
    return strings_has(known, name)
               ? 0
               : suggest_error(&call->error, ERROR_NOT_FOUND, parameter, name, what, known);
}

/* What is not given is as in a spec. */
static int read_named_case(struct call *call, struct bench_case *bench)
{
    struct arena *arena = call->arena;
    const char *runtime = call_filled_parameter(call, "runtime");
    const char *workload = call_filled_parameter(call, "workload");
    const char *strategy = call_filled_parameter(call, "strategy");
    struct lab_names names;
    bench->runtime = runtime ? runtime : runtime_types[0]->name;
    bench->workload = workload ? workload : workloads[0]->name;
    if (submission_names(arena, call->service->lab, &names, &call->error) ||
        check_name(call, "runtime", bench->runtime, "a runtime", names.offers.runtimes) ||
        check_name(call, "workload", bench->workload, "a workload", workload_names(arena)))
        return -1;
    bench->runtime_kind = map_get_text(names.offers.runtime_kinds, bench->runtime);
    struct strings offered =
        strategy_names(arena, case_runtime(bench), workload_find(bench->workload));
    if (!offered.count)
        return error_at(&call->error, ERROR_NOT_FOUND, "workload", "%s has no workload %s.",
                        case_runtime(bench)->title, bench->workload);
    bench->strategy = strategy ? strategy : offered.items[0];
    return check_name(call, "strategy", bench->strategy, "a strategy of that runtime and workload",
                      offered);
}

int api_show_source(struct call *call)
{
    const char *run = call_filled_parameter(call, "run");
    struct bench_case bench = {0};
    if (run ? read_case_of_run(call, run, &bench) : read_named_case(call, &bench))
        return -1;
    const struct strategy_info *strategy = case_strategy(&bench);
    const char *source = case_traits(&bench) & TRAIT_LOAD
                             ? workload_find(bench.workload)->load_source
                             : strategy->source;
    struct timed_source reply = {case_runtime(&bench)->name, bench.workload, strategy->name,
                                 strategy->summary, source_excerpts(call->arena, source)};
    return call_reply(call, &timed_source_type, &reply, source_text);
}
