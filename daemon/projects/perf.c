#include "projects/perf.h"

#include "base/clock.h"
#include "base/numbers.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define MAP_FILES "/tmp/perf-"
#define OTHER_CALLERS "[other callers]"

enum { MAX_FREQUENCY = 5000, LONGEST_NAME = 160, MAX_STORED_BYTES = 256 * 1024 };

const char *const perf_variables[] = {
    "NODE_OPTIONS=--perf-basic-prof --interpreted-frames-native-stack", "PYTHONPERFSUPPORT=1"};

int64_t perf_frequency(double cpu_ns)
{
    /* It is odd, so that it does not keep step with a timer. */
    return (int64_t)fmax(1,
                         fmin(MAX_FREQUENCY, PERF_SAMPLES_WANTED * (double)SECOND / cpu_ns) - 2) |
           1;
}

struct strings perf_record_command(struct arena *arena, struct perf_settings settings)
{
    /* The clock's event works in virtual machines too, which seldom have the processor's own. */
    struct strings command = strings_from_words(
        arena,
        arena_printf(arena,
                     "perf record --no-buildid --no-buildid-cache --no-bpf-event -g -F %" PRId64
                     " -e %s --output",
                     settings.frequency,
                     settings.with_kernel ? "cpu-clock:uk" : "cpu-clock:u --user-callchains"));
    LIST_ADD(arena, &command, settings.file);
    return command;
}

struct strings perf_script_command(struct arena *arena, struct perf_settings settings)
{
    struct strings command = strings_from_words(
        arena, "perf script --force --no-inline --max-stack 64 --fields ip,sym,dso --input");
    LIST_ADD(arena, &command, settings.file);
    return command;
}

/* V8 names a function once for each of its compilers, and adds its place, which moves. */
static const char *name_in_javascript(struct arena *arena, char *symbol)
{
    char *name = strchr(symbol, ':');
    if (!name || !name[1] || !strchr("*~^+-", name[1]))
        return symbol;
    name += 2 + (name[2] == '\'');
    char *place = strrchr(name, ' ');
    if (!place)
        return name;
    *place++ = '\0';
    if (*name)
        return name;
    place = strrchr(place, '/') ? strrchr(place, '/') + 1 : place;
    for (int numbers = 0; numbers < 2 && strrchr(place, ':'); numbers++)
        *strrchr(place, ':') = '\0';
    return arena_printf(arena, "(anonymous) %s", place);
}

/* A compiler's special copies of a function count as the function. */
static const char *name_of(struct arena *arena, char *symbol, const char *file)
{
    static const char *const copies[] = {".constprop.", ".isra.", ".part.", ".lto_priv.", ".llvm."};
    if (string_is(symbol, "[unknown]")) {
        if (string_starts_with(file, MAP_FILES))
            return "[compiled at run time]";
        return *file == '/' ? arena_printf(arena, "[%s]", strrchr(file, '/') + 1) : file;
    }
    if (string_starts_with(file, MAP_FILES))
        return name_in_javascript(arena, symbol);
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        if (strstr(symbol, copies[i]))
            *strstr(symbol, copies[i]) = '\0';
    if (string_ends_with(symbol, ".cold"))
        *strrchr(symbol, '.') = '\0';
    return symbol;
}

/* The line is ADDRESS SYMBOL (FILE). NULL for any other. */
static const char *read_frame(struct stack_counter *counter, struct arena *arena, char *line)
{
    line = string_trim(line);
    char *symbol = line + strspn(line, "0123456789abcdef");
    char *file = NULL;
    for (char *at = symbol; (at = strstr(at, " (")); at++)
        file = !file || strchr("/[", at[2]) ? at : file;
    if (symbol == line || *symbol != ' ' || !file || file == symbol || !string_ends_with(file, ")"))
        return NULL;
    *file = *strrchr(file + 1, ')') = '\0';
    file += 2;
    if (string_starts_with(file, MAP_FILES) && !strings_has(counter->map_files, file))
        LIST_ADD(counter->arena, &counter->map_files, arena_strdup(counter->arena, file));
    char *name = arena_printable(
        arena, arena_printf(arena, "%.*s", LONGEST_NAME, name_of(arena, symbol + 1, file)));
    for (char *mark = name; (mark = strchr(mark, ';'));)
        *mark = ',';
    return name;
}

static void count(struct stack_counter *counter, const char *frames, int64_t samples)
{
    struct stack *stack = index_get(&counter->by_frames, frames);
    if (!stack) {
        stack =
            *LIST_ADD(counter->arena, &counter->stacks, ARENA_NEW(counter->arena, struct stack, 1));
        stack->frames = arena_strdup(counter->arena, frames);
        index_set(counter->arena, &counter->by_frames, stack->frames, stack);
    }
    stack->samples += samples;
    counter->samples += samples;
}

void perf_count_stacks(struct stack_counter *counter, char *printed)
{
    while (printed) {
        LOCAL_ARENA(scratch);
        struct strings frames = {0};
        for (char *line; (line = strsep(&printed, "\n")) && line[string_count_spaces(line)];) {
            const char *name = read_frame(counter, &scratch, line);
            /* Code without frame pointers leaves stray addresses as its callers. */
            if (name && !(frames.count && string_is(name, "[unknown]")))
                LIST_ADD(&scratch, &frames, name);
        }
        LOCAL_TEXT(stack);
        for (size_t i = frames.count; i-- > 0;)
            text_add_item(&stack, ";", frames.items[i]);
        if (stack.length)
            count(counter, stack.data, 1);
    }
}

static int most_first(const void *left, const void *right)
{
    const struct stack *a = *(const struct stack *const *)left;
    const struct stack *b = *(const struct stack *const *)right;
    return a->samples != b->samples ? (a->samples < b->samples) - (a->samples > b->samples)
                                    : strcmp(a->frames, b->frames);
}

struct profile *perf_profile(struct arena *arena, const struct stack_counter *counter,
                             bool with_kernel, bool in_sandbox)
{
    struct profile *profile = ARENA_NEW(arena, struct profile, 1);
    *profile = (struct profile){counter->samples, .has_kernel = with_kernel};
    if (!counter->samples)
        profile->note = "perf saw no sample, because the case hardly uses the processor";
    else if (!with_kernel)
        profile->note = arena_printf(
            arena,
            "time in the kernel is left out; to see it, %srun: sysctl kernel.perf_event_paranoid=1",
            in_sandbox ? "" : "start benchd as root, or ");
    /* Past the limit, rare stacks keep only their last function. No function loses a sample. */
    struct stack_pointers all = counter->stacks;
    LIST_SORT(&all, most_first);
    struct stack_counter kept = {.arena = arena};
    size_t bytes = 0;
    FOR_EACH (stack, all) {
        const char *frames = (*stack)->frames;
        bytes += strlen(frames);
        if (bytes > MAX_STORED_BYTES && strchr(frames, ';'))
            frames = arena_printf(arena, OTHER_CALLERS "%s", strrchr(frames, ';'));
        count(&kept, frames, (*stack)->samples);
    }
    FOR_EACH (stack, kept.stacks)
        LIST_ADD(arena, &profile->stacks, **stack);
    return profile;
}

bool perf_was_refused(const char *complaint)
{
    return strstr(complaint, "perf_event_paranoid") || strstr(complaint, "No permission") ||
           strstr(complaint, "perf_event_open");
}

struct profile *perf_failure(struct arena *arena, const char *complaint)
{
    struct profile *profile = ARENA_NEW(arena, struct profile, 1);
    if (!complaint)
        profile->note = "perf is not installed; install it (on Debian: apt-get install linux-perf)";
    else if (perf_was_refused(complaint))
        profile->note = "perf may not watch processes here; run: sysctl "
                        "kernel.perf_event_paranoid=1. In a container, also allow the system call "
                        "perf_event_open";
    else
        profile->note = arena_printable(
            arena, arena_printf(arena, "the profiled sample failed: %s", complaint));
    return profile;
}
