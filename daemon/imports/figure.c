#include "imports/figure.h"

#include "model/metric.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { MAX_FIGURES = 200, LONGEST_NAME = 100 };

enum kind { KIND_OTHER, KIND_TIME, KIND_SIZE, KIND_BITS, KIND_OPERATIONS };

struct unit {
    enum kind kind;
    double factor;
    bool is_rate;
};

static const struct {
    enum kind kind;
    double factor;
    const char *symbols; /* their case matters: Mb is not MB */
    const char *words;   /* in any case, and also with an s */
} units[] = {
    {KIND_TIME, 1e-3, "ps", "picosecond"},
    {KIND_TIME, 1, "ns NS", "nanosecond nsec nano"},
    {KIND_TIME, 1e3, "us US \xC2\xB5s \xCE\xBCs", "microsecond usec micro"},
    {KIND_TIME, 1e6, "ms MS Ms", "millisecond msec milli"},
    {KIND_TIME, 1e9, "s S", "second sec"},
    {KIND_TIME, 60e9, NULL, "minute min"},
    {KIND_TIME, 3600e9, "h", "hour hr"},
    {KIND_TIME, 86400e9, NULL, "day"},
    {KIND_SIZE, 1, "B", "byte"},
    {KIND_SIZE, 1e3, "kB KB", "kilobyte kbyte"},
    {KIND_SIZE, 1e6, "MB", "megabyte mbyte"},
    {KIND_SIZE, 1e9, "GB", "gigabyte gbyte"},
    {KIND_SIZE, 1e12, "TB", "terabyte"},
    {KIND_SIZE, 0x1p10, NULL, "kibibyte kib"},
    {KIND_SIZE, 0x1p20, NULL, "mebibyte mib"},
    {KIND_SIZE, 0x1p30, NULL, "gibibyte gib"},
    {KIND_SIZE, 0x1p40, NULL, "tebibyte tib"},
    {KIND_BITS, 1, "b", "bit"},
    {KIND_BITS, 1e3, "kb Kb", "kbit"},
    {KIND_BITS, 1e6, "Mb", "mbit"},
    {KIND_BITS, 1e9, "Gb", "gbit"},
    {KIND_OPERATIONS, 1, "1 elem", "op operation iter iteration"},
    {KIND_OPERATIONS, 1e3, "Kelem", "kop"},
    {KIND_OPERATIONS, 1e6, "Melem Mops", NULL},
    {KIND_OPERATIONS, 1e9, "Gelem", NULL},
};

/* Units that are rates or scores without showing it by a slash. */
static const char more_is_better[] = "hz khz mhz fps iops rps qps tps tpm bps kbps mbps gbps flops "
                                     "mflops gflops tflops mips score point throughput";

static bool is_among(const char *list, const char *word, bool loosely)
{
    size_t length = strlen(word);
    for (const char *at = list; at && *at; at += strspn(at, " ")) {
        size_t own = strcspn(at, " ");
        bool is_plural = loosely && length == own + 1 && strchr("sS", word[own]);
        if ((length == own || is_plural) && !(loosely ? strncasecmp : strncmp)(at, word, own))
            return true;
        at += own;
    }
    return false;
}

static struct unit find_unit(char *text)
{
    text = string_trim(text);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (is_among(units[i].symbols, text, false) || is_among(units[i].words, text, true))
            return (struct unit){units[i].kind, .factor = units[i].factor};
    return (struct unit){KIND_OTHER, .factor = 1};
}

static struct unit parse_unit(const char *text)
{
    struct short_text copy = short_printf("%s", text ? text : "");
    char *slash = strchr(copy.text, '/');
    char *per = slash ? slash : strstr(copy.text, " per ");
    if (!per)
        return find_unit(copy.text);
    struct unit below = find_unit(per + (slash ? 1 : strlen(" per ")));
    *per = '\0';
    struct unit above = find_unit(copy.text);
    if (below.kind == KIND_OPERATIONS && below.factor == 1)
        return above;
    if (below.kind != KIND_TIME || above.kind == KIND_TIME)
        return (struct unit){KIND_OTHER, .factor = 1};
    above.is_rate = true;
    above.factor *= above.kind ? 1e9 / below.factor : 1;
    return above;
}

double unit_in_nanoseconds(const char *unit)
{
    struct unit parsed = parse_unit(unit);
    return parsed.kind == KIND_TIME ? parsed.factor : NAN;
}

static enum better choose_direction(struct reading *reading, struct unit unit, const char *words)
{
    if (reading->options.better && reading->tool->takes_better)
        return reading->options.better;
    struct short_text last = short_printf("%s", words);
    char *word = last.text + strlen(last.text);
    while (word > last.text && !strchr(" -_.", word[-1]))
        word--;
    if (unit.is_rate || is_among(more_is_better, word, true))
        return BETTER_HIGHER;
    if (unit.kind != KIND_TIME && unit.kind != KIND_SIZE && reading->tool->takes_better)
        strings_add_once(reading->arena, &reading->notes,
                         "where neither the file nor the unit says which way is better, lower is "
                         "assumed; better=higher says otherwise");
    return BETTER_LOWER;
}

/* The counter that holds a figure without a name, and the unit in which it is kept. */
static struct counter_unit counter_for(struct unit unit, const char *text, enum better better)
{
    if (unit.kind == KIND_TIME)
        return (struct counter_unit){"duration", UNIT_NS, better};
    if (unit.kind == KIND_SIZE && !unit.is_rate)
        return (struct counter_unit){"size", UNIT_BYTES, better};
    if (unit.kind == KIND_SIZE)
        return (struct counter_unit){better == BETTER_HIGHER ? "bytes_per_second" : "byte_rate",
                                     UNIT_BYTES_PER_SECOND, better};
    if (unit.kind == KIND_BITS)
        return (struct counter_unit){"bit_rate", "bit/s", better};
    if (unit.kind == KIND_OPERATIONS)
        return (struct counter_unit){"throughput", UNIT_PER_SECOND, better};
    return (struct counter_unit){*text ? text : "value", text, better};
}

/* These two give NULL, or why the file is refused. */
static const char *add_counter(struct draft *draft, struct counter_unit counter,
                               struct given_figure figure)
{
    LOCAL_ARENA(scratch);
    /* Some names, such as allocs/op, stand for a counter that is stored under another. */
    const char *name = arena_printable(
        &scratch, arena_printf(&scratch, COUNTER_PREFIX "%.*s", LONGEST_NAME, counter.name));
    const struct metric *metric = metric_find(&scratch, name);
    name = metric ? metric->figure : "value";
    struct counter_units *known = &draft->run.counter_units;
    const struct counter_unit *earlier = NULL;
    FOR_EACH (one, *known)
        earlier = string_is(one->name, name) ? one : earlier;
    const char *unit = arena_printable(&scratch, arena_printf(&scratch, "%.40s", counter.unit));
    if (earlier && (earlier->better != counter.better || !string_is(earlier->unit, unit)))
        return arena_printf(draft->arena, "%s had another unit or direction in this benchmark",
                            name);
    if (!earlier && known->count == MAX_FIGURES)
        return arena_printf(draft->arena, "%s is one figure too many for a benchmark", name);
    if (!earlier)
        LIST_ADD(
            draft->arena, known,
            {arena_strdup(draft->arena, name), arena_strdup(draft->arena, unit), counter.better});
    (figure.is_sample ? draft_add_figure : draft_set_counter)(draft, name, figure.value);
    return NULL;
}

static const char *add_figure(struct reading *reading, struct draft *draft,
                              struct given_figure figure)
{
    const char *text = figure.unit ? figure.unit : "";
    struct unit unit = parse_unit(text);
    if (!unit.is_rate && unit.kind != KIND_TIME && unit.kind != KIND_SIZE)
        unit = (struct unit){KIND_OTHER, .factor = 1};
    figure.value *= unit.factor;
    draft->may_lack_time = true;
    if (!isfinite(figure.value)) {
        draft_warn(draft, "figures that are missing or not finite are left out");
        return NULL;
    }
    bool is_decimal = unit.kind == KIND_SIZE && fmod(unit.factor, 1000) == 0 && !strchr(text, 'i');
    if (is_decimal && reading->tool->takes_better)
        strings_add_once(draft->arena, &reading->notes,
                         "kB, MB and GB are taken as powers of 1000; KiB, MiB and GiB are those of "
                         "1024");
    enum better better =
        figure.better ? figure.better
                      : choose_direction(reading, unit, *text || !figure.name ? text : figure.name);
    if (figure.name || unit.kind != KIND_TIME || better == BETTER_HIGHER) {
        struct counter_unit counter = counter_for(unit, text, better);
        counter.name = figure.name ? figure.name : counter.name;
        return add_counter(draft, counter, figure);
    }
    if (figure.is_sample)
        draft_add_sample(draft, figure.value);
    else
        draft->run.time_ns.median = figure.value;
    return reading_time_flaw(draft->arena, "the time", figure.value);
}

int draft_add_given(struct reading *reading, struct draft *draft, struct given_figure figure,
                    const json_t *object)
{
    const char *flaw = add_figure(reading, draft, figure);
    return flaw ? reading_refuse(reading, object, flaw) : 0;
}

int draft_add_given_at(struct reading *reading, struct draft *draft, struct given_figure figure,
                       size_t line)
{
    const char *flaw = add_figure(reading, draft, figure);
    return flaw ? reading_refuse_line(reading, line, flaw) : 0;
}
