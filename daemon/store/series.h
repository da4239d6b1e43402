/* Series, their points, and the blocks that sum the points up. */
#pragma once

#include "model/change.h"
#include "model/metric.h"
#include "model/plan.h"
#include "model/series.h"
#include "store/store.h"

extern const struct page_source series_source;

struct series *series_find(struct db *db, const char *id);
/* The ids of the series in which a job's runs, or one run, are points. */
struct strings series_of(struct db *db, const char *job_or_run_id);
int64_t series_count_unusable_runs(struct db *db, const char *id);
/* By series key, for those cases of a plan that have run: on its platform, or else anywhere. */
struct figures series_latest_medians(struct db *db, const struct plan *plan);

/* The points of a series in a span of time, both ends included. Lists go from old to new. */
struct point_range {
    const char *series_id;
    const struct metric *metric;
    int64_t from_ms;
    int64_t to_ms;
};
bool points_exceed(struct db *db, struct point_range range, int64_t count);
struct points points_read(struct db *db, struct point_range range);
struct points points_read_chosen(struct db *db, struct point_range range, struct extremes chosen);
/* The time and the seq of the first point, or of the last. */
struct extreme points_end(struct db *db, struct point_range range, bool last);
/* The last `count` that have a value. The times of the range are ignored. */
struct points points_latest(struct db *db, struct point_range range, int64_t count);
/* Those with a value that come just before and after a run, except for two jobs' own. */
struct points points_around(struct db *db, const struct run *run, const char *other_job_id,
                            const struct metric *metric, int64_t before, int64_t after);

/* Gives each point as a block of its own. `visit` must not use the database. */
void points_visit(struct db *db, struct point_range range, block_visitor *visit, void *context);
/* The same, but with stored blocks in place of the points that they cover. */
void blocks_visit(struct db *db, struct point_range range, block_visitor *visit, void *context);
/* The part of a series that comes after its stored blocks. */
struct point_range blocks_uncovered(struct db *db, const char *series_id,
                                    const struct metric *metric);
void blocks_insert(struct db *db, struct point_range range, struct blocks blocks);

/* The change points in time that have been found, across all series. */
extern const struct page_source changes_source;

struct change *changes_find(struct db *db, const char *id);
/* Those from `since` on, the oldest first. */
struct changes changes_of_series(struct db *db, const char *series_id, int64_t since);
/* Those of other series, on the machines of two runs and in the time between them. */
struct changes changes_between_runs(struct db *db, const char *first_run_id,
                                    const char *second_run_id);
/* Adds a change without an id. One with an id replaces the stored one, and keeps its state. */
void changes_save(struct db *db, const char *series_id, const struct change *change);
void changes_delete(struct db *db, const char *id);
void changes_acknowledge(struct db *db, const char *id);
