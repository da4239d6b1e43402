/* Linux's perf: how to call it, and what it prints. */
#pragma once

#include "model/profile.h"
#include "os/os.h"

/* So many samples give a share to within about 1.5% of the whole. */
enum { PERF_SAMPLES_WANTED = 5000 };

struct perf_settings {
    int64_t frequency;
    bool with_kernel;
    const char *file; /* for its data */
};

/* The frequency that gives enough samples of so much processor time. */
int64_t perf_frequency(double cpu_ns);
/* The caller adds what is to be watched. */
struct strings perf_record_command(struct arena *arena, struct perf_settings settings);
struct strings perf_script_command(struct arena *arena, struct perf_settings settings);
/* These make Node.js and Python name the functions that they compile. */
extern const char *const perf_variables[2];

/* Adds up the stacks that perf_script_command() printed. It starts zeroed, but for the arena. */
struct stack_counter {
    struct arena *arena;
    struct index by_frames;
    DEFINE_LIST(stack_pointers, struct stack *) stacks;
    int64_t samples;
    struct strings map_files; /* that runtimes wrote for perf */
};

/* It changes the text. */
void perf_count_stacks(struct stack_counter *counter, char *printed);
struct profile *perf_profile(struct arena *arena, const struct stack_counter *counter,
                             bool with_kernel, bool in_sandbox);
/* A profile without samples, whose note says what to do. `complaint` is NULL without perf. */
struct profile *perf_failure(struct arena *arena, const char *complaint);
/* Whether that is perf's complaint about its rights. */
bool perf_was_refused(const char *complaint);
