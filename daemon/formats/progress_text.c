#include "formats/progress_text.h"

#include "base/numbers.h"
#include "base/units.h"

#include <inttypes.h>

enum { BAR_WIDTH = 24 };

static void add_bar(struct text *out, int64_t done, int64_t total)
{
    int64_t filled = total > 0 ? (int64_t)((double)done / (double)total * BAR_WIDTH) : 0;
    text_add(out, "[");
    for (int64_t i = 0; i < BAR_WIDTH; i++)
        text_add(out, i < filled ? "#" : "-");
    text_add(out, "] ");
}

static void add_time_left(struct text *out, int64_t milliseconds)
{
    int64_t seconds = larger(1, divide_up(milliseconds, 1000));
    if (seconds < 120)
        text_addf(out, ", about %" PRId64 " s left", seconds);
    else
        text_addf(out, ", about %" PRId64 " min left", divide_up(seconds, 60));
}

void progress_text(struct text *out, const json_t *progress)
{
    const char *phase = json_get_text_or(progress, "phase", "");
    int64_t written = json_get_integer(progress, "written_bytes");
    int64_t to_write = json_get_integer(progress, "to_write_bytes");
    int64_t done = json_get_integer(progress, "samples_done");
    int64_t total = json_get_integer(progress, "samples_total");
    if (to_write) {
        add_bar(out, written, to_write);
        text_addf(out, "%s: %s of %s written", phase, units_size((double)written).text,
                  units_size((double)to_write).text);
        return;
    }
    add_bar(out, done, total);
    text_addf(out, "%s: %" PRId64 "/%" PRId64 " samples", phase, done, total);
    if (json_get_text(progress, "waits_for"))
        text_addf(out, ", waits for %s", json_get_text(progress, "waits_for"));
    if (json_object_get(progress, "remaining_ms"))
        add_time_left(out, json_get_integer(progress, "remaining_ms"));
}
