/* What a worker prints, from its pipe to the report of its run. */
#include "base/clock.h"
#include "formats/formats.h"
#include "fuzz.h"
#include "runner/measurement.h"
#include "runtimes/child.h"

#include <math.h>
#include <signal.h>

/* A process is slow to start, so most inputs go straight to what follows the pipe. */
enum { ONE_IN = 16 };

static int do_not_pause(void *context, int pid, struct error *error)
{
    (void)context, (void)error;
    return 0;
}

static bool through_pipe(struct arena *arena, const uint8_t *data, size_t size,
                         struct sample *sample)
{
    signal(SIGPIPE, SIG_IGN);
    const char *command[] = {"/bin/cat", fuzz_file(data, size)};
    struct child_outcome outcome =
        child_run(arena, &(struct child_task){.command = {.items = command, .count = 2},
                                              .request = &(struct sample_request){0},
                                              .directory = "/",
                                              .purpose = "it",
                                              .timeout_ns = 5 * SECOND,
                                              .memory_limit = INT64_MAX,
                                              .on_pause = do_not_pause});
    REQUIRE(outcome.state);
    *sample = outcome.sample;
    return outcome.state == RUN_DONE;
}

static void take_as_run(struct arena *arena, const struct sample *sample)
{
    struct planned_case planned = {.name = "case", .bench = {.passes = 1, .cache = CACHE_WARM}};
    struct measurement measurement;
    struct run run;
    measurement_init(arena, &measurement, &run, &planned);
    measurement.prepared.workload = workload_find("read");
    measurement.prepared.dataset.totals = (struct file_totals){1, 1, 1};
    measurement_add_check(&measurement, sample);
    for (int i = 0; i < 2 && !run.state; i++)
        measurement_add_sample(
            &measurement, sample,
            (struct observations){.resident_fraction = NAN, .output_bytes = NAN});
    measurement_end(&measurement, RUN_DONE, NULL);
    measurement_finish(&measurement, (struct map){0}, false);

    /* The hub must be able to read it back, as from an agent. */
    struct text out = {0};
    text_add_record(&out, &run_type, &run, IN_MESSAGE);
    REQUIRE(!record_parse(arena, &run_type, &run, out.data, out.length) && !run_find_flaw(&run));
    run_text(&out, &run);
    text_fini(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct sample sample;
    record_parse(&arena, &sample_type, &sample, (const char *)data, size);
    if (size % ONE_IN || through_pipe(&arena, data, size, &sample))
        take_as_run(&arena, &sample);
    arena_fini(&arena);
    return 0;
}
