/* Takes the records of an archive back in. They come from outside, so each is checked. */
#include "store/archive.h"

#include "base/shape.h"
#include "store/db.h"
#include "store/history.h"
#include "store/jobs.h"
#include "store/machines.h"
#include "store/runs.h"
#include "store/schedules.h"

#include <stdlib.h>

#define SEQ_OF(table, id) "(SELECT seq FROM " table " WHERE id = " id ")"

struct restoration {
    struct db *db;
    bool was_empty;
    int64_t last_job_seq; /* from before */
    int64_t last_run_seq;
    int64_t last_alert_seq;
    json_t *machines; /* the archive's ids to our seqs */
    json_t *twins;    /* the archive's ids of imports that were made here too, to ours */
    json_t *outcome;
};

static void note(const struct restoration *restoration, const char *text)
{
    json_add_note(json_object_get(restoration->outcome, "notes"), "%s", text);
}

static void refuse(const struct restoration *restoration, const json_t *record, const char *member)
{
    db_refuse(restoration->db, ERROR_INVALID, "the %s has no valid %s",
              json_get_text(record, "type"), member);
}

static bool is_new(const struct restoration *restoration, const char *sql, json_t *record)
{
    return !db_integer(restoration->db, sql, json_incref(record));
}

static bool insert(const struct restoration *restoration, const char *sql, json_t *record)
{
    return db_integer(restoration->db, sql, json_incref(record));
}

static bool add_machine(struct restoration *restoration, json_t *record)
{
    bool unknown = is_new(restoration, "SELECT 1 FROM machines WHERE id = :id", record);
    bool added =
        unknown && is_new(restoration, "SELECT 1 FROM machines WHERE name = :name", record);
    if (unknown && !added)
        note(restoration, "a machine whose name is in use here is taken to be that machine");
    int64_t seq = machines_intern(restoration->db, json_incref(record));
    json_set_integer(restoration->machines, json_get_text(record, "id"), seq);
    if (json_get_integer(record, "drained") && (added || restoration->was_empty))
        db_run(restoration->db, "UPDATE machines SET drained = 1 WHERE seq = :seq",
               json_pack("{s:I}", "seq", (json_int_t)seq));
    return added;
}

static bool add_schedule(struct restoration *restoration, json_t *record)
{
    if (!is_new(restoration, "SELECT 1 FROM schedules WHERE id = :id", record))
        return false;
    if (!restoration->was_empty && json_get_given(record, "next_at")) {
        json_object_del(record, "next_at");
        note(restoration, "schedules are paused, since this daemon has work of its own");
    }
    schedules_insert(restoration->db, record);
    return true;
}

static bool find_machine(const struct restoration *restoration, json_t *record)
{
    const char *id = json_get_text(record, "machine");
    json_t *seq = json_object_get(restoration->machines, id ? id : "");
    json_object_set(record, "machine_seq", seq ? seq : json_null());
    if (id && !seq)
        refuse(restoration, record, "machine");
    return !id || seq;
}

static void adopt_twin(const struct restoration *restoration, json_t *record, const char *member)
{
    const char *id = json_get_text(record, member);
    json_t *twin = id ? json_object_get(restoration->twins, id) : NULL;
    if (twin)
        json_object_set(record, member, twin);
}

static void look_for_twin(const struct restoration *restoration, json_t *record)
{
    json_t *twin = db_row(restoration->db,
                          "SELECT id FROM jobs WHERE import_digest = :import_digest AND id <> :id",
                          json_incref(record));
    if (!twin)
        return;
    note(restoration, "results that were imported here as well are not added again");
    json_object_set(restoration->twins, json_get_text(record, "id"), json_object_get(twin, "id"));
    json_decref(twin);
    adopt_twin(restoration, record, "id");
}

static bool add_job(struct restoration *restoration, json_t *record)
{
    json_t *states = json_words(jobs_source.states);
    if (!json_has_item(states, json_object_get(record, "state")))
        refuse(restoration, record, "state");
    json_decref(states);
    if (*shape_flaw(json_object_get(record, "settings"), "meta:object?").text)
        refuse(restoration, record, "meta");
    look_for_twin(restoration, record);
    if (!json_get_given(record, "parent"))
        json_object_set(restoration->outcome, "job", json_object_get(record, "id"));
    if (!find_machine(restoration, record) ||
        !is_new(restoration, "SELECT 1 FROM jobs WHERE id = :id", record))
        return false;
    /* Its cases were never checked here, so they must not run. */
    if (!job_is_finished(record)) {
        json_set_text(record, "state", "cancelled");
        json_set_text(record, "error", "it had not ended when it was exported");
        json_object_set(record, "finished_at", json_object_get(record, "created_at"));
        note(restoration, "jobs that had not ended are cancelled, and keep their specs");
    }
#define COPIED(mark)                                                                               \
    mark "id," mark "source," mark "state," mark "error," mark "name," mark "title," mark          \
         "platform," mark "priority," mark "exclusive," mark "attempt," mark "handed_in," mark     \
         "created_at," mark "started_at," mark "finished_at," mark "case_count," mark              \
         "samples_done," mark "samples_total," mark "machine_seq," mark "settings," mark           \
         "notes," mark "claims," mark "inquiry," mark "explanation," mark "gap," mark "spec," mark \
         "cases," mark "route,"
    /* clang-format off */
    db_run(restoration->db,
           "INSERT INTO jobs (" COPIED(" ") " import_digest, idempotency_key, parent_seq,"
           " schedule_seq) VALUES (" COPIED(" :") " :import_digest, (SELECT :idempotency_key"
           " WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE idempotency_key = :idempotency_key)), "
           SEQ_OF("jobs", ":parent") ", " SEQ_OF("schedules", ":schedule") ")",
           json_incref(record));
    /* clang-format on */
    jobs_index_meta(restoration->db, json_get_text(record, "id"));
    return true;
}

static bool add_run(struct restoration *restoration, json_t *record)
{
    json_t *run = json_object_get(record, "run");
    json_copy_member(run, record, "conditions");
    json_set_integer(run, "started_at_ms", json_get_integer(record, "started_at"));
    struct short_text flaw = run_flaw(run);
    if (*flaw.text || !json_get_text(run, "name"))
        refuse(restoration, record, *flaw.text ? flaw.text : "name");
    int64_t job_seq =
        db_integer(restoration->db, "SELECT " SEQ_OF("jobs", ":job"), json_incref(record));
    if (!job_seq)
        refuse(restoration, record, "job");
    /* A job that was here before is left alone: runs that it lacks were deleted on purpose. */
    if (job_seq <= restoration->last_job_seq || !find_machine(restoration, record))
        return false;
    json_set_integer(record, "job_seq", job_seq);
    runs_insert(restoration->db, record, run);
    return true;
}

static bool add_baseline(struct restoration *restoration, json_t *record)
{
    if (!is_new(restoration,
                "SELECT 1 FROM baselines WHERE name = :name AND job_seq <> " SEQ_OF("jobs", ":job"),
                record))
        note(restoration, "a baseline whose name is in use here stays where it was");
    return insert(restoration,
                  "INSERT OR IGNORE INTO baselines (name, job_seq, pinned_at)"
                  " SELECT :name, seq, :pinned_at FROM jobs WHERE id = :job RETURNING 1",
                  record);
}

static bool add_change(struct restoration *restoration, json_t *record)
{
    json_set_integer(record, "last_run_seq", restoration->last_run_seq);
    return insert(restoration,
                  "INSERT OR IGNORE INTO changes (id, series_seq, run_id, happened_at, ratio,"
                  " conditions, acknowledged_at, announced) SELECT :id, series_seq, :run_id,"
                  " :happened_at, :ratio, :conditions, :acknowledged_at, 1 FROM runs"
                  " WHERE id = :run_id AND seq > :last_run_seq RETURNING 1",
                  record);
}

static bool add_alert(struct restoration *restoration, json_t *record)
{
    return insert(restoration,
                  "INSERT OR IGNORE INTO alerts (id, kind, created_at, facts)"
                  " VALUES (:id, :kind, :created_at, :facts) RETURNING 1",
                  record);
}

static const struct {
    const char *type;
    bool (*add)(struct restoration *restoration, json_t *record); /* says whether it was new */
    const char *shape;
} types[] = {
    {"machine", add_machine,
     "id:text name:text version:text? workers:count retired:count drained:count? platforms:texts "
     "offers:object runtimes:objects description:object"},
    {"schedule", add_schedule,
     "id:id name:text? timing:object spec:object created_at:count next_at:count? "
     "turns_skipped:count error:text?"},
    {"job", add_job,
     "id:id idempotency_key:text? source:text? import_digest:text? state:text error:text? "
     "name:text? title:text platform:text? priority:number exclusive:count attempt:count "
     "handed_in:count created_at:count started_at:count? finished_at:count? case_count:count "
     "samples_done:count samples_total:count machine:text? parent:id? schedule:id? "
     "settings:object notes:texts claims:objects inquiry:object? explanation:objects? gap:object? "
     "spec:object cases:objects route:object?"},
    {"run", add_run,
     "id:id position:count platform:text? started_at:count job:id machine:text series_id:id "
     "series_key:text run:object conditions:object"},
    {"baseline", add_baseline, "name:text pinned_at:count job:id"},
    {"change", add_change,
     "id:id run_id:id happened_at:count ratio:number? acknowledged_at:count? conditions:object"},
    {"alert", add_alert, "id:id kind:text created_at:count facts:object"},
};

struct restoration *restoration_begin(struct db *db)
{
    struct restoration *restoration = xmalloc(sizeof *restoration);
    *restoration = (struct restoration){
        .db = db,
        .was_empty =
            !db_integer(db, "SELECT 1 FROM jobs UNION ALL SELECT 1 FROM schedules LIMIT 1", NULL),
        .last_job_seq = db_integer(db, "SELECT max(seq) FROM jobs", NULL),
        .last_run_seq = db_integer(db, "SELECT max(seq) FROM runs", NULL),
        .last_alert_seq = db_integer(db, "SELECT max(seq) FROM alerts", NULL),
        .machines = json_object(),
        .twins = json_object(),
        .outcome = json_pack("{s:{}, s:[], s:n}", "added", "notes", "job"),
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        json_set_integer(json_object_get(restoration->outcome, "added"), types[i].type, 0);
    return restoration;
}

void restoration_add(struct restoration *restoration, json_t *record)
{
    json_t *added = json_object_get(restoration->outcome, "added");
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (!json_text_is(record, "type", types[i].type))
            continue;
        struct short_text flaw = shape_flaw(record, types[i].shape);
        adopt_twin(restoration, record, "job");
        if (*flaw.text)
            refuse(restoration, record, flaw.text);
        else if (types[i].add(restoration, record))
            json_set_integer(added, types[i].type, json_get_integer(added, types[i].type) + 1);
        return;
    }
    db_refuse(restoration->db, ERROR_INVALID, "the record has no known type");
}

json_t *restoration_end(struct restoration *restoration)
{
    struct db *db = restoration->db;
    json_t *series = db_values(
        db, "SELECT id FROM series WHERE seq IN (SELECT series_seq FROM runs WHERE seq > :seq)",
        json_pack("{s:I}", "seq", (json_int_t)restoration->last_run_seq));
    history_refresh(db, series);
    json_decref(series);
    /* Old alerts are no news to a webhook. */
    db_run(db,
           "UPDATE webhooks SET alert_seq = (SELECT coalesce(max(seq), 0) FROM alerts)"
           " WHERE alert_seq >= :seq",
           json_pack("{s:I}", "seq", (json_int_t)restoration->last_alert_seq));
    db_announce(db, ARCHIVE_MARK);
    json_t *outcome = restoration->outcome;
    json_decref(restoration->machines);
    json_decref(restoration->twins);
    free(restoration);
    return outcome;
}
