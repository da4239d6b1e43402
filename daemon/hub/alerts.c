#include "hub/alerts.h"

#include "store/alerts.h"

/* BRIDGE */
void alerts_raise_typed(struct db *db, struct alert alert)
{
    alerts_raise(db, "machine_lost",
                 json_pack("{s:s, s:s}", "machine_id", alert.machine_id, "machine", alert.machine));
}

/* BRIDGE */
void alerts_review_job_typed(struct db *db, const char *job_id)
{
    alerts_review_job(db, job_id);
}
