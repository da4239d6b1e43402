#include "store/backlog.h"

#include "store/db.h"

#define MAX_OVERTAKEN "16"

#define IN_LINE " FROM jobs WHERE state = 'queued' AND route = line.route"
#define HEADS                                                                                      \
    " SELECT j.seq, j.id, j.route AS 'route:json', j.route AS route_text, j.priority,"             \
    " j.exclusive AS 'exclusive:flag', oldest.seq AS oldest_seq,"                                  \
    " oldest.overtaken >= " MAX_OVERTAKEN " AS overdue"                                            \
    " FROM line CROSS JOIN jobs oldest ON oldest.seq = (SELECT min(seq)" IN_LINE ")"               \
    " CROSS JOIN jobs j ON j.seq = iif(oldest.overtaken >= " MAX_OVERTAKEN ", oldest.seq,"         \
    "  (SELECT seq" IN_LINE " ORDER BY priority DESC, seq LIMIT 1))"

json_t *backlog_heads(struct db *db)
{
    return db_rows(db,
                   "WITH RECURSIVE line (route) AS (SELECT '' UNION ALL"
                   " SELECT (SELECT min(route) FROM jobs INDEXED BY jobs_in_queue"
                   "  WHERE state = 'queued' AND route > line.route)"
                   " FROM line WHERE route IS NOT NULL)" HEADS,
                   NULL);
}

json_t *backlog_next_after(struct db *db, const json_t *head)
{
    return db_row(db, "WITH line (route) AS (SELECT :route_text)" HEADS,
                  json_incref((json_t *)head));
}

void backlog_note_overtaken(struct db *db, int64_t seq)
{
    db_run(db, "UPDATE jobs SET overtaken = overtaken + 1 WHERE seq = :seq AND state = 'queued'",
           json_pack("{s:I}", "seq", (json_int_t)seq));
}

bool backlog_is_turn_of(struct db *db, const char *parent_id)
{
    return !parent_id ||
           !db_integer(db,
                       "SELECT 1 FROM jobs WHERE parent_seq = (SELECT seq FROM jobs WHERE id = :id)"
                       " AND (state = 'running' OR id IN (SELECT job_id FROM allocations)) LIMIT 1",
                       db_with_id(parent_id));
}

json_t *backlog_find(struct db *db, const char *job_id)
{
    return db_row(db,
                  "SELECT j.route AS 'route:json', a.slurm_id, a.status AS slurm_status"
                  " FROM jobs j LEFT JOIN allocations a ON a.job_id = j.id WHERE j.id = :id",
                  db_with_id(job_id));
}
