/* Stores the results that other tools measured. */
#include "base/clock.h"
#include "hub/alerts.h"
#include "hub/export.h"
#include "hub/history.h"

struct id imports_store(struct db *db, const struct import *import,
                        const struct job_settings *settings, bool *added)
{
    struct arena *arena = store_arena(db);
    const char *platform = settings->platform;
    const char *digest = arena_printf(arena, "%s %s", import->digest, platform ? platform : "");
    const char *earlier = archive_find_import(db, digest);
    *added = !earlier;
    if (earlier)
        return id_from(earlier);

    struct id id = id_generate();
    struct job_outcome outcome = job_outcome_of(import->runs);
    const char *title = arena_printf(arena, "%s: %s%s", import->source, import->runs.items[0].name,
                                     import->runs.count > 1 ? ", and more" : "");
    struct exported_job job = {
        .id = id.text,
        .source = import->source,
        .import_digest = digest,
        .state = outcome.state,
        .error = outcome.error,
        .name = settings->name,
        .title = settings->name ? settings->name : title,
        .platform = platform,
        .exclusive = true,
        .handed_in = true,
        .created_at = clock_unix_ms(),
        .started_at = import->time_ms,
        .finished_at = import->time_ms,
        .case_count = (int64_t)import->runs.count,
        .samples_done = outcome.samples,
        .samples_total = outcome.samples,
        .notes = import->notes,
        .route.items = ARENA_NEW(arena, struct map_entry, 0), /* only a parent's route is null */
    };
    static const char *const kept[] = {"name", "platform", "meta"};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        map_set(arena, &job.settings, kept[i], map_get(settings->settings, kept[i]));
    int64_t seq = archive_insert(db, EXPORT_JOB, &job, machines_find_or_add(db, import->machine));
    struct run_place place = {.job_seq = seq, .platform = platform};
    FOR_EACH (run, import->runs) {
        LOCAL_ARENA(scratch);
        store_use_arena(db, &scratch);
        place.position = run - import->runs.items;
        if (!place.position || !string_is(run->machine, run[-1].machine))
            place.machine_seq = machines_find_or_add(db, run->machine);
        place.series_key = arena_printf(&scratch, "imported: %s", run->name);
        runs_insert(db, &place, run);
        store_use_arena(db, arena);
    }
    archive_identify_runs(db, seq, import->runs);
    history_refresh(db, series_of(db, id.text));
    db_announce(db, id.text);
    alerts_review_changes(db, id.text, import->time_ms);
    return id;
}
