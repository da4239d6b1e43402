/* Another tool's result file. Whatever is accepted must be a run that the store would take. */
#include "imports/import.h"

#include "analysis/ranking.h"
#include "base/encoding.h"
#include "formats/go_format.h"
#include "formats/job_text.h"
#include "formats/run_rows.h"
#include "fuzz.h"
#include "store/runs.h"

static void show(json_t *import)
{
    const json_t *runs = json_object_get(import, "runs");
    FOR_EACH_ITEM (run, i, runs)
        REQUIRE(!*run_flaw(run).text && json_get_text(run, "name") &&
                json_get_text(run, "machine"));
    json_object_set_new(import, "ranking", ranking_of(runs));
    struct text out = {0};
    job_markdown(&out, import);
    go_format_write(&out, runs);
    run_rows_csv(&out, runs, true);
    text_fini(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = {0};
    struct text text = {0};
    json_t *given = json_pack("{s:s}", size % 2 ? "machine" : "own_machine", "hub");
    json_t *import = encoding_add_utf8(&text, (const char *)data, size, "It", &error)
                         ? NULL
                         : import_read(text_get(&text), given, &error);
    REQUIRE(import || (error.kind && error.kind < ERROR_BUSY));
    if (import)
        show(import);
    json_decref(import);
    json_decref(given);
    text_fini(&text);
    return 0;
}
