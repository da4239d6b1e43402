/* Another tool's result file. Whatever is accepted must be a run that the store would take. */
#include "imports/import.h"

#include "analysis/findings.h"
#include "base/encoding.h"
#include "formats/formats.h"
#include "fuzz.h"

static void show(struct arena *arena, const struct import *import)
{
    FOR_EACH (run, import->runs)
        REQUIRE(!run_find_flaw(run) && run->state && run->name && run->machine);
    struct job *job = record_create(arena, &job_type);
    job->id = job->title = import->source;
    job->state = JOB_DONE;
    job->notes = import->notes;
    struct text out = {0};
    const struct job_view *view = job_view_create(
        arena, job, import->runs, (struct metric_choice){.all = true}, (struct history_source){0});
    job_report((struct report){&out, REPORT_MARKDOWN}, view);
    job_report((struct report){&out, REPORT_HTML}, view);
    go_format_write(&out, import->runs);
    run_rows_csv(&out, import->runs, true, (struct metric_list){0});
    text_fini(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct error error = {0};
    struct text text = {0};
    struct import import;
    struct import_options options = {.machine = size % 2 ? "given" : NULL, .own_machine = "hub"};
    if (encoding_add_utf8(&text, (const char *)data, size, "It", &error) ||
        import_read(&arena, text_get(&text), options, &import, &error))
        REQUIRE(error.kind && error.kind < ERROR_BUSY);
    else
        show(&arena, &import);
    text_fini(&text);
    arena_fini(&arena);
    return 0;
}
