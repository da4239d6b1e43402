#include "model/machine.h"

const char *const machine_kind_names[] = {"hub", "agent", "slurm", "imported", NULL};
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
    {0},
};
#undef RECORD
