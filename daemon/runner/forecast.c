#include "runner/forecast.h"

#include "base/clock.h"
#include "runner/runner.h"
#include "runner/sampler.h"
#include "spec/value.h"

#include <math.h>

/* In nanoseconds, on a modest machine with an SSD. */
enum {
    PER_CACHED_BYTE = 1,
    PER_STORED_BYTE = 2,
    PER_COMPRESSED_BYTE = 30,
    PER_CHECKED_BYTE = 1,
    PER_CALL = 1000,
    PER_SEEK = 100000,
    PER_SYNC = 1000000,
    PER_NATIVE_PROCESS = 4000000,
    PER_NODE_PROCESS = 60000000,
};

static double guess_iteration(const json_t *settings, double bytes, double operations)
{
    if (json_text_is(settings, "workload", "flow"))
        return json_get_number(settings, "steps") *
               ((double)value_nanoseconds(settings, "io_delay") +
                json_get_number(settings, "executions") * PER_CALL);
    if (json_text_is(settings, "workload", "gzip"))
        return bytes * PER_COMPRESSED_BYTE;
    double chunks = fmax(operations, bytes / json_get_number(settings, "chunk_size"));
    double syncs = json_text_is(settings, "fsync", "chunk")  ? chunks
                   : json_text_is(settings, "fsync", "file") ? operations
                                                             : 0;
    bool cached = json_text_is(settings, "cache", "warm");
    double seeks = cached ? 0 : json_text_is(settings, "access", "random") ? chunks : operations;
    return bytes * (cached && !syncs ? PER_CACHED_BYTE : PER_STORED_BYTE) +
           (chunks + 3 * operations) * PER_CALL + seeks * PER_SEEK + syncs * PER_SYNC;
}

struct forecast forecast_case(const json_t *settings, const struct dataset *files, double median_ns)
{
    double passes = fmax(1, json_get_number(settings, "passes"));
    double bytes = (double)files->bytes * passes;
    double iteration = fmax(
        1, isnan(median_ns) ? guess_iteration(settings, bytes, (double)files->file_count * passes)
                            : median_ns);
    double iterations = (double)json_get_integer(settings, "warmup") +
                        ceil((double)value_nanoseconds(settings, "warmup") / iteration) +
                        fmax(1, ceil((double)sampler_shortest_sample(settings) / iteration));
    double process =
        json_text_is(settings, "runtime", "native") || json_text_is(settings, "runtime", "go")
            ? PER_NATIVE_PROCESS
            : PER_NODE_PROCESS;
    /* gzip's output is counted at the size of its input, which it hardly passes. */
    double written = files->written || json_text_is(settings, "workload", "gzip") ? bytes : 0;
    return (struct forecast){iteration, process + iteration + bytes * PER_CHECKED_BYTE,
                             process + iterations * iteration, written, iterations * written};
}

double forecast_samples(const json_t *job_settings, double round_ns)
{
    if (!json_text_is(job_settings, "samples", "auto"))
        return json_get_number(job_settings, "samples");
    double affordable = ceil((double)value_nanoseconds(job_settings, "time_budget") / round_ns);
    return fmin(fmax(affordable, RUNNER_MIN_ROUNDS), SPEC_MAX_SAMPLES);
}
