#include "model/host.h"

#define RECORD struct offers
RECORD_TYPE(offers_type, NULL, NULL) = {
    FIELD_NAMED("target", targets, REQUIRED),
    FIELD_NAMED("runtime", runtimes, REQUIRED),
    FIELD_NAMED("corpus", corpora, REQUIRED),
    FIELD_NAMED("working_runtime", working_runtimes, REQUIRED),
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
