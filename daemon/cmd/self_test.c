/* --self-test: runs each strategy of each runtime once on this machine, with its checks. */

#include "base/assets.h"
#include "base/random.h"
#include "cmd/program.h"
#include "runner/runner.h"
#include "runtimes/installed.h"
#include "spec/document.h"
#include "spec/spec.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

struct tally {
    uv_sem_t ended;
    int passed;
    int unsupported;
    int failed;
};

static void on_progress(void *context, const struct assignment *job,
                        const struct progress *progress)
{
}

static void on_finished(void *context, const struct job_result *result,
                        const struct cancel_token *stopping)
{
    struct tally *tally = context;
    FOR_EACH (run, result->runs) {
        bool unsupported = run->state == RUN_UNSUPPORTED;
        ++*(run->state == RUN_DONE ? &tally->passed
            : unsupported          ? &tally->unsupported
                                   : &tally->failed);
        const char *remark = run->cache.achieved == ANSWER_NO
                                 ? "it works, but the cache was not as the case asks"
                                 : NULL;
        if (run->state != RUN_DONE || remark)
            printf("  %s %s %s: %s: %s\n", run->bench.workload, run->bench.strategy,
                   cache_mode_names[run->bench.cache], run_state_names[run->state],
                   run->error ? run->error
                   : remark   ? remark
                              : "no reason was given");
    }
    uv_sem_post(&tally->ended);
}

/* Libraries of flow patterns are no part of the port, and would take minutes. */
static struct value strategies_of(struct arena *arena, const char *kind, struct map entry)
{
    struct values chosen = {0};
    struct strings names = strategy_names(arena, runtime_type_of(kind),
                                          workload_find(map_get_text(entry, "workload")));
    FOR_EACH (name, names)
        if (!string_starts_with(*name, "lib-"))
            LIST_ADD(arena, &chosen, value_of_text(*name));
    return value_of_list(chosen);
}

static int plan_for(struct arena *arena, const struct host *host,
                    const struct runtime_status *runtime, struct assignment *job,
                    struct error *error)
{
    const struct asset *file = asset_find("schema/self-test.json");
    struct map spec;
    if (document_parse(arena, file->data, file->length, &spec, error))
        return -1;
    struct values entries = {0};
    FOR_EACH (each, value_list(map_get(spec, "cases"))) {
        struct map entry = each->map;
        const char *only = map_get_text(entry, "runtime");
        struct value strategies = strategies_of(arena, runtime->kind, entry);
        map_set(arena, &entry, "runtime", value_of_text(runtime->name));
        map_set(arena, &entry, "strategy", strategies);
        if (strategies.list.count && (!only || string_is(only, runtime->name)))
            LIST_ADD(arena, &entries, value_of_map(entry));
    }
    map_set(arena, &spec, "cases", value_of_list(entries));
    struct offers names = host_names(arena, host);
    struct plan plan;
    if (spec_plan(arena, spec, &names, &plan, error))
        return -1;
    *job = (struct assignment){{.id = arena_strdup(arena, id_generate().text), .number = 1},
                               .settings = plan.settings};
    FOR_EACH (planned, plan.cases)
        if (!planned->unsupported)
            LIST_ADD(arena, &job->cases, *planned);
    return 0;
}

static int test_runtimes(struct arena *arena, const struct host *host, struct error *error)
{
    struct tally tally = {0};
    uv_sem_init(&tally.ended, 0);
    struct slots *slots = slots_create(
        &(struct slots_options){host, 1, on_progress, on_finished, .context = &tally}, error);
    int failed = slots ? 0 : -1;
    struct runtime_statuses runtimes = runtimes_describe(arena, host->runtimes);
    FOR_EACH (runtime, runtimes) {
        struct assignment job;
        printf("%s: %s\n", runtime->name, runtime->available ? runtime->version : runtime->reason);
        fflush(stdout);
        if (failed || !runtime->available || (failed = plan_for(arena, host, runtime, &job, error)))
            continue;
        slots_obey(slots, &(struct orders){.start = {.items = &job, .count = 1}});
        uv_sem_wait(&tally.ended);
    }
    slots_destroy(slots);
    uv_sem_destroy(&tally.ended);
    printf("%d cases passed, %d are unsupported here, %d failed\n", tally.passed, tally.unsupported,
           tally.failed);
    return failed || !tally.failed ? failed
                                   : error_set(error, ERROR_SYSTEM, "the self-test failed");
}

/* It has a state directory of its own, since an agent may be using the usual one. */
int run_self_test(struct arena *arena, const struct options *options, struct error *error)
{
    struct options own = *options;
    own.state_dir = arena_printf(arena, "%s/self-test-%s", options->state_dir, id_generate().text);
    struct installation installation;
    int failed = installation_init(arena, &installation, &own, error) ||
                 test_runtimes(arena, &installation.host, error);
    host_fini(&installation.host);
    files_remove_tree(AT_FDCWD, own.state_dir);
    return failed ? -1 : 0;
}
