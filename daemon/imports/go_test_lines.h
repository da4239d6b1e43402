/* From the lines that go test -bench prints to its results, one for each sample or failure. */
#pragma once

#include "imports/reading.h"

/* The keys of KEY: VALUE lines are numbered as they come, after these. */
enum { GO_PACKAGE, GO_MACHINE, GO_SYSTEM, GO_ARCHITECTURE, GO_CPU, GO_MAX_KEYS = 32 };

/* The values that are in force. NULL for a key that has none. */
struct go_configuration {
    const char *values[GO_MAX_KEYS];
};

struct go_result {
    const char *name;
    const char *package; /* NULL if the file does not say, or if the name is the package's own */
    const struct go_configuration *configuration;
    bool failed;
    const char *reason; /* optional: why it failed */
    bool timed;
    double time_ns;
    struct figures figures;
};

struct go_output {
    DEFINE_LIST(go_results, struct go_result) results;
    struct strings keys;
    struct counter_units units; /* in the reading's arena */
};

bool go_lines_recognise(const char *text);
/* Changes the text. What is left out goes into the reading's notes. */
int go_lines_read(struct reading *reading, struct arena *arena, char *text,
                  struct go_output *output);
