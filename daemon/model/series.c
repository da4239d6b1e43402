#include "model/series.h"

#define RECORD struct series
RECORD_TYPE(series_type, "SeriesSummary",
            "The runs of one case on one machine under one platform tag, without their points.") = {
    FIELD(id, 0),
    FIELD(name, 0),
    FIELD(machine, 0),
    FIELD(platform, NULLABLE),
    NESTED_NAMED("case", bench, FIELD_RECORD, bench_case_type, NULLABLE),
    FIELD(latest_at, AS_TIME | NULLABLE, "The time of its latest point."),
    FIELD(latest_median_ns, NULLABLE),
    {0},
};
#undef RECORD

#define RECORD struct point
RECORD_TYPE(point_type, "Point", "One run of a series.") = {
    FIELD(run_id, 0),
    FIELD(time, AS_TIME),
    FIELD(median_ns, NULLABLE),
    FIELD(ci_low_ns, NULLABLE),
    FIELD(ci_high_ns, NULLABLE),
    FIELD(value, NULLABLE, "The median of the metric that was asked for."),
    FIELD(job, IN_DOCUMENT),
    {0},
};
#undef RECORD

#define RECORD struct series_history
RECORD_TYPE(series_history_type, "Series",
            "The runs of one case on one machine under one platform tag.") = {
    NESTED(series, FIELD_EMBEDDED, series_type, 0),
    FIELD(metric, 0),
    FIELD(unit, 0),
    FIELD(runs_left_out, 0, "Runs that failed, were disturbed, or missed their cache state."),
    FIELD(point_count, 0, "Before thinning."),
    FIELD(thinned, 0, "Only the lowest and the highest points of each span of time are given."),
    NESTED(points, FIELD_RECORDS, point_type, 0),
    NESTED_NAMED("change_points", stored_changes, FIELD_RECORDS, change_type, OPTIONAL),
    NESTED_NAMED("change_points", unstored_changes, FIELD_RECORDS, unstored_change_type, OPTIONAL),
    {0},
};
#undef RECORD

#define RECORD struct baseline
RECORD_TYPE(baseline_type, "Baseline", "A job under a name.") = {
    FIELD(name, 0), FIELD(job_id, 0), FIELD(title, 0), FIELD(pinned_at, AS_TIME), {0},
};
#undef RECORD
