/* Stores the results that other tools measured. */
#include "base/clock.h"
#include "hub/changes.h"
#include "hub/export.h"
#include "hub/history.h"

#include <math.h>

/* The store keeps 15 digits. */
#define ROUNDING 1e-13

/* The same results are another job under another platform, project, branch or commit. */
static const char *digest_of(struct arena *arena, const char *results,
                             const struct job_settings *settings)
{
    struct text text = {0};
    text_addf(&text, "%s %s", results, settings->platform ? settings->platform : "");
    if (settings->origin.project || settings->origin.branch || settings->origin.commit)
        text_add_record(&text, &origin_type, &settings->origin, IN_DOCUMENT);
    return arena_take_text(arena, &text);
}

/* A job that was moved is found both as it was imported and as it is now. */
static const char *find_earlier(struct db *db, const char *results,
                                const struct job_settings *settings)
{
    const char *digest = digest_of(store_arena(db), results, settings);
    const char *id = archive_find_import(db, digest);
    return id ? id : archive_find_import_under(db, digest, settings->platform, settings->origin);
}

static bool has_same_figures(const struct run *stored, const struct run *run)
{
    LOCAL_ARENA(arena);
    struct metric_list list = metrics_of_run(&arena, stored);
    FOR_EACH (metric, list) {
        double median = metric_median(*metric, stored);
        if (!(fabs(metric_median(*metric, run) - median) <= fabs(median) * ROUNDING))
            return false;
    }
    return true;
}

/* The former digest left some figures out, so the job that has it may be of other results. */
static const char *find_by_former_digest(struct db *db, const struct import *import,
                                         const struct job_settings *settings)
{
    const char *id = find_earlier(db, import->former_digest, settings);
    struct runs stored = id ? runs_of_job(db, id) : (struct runs){0};
    FOR_EACH (old, stored)
        FOR_EACH (run, import->uncorrected)
            if (string_is(old->name, run->name) && string_is(old->machine, run->machine) &&
                !has_same_figures(old, run))
                return NULL;
    return id;
}

struct id imports_store(struct db *db, const struct import *import,
                        const struct job_settings *settings, bool *added)
{
    struct arena *arena = store_arena(db);
    const char *platform = settings->platform;
    const char *digest = digest_of(arena, import->digest, settings);
    const char *earlier = find_earlier(db, import->digest, settings);
    earlier = earlier ? earlier : find_by_former_digest(db, import, settings);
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
    struct strings kept = strings_from_words(arena, IMPORT_SETTINGS " meta");
    FOR_EACH (name, kept)
        map_set(arena, &job.settings, *name, map_get(settings->settings, *name));
    int64_t seq = archive_insert(db, EXPORT_JOB, &job, machines_find_or_add(db, import->machine));
    struct run_place place = {.job_seq = seq, .platform = platform};
    FOR_EACH (run, import->runs) {
        LOCAL_ARENA(scratch);
        store_use_arena(db, &scratch);
        run->origin = settings->origin;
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
    changes_raise_alert(db, id.text, import->time_ms);
    return id;
}
