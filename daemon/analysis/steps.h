/* Finds the steps among the points of a series, and matches them with the stored change points. */
#pragma once

#include "model/metric.h"
#include "model/series.h"
#include "stats/change_points.h"

/* A job moves only the steps within STEP_REACH of it, and they are judged by as many points again.
 * So a search reads this many jobs on each side, and costs the same in any history. */
enum { STEP_WINDOW = 2 * STEP_REACH };

struct found_step {
    struct change change;        /* without its conditions and commits */
    const struct change *stored; /* NULL for a new one */
    /* Runs a little further from the step, since noise may put it a point or two from its cause. */
    const char *earlier_run_id;
    const char *later_run_id;
};

struct step_findings {
    DEFINE_LIST(found_steps, struct found_step) found;
    struct strings lost; /* the ids of the stored ones that should have been found, and were not */
};

/* `stored` has the change points in the window's span of time, hidden ones too. */
struct step_findings steps_find(struct arena *arena, struct point_window window,
                                const struct metric *metric, struct changes stored);
/* The steps that are not among the stored ones, which are taken as they are. */
struct found_steps steps_find_others(struct arena *arena, struct point_window window,
                                     const struct metric *metric, struct changes stored);

/* Whether the points from the time of another series' change on have gone the same way. */
bool steps_seem_to_follow(struct points points, const struct change *change, double min_change);
