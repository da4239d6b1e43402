/* BRIDGE: the whole file. */
#include "analysis/claims.h"
#include "analysis/findings.h"

static json_t *judge(const char *name, const json_t *member, const json_t *runs)
{
    struct arena arena = {0};
    struct findings findings;
    struct runs list = {0};
    json_t *json = json_pack("{s:O}", name, member);
    record_from_json(&arena, &findings_type, &findings, json);
    json_decref(json);
    FOR_EACH_ITEM (run, i, runs)
        record_from_json(&arena, &run_type, LIST_ADD(&arena, &list, {0}), run);
    findings_judge(&arena, &findings, list);
    json = record_to_json(&findings_type, &findings, IN_DOCUMENT);
    arena_fini(&arena);
    return json;
}

json_t *claims_judge(const json_t *claims, const json_t *runs)
{
    json_t *findings = judge("claims", claims, runs);
    json_t *judged = json_incref(json_object_get(findings, "claims"));
    json_decref(findings);
    return judged;
}

json_t *explanation_from_runs(const json_t *inquiry, const json_t *runs)
{
    return judge("inquiry", inquiry, runs);
}
