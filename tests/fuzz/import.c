/* Another tool's result file. Whatever is accepted must be a run that the store would take. */
#include "imports/import.h"

#include "analysis/ranking.h"
#include "base/encoding.h"
#include "formats/go_format.h"
#include "formats/job_text.h"
#include "formats/run_rows.h"
#include "fuzz.h"

static void show(const struct import *import)
{
    json_t *runs = json_array(); /* BRIDGE */
    FOR_EACH (run, import->runs) {
        REQUIRE(!run_find_flaw(run) && run->state && run->name && run->machine);
        json_array_append_new(runs, record_to_json(&run_type, run, IN_REPLY));
    }
    json_t *job = json_pack("{s:O, s:o}", "runs", runs, "ranking", ranking_of(runs));
    struct text out = {0};
    job_markdown(&out, job);
    go_format_write(&out, runs);
    run_rows_csv(&out, runs, true);
    text_fini(&out);
    json_decref(job);
    json_decref(runs);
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
        show(&import);
    text_fini(&text);
    arena_fini(&arena);
    return 0;
}
