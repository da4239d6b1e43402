#include "analysis/findings.h"

#include "analysis/claims.h"
#include "analysis/explanation.h"

/* BRIDGE */
void findings_judge(struct arena *arena, struct findings *findings, struct runs runs)
{
    json_t *list = json_array();
    FOR_EACH (run, runs)
        json_array_append_new(list, record_to_json(&run_type, run, IN_ALL));
    json_t *json = record_to_json(&findings_type, findings, IN_ALL);
    json_object_set_new(json, "claims", claims_judge(json_object_get(json, "claims"), list));
    if (json_is_object(json_object_get(json, "inquiry")))
        json_object_update_new(json, explanation_from_runs(json_object_get(json, "inquiry"), list));
    record_from_json(arena, &findings_type, findings, json);
    json_decref(json);
    json_decref(list);
}
