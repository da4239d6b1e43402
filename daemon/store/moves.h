/* The queries that put stored jobs under another project, branch or commit. */
#pragma once

#include "store/tables.h"

/* These three are about a job together with its children. */
bool moves_job_has_ended(struct db *db, const char *job_id);
bool moves_job_ran_code(struct db *db, const char *job_id);
/* The name of one of its baselines that another job has in `project`, or NULL. */
const char *moves_find_baseline_clash(struct db *db, const char *job_id, const char *project);
/* Its baselines follow it, but its runs stay in their series. A NULL member is left as it is, and
 * `outdated_note` is optional. Gives the number of its runs. */
int64_t moves_set_origin(struct db *db, const char *job_id, struct origin origin,
                         const char *outdated_note);

/* The runs that have left one series for another. */
struct series_part {
    const char *series_id; /* of the series that they are in now */
    int64_t series_seq;
    int64_t from_ms;
    int64_t to_ms;
    bool is_main_line;
    bool is_new;
    const char *project;
    const char *branch;
};
DEFINE_LIST(series_parts, struct series_part);

/* The ids of the series that have runs of these jobs, the newest first. */
struct strings moves_series_of_jobs(struct db *db, struct strings job_ids);
/* Moves each run of a series to the series of its job's project and branch, with its change points,
 * and deletes the blocks that this outdates. Main lines come first, and then the largest parts. */
struct series_parts moves_split_series(struct db *db, const char *id);
/* Deletes a series if it has no runs. Unless `heir_seq` is 0, that series then takes over its id,
 * if it is the newer of the two. */
void moves_delete_empty_series(struct db *db, const char *id, int64_t heir_seq);

/* The ids of the change points of these series that are not hidden. */
struct strings moves_visible_changes(struct db *db, struct strings series_ids);
/* Marks the change points of these series as announced. Of those in `visible` that are hidden by
 * now, it deletes all but the acknowledged. Gives the ids of both kinds. */
struct strings moves_settle_changes(struct db *db, struct strings series_ids,
                                    struct strings visible);
/* Deletes the alerts that list no change points but these, and counts them. */
int64_t moves_delete_alerts(struct db *db, struct strings change_ids);

/* The second takes back all that the transaction has done since the first. */
void moves_begin_trial(struct db *db);
void moves_undo_trial(struct db *db);
