/* A change point is a lasting step in the history of a series. */
#pragma once

#include "model/comparison.h"

enum change_state { CHANGE_OPEN, CHANGE_ACKNOWLEDGED };

extern const char *const change_state_names[];

struct change {
    const char *run_id; /* the first run after the step */
    int64_t time;
    double ratio;
    struct differences conditions;

    /* Only a stored change point has the rest. */
    const char *id;
    enum change_state state;
    const char *series_id;
    const char *name;
    const char *machine;
    const char *platform;
    int64_t acknowledged_at;
};
DEFINE_LIST(changes, struct change);

extern const struct record_type change_type;
/* The same struct, for one that is not stored. */
extern const struct record_type unstored_change_type;
