/* Replies of any length: /export, /samples, and /runs as CSV or JSON Lines. Each step makes one
 * piece, and the next runs when the client has taken it. */
#include "api/routes.h"
#include "base/numbers.h"
#include "base/units.h"
#include "formats/run_rows.h"
#include "store/archive.h"
#include "store/runs.h"

enum { RUNS_PER_PIECE = 100, BYTES_PER_PIECE = 256 * KIB, SAMPLES_AT_ONCE = 256 };

static void add_lines(struct text *out, const json_t *values)
{
    FOR_EACH_ITEM (value, i, values) {
        text_add_json(out, value, JSON_COMPACT);
        text_add(out, "\n");
    }
}

static int stop_early(struct call *call)
{
    return error_set(&call->error, ERROR_BUSY, "benchd is stopping.");
}

int api_export(struct call *call)
{
    if (call->last_chance)
        return stop_early(call);
    if (!call->snapshot) {
        call_begin_download(call, "benchd-export");
        call->snapshot = store_read(call->service->store);
        call->memory = json_object();
    }
    json_t *records = archive_read_next(call->snapshot, call->memory);
    add_lines(&call->reply.body, records);
    if (!json_text_is(json_array_get(records, 0), "type", "end"))
        call->next = api_export;
    json_decref(records);
    return store_check(call->snapshot, &call->error);
}

static int begin_with_runs(struct call *call, const char *name)
{
    struct page_request position = {.limit = INT64_MAX};
    if (call_read_position(call, &position, INT64_MAX))
        return -1;
    call_begin_download(call, name);
    call->memory = json_pack("{s:I, s:I}", "cursor", (json_int_t)position.cursor, "left",
                             (json_int_t)position.limit);
    return 0;
}

/* Sets the step again while more remain. */
static json_t *next_runs(struct call *call, call_step *step)
{
    int64_t left = json_get_integer(call->memory, "left");
    struct page_request request = {.cursor = json_get_integer(call->memory, "cursor"),
                                   .limit = smaller(left, RUNS_PER_PIECE),
                                   .most_bytes = BYTES_PER_PIECE};
    json_t *page = call->last_chance && stop_early(call)
                       ? NULL
                       : call_read_page_at(call, &runs_source, request);
    json_t *runs = json_incref(json_object_get(page, "items"));
    left -= (int64_t)json_array_size(runs);
    if (json_get_text(page, "next") && left &&
        !units_parse_integer(json_get_text(page, "next"), &request.cursor))
        call->next = step;
    json_set_integer(call->memory, "cursor", request.cursor);
    json_set_integer(call->memory, "left", left);
    json_decref(page);
    return runs;
}

int api_download_runs(struct call *call)
{
    bool first = !call->memory;
    json_t *runs =
        first && begin_with_runs(call, "runs") ? NULL : next_runs(call, api_download_runs);
    if (call->format == FORMAT_CSV)
        run_rows_csv(&call->reply.body, runs, first);
    else
        add_lines(&call->reply.body, runs);
    json_decref(runs);
    return runs ? 0 : -1;
}

static void add_samples(struct call *call, const json_t *run)
{
    size_t count = json_array_size(json_object_get(run, "samples_ns"));
    for (size_t first = 0; first < count; first += SAMPLES_AT_ONCE) {
        json_t *rows = sample_rows_of(run, first, SAMPLES_AT_ONCE);
        if (call->format == FORMAT_CSV)
            sample_rows_csv(&call->reply.body, rows, false);
        else
            add_lines(&call->reply.body, rows);
        json_decref(rows);
    }
}

int api_download_samples(struct call *call)
{
    bool first = !call->memory;
    json_t *runs =
        first && begin_with_runs(call, "samples") ? NULL : next_runs(call, api_download_samples);
    if (first && call->format == FORMAT_CSV)
        sample_rows_csv(&call->reply.body, NULL, true);
    FOR_EACH_ITEM (run, i, runs)
        add_samples(call, run);
    json_decref(runs);
    return runs ? 0 : -1;
}
