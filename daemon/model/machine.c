#include "model/machine.h"

#include <ctype.h>
#include <string.h>

#define RECORD struct offers
PRIVATE_RECORD_TYPE(offers_type, NULL, NULL) = {
    FIELD_NAMED("target", targets, REQUIRED),
    FIELD_NAMED("runtime", runtimes, REQUIRED),
    FIELD_NAMED("corpus", corpora, REQUIRED),
    FIELD_NAMED("working_runtime", working_runtimes, REQUIRED),
    FIELD_NAMED("runtime_kind", runtime_kinds, OPTIONAL),
    FIELD(os, OPTIONAL),
    FIELD_NAMED("setting", settings, OPTIONAL),
    FIELD_NAMED("project", projects, OPTIONAL),
    {0},
};
#undef RECORD

#define RECORD struct unavailable_strategy
RECORD_TYPE(unavailable_strategy_type, NULL, NULL) = {
    FIELD(workload, 0),
    FIELD(strategy, 0),
    FIELD(reason, 0),
    {0},
};
#undef RECORD

#define RECORD struct runtime_status
RECORD_TYPE(runtime_status_type, "Runtime", "A program that executes cases.") = {
    FIELD(name, REQUIRED),
    FIELD(kind, OPTIONAL, "What its program is: native, node, bun, deno, python or go."),
    FIELD(available, 0),
    FIELD(reason, NULLABLE, "Why it is not available."),
    FIELD(version, NULLABLE),
    FIELD(versions, NULLABLE, "Of its libraries."),
    NESTED(unavailable, FIELD_RECORDS, unavailable_strategy_type, NULLABLE,
           "The strategies that it cannot run on this machine."),
    {0},
};
#undef RECORD

#define RECORD struct host_report
RECORD_TYPE(host_report_type, NULL, NULL) = {
    FIELD(id, REQUIRED),
    FIELD(name, 0),
    FIELD(version, REQUIRED),
    FIELD(workers, REQUIRED),
    FIELD(platforms, REQUIRED),
    NESTED(offers, FIELD_RECORD, offers_type, REQUIRED),
    NESTED(runtimes, FIELD_RECORDS, runtime_status_type, REQUIRED),
    FIELD(description, REQUIRED),
    {0},
};
#undef RECORD

const char *runtime_status_obstacle(const struct runtime_status *status, const char *workload,
                                    const char *strategy)
{
    if (!status || !status->available)
        return status && status->reason ? status->reason : "this machine has no such runtime";
    FOR_EACH (entry, status->unavailable)
        if (string_is(entry->workload, workload) && string_is(entry->strategy, strategy))
            return entry->reason ? entry->reason : "the runtime gives no reason";
    return NULL;
}

const char *system_named_by(const char *tag)
{
    static const char *const systems[][2] = {{"linux", "linux ubuntu debian fedora rhel"},
                                             {"windows", "windows win"},
                                             {"macos", "macos mac osx darwin"}};
    LOCAL_ARENA(arena);
    char *letters = arena_strdup(&arena, tag ? tag : "");
    for (char *letter = letters; *letter; letter++)
        *letter = (char)(isalpha((unsigned char)*letter) ? tolower((unsigned char)*letter) : ' ');
    struct strings named = {0};
    for (const char *word; (word = strsep(&letters, " "));)
        for (size_t i = 0; i < COUNT_OF(systems); i++)
            if (strings_has(strings_from_words(&arena, systems[i][1]), word))
                strings_add_once(&arena, &named, systems[i][0]);
    return named.count == 1 ? named.items[0] : NULL;
}

const char *offers_system(const struct offers *offers)
{
    return offers->os ? offers->os : "linux";
}

static const char *const machine_kind_names[] = {"hub", "agent", "slurm", "imported", NULL};
const char *const machine_state_names[] = {"idle",    "busy",     "drained", "offline",
                                           "retired", "imported", NULL};

#define RECORD struct machine
RECORD_TYPE(machine_type, "Machine", "A machine that has run jobs, or may.") = {
    FIELD(id, 0),
    FIELD(name, 0),
    CHOICE(state, machine_state_names, 0),
    CHOICE(kind, machine_kind_names, 0),
    FIELD(version, NULLABLE),
    FIELD(workers, 0),
    FIELD(drained, 0),
    FIELD(offline_since, AS_TIME | NULLABLE),
    FIELD(jobs, 0, "Those that it is running."),
    FIELD(platforms, 0),
    FIELD_NAMED("corpora", offers.corpora, IN_REPLY | NULLABLE),
    FIELD_NAMED("projects", offers.projects, IN_REPLY | OPTIONAL, "Those whose code it may run."),
    NESTED(runtimes, FIELD_RECORDS, runtime_status_type, 0),
    FIELD(description, 0),
    NESTED(offers, FIELD_RECORD, offers_type, IN_DOCUMENT),
    FIELD(seq, IN_DOCUMENT),
    FIELD(retired, IN_DOCUMENT),
    FIELD(exclusive, IN_DOCUMENT),
    FIELD(turn, IN_DOCUMENT),
    FIELD(own_name, IN_DOCUMENT),
    FIELD(key_digest, IN_DOCUMENT),
    FIELD(session_digest, IN_DOCUMENT),
    FIELD(instance, IN_DOCUMENT),
    {0},
};
#undef RECORD

/* Queued jobs are grouped by the text of their route, so the order of these must not change. */
#define RECORD struct route
RECORD_TYPE(route_type, NULL, NULL) = {
    FIELD_NAMED("target", targets, OPTIONAL),
    FIELD_NAMED("corpus", corpora, OPTIONAL),
    FIELD_NAMED("runtime", runtimes, OPTIONAL),
    FIELD(platform, OPTIONAL),
    FIELD(slurm, OPTIONAL),
    FIELD(or_hub, OPTIONAL),
    FIELD(machine, OPTIONAL),
    FIELD(node, OPTIONAL),
    FIELD(turns, OPTIONAL),
    FIELD(group, OPTIONAL),
    FIELD(project, OPTIONAL),
    FIELD(by_system, OPTIONAL),
    {0},
};
