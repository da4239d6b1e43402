/* The queued jobs. Those with equal routes form a line, and only the head of each is looked at, so
 * that dispatching costs the same however long the queue is. */
#pragma once

#include "base/json.h"

struct db;

/* [{"seq", "id", "route", "route_text", "priority", "exclusive", "overdue", "oldest_seq"}] */
json_t *backlog_heads(struct db *db);
/* The new head of a line whose `head` has left it; NULL when it is empty. */
json_t *backlog_next_after(struct db *db, const json_t *head);
/* After enough of these the job is `overdue`, and goes next whatever its priority. */
void backlog_note_overtaken(struct db *db, int64_t seq);
/* Whether no child of the job has a machine, or has asked Slurm for one. True for NULL. */
bool backlog_is_turn_of(struct db *db, const char *parent_id);
/* {"route", "slurm_id", "slurm_status"} of a queued job. */
json_t *backlog_find(struct db *db, const char *job_id);
