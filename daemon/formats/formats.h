/* Replies that are not JSON: reports, tables for a terminal, CSV and other tools' formats. */
#pragma once

#include "analysis/findings.h"
#include "analysis/fleet.h"
#include "analysis/matrix.h"
#include "analysis/rates.h"
#include "analysis/totals.h"
#include "formats/report.h"
#include "model/job.h"
#include "model/series.h"

void job_report(struct report report, const struct job_view *view);
/* These take a struct job_view and a struct run. They have the form that replies need. */
void job_text(struct text *out, const void *job_view);
void run_text(struct text *out, const void *record);
void rankings_report(struct arena *arena, struct report report, struct runs runs,
                     struct rankings rankings);
/* " (LOW to HIGH)", or nothing when the interval is not known. */
struct short_text ratio_interval_text(struct interval interval);
void claims_report(struct report report, struct claims claims);
/* For one line of a terminal. */
void progress_text(struct text *out, const struct progress *progress);

/* Only HTML has these three. The last makes a spec from the runs' cases. */
void appendix_report(struct report report, struct run_pointers runs);
void spec_report(struct report report, struct map spec);
void cases_report(struct report report, struct run_pointers runs);
/* The start and the end that the reports of comparisons, matrices and fleets share. */
void comparison_begin(struct report report, const char *answer);
void comparison_end(struct report report, struct run_pointers runs);

/* These two say which commits ran, and what those that failed printed last. */
void commits_report(struct report report, struct runs runs);
void outputs_report(struct report report, struct runs runs);
void bisection_report(struct report report, const struct bisection *bisection);
void profile_report(struct report report, const struct profile *profile,
                    struct function_shares functions);
/* A line for each stack, as tools for flame graphs read it. */
void profile_folded(struct text *out, const struct profile *profile);

#define TIMED_RUN_HEADINGS "bandwidth|95% interval|IOPS|p50|p99|depth at drive|samples"
void timed_run_add_cells(struct table *table, const struct run *run);
/* A line for each of what a run may have: directions, a timeline, a cliff and so on. */
void load_add_remarks(struct arena *arena, struct strings *remarks, const struct run *run,
                      const char *title);
void timeline_report(struct report report, const struct run *run, const char *title);
void rate_curves_report(struct report report, struct rate_curves curves, bool of_several_machines);
void totals_report(struct report report, struct totals totals);

void comparison_report(struct report report, const struct comparison *comparison);
/* With a headline, and no longer than a comment on a pull request may be. */
void comparison_summary(struct report report, const struct comparison *comparison);
/* "slower" for a time, but "more, worse" for memory. */
const char *verdict_words(enum verdict verdict, const char *unit, enum better better);
void comparison_csv(struct text *out, const struct comparison *comparison);
void matrix_report(struct report report, const struct matrix *matrix);
/* The same as a part of another report. */
void matrix_summary(struct report report, const struct matrix *matrix);
/* A line for each cell. */
void matrix_csv(struct text *out, const struct matrix *matrix);

void fleet_report(struct report report, const struct fleet *fleet);
/* A line for each machine in each case. */
void fleet_csv(struct text *out, const struct fleet *fleet);

/* "NAME [PROJECT BRANCH COMMIT]", with as much of that as there is. */
const char *with_origin(struct arena *arena, const char *name, struct origin origin);

/* Lists as tables. Each takes a `struct page`. */
void jobs_text(struct text *out, const void *page);
void runs_text(struct text *out, const void *page);
void series_list_text(struct text *out, const void *page);
void machines_text(struct text *out, const void *page);
void changes_text(struct text *out, const void *page);
void baselines_text(struct text *out, const void *page);
void schedules_text(struct text *out, const void *page);
void alerts_text(struct text *out, const void *page);
/* Takes a `struct series_history`. */
void series_text(struct text *out, const void *series_history);

/* Two cells: the ratio, and what changed. */
void change_add_cells(struct table *table, const struct change *change);
/* With its project, its branch and its metric, where those tell it from another. */
const char *change_series_name(struct arena *arena, const struct change *change);
/* These two add one line each, without its end. */
void change_add_text(struct text *out, const struct change *change);
void joint_step_add_text(struct text *out, const struct joint_step *step);

void alert_text(struct text *out, const struct alert *alert);
/* JSON for Slack and Mattermost, of a size that they take. Nothing that a user wrote can disguise a
 * link or notify a channel in its `text`. `hub_url` is optional. */
char *alert_webhook_body(struct arena *arena, const struct alert *alert, const char *hub_url);

/* Each of `more` gets three columns after the usual ones. */
void run_rows_csv(struct text *out, struct runs runs, bool with_heading, struct metric_list more);
/* The same, and a last column with each run's rank. */
void job_csv(struct text *out, const struct job_view *view, struct metric_list more);

/* A line of JSON has these fields, and then the figures that were taken with the sample. */
extern const struct record_type sample_row_type;

void sample_rows_csv(struct text *out, struct runs runs, bool with_heading,
                     struct metric_list more);
void sample_rows_json(struct text *out, struct runs runs);

/* Go's benchmark format, which benchstat reads. Runs that are not done become comments. */
void go_format_write(struct text *out, struct runs runs);

#define PROMETHEUS_TYPE "text/plain; version=0.0.4; charset=utf-8"

void prometheus_write(struct text *out, const struct gauges *gauges);
