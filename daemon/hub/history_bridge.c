/* BRIDGE: this whole file. */
#include "store/series.h"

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
