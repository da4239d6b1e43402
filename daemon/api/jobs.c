/* /jobs and /queue, and /explain, which makes a job from two runs. */

#include "analysis/answer.h"
#include "analysis/explanation.h"
#include "api/routes.h"
#include "base/clock.h"
#include "formats/formats.h"
#include "hub/history.h"
#include "hub/lifecycle.h"
#include "runner/runner.h"
#include "spec/spec.h"

#include <math.h>
#include <string.h>

/* Long enough for the reply to show the job cancelled. */
#define CANCEL_WAIT (2 * SECOND)

enum { MAX_IDEMPOTENCY_KEY = 255, QUEUED_JOBS_SHOWN = 20 };

struct queue_reply {
    struct jobs items;
    int64_t count;
};

struct job_view *api_read_job(struct call *call, const char *id)
{
    struct metric_choice metrics;
    if (call_read_metrics(call, &metrics))
        return NULL;
    struct db *db = call_begin_read(call);
    struct job *job = jobs_find(db, id);
    struct job_view *view = NULL;
    if (job) {
        job_status_fill(call->service->lab, db, job);
        struct runs runs = job_state_is_final(job->state) ? runs_of_job(db, id) : (struct runs){0};
        view = job_view_create(call->arena, job, runs, metrics,
                               (struct history_source){history_around, db});
    }
    return call_commit(call) ? NULL : view;
}

int api_check_judging(struct call *call)
{
    bool gate;
    return api_read_against(call, &(struct comparison_request){0})
               ? -1
               : call_read_flag(call, "gate", &gate);
}

int api_judge_job(struct call *call, struct job_view *view)
{
    struct comparison_request request;
    bool gate;
    if (api_read_against(call, &request) || call_read_flag(call, "gate", &gate))
        return -1;
    view->comparison = (request.base.name ? sides_compare_job : sides_compare_revisions)(
        call_begin_read(call), request, &view->job, view->runs);
    if (call_commit(call) || api_check_gate(call, view->comparison))
        return -1;
    if (view->comparison)
        view->answer = answer_of_job(call->arena, view);
    if ((gate && !job_meets_its_claims(&view->job)) ||
        (request.gate && view->comparison && !view->comparison->gate->passed))
        call->reply.status = 409;
    return 0;
}

/* A result without a time would have no column otherwise. */
static struct metric_list main_counters(struct arena *arena, struct runs runs)
{
    struct run_pointers all = {0};
    FOR_EACH (run, runs)
        LIST_ADD(arena, &all, run);
    struct metric_choice mains =
        metric_choice_among(arena, metric_choice_main(arena), all.items, all.count);
    struct metric_list counters = {0};
    FOR_EACH (metric, mains.list)
        if ((*metric)->is_counter)
            LIST_ADD(arena, &counters, *metric);
    return counters;
}

int api_reply_job(struct call *call, const struct job_view *view)
{
    struct metric_choice metrics;
    if (call_read_metrics(call, &metrics))
        return -1;
    struct text *out = call_begin_reply(call);
    if (call->format == FORMAT_CSV) {
        job_csv(out, view, metrics.main ? main_counters(call->arena, view->runs) : metrics.list);
    } else if (call->format == FORMAT_GO) {
        text_addf(out, "# job %s: %s\n", view->job.id, job_state_names[view->job.state]);
        go_format_write(out, view->runs);
    } else if (call->format == FORMAT_JSON) {
        call_reply(call, &job_view_type, view, NULL);
    } else {
        job_report(call_begin_report(call), view);
    }
    return 0;
}

/* Not at each step of a wait, since a parent may have hundreds of parts. */
static int add_results_so_far(struct call *call, struct job_view *view)
{
    struct metric_choice metrics;
    if (job_state_is_final(view->job.state) || !view->job.children.count)
        return 0;
    if (call_read_metrics(call, &metrics))
        return -1;
    struct db *db = call_begin_read(call);
    struct runs runs = runs_of_job(db, view->job.id);
    if (runs.count)
        job_view_add_matrix(call->arena, view, runs, metrics,
                            (struct history_source){history_around, db});
    return call_commit(call);
}

static int reply_with_job(struct call *call)
{
    struct job_view *view = api_read_job(call, call->subject.text);
    if (!view)
        return -1;
    if (job_state_is_final(view->job.state) || call->last_chance ||
        clock_steady_ns() >= call->deadline_ns)
        return add_results_so_far(call, view) || api_judge_job(call, view)
                   ? -1
                   : api_reply_job(call, view);
    call->next = reply_with_job;
    return 0;
}

int api_accept_job(struct call *call, struct submission *submission)
{
    const char *key = http_header(call->request, "idempotency-key", NULL);
    if (key && (!*key || strlen(key) > MAX_IDEMPOTENCY_KEY))
        return error_at(&call->error, ERROR_MALFORMED, "Idempotency-Key",
                        "An Idempotency-Key has 1 to %d bytes.", MAX_IDEMPOTENCY_KEY);
    submission->idempotency_key = key;
    if (submission_route(call->arena, call->service->lab, submission, &call->error))
        return -1;
    call->db = store_write_briefly(call->service->store, call->arena, call->write_patience_ns);
    call->subject = submission_queue(call->db, submission);
    if (call_commit(call))
        return -1;
    call_created(call, "jobs", call->subject.text);
    return reply_with_job(call);
}

static void estimate_text(struct text *out, const void *record)
{
    const struct plan_estimate *estimate = record;
    struct table table;
    table_init(&table, "llrl", "case|label|memory|cannot run");
    FOR_EACH (item, estimate->cases) {
        TABLE_ADD(&table, item->planned.name, item->planned.label);
        table_add_size(&table, item->memory_bytes);
        table_add(&table, item->planned.unsupported);
    }
    table_finish(&table, out);
    text_addf(out, "\nTest files: %s\n", units_size(estimate->disk_bytes).text);
    if (isfinite(estimate->disk_write_bytes))
        text_addf(out, "Written to the disk: up to %s\n",
                  units_size(estimate->disk_write_bytes).text);
    if (isfinite(estimate->duration_ms))
        text_addf(out, "Time, once the test files are there: about %s, %s\n",
                  units_duration(estimate->duration_ms * MILLISECOND).text,
                  estimate->time_basis == BASIS_GUESS ? "at a guess" : "by earlier runs");
    FOR_EACH (note, estimate->notes)
        text_addf(out, "Note: %s\n", *note);
    if (!estimate->spec.count)
        return;
    text_add(out, "Spec: ");
    text_add_value(out, value_of_map(estimate->spec), false);
    text_add(out, "\n");
}

struct refusal {
    struct problem problem;
};

#define RECORD struct refusal
RECORD_TYPE(refusal_type, NULL, "A refusal.") = {NESTED(problem, FIELD_RECORD, problem_type, 0),
                                                 {0}};
#undef RECORD

int api_plan_spec(struct call *call, struct map spec, struct submission *submission)
{
    if (submission_plan(call->arena, call->service->lab, spec, call_has_role(call, ROLE_RUN),
                        submission, &call->error))
        return -1;
    return api_check_gate(call, sides_revisions(call->arena, &submission->plan).count > 1);
}

int api_try_spec(struct call *call, struct map spec, struct submission *submission)
{
    if (api_plan_spec(call, spec, submission))
        return -1;
    return submission_route(call->arena, call->service->lab, submission, &call->error);
}

static void add_notes(struct call *call, struct plan *plan, const struct submitted_spec *submitted)
{
    FOR_EACH (note, submitted->notes)
        LIST_ADD(call->arena, &plan->notes, *note);
}

/* The form shows this before the run. Afterwards each verdict says it. */
static void warn_of_too_few_samples(struct arena *arena, const struct plan *plan,
                                    struct strings *notes)
{
    size_t least = 1;
    while (stats_smallest_p(least, least) >= STATS_ALPHA)
        least++;
    if (plan->cases.count > 1 && !plan->settings.samples_word &&
        (size_t)plan->settings.samples < least)
        strings_add_note(arena, notes,
                         "no case can be told from another with fewer than %zu samples; take %d or "
                         "more to rank them",
                         least, MIN_AUTO_SAMPLES);
}

int api_reply_dry_run(struct call *call, const struct submitted_spec *submitted)
{
    struct submission submission;
    call->format = call->format == FORMAT_JSON ? FORMAT_JSON : FORMAT_TEXT;
    if (!submitted || api_try_spec(call, submitted->spec, &submission)) {
        /* With "report" a refusal is a result too, which suits a form that checks as one types. */
        if (!string_is(call_parameter(call, "dry_run"), "report") ||
            call->error.kind > ERROR_INVALID)
            return -1;
        return call_reply(call, &refusal_type, &(struct refusal){problem_of(&call->error)}, NULL);
    }
    add_notes(call, &submission.plan, submitted);
    struct figures latest = series_latest_medians(call_begin_read(call), &submission.plan);
    if (call_commit(call))
        return -1;
    struct numbers medians = {0};
    FOR_EACH (planned, submission.plan.cases)
        LIST_ADD(call->arena, &medians, figures_get(latest, planned->series_key));
    struct plan_estimate estimate = estimate_plan(call->arena, &submission.plan, medians);
    if (submission.unchecked)
        LIST_ADD(call->arena, &estimate.notes, submission.unchecked);
    warn_of_too_few_samples(call->arena, &submission.plan, &estimate.notes);
    estimate.spec = submitted->from ? submitted->spec : (struct map){0};
    estimate.machine_count = larger(1, (int64_t)submission.child_routes.count);
    return call_reply(call, &plan_estimate_type, &estimate, estimate_text);
}

int api_submit_job(struct call *call)
{
    bool dry;
    if (call_read_wait(call, 0) || call_read_dry_run(call, &dry) || api_check_judging(call))
        return -1;
    struct submitted_spec submitted;
    struct submission submission;
    int failed = api_read_spec(call, &submitted);
    if (dry)
        return api_reply_dry_run(call, failed ? NULL : &submitted);
    if (failed || api_plan_spec(call, submitted.spec, &submission))
        return -1;
    add_notes(call, &submission.plan, &submitted);
    return api_accept_job(call, &submission);
}

int api_list_jobs(struct call *call)
{
    struct page page;
    if (call_read_page(call, NULL, &page))
        return -1;
    job_status_fill_list(call->service->lab, call_begin_read(call), LIST_AS(jobs, page.items));
    const struct record_type *type = page_type_of(call->arena, &job_type);
    return call_commit(call) ? -1 : call_reply(call, type, &page, jobs_text);
}

#define RECORD struct queue_reply
RECORD_TYPE(queue_reply_type, "Queue", "The first queued jobs, and how many there are.") = {
    NESTED(items, FIELD_RECORDS, job_type, 0),
    FIELD(count, 0),
    {0},
};

void api_queue_text(struct text *out, const void *record)
{
    const struct queue_reply *queue = record;
    jobs_text(out, &(struct page){.items = {queue->items.items, queue->items.count, 0}});
}

int api_show_queue(struct call *call)
{
    struct queue_reply queue;
    struct db *db = call_begin_read(call);
    queue.items = jobs_next_in_queue(db, QUEUED_JOBS_SHOWN, &queue.count);
    job_status_fill_list(call->service->lab, db, queue.items);
    return call_show(call, &queue);
}

int api_show_job(struct call *call)
{
    call->subject = id_from(call->id);
    return call_read_wait(call, 0) || api_check_judging(call) ? -1 : reply_with_job(call);
}

int api_cancel_job(struct call *call)
{
    if (call_read_wait(call, CANCEL_WAIT) || api_check_judging(call))
        return -1;
    lifecycle_cancel(call_begin_write(call), call->id);
    call->subject = id_from(call->id);
    return call_commit(call) ? -1 : reply_with_job(call);
}

#define QUESTION_MEMBERS                                                                           \
    "base other name meta platform samples precision_percent time_budget timeout max_duration "    \
    "memory_limit priority seed profile"

static const char *run_id_in(struct map body, const char *member)
{
    const char *id = map_get_text(body, member);
    return id && string_starts_with(id, "run:") ? id + strlen("run:") : id;
}

static int plan_inquiry(struct call *call, struct map body, struct run_pair ends,
                        struct submission *submission)
{
    struct arena *arena = call->arena;
    struct plan *plan = &submission->plan;
    struct lab_names names;
    if (submission_names(arena, call->service->lab, &names, &call->error))
        return -1;
    struct map options = {0};
    map_update(arena, &options, body);
    map_remove(&options, "base");
    map_remove(&options, "other");
    struct inquiry *inquiry = inquiry_design(arena, ends.base, ends.other, options, &names.offers,
                                             &submission->spec, &call->error);
    if (!inquiry)
        return -1;
    if (inquiry->settings.count
            ? api_plan_spec(call, submission->spec, submission)
            : spec_job_settings(arena, submission->spec, &plan->settings, &call->error))
        return -1;
    plan->findings.inquiry = inquiry;
    if (ends.base->bench.duration_ns)
        LIST_ADD(arena, &plan->notes,
                 "these runs have a duration, so times and counters are those for each GiB that "
                 "they moved");
    ends = (struct run_pair){run_as_fixed_work(arena, ends.base),
                             run_as_fixed_work(arena, ends.other)};
    if (inquiry->settings.count)
        return 0;
    /* With nothing to vary, the answer comes from what is stored, and the job is done at once. */
    submission->spec = body;
    struct db *db = call_begin_read(call);
    struct comparison_rows rows =
        comparison_judge(arena, (struct run_pairs){.items = &ends, .count = 1}, DEFAULT_METRIC,
                         (struct history_source){history_around, db});
    explanation_untested(arena, &plan->findings, ends.base, ends.other, rows.items,
                         changes_between_runs(db, ends.base->id, ends.other->id));
    return call_commit(call);
}

int api_explain(struct call *call)
{
    struct map body;
    if (call_read_wait(call, 0) || api_check_judging(call) ||
        call_read_map(call, QUESTION_MEMBERS, &body))
        return -1;
    const char *base = run_id_in(body, "base");
    const char *other = run_id_in(body, "other");
    const char *field = base ? "other" : "base";
    if (!base || !other)
        return error_at(&call->error, ERROR_INVALID, field, "%s must be the id of a run.", field);
    struct db *db = call_begin_read(call);
    struct run_pair ends = {.base = runs_find(db, base)};
    ends.other = runs_find(db, other);
    struct submission submission = {0};
    if (call_commit(call) || plan_inquiry(call, body, ends, &submission))
        return -1;
    /* The gap may be that machine's alone. */
    if (!map_get_text(body, "platform"))
        submission.machine = ends.base->machine;
    return api_accept_job(call, &submission);
}
