#include "store/jobs.h"

#include "model/job.h"
#include "store/db.h"

enum { MAX_QUEUED = 100000 };

bool job_is_finished(const json_t *job)
{
    return !json_text_is(job, "state", "queued") && !json_text_is(job, "state", "running");
}

json_t *job_outcome_of(const json_t *runs)
{
    bool any_done = false;
    bool any_cancelled = false;
    int64_t samples = 0;
    FOR_EACH_ITEM (run, i, runs) {
        any_done |= json_text_is(run, "state", "done");
        any_cancelled |= json_text_is(run, "state", "cancelled");
        samples += (int64_t)json_array_size(json_object_get(run, "samples_ns"));
    }
    const char *error =
        any_done || any_cancelled ? NULL : json_get_text(json_array_get(runs, 0), "error");
    return json_pack("{s:I, s:s, s:o}", "samples", (json_int_t)samples, "state",
                     any_cancelled ? "cancelled"
                     : any_done    ? "done"
                                   : "failed",
                     "error", json_printable(error));
}

static void add_progress(json_t *job)
{
    json_t *progress = json_pack("{s:s}", "phase", job_is_finished(job) ? "finished" : "queued");
    json_move_member(progress, job, "samples_done");
    json_move_member(progress, job, "samples_total");
    json_object_set_new(job, "progress", progress);
}

static void shape(json_t *job)
{
    add_progress(job);
    json_copy_member(job, json_object_get(job, "settings"), "meta");
    json_object_del(json_object_get(job, "inquiry"), "mixes");
}

#define PHRASE(text) "'\"' || replace(" text ", '\"', '\"\"') || '\"'"
#define SPACED_Q                                                                                   \
    "iif(length(:q) = 1, '|' || :q || '|', substr(:q, 1, 1) || '|' || substr(:q, 2, 1))"

static const struct page_filter filters[] = {
    {"state", "j.state = :state", NULL},
    {"platform", "j.platform = :platform", NULL},
    {"machine", "j.machine_seq = (SELECT seq FROM machines WHERE name = :machine)", NULL},
    {"parent",
     "j.parent_seq IS iif(:parent = 'none', NULL,"
     " coalesce((SELECT seq FROM jobs WHERE id = :parent), 0))",
     "SELECT seq FROM families WHERE id = :parent UNION ALL SELECT seq FROM jobs WHERE :parent = "
     "'none'"},
    {"schedule", "j.schedule_seq = (SELECT seq FROM schedules WHERE id = :schedule)", NULL},
    {"q", "instr(lower(j.title), lower(:q))",
     "SELECT rowid FROM job_titles(" PHRASE(
         ":q") ") UNION ALL"
               " SELECT rowid FROM job_letters(" PHRASE(
                   SPACED_Q) ") WHERE length(:q) < 3"
                             " UNION ALL SELECT seq FROM jobs WHERE :q = ''"},
    {0},
};

const struct page_source jobs_source = {
    .select =
        "SELECT j.seq, j.id, j.state, j.name, j.title, j.platform, j.source,"
        " coalesce(m.name, j.route ->> 'node') AS machine, j.error,"
        " (SELECT id FROM jobs WHERE seq = j.parent_seq) AS parent,"
        " (SELECT json_group_array(id) FROM jobs WHERE parent_seq = j.seq) AS 'children:json',"
        " (SELECT id FROM schedules WHERE seq = j.schedule_seq) AS schedule_id,"
        " j.created_at AS 'created_at:time', j.started_at AS 'started_at:time',"
        " j.finished_at AS 'finished_at:time', j.attempt, j.case_count, j.samples_done,"
        " j.samples_total, j.spec AS 'spec:json', j.settings AS 'settings:json',"
        " j.notes AS 'notes:json', j.claims AS 'claims:json',"
        " j.inquiry AS 'inquiry:json', j.explanation AS 'explanation:json', j.gap AS 'gap:json'"
        " FROM jobs j LEFT JOIN machines m ON m.seq = j.machine_seq",
    .seq = "j.seq",
    .job_seq = "j.seq",
    .filters = filters,
    .states = "queued running done failed cancelled",
    .shape = shape,
};

json_t *jobs_find(struct db *db, const char *id)
{
    return page_find(db, &jobs_source, "j.id = :id", "job", id);
}

json_t *jobs_next_in_queue(struct db *db)
{
#define WAITING "state = 'queued' AND parent_seq IS NULL"
    json_t *items = page_rows_where(db, &jobs_source,
                                    "j.seq IN (SELECT seq FROM jobs WHERE " WAITING
                                    " ORDER BY priority DESC, seq LIMIT 20)"
                                    " ORDER BY j.priority DESC, j.seq",
                                    NULL);
    return json_pack("{s:o, s:I}", "items", items, "count",
                     (json_int_t)db_integer(db, "SELECT count(*) FROM jobs WHERE " WAITING, NULL));
}

json_t *jobs_children(struct db *db, const char *id)
{
    json_t *children =
        db_rows(db,
                "SELECT j.id, coalesce(m.name, j.route ->> 'node') AS machine, j.state, j.error,"
                " j.samples_done, j.samples_total,"
                " iif(j.handed_in, j.claims, '[]') AS 'claims:json'"
                " FROM jobs j LEFT JOIN machines m ON m.seq = j.machine_seq"
                " WHERE j.parent_seq = (SELECT seq FROM jobs WHERE id = :id) ORDER BY j.seq",
                db_with_id(id));
    FOR_EACH_ITEM (child, i, children)
        add_progress(child);
    return children;
}

static json_t *title_of(const json_t *plan)
{
    const char *name = json_get_text(json_object_get(plan, "settings"), "name");
    const json_t *cases = json_object_get(plan, "cases");
    const json_t *first = json_array_get(cases, 0);
    if (name || json_array_size(cases) == 1)
        return json_string(name ? name : json_get_text(first, "name"));
    FOR_EACH_ITEM (entry, i, cases)
        if (!json_text_is(entry, "work", json_get_text(first, "work")))
            return json_sprintf("%s, and more", json_get_text(first, "work"));
    return json_string(json_get_text(first, "work"));
}

/* The empty id when the key is new. */
static struct id earlier_submission(struct db *db, const json_t *spec, const char *key)
{
    json_t *earlier =
        db_row(db, "SELECT id, spec AS 'spec:json' FROM jobs WHERE idempotency_key = :id",
               db_with_id(key));
    struct id id = id_from(json_get_text(earlier, "id"));
    if (earlier && !json_equal(json_object_get(earlier, "spec"), spec))
        db_refuse(db, ERROR_INVALID,
                  "This Idempotency-Key was used for job %s, with another spec; use a new key.",
                  id.text);
    json_decref(earlier);
    return id;
}

void jobs_index_meta(struct db *db, const char *id)
{
    db_run(db,
           "INSERT INTO job_meta SELECT j.seq, m.key, m.value FROM jobs j,"
           " json_each(j.settings, '$.meta') m WHERE j.id = :id AND m.type = 'text'",
           db_with_id(id));
}

/* Gives `row` an id. */
static struct id insert_row(struct db *db, json_t *row)
{
    struct id id = id_generate();
    json_set_text(row, "id", id.text);
    db_run(
        db,
        "INSERT INTO jobs (id, idempotency_key, state, name, title, platform, priority,"
        " exclusive, created_at, finished_at, case_count, samples_total, settings, notes, claims,"
        " spec, cases, inquiry, explanation, gap, route, machine_seq, parent_seq, schedule_seq)"
        " VALUES (:id, :key, iif(:case_count, 'queued', 'done'), :name, :title, :platform,"
        " :priority, :exclusive, :now, iif(:case_count, NULL, :now), :case_count,"
        " :case_count * CAST(:samples AS INTEGER) * coalesce(json_array_length(:routes), 1),"
        " :settings, :notes, :claims, :spec, :cases, :inquiry, :explanation, :gap, :route,"
        " (SELECT seq FROM machines WHERE id = :route ->> 'machine'),"
        " (SELECT seq FROM jobs WHERE id = :parent),"
        " (SELECT seq FROM schedules WHERE id = :schedule))",
        json_incref(row));
    jobs_index_meta(db, id.text);
    db_announce(db, id.text);
    return id;
}

static void insert_children(struct db *db, json_t *row, const json_t *routes)
{
    json_t *parent = json_incref(json_object_get(row, "id"));
    json_object_set_new(row, "parent", parent);
    json_object_del(row, "key");
    json_object_del(row, "schedule");
    json_object_del(row, "routes");
    FOR_EACH_ITEM (route, i, routes) {
        if (json_get_flag(row, "one_at_a_time"))
            json_object_set(route, "turns", parent);
        json_object_set(row, "route", route);
        insert_row(db, row);
    }
}

/* Counting takes as long as the queue is, so the span of its numbers is looked at first. */
static bool queue_is_full(struct db *db)
{
#define OF_QUEUED(figure) "(SELECT " figure " FROM jobs WHERE state = 'queued')"
    return db_integer(db, "SELECT 1 + " OF_QUEUED("max(seq)") " - " OF_QUEUED("min(seq)"), NULL) >=
               MAX_QUEUED &&
           db_integer(db, "SELECT " OF_QUEUED("count(*)"), NULL) >= MAX_QUEUED;
}

struct id jobs_insert(struct db *db, const json_t *spec, const json_t *plan,
                      const char *idempotency_key)
{
    struct id id = earlier_submission(db, spec, idempotency_key);
    if (id.text[0])
        return id;
    if (queue_is_full(db))
        db_refuse(db, ERROR_BUSY, "The queue holds %d jobs already; try again later.", MAX_QUEUED);

    json_t *row = json_copy(json_object_get(plan, "settings"));
    json_object_update(row, (json_t *)plan);
    json_object_set(row, "spec", (json_t *)spec);
    json_object_set_new(row, "title", title_of(plan));
    json_set_text(row, "key", idempotency_key);
    db_with_now(row);
    json_set_integer(row, "case_count", (int64_t)json_array_size(json_object_get(plan, "cases")));
    id = insert_row(db, row);
    insert_children(db, row, json_object_get(plan, "routes"));
    json_decref(row);
    return id;
}

#define FILTER(n)                                                                                  \
    {                                                                                              \
        filters[n].name, filters[n].condition, filters[n].candidates                               \
    }
static const struct page_filter_typed filters_typed[] = {
    FILTER(0), FILTER(1), FILTER(2), FILTER(3), FILTER(4), FILTER(5), {0},
};

#define WHERE_IT_RAN "coalesce(m.name, j.route ->> 'node')"
#define STORED_PROGRESS                                                                            \
    " iif(j.state IN ('queued', 'running'), 'queued', 'finished') AS 'progress.phase',"            \
    " j.samples_done AS 'progress.samples_done', j.samples_total AS 'progress.samples_total'"
#define JOBS_AND_MACHINES " FROM jobs j LEFT JOIN machines m ON m.seq = j.machine_seq"

const struct page_source_typed jobs_source_typed = {
    .type = &job_type,
    .select = "SELECT j.seq, j.id, j.state, j.name, j.title, j.platform, j.source, j.error,"
              " " WHERE_IT_RAN " AS machine,"
              " (SELECT id FROM jobs WHERE seq = j.parent_seq) AS parent,"
              " (SELECT json_group_array(id) FROM jobs WHERE parent_seq = j.seq) AS children,"
              " (SELECT id FROM schedules WHERE seq = j.schedule_seq) AS schedule_id,"
              " j.created_at, j.started_at, j.finished_at, j.attempt, j.case_count, j.spec,"
              " j.settings, j.notes, j.claims, j.inquiry, j.explanation, j.gap," STORED_PROGRESS
                  JOBS_AND_MACHINES,
    .seq = "j.seq",
    .job_seq = "j.seq",
    .filters = filters_typed,
    .states = job_state_names,
};

struct job *jobs_find_typed(struct db *db, const char *id)
{
    return page_find_typed(db, &jobs_source_typed, "j.id = :id", "job", id);
}

struct job_parts jobs_parts(struct db *db, const char *parent_id)
{
    return LIST_AS(
        job_parts,
        db_select(db, &job_part_type,
                  "SELECT j.id, " WHERE_IT_RAN " AS machine, j.state, j.error,"
                  " iif(j.handed_in, j.claims, '[]') AS claims," STORED_PROGRESS JOBS_AND_MACHINES
                  " WHERE j.parent_seq = (SELECT seq FROM jobs WHERE id = :id)"
                  " ORDER BY j.seq",
                  PARAMS(PARAM("id", parent_id))));
}
