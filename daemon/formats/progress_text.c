/* BRIDGE: the whole file. */
#include "analysis/findings.h"
#include "formats/job_text.h"

#define BRIDGE(name, record_struct, type)                                                          \
    void name(struct text *out, const json_t *json)                                                \
    {                                                                                              \
        struct arena arena = {0};                                                                  \
        struct record_struct record;                                                               \
        record_from_json(&arena, &(type), &record, json);                                          \
        name##_typed(out, &record);                                                                \
        arena_fini(&arena);                                                                        \
    }

BRIDGE(progress_text, progress, progress_type)
BRIDGE(job_text, job_view, job_view_type)
BRIDGE(job_markdown, job_view, job_view_type)
BRIDGE(run_text, run, run_type)
