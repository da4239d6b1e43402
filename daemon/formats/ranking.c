#include "formats/ranking.h"

#include <math.h>

double ranking_median(const json_t *run)
{
    return json_get_number(json_object_get(run, "time_ns"), "median");
}

static double rank_key(const json_t *run)
{
    return json_text_is(run, "state", "done") ? ranking_median(run) : INFINITY;
}

json_t *ranking_groups(const json_t *runs)
{
    json_t *groups = json_array();
    json_t *by_work = json_object();
    FOR_EACH_ITEM (run, i, runs) {
        const char *work = json_get_text_or(run, "work", "");
        json_t *group = json_object_get(by_work, work);
        if (!group) {
            group = json_array();
            json_object_set(by_work, work, group);
            json_array_append_new(groups, group);
        }
        size_t place = json_array_size(group);
        while (place && rank_key(json_array_get(group, place - 1)) > rank_key(run))
            place--;
        json_array_insert(group, place, run);
    }
    json_decref(by_work);
    return groups;
}
