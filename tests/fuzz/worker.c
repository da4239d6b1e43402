/* What a worker prints, from its pipe to the report of its run. */
#include "base/clock.h"
#include "formats/job_text.h"
#include "fuzz.h"
#include "runner/measurement.h"
#include "runtimes/child.h"
#include "store/runs.h"

#include <math.h>
#include <signal.h>

/* A process is slow to start, so most inputs go straight to what follows the pipe. */
enum { ONE_IN = 16 };

static int do_not_pause(void *context, struct error *error)
{
    (void)context, (void)error;
    return 0;
}

static json_t *through_pipe(const uint8_t *data, size_t size)
{
    signal(SIGPIPE, SIG_IGN);
    json_t *command = json_pack("[s, s]", "/bin/cat", fuzz_file(data, size));
    json_t *request = json_object();
    struct child_outcome outcome = child_run(&(struct child_task){.command = command,
                                                                  .request = request,
                                                                  .directory = "/",
                                                                  .purpose = "it",
                                                                  .timeout_ns = 5 * SECOND,
                                                                  .memory_limit = INT64_MAX,
                                                                  .on_pause = do_not_pause});
    REQUIRE(outcome.result || outcome.state);
    json_decref(request);
    json_decref(command);
    return outcome.result;
}

static void take_as_run(json_t *result)
{
    json_t *entry =
        json_pack("{s:s, s:{s:i, s:s}}", "name", "case", "case", "passes", 1, "cache", "warm");
    json_t *machine = json_object();
    struct measurement run;
    run_init(&run, entry);
    run.prepared_case.dataset = (struct dataset){.file_count = 1, .bytes = 1};
    run_add_check(&run, result);
    for (int i = 0; i < 2 && !run.state; i++)
        run_add_sample(&run, result, NAN, (struct noise){0});
    run_end(&run, "done", NULL);

    json_t *record = run_to_json(&run, machine, false);
    REQUIRE(!*run_flaw(record).text);
    struct text out = {0};
    run_text(&out, record);
    text_fini(&out);
    json_decref(record);
    run_fini(&run);
    json_decref(machine);
    json_decref(entry);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *result =
        size % ONE_IN ? json_loadb((const char *)data, size, 0, NULL) : through_pipe(data, size);
    if (result)
        take_as_run(result);
    json_decref(result);
    return 0;
}
