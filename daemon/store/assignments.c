#include "store/assignments.h"

#include "base/clock.h"
#include "store/db.h"

#define PARENT "(SELECT p.id FROM jobs p WHERE p.seq = jobs.parent_seq) AS parent"
#define RUNNING_THERE                                                                              \
    " FROM jobs INDEXED BY jobs_running WHERE state = 'running' AND machine_seq = " THE_MACHINE

json_t *assignments_parameters(const char *machine_id, const json_t *attempt)
{
    return json_pack("{s:s, s:s?, s:I, s:I}", "machine", machine_id, "id",
                     json_get_text(attempt, "id"), "attempt",
                     (json_int_t)json_get_integer(attempt, "attempt"), "now",
                     (json_int_t)clock_unix_ms());
}

json_t *assignments_orders(struct db *db, const char *machine_id, const json_t *holding)
{
    json_t *parameters = json_pack("{s:s, s:O}", "machine", machine_id, "holding", holding);
    json_t *start =
        db_rows(db,
                "SELECT id, attempt, " PARENT ", settings AS 'settings:json',"
                " cases AS 'cases:json'" RUNNING_THERE " AND NOT " AMONG_HOLDING " ORDER BY seq",
                json_incref(parameters));
    json_t *stop = db_rows(db,
                           "SELECT value ->> 'id' AS id, value ->> 'attempt' AS attempt"
                           " FROM json_each(:holding) WHERE value ->> 'stopping' IS NOT TRUE"
                           " EXCEPT SELECT id, attempt" RUNNING_THERE " AND NOT cancel_requested",
                           parameters);
    return json_pack("{s:o, s:o}", "start", start, "stop", stop);
}

json_t *assignments_find_running(struct db *db, const char *machine_id, const json_t *attempt)
{
    return db_row(db, "SELECT id, " PARENT " FROM jobs WHERE state = 'running' AND " THE_ATTEMPT,
                  assignments_parameters(machine_id, attempt));
}

json_t *assignments_find_plan(struct db *db, const char *machine_id, const json_t *attempt)
{
    json_t *plan = db_row(db,
                          "SELECT id, attempt, claimed_at, cases AS 'cases:json',"
                          " claims AS 'claims:json', inquiry AS 'inquiry:json'"
                          " FROM jobs WHERE " THE_ATTEMPT,
                          assignments_parameters(machine_id, attempt));
    if (!plan)
        db_refuse(db, ERROR_CONFLICT, "This machine does not hold job %.80s.",
                  json_get_text_or(attempt, "id", ""));
    return plan;
}
