/* The inside of a running job. runner.c orders the samples, sampler.c takes each one in a child
 * process, and measurement.c makes a case's samples into a run, with cache_check.c, noise.c
 * and warnings.c. */
#pragma once

#include "runner/runner.h"
#include "runtimes/child.h"

#include <math.h>

/* Of one sample. NaN where unknown. */
struct cache_evidence {
    double resident_fraction; /* before a read, or after a write */
    double storage_bytes;     /* read or written, per iteration */
    double file_bytes;
    bool remote;
    bool in_memory;
    bool writes;
};

/* Ordered so that the verdict on a run is the least of those on its samples. */
enum cache_verdict { CACHE_MISSED, CACHE_UNKNOWN, CACHE_ACHIEVED };

/* Whether the page cache was as the case asked. */
enum cache_verdict page_cache_judge(enum cache_mode mode, struct cache_evidence evidence);

/* Over the samples of one case. */
struct noise_totals {
    int64_t elapsed_ns;
    int64_t other_cpu_ns;
    int64_t steal_ns;
    int64_t other_io_bytes;
    int64_t extra_write_bytes;
    int64_t throttled_samples;
};

/* What the daemon itself saw of a sample. NaN where it does not apply. */
struct observations {
    double resident_fraction;
    double output_bytes;
    double alongside_bytes_per_second;
    double late_ns; /* these two are as in a `struct group_sample` */
    double uncertainty_ns;
    struct noise noise;
    enum block_sharing sharing;
};

/* One round towards a steady state. */
struct round {
    const struct sample *sample;
    struct observations seen;
};
DEFINE_LIST(rounds, struct round);

/* One case while its job runs. */
struct measurement {
    struct arena *arena;
    struct run *run; /* has the case, the state, the warnings and the samples so far */
    struct prepared_case prepared;
    int64_t cost_ns;         /* what its next sample is expected to take in all */
    int64_t last_iterations; /* the timed ones of its latest sample */

    const struct sample *check; /* the checked iteration, once it has passed */
    enum cache_verdict cache_verdict;
    bool lacks_cpu_time;
    struct noise_totals noise;
    struct latency_pool latencies;
    double elapsed_ns; /* these two are sums over the samples */
    double device_queue_ns;
    struct numbers ramp_bytes;
    struct rounds rounds;
    bool left_group; /* all machines know that this case is over */

    /* Of a case that runs a project's code. */
    struct checkout *checkout;
    DEFINE_LIST(printed_runs, struct run *) printed;
    struct index printed_by_name;
};

#define WARN(measurement, ...)                                                                     \
    strings_add_note((measurement)->arena, &(measurement)->run->warnings, __VA_ARGS__)

static inline double to_thousandths(double value)
{
    return round(value * 1000) / 1000;
}

void measurement_init(struct arena *arena, struct measurement *measurement, struct run *run,
                      const struct planned_case *planned);
/* Only the first end counts. `message` may be NULL. */
void measurement_end(struct measurement *measurement, enum run_state state, const char *message);
/* Both fail the run unless the workload accepts the work that the sample reports. */
void measurement_add_check(struct measurement *measurement, const struct sample *sample);
void measurement_add_sample(struct measurement *measurement, const struct sample *sample,
                            struct observations seen);
/* Rounds towards a steady state count too. */
int64_t measurement_count_samples(const struct measurement *measurement);
/* Works out the run's figures, warnings and conditions. `machine` describes this machine. */
void measurement_finish(struct measurement *measurement, struct map machine, bool shared);

/* Reads the results in a sample's output. Those of the checked iteration are only named. */
int printed_add(struct measurement *measurement, const char *output, bool counts,
                struct error *error);
/* Adds a run for each result, in place of the measurement's own, which must be finished. */
void printed_finish(struct measurement *measurement, struct runs *runs);
/* Ends the run as a child that failed says. */
void measurement_fail(struct measurement *measurement, const struct child_outcome *outcome);

/* Whether to put the sample aside and take another. It counts each yes in the run. */
bool cache_check_wants_retake(struct measurement *measurement, const struct sample *sample,
                              double resident_fraction);
void cache_check_add_sample(struct measurement *measurement, const struct sample *sample,
                            double resident_fraction);
/* Warns of the caches that lie beyond the page cache. */
/* Whether the case asks for a state of the cache that the evidence neither shows nor denies. */
bool cache_check_is_blind(const struct measurement *measurement);
void cache_check_report(const struct measurement *measurement);

/* Whether the file system may have taken the case's writes one at a time. */
bool measurement_may_be_serialised(const struct measurement *measurement);
/* For a run that has its figures. */
void warnings_report(const struct measurement *measurement);
/* Also marks the run. */
void warn_of_shared_blocks(const struct measurement *measurement, enum block_sharing sharing);

/* Adds to the sample's figures what the rest of the machine did meanwhile. */
void noise_add_sample(struct measurement *measurement, struct noise noise);
/* Sets the run's `noise`, and warns of it. */
void noise_report(const struct measurement *measurement);

/* A job while it runs, in the process of its task. */
struct runner {
    struct arena *arena;
    const struct slots_options *options;
    const struct assignment *job;
    struct cancel_token *cancel;
    /* Called around each sample of an exclusive job. */
    void (*sampling)(void *context, bool begins);

    /* The rest starts as zero. */
    /* Of the measurements. The job's thread holds it, except while it uses a target or a corpus. */
    pthread_mutex_t lock;
    DEFINE_LIST(measurements, struct measurement) measurements;
    int64_t memory_limit;
    int64_t written_bytes;  /* test files and output, so far */
    int64_t samples_wanted; /* with `samples: auto`, until the next look */
    int64_t writing_reported_ns;
    int64_t group_steps;
    DEFINE_LIST(checkouts, struct checkout *) checkouts;
    struct bisection *bisection;
    int64_t bisection_samples;
    bool stuck; /* a worker could not be killed, so the job ends and leaves its files */
};

/* Gives the value of a call that uses a target or a corpus, and leaves the measurements alone. */
#define RUNNER_UNLOCKED(runner, call)                                                              \
    ({                                                                                             \
        pthread_mutex_unlock(&(runner)->lock);                                                     \
        __auto_type unlocked_result = (call);                                                      \
        pthread_mutex_lock(&(runner)->lock);                                                       \
        unlocked_result;                                                                           \
    })

/* Of a job that does not have the machine yet. */
struct progress runner_waiting_progress(const struct assignment *job);
void runner_init(struct runner *runner);
/* Blocks until the job has ended or its cancel token is due, and for ever on a hung mount. */
void runner_run(struct runner *runner);
/* Returns the runs of each case, in order. Those that have not ended are `timeout` without an
 * error. Another thread may call it while runner_run() hangs. It keeps the lock, so the job goes no
 * further. */
struct runs runner_finish(struct arena *arena, struct runner *runner);

/* A copy without the list of commits, or NULL. */
struct bisection *runner_bisection(struct arena *arena, const struct runner *runner);
/* Gives a case that runs code its checkout, or ends its run. */
void runner_provide_code(struct runner *runner, struct measurement *measurement);
/* Reports the progress and calls sampler_run(), unless the run or the job has ended. */
void runner_take(struct runner *runner, struct measurement *measurement, enum request_mode mode);
/* Takes the samples of a job with a bisection. */
void bisector_run(struct runner *runner);
/* Never NULL. The runner must not be locked. */
struct profile *profiler_run(struct runner *runner, struct measurement *measurement);

struct watcher {
    int64_t duration_ns; /* for which an iteration is repeated, if it may be */
    int (*begin)(void *context, int pid, struct error *error);
    void *context;
};
/* A sample that counts for nothing, but is watched. The runner must not be locked. */
struct child_outcome sampler_watch(struct arena *arena, struct runner *runner,
                                   struct measurement *measurement, struct watcher watcher);
/* The checked iteration, or one timed sample. It ends the run if the child fails, and leaves it as
 * it was if the cancel token comes due. */
void sampler_run(struct runner *runner, struct measurement *measurement, enum request_mode mode);
/* With `together`: waits for the other machines, and then for the moment to go on. `seen` gets how
 * well that was met. It fails, with the run ended, when one of them cannot go on, as this one says
 * by giving NULL. The runner must not be locked. */
int group_meet(struct runner *runner, struct measurement *measurement, struct observations *seen);
/* The request for one worker. */
struct sample_request request_for_case(struct arena *arena, const struct runner *runner,
                                       const struct measurement *measurement,
                                       enum request_mode mode);
/* A sample of this case repeats its iteration for at least so many nanoseconds. */
int64_t request_min_duration(const struct bench_case *bench);
/* Needs no privileges. Gives the `fraction` of pages that are resident afterwards, or NaN. */
int page_cache_prepare(const struct dataset *dataset, enum cache_mode mode,
                       const struct cancel_token *cancel, double *fraction, struct error *error);
/* How a file's pages are laid out in the cache depends on who read them, and changes the speed of
 * later reads by half. Dropping them leaves the next preload to lay them out, always alike. */
void page_cache_drop(const struct dataset *dataset, const struct cancel_token *cancel);
