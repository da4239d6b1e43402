/* From elbencho's phases to runs. A run has the figures of "last done", which are those of the
 * whole work. The rates of "first done" are counters. */
#include "imports/elbencho.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "model/quantity.h"

#include <math.h>
#include <string.h>

static const struct naming_option naming_options[] = {
    {"label=", "--label"},         {"threads=", "-t --threads"}, {"dirs=", "-n --dirs"},
    {"files=", "-N --files"},      {"size=", "-s --size"},       {"block=", "-b --block"},
    {"iodepth=", "--iodepth"},     {"direct", "--direct"},       {"random", "--rand"},
    {"backward", "--backward"},    {"mmap", "--mmap"},           {"rwmixthr=", "--rwmixthr"},
    {"timelimit=", "--timelimit"}, {"hosts=", "--numhosts"},     {0},
};

static const struct counter_unit first_done_rates[] = {
    [ELBENCHO_ENTRY_RATE] = {"first_done_entries_per_second", UNIT_PER_SECOND, BETTER_HIGHER},
    [ELBENCHO_IOPS] = {"first_done_iops", UNIT_PER_SECOND, BETTER_HIGHER},
    [ELBENCHO_BYTE_RATE] = {"first_done_bandwidth", UNIT_BYTES_PER_SECOND, BETTER_HIGHER},
};

struct elbencho_phase elbencho_phase_of(const char *operation)
{
    struct elbencho_phase phase = {operation, .time_ns = {NAN, NAN}, .cpu_percent = NAN};
    for (size_t i = 0; i < ELBENCHO_FIGURE_COUNT; i++)
        phase.work.figures[i][ELBENCHO_FIRST] = phase.work.figures[i][ELBENCHO_LAST] = NAN;
    phase.reads = phase.work;
    return phase;
}

void elbencho_set_latency(struct arena *arena, struct figures *latency, const char *key, double ns)
{
    static const char *const keys[] = {"min", "50", "99", "99.9", "99.99", "max", "avg", NULL};
    static const char *const names[] = {"min", "p50", "p99", "p999", "p9999", "max", "mean"};
    int found = choice_find(keys, key);
    /* It counts whole microseconds, so 0 says only that the time was below one. */
    if (found >= 0 && ns > 0)
        figures_set(arena, latency, names[found], round(ns));
}

void elbencho_set_time(struct reading *reading, const char *text)
{
    if (!text || reading->date == DATE_KNOWN)
        return;
    size_t length = strlen(text);
    bool lacks_colon = length > 19 && strchr("+-", text[length - 5]);
    reading_set_time(reading,
                     lacks_colon
                         ? short_printf("%.*s:%s", (int)length - 2, text, text + length - 2).text
                         : text);
}

/* Hosts change from one allocation to the next, so a name has only their number. */
static void add_hosts(struct text *name, struct strings command)
{
    const char *hosts = command_find_option(command, "--hosts", true);
    if (!hosts || command_find_option(command, "--numhosts", true))
        return;
    size_t count = 1;
    for (const char *at = hosts; *at; at++)
        count += *at == ',';
    if (strchr(hosts, '['))
        text_addf(name, " hosts=%.100s", hosts);
    else
        text_addf(name, " hosts=%zu", count);
}

static struct draft *draft_of(struct reading *reading, const struct elbencho_phase *phase,
                              const char *title)
{
    LOCAL_TEXT(key);
    text_addf(&key, "%s\n%s", phase->series, title);
    command_add_options(&key, phase->command, naming_options);
    add_hosts(&key, phase->command);
    if (!phase->command.count && phase->settings)
        text_addf(&key, " %.500s", phase->settings);
    if (!phase->command.count && !phase->settings)
        strings_add_once(reading->arena, &reading->notes,
                         "the output does not show elbencho's options, so a phase's name alone is "
                         "its series; --resfile, --csvfile and --jsonfile have them");
    return reading_find_run(reading, key.data, strchr(key.data, '\n') + 1);
}

/* Text and CSV cut a rate to whole MiB/s, which is far off for a slow one. The total, which is cut
 * too, gives a better one if it is the larger number. */
static double byte_rate_of(const struct elbencho_work *work, enum elbencho_column column,
                           double time_ns)
{
    double rate = work->figures[ELBENCHO_BYTE_RATE][column];
    double worked_out = round(work->figures[ELBENCHO_BYTES][column] / time_ns * SECOND);
    if (rate < 10 * MIB && fmod(rate, MIB) == 0 && worked_out > rate && worked_out < rate + MIB)
        return worked_out;
    return rate > 0 ? rate : NAN;
}

static void add_latencies(struct draft *draft, const char *prefix, struct figures latency)
{
    FOR_EACH (figure, latency)
        draft_add_figure(draft, short_printf("%slatency_%s_ns", prefix, figure->name).text,
                         figure->value);
}

static int add_work(struct reading *reading, const struct elbencho_phase *phase, const char *title,
                    const struct elbencho_work *work, enum io_direction direction)
{
    struct draft *draft = draft_of(reading, phase, title);
    if (!draft)
        return -1;
    struct run *run = &draft->run;
    double rates[ELBENCHO_COLUMN_COUNT][COUNT_OF(first_done_rates)];
    for (enum elbencho_column i = 0; i < ELBENCHO_COLUMN_COUNT; i++) {
        rates[i][ELBENCHO_BYTE_RATE] = byte_rate_of(work, i, phase->time_ns[i]);
        /* A rate of 0 means that the phase was too short or too slow for elbencho to tell. */
        for (size_t j = 0; j < ELBENCHO_BYTE_RATE; j++)
            rates[i][j] = work->figures[j][i] > 0 ? work->figures[j][i] : NAN;
    }
    draft_add_sample(draft, phase->time_ns[ELBENCHO_LAST]);
    draft_add_figure(draft, "bytes_per_second", rates[ELBENCHO_LAST][ELBENCHO_BYTE_RATE]);
    draft_add_figure(draft, "io_operations_per_second", rates[ELBENCHO_LAST][ELBENCHO_IOPS]);
    draft_add_figure(draft, "entries_per_second", rates[ELBENCHO_LAST][ELBENCHO_ENTRY_RATE]);
    draft_add_figure(draft, "cpu_percent", phase->cpu_percent);
    draft_add_figure(draft, "first_done_ns", phase->time_ns[ELBENCHO_FIRST]);
    for (size_t i = 0; i < COUNT_OF(first_done_rates); i++)
        draft_add_figure(draft, first_done_rates[i].name, rates[ELBENCHO_FIRST][i]);
    for (size_t i = run->counter_units.count; i < COUNT_OF(first_done_rates); i++)
        LIST_ADD(draft->arena, &run->counter_units, first_done_rates[i]);
    add_latencies(draft, "", work->io_latency);
    add_latencies(draft, "entry_", work->entry_latency);
    double bytes = work->figures[ELBENCHO_BYTES][ELBENCHO_LAST];
    run->bytes = bytes > 0 && isfinite(bytes) ? bytes : NAN;
    run->operations = work->figures[ELBENCHO_ENTRIES][ELBENCHO_LAST];
    run->direction = direction;
    if (command_find_option(phase->command, "--timelimit", true))
        draft_warn(draft, "a time limit may have set its time, so judge it by its rates");
    return 0;
}

int elbencho_add_phase(struct reading *reading, const struct elbencho_phase *phase,
                       struct short_text *previous)
{
    LOCAL_ARENA(scratch);
    const char *operation = arena_printf(&scratch, "%.40s", phase->operation);
    const char *title = operation;
    /* These two come between the other phases, and take a time that depends on the one before. */
    if (!string_is(operation, "SYNC") && !string_is(operation, "DROPCACHE"))
        *previous = short_printf("%s", operation);
    else if (*previous->text)
        title = arena_printf(&scratch, "%s after %s", operation, previous->text);
    bool is_mixed = false;
    for (size_t i = 0; i < ELBENCHO_FIGURE_COUNT; i++)
        is_mixed |= !isnan(phase->reads.figures[i][ELBENCHO_LAST]);
    if (!is_mixed)
        return add_work(reading, phase, title, &phase->work,
                        string_is(operation, "READ")    ? IO_READ
                        : string_is(operation, "WRITE") ? IO_WRITE
                                                        : IO_UNKNOWN);
    if (add_work(reading, phase, arena_printf(&scratch, "%s (write)", title), &phase->work,
                 IO_WRITE))
        return -1;
    return add_work(reading, phase, arena_printf(&scratch, "%s (read)", title), &phase->reads,
                    IO_READ);
}

int elbencho_add_failure(struct reading *reading, const struct elbencho_phase *phase,
                         const char *reason)
{
    struct draft *draft = draft_of(reading, phase, "elbencho");
    if (!draft)
        return -1;
    if (draft->run.state == RUN_DONE)
        draft_fail(draft, arena_printf(reading->arena, "%.500s", reason));
    report_add_note(reading, "elbencho says", reason);
    return 0;
}
