/* Where the processor's time went in a run's profiled sample. */
#pragma once

#include "model/record.h"

struct stack {
    const char *frames; /* the outermost function first, with semicolons between them */
    int64_t samples;
};
DEFINE_LIST(stacks, struct stack);

struct profile {
    int64_t samples; /* 0 when it could not be taken */
    bool has_kernel;
    const char *note; /* what it lacks, and the remedy */
    struct stacks stacks;
};

struct function_share {
    const char *name;
    double share;
    double total_share;
    int64_t samples;
};
DEFINE_LIST(function_shares, struct function_share);

/* The largest share comes first. */
struct function_shares profile_functions(struct arena *arena, const struct profile *profile);

/* A function that takes more time in one run than in another. */
struct grown_function {
    const char *name;
    double from_ns;
    double to_ns;
    double share; /* of all that grew */
};
DEFINE_LIST(grown_functions, struct grown_function);

extern const struct record_type profile_type, function_share_type, grown_function_type;
