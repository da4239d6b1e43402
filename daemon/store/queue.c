#include "store/queue.h"

#include "store/db.h"

#define RECORD struct queue_entry
PRIVATE_RECORD_TYPE(entry_type, NULL, NULL) = {
    FIELD(seq, 0),
    FIELD(id, 0),
    FIELD(parent, NULLABLE),
    FIELD(platform, NULLABLE),
    NESTED(route, FIELD_POINTER, route_type, NULLABLE),
    CHOICE(state, job_state_names, 0),
    FIELD(error, NULLABLE),
    FIELD(attempt, 0),
    FIELD(crashes, 0),
    FIELD(cancel_requested, 0),
    FIELD(handed_in, 0),
    FIELD(machine_seq, NULLABLE),
    FIELD(started_at, NULLABLE),
    FIELD(finished_at, NULLABLE),
    FIELD(samples_done, 0),
    FIELD(samples_total, 0),
    FIELD(holder, NULLABLE),
    FIELD(holder_seq, NULLABLE),
    FIELD_NAMED("claimed_at", assigned_at, NULLABLE),
    {0},
};
#undef RECORD

/* clang-format off */
#define CHANGING(mark)                                                                             \
    mark "state," mark "error," mark "attempt," mark "crashes," mark "cancel_requested,"           \
    mark "handed_in," mark "machine_seq," mark "started_at," mark "finished_at,"                   \
    mark "samples_done," mark "samples_total," mark "holder_seq," mark "claimed_at"
#define PARENT "(SELECT p.id FROM jobs p WHERE p.seq = jobs.parent_seq) AS parent"
#define SELECT_ENTRIES                                                                             \
    "SELECT seq, id, platform, route, " PARENT "," CHANGING(" ") ","                               \
    " (SELECT m.id FROM machines m WHERE m.seq = holder_seq) AS holder FROM jobs"
/* clang-format on */

struct queue_entry *queue_find(struct db *db, const char *id)
{
    return db_select_one(db, &entry_type, SELECT_ENTRIES " WHERE id = :id", BIND(id));
}

struct queue_entry *queue_find_attempt(struct db *db, const char *holder, struct attempt attempt)
{
    const char *sql = SELECT_ENTRIES " WHERE id = :id AND attempt = :attempt AND holder = :holder";
    return db_select_one(db, &entry_type, sql,
                         PARAMS(PARAM("holder", holder), PARAM_FIELDS(&attempt_type, &attempt)));
}

static struct queue_entries select_entries(struct db *db, const char *rest, const char *key)
{
    const char *sql = arena_printf(db->arena, SELECT_ENTRIES " %s", rest);
    return LIST_AS(queue_entries, db_select(db, &entry_type, sql, BIND(key)));
}

struct queue_entries queue_family(struct db *db, const char *id)
{
    return select_entries(
        db, "WHERE seq IN (SELECT seq FROM families WHERE id = :key) ORDER BY seq", id);
}

struct queue_entries queue_running_on(struct db *db, const char *machine_id)
{
    const char *sql = "INDEXED BY jobs_running WHERE state = 'running' AND"
                      " machine_seq = (SELECT seq FROM machines WHERE id = :key) ORDER BY seq";
    return select_entries(db, sql, machine_id);
}

struct queue_entries queue_running_elsewhere(struct db *db, const char *machine_id)
{
    const char *sql = "INDEXED BY jobs_running WHERE state = 'running' AND route IS NOT NULL AND"
                      " holder != :key ORDER BY seq";
    return select_entries(db, sql, machine_id);
}

struct queue_entries queue_in_line(struct db *db, const char *route_text)
{
    return select_entries(db, "WHERE state = 'queued' AND route = :key ORDER BY seq", route_text);
}

struct queue_entries queue_unfinished_for_slurm(struct db *db)
{
    return select_entries(db, "WHERE state IN ('queued', 'running') AND route ->> 'slurm'", NULL);
}

void queue_save(struct db *db, const struct queue_entry *job)
{
    db_execute(db, "UPDATE jobs SET (" CHANGING(" ") ") = (" CHANGING(":") ") WHERE seq = :seq",
               PARAMS(PARAM_FIELDS(&entry_type, job)));
    db_announce(db, job->id);
    db_announce(db, job->holder);
}

struct assignment *queue_read_assignment(struct db *db, const char *id)
{
    const char *sql = "SELECT id, attempt, " PARENT ", settings, bisection,"
                      " unpack(cases) AS cases FROM jobs WHERE id = :id";
    return db_select_one(db, &assignment_type, sql, BIND(id));
}

/* Counting takes as long as the queue is, so the span of its numbers is looked at first. */
bool queue_has_at_least(struct db *db, int64_t count)
{
#define OF_QUEUED(figure) "(SELECT " figure " FROM jobs WHERE state = 'queued')"
    const char *span = "SELECT 1 + " OF_QUEUED("max(seq)") " - " OF_QUEUED("min(seq)");
    return db_select_integer(db, span, NULL) >= count &&
           db_select_integer(db, "SELECT " OF_QUEUED("count(*)"), NULL) >= count;
}

#define RECORD struct child_totals
PRIVATE_RECORD_TYPE(totals_type, NULL, NULL) = {
    FIELD(states, 0), FIELD(failed_on, 0), NESTED(sum, FIELD_EMBEDDED, entry_type, 0), {0}};
#undef RECORD

struct child_totals *queue_sum_children(struct db *db, int64_t parent_seq)
{
    const char *sql =
        "SELECT json_group_array(DISTINCT state) AS states, max(attempt) AS attempt,"
        " json_group_array(" JOB_MACHINE_NAME ")"
        "  FILTER (WHERE state = 'failed' AND " JOB_MACHINE_NAME " IS NOT NULL) AS failed_on,"
        " min(started_at) AS started_at,"
        " iif(max(finished_at IS NULL), NULL, max(finished_at)) AS finished_at,"
        " sum(samples_done) AS samples_done, sum(samples_total) AS samples_total" JOBS_AND_MACHINES
        " WHERE parent_seq = :parent_seq";
    return db_select_one(db, &totals_type, sql, BIND(parent_seq));
}

bool queue_has_active_child(struct db *db, const char *parent_id)
{
    const char *sql =
        "SELECT 1 FROM jobs WHERE parent_seq = (SELECT seq FROM jobs WHERE id = :parent_id)"
        " AND (state = 'running' OR id IN (SELECT job_id FROM allocations)) LIMIT 1";
    return parent_id && db_select_integer(db, sql, BIND(parent_id));
}

#define RECORD struct group_state
PRIVATE_RECORD_TYPE(group_state_type, NULL, NULL) = {
    FIELD(size, 0), FIELD(own_machine, NULLABLE), FIELD(ended_on, NULLABLE), {0}};
#undef RECORD

struct group_state *queue_read_group(struct db *db, const char *parent_id, int64_t own_seq)
{
    /* Of those that have ended, the ones that were only stopped are named last. */
    const char *sql =
        "SELECT count(*) AS size, max(" JOB_MACHINE_NAME
        ") FILTER (WHERE j.seq = :own_seq) AS own_machine,"
        " substr(min(cancel_requested || " JOB_MACHINE_NAME
        ") FILTER (WHERE state NOT IN ('queued', 'running')), 2) AS ended_on" JOBS_AND_MACHINES
        " WHERE parent_seq = (SELECT seq FROM jobs WHERE id = :parent_id)";
    return db_select_one(db, &group_state_type, sql, BIND(parent_id, own_seq));
}

#define RECORD struct queued_job
PRIVATE_RECORD_TYPE(queued_job_type, NULL, NULL) = {
    FIELD(seq, 0), FIELD(id, 0), FIELD(priority, 0), FIELD(exclusive, 0), FIELD(overtaken, 0), {0},
};
#undef RECORD

#define RECORD struct line
PRIVATE_RECORD_TYPE(line_type, NULL, NULL) = {
    FIELD(route_text, 0),
    NESTED(route, FIELD_RECORD, route_type, 0),
    NESTED(first, FIELD_RECORD, queued_job_type, 0),
    NESTED(oldest, FIELD_RECORD, queued_job_type, 0),
    {0},
};
#undef RECORD

/* clang-format off */
#define QUEUED_JOB(job)                                                                            \
    job ".seq AS '" job ".seq', " job ".id AS '" job ".id', "                                      \
    job ".priority AS '" job ".priority', " job ".exclusive AS '" job ".exclusive', "              \
    job ".overtaken AS '" job ".overtaken'"
#define IN_LINE " FROM jobs WHERE state = 'queued' AND route = line.route"
#define SELECT_LINES                                                                               \
    " SELECT line.route, line.route AS route_text, " QUEUED_JOB("first") ", " QUEUED_JOB("oldest") \
    " FROM line CROSS JOIN jobs oldest ON oldest.seq = (SELECT min(seq)" IN_LINE ")"               \
    " CROSS JOIN jobs AS first"                                                                    \
    "  ON first.seq = (SELECT seq" IN_LINE " ORDER BY priority DESC, seq LIMIT 1)"
/* clang-format on */

/* The recursion steps through the index from one route to the next. */
struct lines queue_lines(struct db *db)
{
    const char *sql = "WITH RECURSIVE line (route) AS (SELECT '' UNION ALL"
                      " SELECT (SELECT min(route) FROM jobs INDEXED BY jobs_in_queue"
                      "  WHERE state = 'queued' AND route > line.route)"
                      " FROM line WHERE route IS NOT NULL)" SELECT_LINES;
    return LIST_AS(lines, db_select(db, &line_type, sql, NULL));
}

struct line *queue_find_line(struct db *db, const char *route_text)
{
    return db_select_one(db, &line_type, "WITH line (route) AS (SELECT :route_text)" SELECT_LINES,
                         BIND(route_text));
}

void queue_note_overtaken(struct db *db, int64_t seq)
{
    db_execute(db,
               "UPDATE jobs SET overtaken = overtaken + 1 WHERE seq = :seq AND state = 'queued'",
               BIND(seq));
}

#define RECORD struct allocation
PRIVATE_RECORD_TYPE(allocation_type, NULL, NULL) = {
    FIELD(id, 0),
    FIELD(job_id, 0),
    FIELD(slurm_id, NULLABLE),
    FIELD(status, NULLABLE),
    FIELD(status_ms, 0),
    FIELD(unwanted_ms, NULLABLE),
    FIELD(machine_seq, NULLABLE),
    NESTED(route, FIELD_RECORD, route_type, 0),
    NESTED(settings, FIELD_RECORD, job_settings_type, 0),
    {0},
};

#define SELECT_ALLOCATION                                                                          \
    "SELECT a.id, a.job_id, a.slurm_id, a.status, :now - a.status_since AS status_ms,"             \
    " :now - a.unwanted_since AS unwanted_ms, a.machine_seq"

void allocations_open(struct db *db, const char *route_text, int64_t max_open)
{
    const char *sql = "SELECT id FROM jobs WHERE state = 'queued' AND route = :route_text"
                      " AND id NOT IN (SELECT job_id FROM allocations) ORDER BY priority DESC, seq"
                      " LIMIT max(0, :max_open - (SELECT count(*) FROM allocations))";
    struct strings jobs = db_select_strings(db, sql, BIND(route_text, max_open));
    const char *add = "INSERT INTO allocations (id, job_id, status_since) VALUES (:id, :job, :now)";
    FOR_EACH (job, jobs)
        db_execute(db, add, PARAMS(PARAM("id", db_new_id(db)), PARAM("job", *job)));
}

const char *allocations_find_group(struct db *db)
{
    const char *sql = "SELECT route ->> 'group' AS found FROM allocations"
                      " CROSS JOIN jobs ON jobs.id = job_id WHERE found IS NOT NULL LIMIT 1";
    struct strings found = db_select_strings(db, sql, NULL);
    return found.count ? found.items[0] : NULL;
}

struct allocations allocations_list(struct db *db)
{
    db_execute(db,
               "UPDATE allocations SET unwanted_since = :now WHERE unwanted_since IS NULL"
               " AND NOT EXISTS (SELECT 1 FROM jobs j WHERE j.id = job_id"
               "  AND NOT j.cancel_requested AND j.state IN ('queued', 'running'))",
               NULL);
    const char *sql = SELECT_ALLOCATION ", j.route, j.settings FROM allocations a"
                                        " LEFT JOIN jobs j ON j.id = job_id ORDER BY a.seq";
    return LIST_AS(allocations, db_select(db, &allocation_type, sql, NULL));
}

struct allocation *allocations_find(struct db *db, const char *id, const char *job_id)
{
    const char *sql = SELECT_ALLOCATION " FROM allocations a WHERE id = :id OR job_id = :job_id";
    return db_select_one(db, &allocation_type, sql, BIND(id, job_id));
}

void allocations_set_status(struct db *db, const char *id, const char *slurm_id, const char *status)
{
    db_execute(db,
               "UPDATE allocations SET slurm_id = coalesce(:slurm_id, slurm_id), status = :status,"
               " status_since = iif(status IS :status, status_since, :now) WHERE id = :id"
               " AND (status IS NOT :status OR slurm_id IS NOT coalesce(:slurm_id, slurm_id))",
               BIND(id, slurm_id, status));
}

void allocations_set_machine(struct db *db, const char *id, int64_t seq)
{
    db_execute(db, "UPDATE allocations SET machine_seq = :seq WHERE id = :id", BIND(id, seq));
}

void allocations_close(struct db *db, const char *id)
{
    db_execute(db, "DELETE FROM allocations WHERE :id IS NULL OR id = :id", BIND(id));
}
