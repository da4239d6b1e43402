#include "hub/imports.h"

#include "base/clock.h"
#include "hub/alerts.h"
#include "hub/history.h"
#include "model/machine.h"
#include "store/archive.h"
#include "store/machines.h"
#include "store/runs.h"

static int64_t machine_named(struct db *db, const char *name)
{
    return machines_intern(db, &(struct machine){.name = name});
}

static void insert_runs(struct db *db, struct runs runs, struct run_place place)
{
    struct arena arena = {0};
    struct arena *outer = store_use_arena(db, &arena);
    FOR_EACH (run, runs) {
        if (run == runs.items || !string_is(run->machine, run[-1].machine))
            place.machine_seq = machine_named(db, run->machine);
        place.position = run - runs.items;
        place.series_key = arena_printf(&arena, "imported: %s", run->name);
        runs_insert(db, &place, run);
        arena_fini(&arena);
    }
    store_use_arena(db, outer);
}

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
    struct exported_job job = {
        .id = id.text,
        .source = import->source,
        .import_digest = digest,
        .state = outcome.state,
        .error = outcome.error,
        .name = settings->name,
        .title = settings->name
                     ? settings->name
                     : arena_printf(arena, "%s: %s%s", import->source, import->runs.items[0].name,
                                    import->runs.count > 1 ? ", and more" : ""),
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
    int64_t seq = archive_insert_job(db, &job, machine_named(db, import->machine));
    insert_runs(db, import->runs, (struct run_place){.job_seq = seq, .platform = platform});
    archive_identify_runs(db, seq, import->runs);
    history_follow_job(db, id.text);
    archive_announce(db, id.text);
    alerts_review_changes(db, id.text, import->time_ms);
    return id;
}
