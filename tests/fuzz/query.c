/* A GET as lines: the path, then NAME=VALUE for a parameter or NAME:VALUE for a header. */
#include "base/text.h"
#include "fuzz.h"

#include <string.h>

#define RESULTS "BenchmarkA 1 5 ns/op\nBenchmarkA 1 6 ns/op\nBenchmarkB 1 7 ns/op\n"

static void fill_store(void)
{
    for (int i = 0; i < 16; i++)
        json_decref(
            fuzz_request("POST", "imports",
                         json_pack("{s:s, s:s, s:o}", "machine", i % 2 ? "ant" : "bee", "platform",
                                   "ssd", "time", json_sprintf("2026-03-%02d", i + 1)),
                         json_object(), RESULTS));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool filled;
    if (!filled)
        fill_store();
    filled = true;

    char *text = fuzz_dup_text(data, size);
    /* The server refuses what is not UTF-8, and the catalog needs runtimes. */
    if (utf8_is_valid(text, strlen(text)) && !string_starts_with(text, "catalog") &&
        !string_starts_with(text, "events")) {
        json_t *query = json_object();
        json_t *headers = json_object();
        char *rest = text;
        const char *path = strsep(&rest, "\n");
        for (char *line; (line = strsep(&rest, "\n"));) {
            json_t *part = line[strcspn(line, "=:")] == ':' ? headers : query;
            const char *name = strsep(&line, "=:");
            json_object_set_new(part, name, json_string(line ? line : ""));
        }
        json_decref(fuzz_request("GET", path, query, headers, ""));
    }
    free(text);
    return 0;
}
