/* BRIDGE: this whole file. */
#include "store/changes.h"
#include "store/history.h"
#include "store/selection.h"

json_t *history_around(void *db, const json_t *run, const json_t *counterpart, const char *metric)
{
    struct arena arena = {0};
    struct run own, other;
    record_from_json(&arena, &run_type, &own, run);
    record_from_json(&arena, &run_type, &other, counterpart);
    struct numbers values = history_around_typed(&arena, db, &own, &other, metric_find(metric));
    json_t *list = json_array();
    FOR_EACH (value, values)
        json_array_append_new(list, json_figure(*value));
    arena_fini(&arena);
    return list;
}

void history_refresh(struct db *db, const json_t *series_ids)
{
    history_refresh_typed(db, strings_from_json(store_arena(db), series_ids));
}

json_t *selection_runs(struct db *db, const char *kind, const char *name)
{
    json_t *list = json_array();
    struct runs runs = selection_runs_typed(db, choice_find(selection_kind_names, kind), name);
    FOR_EACH (run, runs)
        json_array_append_new(list, record_to_json(&run_type, run, IN_REPLY));
    return list;
}

json_t *changes_between_runs(struct db *db, const char *first_run_id, const char *second_run_id)
{
    json_t *list = json_array();
    struct changes changes = changes_between_runs_typed(db, first_run_id, second_run_id);
    FOR_EACH (change, changes)
        json_array_append_new(list, record_to_json(&change_type, change, IN_REPLY));
    return list;
}

json_t *series_latest_medians(struct db *db, const json_t *plan)
{
    struct plan typed;
    record_from_json(store_arena(db), &plan_type, &typed, plan);
    json_t *object = json_object();
    struct figures medians = series_latest_medians_typed(db, &typed);
    FOR_EACH (median, medians)
        json_set_figure(object, median->name, median->value);
    return object;
}
