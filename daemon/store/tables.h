/* The queries, table by table; store/queue.h has those of the queue. When there is no such row,
 * jobs_find() and its like for the other page sources fail the transaction and give NULL. */
#pragma once

#include "model/export.h"
#include "model/machine.h"
#include "model/metric.h"
#include "model/series.h"
#include "store/store.h"

/* Jobs, and the schedules that make them. A job's state is changed through store/queue.h. */

extern const struct page_source jobs_source;
struct job *jobs_find(struct db *db, const char *id);
/* By its idempotency key: only the id and the spec, or NULL. */
struct job *jobs_find_by_key(struct db *db, const char *key);
struct job_parts jobs_parts(struct db *db, const char *parent_id);
struct map jobs_meta(struct db *db, const char *id);
/* The first queued jobs by priority and age, and how many there are. Children are left out. */
struct jobs jobs_next_in_queue(struct db *db, int64_t limit, int64_t *count);

/* A parent has no route. The key is optional. */
void jobs_insert(struct db *db, const struct job *job, struct planned_cases cases,
                 const struct route *route, const char *idempotency_key);
/* Lets lists find a new job by its meta. */
void jobs_index_meta(struct db *db, const char *id);
/* The cases and the findings. It is empty when there is no such job. */
struct plan jobs_read_plan(struct db *db, const char *id);
void jobs_save_findings(struct db *db, const char *id, const struct findings *findings);

extern const struct page_source schedules_source;
struct schedule *schedules_find(struct db *db, const char *id);
/* Those that are not paused, in the order in which they are due. */
struct schedules schedules_first_due(struct db *db, int64_t limit);
/* The id of its latest job that ran to its end, even if that failed; or NULL. */
const char *schedules_last_measured(struct db *db, const char *id);
struct schedules schedules_all(struct db *db);
int64_t schedules_count(struct db *db);
/* Adds the schedule, or replaces the one with its id. */
void schedules_save(struct db *db, const struct schedule *schedule);
void schedules_delete(struct db *db, const char *id);

/* The machines that have run jobs, or may. */

extern const struct page_source machines_source;
/* By id or by name. */
struct machine *machines_find(struct db *db, const char *id);
/* Only its ids, name, kind and `offline_since`; or NULL. */
struct machine *machines_find_by_session(struct db *db, const char *session_digest);

/* These three lists are oldest first, and leave out `runtimes` and `description`. The first has all
 * but the retired and the imported, and the second the Slurm nodes that are drained or retired. */
struct machines machines_of_lab(struct db *db);
struct machines machines_excluded_nodes(struct db *db);
/* The first of them as if no job were running. It is shared, and must not be changed. */
struct machines machines_roster(struct db *db);
/* Sets the `turn` of the machines that machines_of_lab() gave. */
void machines_read_turns(struct db *db, struct machines machines);
/* Those with that id, or with that as their name or their own name. */
struct machines machines_called(struct db *db, const char *id, const char *name);
/* The distinct runtimes of the other machines, and whether the hub has workers. */
struct runtime_statuses machines_remote_runtimes(struct db *db, bool *hub_measures);

/* Gives the seq of the machine with that name. If there is none, it adds an imported one. */
int64_t machines_find_or_add(struct db *db, const char *name);
/* Stores and announces a machine that has joined. One whose `seq` is 0 is new, and gets a seq. */
void machines_save_report(struct db *db, struct machine *machine);
/* The same for its name, its two digests, and whether it is drained, retired or offline. */
void machines_save_status(struct db *db, const struct machine *machine);
/* Gives it the highest turn. */
void machines_take_turn(struct db *db, int64_t seq);

/* The state of the lab in a few figures, for monitoring. At most `max_listed` machines and series
 * get figures of their own. */
struct gauges gauges_read(struct db *db, int64_t max_listed);

/* Runs. They are written once, with the end of their job, and only a move changes them. */

extern const struct page_source runs_source;
/* Where a new run belongs. The run's own ids, machine and platform are ignored. */
struct run_place {
    int64_t job_seq;
    int64_t machine_seq;
    int64_t position; /* within the job */
    const char *platform;
    const char *series_key;
    const char *id;        /* optional: from an export */
    const char *series_id; /* optional: from an export, for a series that is new */
    struct map document;   /* optional: from an export, to be stored as it is in place of the run */
};

/* Creates the run's series if need be. */
void runs_insert(struct db *db, const struct run_place *place, const struct run *run);
struct run *runs_find(struct db *db, const char *id);
/* In case order; for a parent, child by child. Runs with equal conditions share one map. */
struct runs runs_of_job(struct db *db, const char *job_id);
/* Where each of those stood among its job's runs before any was deleted, by its id and in order. */
struct figures runs_positions(struct db *db, const char *job_id);
/* A series goes with its last run. */
void runs_delete(struct db *db, const char *id);
/* Deletes the job, its children and all their runs. */
void runs_delete_with_job(struct db *db, const char *job_id);

/* Jobs pinned under a name, to compare later ones with. */
extern const struct page_source baselines_source;
/* A baseline belongs to the project of its job. This moves the name if it is taken there. */
void baselines_pin(struct db *db, const char *name, const char *job_id);
struct baseline *baselines_find(struct db *db, const char *project, const char *name);
void baselines_delete(struct db *db, const char *project, const char *name);
/* The name of a baseline that has that job or that run in it, or NULL. */
const char *baselines_holding(struct db *db, const char *job_or_run_id);

/* The runs that one side of a comparison stands for. */
enum selection_kind {
    SELECT_RUN,
    SELECT_JOB,
    SELECT_MACHINE,
    SELECT_PLATFORM,
    SELECT_BASELINE,
    SELECT_BRANCH,
    SELECT_COMMIT
};

struct selector {
    enum selection_kind kind;
    const char *name;
    /* Empty for none. NULL is any for a machine or a platform, and none for the others. */
    const char *project;
    bool project_is_guess;   /* so another will do when this one has nothing */
    const char *without_job; /* optional: no latest run may be of this job */
};

extern const char *const selection_kind_names[];

/* A machine or a platform gives the latest usable run of each case on the main lines of each
 * machine. A branch or a commit gives the latest run of each case, even if that failed. Fails the
 * transaction when there is nothing of that name. */
struct runs selection_runs(struct db *db, struct selector selector);

/* Series, their points, and the blocks that sum the points up. */

extern const struct page_source series_source;
struct series *series_find(struct db *db, const char *id);
/* NULL when it has no point. */
struct run *series_latest_run(struct db *db, const char *id);
/* The ids of the series of the same case on the main lines of the same machine and project. */
struct strings series_on_main_lines(struct db *db, const char *id);
/* The series in which a job's runs, or one run, are points. */
struct series_spans series_of(struct db *db, const char *job_or_run_id);
struct branches series_branches(struct db *db);
int64_t series_count_unusable_runs(struct db *db, const char *id);
/* By series key, for those cases of a plan that have run: on its platform, or else anywhere. */
struct figures series_latest_medians(struct db *db, const struct plan *plan);

bool points_exceed(struct db *db, struct point_range range, int64_t count);
struct points points_read(struct db *db, struct point_range range);
struct points points_read_chosen(struct db *db, struct point_range range, struct extremes chosen);
/* The time and the seq of the first point, or of the last. */
struct extreme points_end(struct db *db, struct point_range range, bool last);
/* Those with a value that come just before and after a run's time, except for two jobs' own. */
struct points points_around(struct db *db, const char *series_id, const struct run *run,
                            const char *other_job_id, const struct metric *metric, int64_t before,
                            int64_t after);
/* Of so many jobs up to a time, and of as many after it. */
struct point_window points_window(struct db *db, const char *series_id, const struct metric *metric,
                                  int64_t time_ms, size_t jobs);

/* Gives each point as a block of its own. `visit` must not use the database. */
void points_visit(struct db *db, struct point_range range, block_visitor *visit, void *context);
/* The same, but with stored blocks in place of the points that they cover. */
void blocks_visit(struct db *db, struct point_range range, block_visitor *visit, void *context);
/* The part of a series that comes after its stored blocks. */
struct point_range blocks_uncovered(struct db *db, const char *id, const struct metric *metric);
void blocks_insert(struct db *db, struct point_range range, struct blocks blocks);

/* Change points. The list leaves out the hidden ones, and has those in time unless asked. */

extern const struct page_source changes_source;
struct change *changes_find(struct db *db, const char *id);
/* The oldest comes first. */
struct changes changes_in_range(struct db *db, struct point_range range, bool with_hidden);
/* Whether a series has change points, or else at least so many points. */
bool changes_are_possible(struct db *db, const char *series_id, int64_t min_points);
/* The names of the metrics in which a series has change points. */
struct strings changes_metrics(struct db *db, const char *series_id);
/* Those of other series, on the machines of two runs (by id) and in the time between them. */
struct changes changes_between_runs(struct db *db, const char *run_a, const char *run_b);
/* Adds a change without an id. One with an id replaces the stored one, and keeps its state. */
void changes_save(struct db *db, const struct change *change);
void changes_hide(struct db *db, const char *id);
void changes_acknowledge(struct db *db, const char *id);
void changes_reopen(struct db *db, const char *id);

/* Of the series of a job and its children: those in time first, and then the largest first. */
struct changes changes_unannounced(struct db *db, const char *job_id);
/* `alert_id` is NULL for a change that no alert lists. */
void changes_announce(struct db *db, const char *id, const char *alert_id);
void changes_announce_after(struct db *db, int64_t seq);
/* For the series whose runs all come after `run_seq`: a step before their last five points is no
 * news, even if only a later job finds it. */
void changes_silence_past(struct db *db, int64_t run_seq);
/* The announced ones that coincide with a change in its own series. */
struct changes changes_in_other_metrics(struct db *db, const struct change *change);
/* Those in alerts that coincide with a change on its machine, and have its verdict. */
struct changes changes_alerted_alongside(struct db *db, const struct change *change);
/* The ids of the main lines' series on a change's machine that have a point since then. */
struct strings changes_neighbour_series(struct db *db, const struct change *change);

/* Alerts, the facts that they are made from, and how far each webhook has come. */

extern const struct page_source alerts_source;
/* Gives the alert its id and time, and deletes all but the latest `kept`. Returns the id. */
const char *alerts_insert(struct db *db, const struct alert *alert, int64_t kept);
/* NULL when there is no such alert. */
struct alert *alerts_find(struct db *db, const char *id);
/* The webhooks that have got it do not get it again. */
void alerts_update(struct db *db, const struct alert *alert);

/* These three are about a job together with its children. The first gives NULL for no such job. */
struct alert_subject *alerts_find_subject(struct db *db, const char *job_id);
struct alert_failures alerts_find_failures(struct db *db, const char *job_id);
/* Compares the parts that are done with the schedule's previous job. */
struct lapsed_cases alerts_find_lapsed_cases(struct db *db, const char *job_id);

/* Makes these the webhooks. A new one starts with the next alert. */
void alerts_set_webhooks(struct db *db, struct strings digests);
/* The oldest that the webhook has yet to get, or NULL. `seq` is for alerts_mark_sent(). */
struct alert *alerts_next_for(struct db *db, const char *digest, int64_t *seq);
void alerts_mark_sent(struct db *db, const char *digest, int64_t seq);
/* The webhooks that have got the alert `seq` will not get those that follow it now. */
void alerts_skip_after(struct db *db, int64_t seq);

/* Reads and writes rows as the records of an export. */

/* The next few records of a kind, after the row `seq`. It moves `seq` on. */
struct records archive_read_after(struct db *db, enum export_kind kind, int64_t *seq);

/* The seq of the last row of a kind, or 0. Rows that are added later come after it. */
int64_t archive_last_seq(struct db *db, enum export_kind kind);
/* The seq of the machine, schedule or job with that id, or 0. */
int64_t archive_find(struct db *db, enum export_kind kind, const char *id);
int64_t archive_find_machine_named(struct db *db, const char *name);
/* The id of the job that has the digest of an import, or NULL. */
const char *archive_find_import(struct db *db, const char *digest);
/* The same for a job that has the results of that digest, and is under that platform and origin
 * now. A job that is moved keeps its digest, which starts with its results and a space. */
const char *archive_find_import_under(struct db *db, const char *digest, const char *platform,
                                      struct origin origin);
/* NULL for a job that was not imported. */
const char *archive_import_digest(struct db *db, const char *job_id);
/* The id of the job that the baseline pins in the project of `job_id`, or NULL. */
const char *archive_find_pinned_job(struct db *db, const char *baseline, const char *job_id);
/* The series that have runs after the run `seq`. */
struct series_spans archive_series_after(struct db *db, int64_t seq);

/* Gives the runs of a job, which the caller has just stored in this order, what the store decided:
 * their ids and the names of their machines. */
void archive_identify_runs(struct db *db, int64_t job_seq, struct runs runs);

/* Adds any record but a schedule or a run, and gives its seq. A baseline, a change or an alert
 * gives 0 when it exists already or refers to something missing. A job loses an idempotency key
 * that another has. `other_seq` is NONE, a job's machine, or the run that a change's run must
 * follow. */
int64_t archive_insert(struct db *db, enum export_kind kind, const void *record, int64_t other_seq);
void archive_drain_machine(struct db *db, int64_t seq);
