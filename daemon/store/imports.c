#include "store/imports.h"

#include "base/clock.h"
#include "store/alerts.h"
#include "store/db.h"
#include "store/history.h"
#include "store/jobs.h"
#include "store/machines.h"
#include "store/runs.h"

/* Older results fill in a history, and its steps are no news. */
#define NEWS_FOR_MS (7 * DAY / MILLISECOND)

static int64_t machine_named(struct db *db, const json_t *object)
{
    return machines_intern(db, json_pack("{s:s}", "name", json_get_text(object, "machine")));
}

static json_t *title_of(const json_t *import, const json_t *settings)
{
    const json_t *runs = json_object_get(import, "runs");
    if (json_get_text(settings, "name"))
        return json_incref(json_object_get(settings, "name"));
    return json_sprintf("%s: %s%s", json_get_text(import, "source"),
                        json_get_text(json_array_get(runs, 0), "name"),
                        json_array_size(runs) > 1 ? ", and more" : "");
}

static void insert_runs(struct db *db, const json_t *import, json_t *place)
{
    FOR_EACH_ITEM (found, i, json_object_get(import, "runs")) {
        json_t *run = json_copy(found);
        json_object_del(run, "machine");
        json_set_integer(run, "started_at_ms", json_get_integer(import, "time_ms"));
        json_set_integer(place, "machine_seq", machine_named(db, found));
        json_set_integer(place, "position", (int64_t)i);
        json_object_set_new(place, "series_key",
                            json_sprintf("imported: %s", json_get_text(run, "name")));
        runs_insert(db, place, run);
        json_decref(run);
    }
}

struct id imports_insert(struct db *db, const json_t *import, const json_t *settings, bool *added)
{
    json_t *row = json_copy((json_t *)settings);
    json_object_set_new(row, "digest",
                        json_sprintf("%s %s", json_get_text(import, "digest"),
                                     json_get_text_or(settings, "platform", "")));
    json_t *earlier =
        db_row(db, "SELECT id FROM jobs WHERE import_digest = :digest", json_incref(row));
    struct id id = earlier ? id_from(json_get_text(earlier, "id")) : id_generate();
    *added = !earlier;
    if (earlier) {
        json_decref(earlier);
        json_decref(row);
        return id;
    }

    const json_t *runs = json_object_get(import, "runs");
    json_object_update_missing(row, (json_t *)import);
    json_object_update_new(row, job_outcome_of(runs));
    json_set_text(row, "id", id.text);
    json_object_set(row, "settings", (json_t *)settings);
    json_object_set_new(row, "title", title_of(import, settings));
    json_set_integer(row, "case_count", (int64_t)json_array_size(runs));
    json_set_integer(row, "machine_seq", machine_named(db, import));
    int64_t seq = db_integer(
        db,
        "INSERT INTO jobs (id, source, import_digest, state, error, name, title, platform,"
        " priority, exclusive, machine_seq, created_at, started_at, finished_at, case_count,"
        " samples_done, samples_total, settings, notes, claims, spec, cases, route, handed_in)"
        " VALUES (:id, :source, :digest, :state, :error, :name, :title, :platform, 0, 1,"
        " :machine_seq, :now, :time_ms, :time_ms, :case_count, :samples, :samples, :settings,"
        " :notes, '[]', '{}', '[]', '{}', 1) RETURNING seq",
        db_with_now(json_incref(row)));
    jobs_index_meta(db, id.text);
    json_decref(row);

    json_t *place = json_pack("{s:I}", "job_seq", (json_int_t)seq);
    json_copy_member(place, settings, "platform");
    insert_runs(db, import, place);
    json_decref(place);
    history_follow_job(db, id.text);
    db_announce(db, id.text);
    if (json_get_integer(import, "time_ms") > clock_unix_ms() - NEWS_FOR_MS)
        alerts_review_changes(db, id.text);
    else
        alerts_pass_over_changes(db, id.text);
    return id;
}
