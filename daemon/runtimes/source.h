/* The code that a strategy runs, cut out of the runners' own source, which is compiled in. */
#pragma once

#include "model/record.h"

struct excerpt {
    const char *file;
    int64_t line;
    const char *code;
};
DEFINE_LIST(excerpts, struct excerpt);

extern const struct record_type excerpt_type;

/* `source` is as in a struct strategy_info. Empty if any of it is missing. */
struct excerpts source_excerpts(struct arena *arena, const char *source);
