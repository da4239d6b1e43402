/* Replies of any length: /export, /samples, and /runs as CSV or JSON Lines. Each step makes one
 * piece, and the next runs when the client has taken it. */
#include "api/routes.h"
#include "formats/run_rows.h"
#include "hub/export.h"
#include "store/runs.h"

enum { RUNS_PER_PIECE = 100, BYTES_PER_PIECE = 256 * KIB };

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
        call->snapshot = store_read(call->service->store, call->arena);
        call->memory = ARENA_NEW(call->lasting_arena, struct export_position, 1);
    }
    if (export_add_piece(&call->reply.body, call->snapshot, call->memory))
        call->next = api_export;
    return store_check(call->snapshot, &call->error);
}

/* Reads the next piece of a download, and sets `step` again while more remain. */
static int read_runs(struct call *call, const char *file_name, call_step *step, struct runs *runs)
{
    struct page_request *rest = call->memory;
    if (!rest) {
        rest = call->memory = ARENA_NEW(call->lasting_arena, struct page_request, 1);
        rest->limit = INT64_MAX;
        if (call_read_position(call, rest, INT64_MAX))
            return -1;
        call_begin_download(call, file_name);
    }
    if (call->last_chance)
        return stop_early(call);
    struct page_request piece = {.cursor = rest->cursor,
                                 .limit = smaller(rest->limit, RUNS_PER_PIECE),
                                 .max_bytes = BYTES_PER_PIECE};
    struct page page;
    if (call_read_page_at(call, &runs_source, piece, &page))
        return -1;
    *runs = LIST_AS(runs, page.items);
    rest->cursor = page.next_cursor;
    rest->limit -= (int64_t)runs->count;
    if (page.next && rest->limit)
        call->next = step;
    return 0;
}

int api_download_runs(struct call *call)
{
    bool first = !call->memory;
    struct runs runs = {0};
    if (read_runs(call, "runs", api_download_runs, &runs))
        return -1;
    if (call->format == FORMAT_CSV) {
        run_rows_csv(&call->reply.body, runs, first);
        return 0;
    }
    FOR_EACH (run, runs) {
        text_add_record(&call->reply.body, &run_type, run, IN_REPLY);
        text_add(&call->reply.body, "\n");
    }
    return 0;
}

int api_download_samples(struct call *call)
{
    bool first = !call->memory;
    struct runs runs = {0};
    if (read_runs(call, "samples", api_download_samples, &runs))
        return -1;
    if (call->format == FORMAT_CSV)
        sample_rows_csv(&call->reply.body, runs, first);
    else
        sample_rows_json(&call->reply.body, runs);
    return 0;
}
