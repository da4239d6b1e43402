/* Takes one sample: the request, warm-up, clock and counters, which are the same for every workload
 * and strategy. This is the worker's end of docs/worker-protocol.md. */

#include "base/clock.h"
#include "stats/stats.h"
#include "worker/work.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* After a shorter iteration, reading the counters would add more to them than the little that
 * happens off the clock. */
#define WORTH_STOPPING_COUNTERS (30 * MICROSECOND)

/* Sums over iterations. */
struct tally {
    int64_t iterations;
    int64_t elapsed_ns;
    int64_t bytes;
    int64_t operations;
    int64_t chunks;
    int64_t device_queue_ns;
    int64_t longest_stalls_ns; /* one of each iteration */
    struct cpu_usage cpu;
    struct io_usage io; /* counted between iterations too, since releasing memory causes none */
    bool counting_cpu;
};

static void send_event(struct worker_event event)
{
    if (event.kind != EVENT_RESULT)
        record_init(&sample_type, &event.sample);
    LOCAL_TEXT(line);
    text_add_record(&line, &worker_event_type, &event, IN_MESSAGE);
    text_add(&line, "\n");
    if (files_write_all(STDOUT_FILENO, line.data, line.length))
        _exit(EXIT_FAILURE);
}

void protocol_send_result(const struct sample *sample)
{
    send_event((struct worker_event){.kind = EVENT_RESULT, .sample = *sample});
}

void protocol_fail_with_output(enum run_state state, const char *message, struct strings output)
{
    send_event((struct worker_event){EVENT_ERROR, state, message, .output = output});
    _exit(EXIT_FAILURE);
}

void protocol_fail(enum run_state state, const char *format, ...)
{
    /* Never unlocked: only the first thread to fail reports. */
    static pthread_mutex_t reporting = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&reporting);

    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    protocol_fail_with_output(state, message, (struct strings){0});
}

void protocol_fail_call(const char *call, const char *path, int error_number)
{
    if (error_number == EMFILE)
        protocol_fail(RUN_FAILED,
                      "%s %s: past the descriptor limit of %" PRId64 " open files; lower "
                      "concurrency, or raise the limit (ulimit -Hn, LimitNOFILE)",
                      call, path, files_raise_descriptor_limit());
    protocol_fail(error_number == ENOMEM ? RUN_OOM : RUN_FAILED, "%s %s: %s", call, path,
                  strerror(error_number));
}

struct recorder {
    struct histogram histogram;
    struct recorder *next;
};

/* Each thread adds a recorder of its own to a list when it first needs one. */
static struct recorder *_Atomic recorders[LATENCY_KINDS];

void latency_record(enum latency_kind kind, int64_t nanoseconds)
{
    static _Thread_local struct recorder *own[LATENCY_KINDS];
    if (!own[kind]) {
        own[kind] = xcalloc(1, sizeof(struct recorder));
        own[kind]->next = atomic_exchange(&recorders[kind], own[kind]);
    }
    histogram_add(&own[kind]->histogram, nanoseconds, 1);
}

void probe_serve(struct work *work, int64_t now_ns)
{
    for (; work->bench->loop_delay && work->probe_due_ns <= now_ns;
         work->probe_due_ns += MILLISECOND)
        latency_record(LATENCY_OF_PROBE, now_ns - work->probe_due_ns);
}

/* Null when nothing was recorded. */
static struct value latencies_of(struct arena *arena, enum latency_kind kind)
{
    struct histogram all = {0};
    for (const struct recorder *recorder = recorders[kind]; recorder; recorder = recorder->next)
        histogram_merge(&all, &recorder->histogram);
    return all.total ? histogram_to_pairs(arena, &all) : (struct value){0};
}

static void count_cpu(struct tally *tally, bool counting)
{
    if (tally->counting_cpu != counting)
        self_add_cpu_usage(&tally->cpu, counting ? USAGE_START : USAGE_STOP);
    tally->counting_cpu = counting;
}

/* NONE unless every drive counts. Reading that is no I/O of the case's. */
static int64_t read_drives(const struct work *work, struct tally *tally)
{
    if (!work->request->drives.count || work->warming)
        return NONE;
    count_cpu(tally, false);
    self_add_io_usage(&tally->io, USAGE_STOP);
    int64_t sum = 0;
    FOR_EACH (drive, work->request->drives) {
        int64_t queued_ns = drive_queued_ns(*drive);
        sum = queued_ns < 0 || sum < 0 ? NONE : sum + queued_ns;
    }
    self_add_io_usage(&tally->io, USAGE_START);
    return sum;
}

static void iterate(struct work *work, struct tally *tally)
{
    const struct native_workload *workload = work->workload;
    work->longest_stall_ns = 0;
    work->next_operation = 0;
    if (workload->reset) {
        count_cpu(tally, false);
        self_add_io_usage(&tally->io, USAGE_STOP);
        workload->reset(work);
        self_add_io_usage(&tally->io, USAGE_START);
    }

    int64_t queued_before = read_drives(work, tally);
    count_cpu(tally, true);
    int64_t began = clock_steady_ns();
    work->probe_due_ns += began;
    work->strategy->iterate(work);
    int64_t elapsed = clock_steady_ns() - began - work->overslept_ns;
    if (elapsed > WORTH_STOPPING_COUNTERS)
        count_cpu(tally, false);
    int64_t queued = read_drives(work, tally) - queued_before;
    /* The kernel's count of milliseconds wraps around. */
    bool counted = queued_before != NONE && queued >= 0 && tally->device_queue_ns != NONE;
    tally->device_queue_ns = counted ? tally->device_queue_ns + queued : NONE;

    /* Blocking code serves none until it ends. The probe's clock stands still between iterations.
     */
    probe_serve(work, began + elapsed);
    work->probe_due_ns = work->bench->loop_delay ? work->probe_due_ns - (began + elapsed) : 0;

    work->started = true;
    tally->iterations++;
    tally->elapsed_ns += elapsed;
    /* Blocking code would stall a loop that called it for as long as it runs. */
    tally->longest_stalls_ns += work->longest_stall_ns ? work->longest_stall_ns : elapsed;
    if (workload->settle)
        workload->settle(work);
    for (struct lane *lane = work->lanes; lane < work->lanes + work->lane_count; lane++) {
        tally->bytes += lane->bytes;
        tally->operations += lane->operations;
        tally->chunks += lane->chunks;
        *lane = (struct lane){.buffer = lane->buffer};
    }
}

static void warm_up(struct work *work, struct sample *sample)
{
    struct tally ignored = {0};
    int64_t until = clock_steady_ns() + work->request->warmup_ns;
    work->warming = true;
    while (ignored.iterations < work->request->warmup_iterations || clock_steady_ns() < until)
        iterate(work, &ignored);
    work->warming = false;
    if (work->bench->duration_ns)
        sample->warmup_bytes = (double)ignored.bytes;
}

void protocol_pause(void)
{
    send_event((struct worker_event){.kind = EVENT_READY, .state = RUN_UNFINISHED});
    for (int letter; (letter = getchar()) != '\n';)
        if (letter == EOF)
            _exit(EXIT_FAILURE);
}

static void *stop_when_told(void *context)
{
    struct work *work = context;
    protocol_pause();
    work->stopping = true;
    return NULL;
}

static void add_counter(const struct work *work, struct sample *sample, const char *name, int64_t n)
{
    figures_set(work->arena, &sample->counters, name, (double)n);
}

void sample_add_cpu_usage(struct arena *arena, struct sample *sample, struct cpu_usage usage)
{
    const struct figure counters[] = {
        {"user_cpu_ns", (double)usage.user_ns},
        {"system_cpu_ns", (double)usage.system_ns},
        {"minor_page_faults", (double)usage.minor_faults},
        {"major_page_faults", (double)usage.major_faults},
        {"voluntary_context_switches", (double)usage.voluntary_switches},
        {"involuntary_context_switches", (double)usage.involuntary_switches},
    };
    for (size_t i = 0; i < (usage.only_times ? 2 : COUNT_OF(counters)); i++)
        LIST_ADD(arena, &sample->counters, counters[i]);
}

static void report_counters(const struct work *work, struct tally tally, struct sample *sample)
{
    sample_add_cpu_usage(work->arena, sample, tally.cpu);
    if (!tally.io.calls_unknown) {
        add_counter(work, sample, "read_calls", tally.io.read_calls);
        add_counter(work, sample, "write_calls", tally.io.write_calls);
    }
    if (!tally.io.storage_unknown) {
        add_counter(work, sample, "storage_read_bytes", tally.io.storage_read_bytes);
        add_counter(work, sample, "storage_write_bytes", tally.io.storage_write_bytes);
    }
    add_counter(work, sample, "pool_round_trips", work->pool_round_trips);
    if (!work->bench->duration_ns)
        add_counter(work, sample, "longest_stall_ns", tally.longest_stalls_ns);
    if (tally.chunks)
        add_counter(work, sample, "io_operations", tally.chunks);
}

static void measure(struct work *work, struct sample *sample)
{
    struct tally tally = {0};
    work->pool_round_trips = 0;
    work->probe_due_ns = MILLISECOND;
    work->concurrency_reached = 1;
    for (enum latency_kind kind = 0; kind < LATENCY_KINDS; kind++)
        for (struct recorder *recorder = recorders[kind]; recorder; recorder = recorder->next)
            recorder->histogram = (struct histogram){0};
    self_add_io_usage(&tally.io, USAGE_START);
    while (tally.iterations < larger(1, work->request->iterations) ||
           tally.elapsed_ns < work->request->min_duration_ns ||
           (work->request->in_background && !work->stopping))
        iterate(work, &tally);
    count_cpu(&tally, false);
    self_add_io_usage(&tally.io, USAGE_STOP);

    sample->peak_rss_bytes = (double)self_peak_resident_bytes();
    sample->verified = work->checking;
    sample->iterations = tally.iterations;
    sample->elapsed_ns = (double)tally.elapsed_ns;
    sample->bytes = tally.bytes;
    sample->operations = tally.operations;
    sample->concurrency_reached = (double)work->concurrency_reached;
    sample->device_queue_ns = tally.device_queue_ns == NONE ? NAN : (double)tally.device_queue_ns;
    sample->latencies.chunks = latencies_of(work->arena, LATENCY_OF_OPERATION);
    sample->latencies.syncs = latencies_of(work->arena, LATENCY_OF_SYNC);
    sample->latencies.loop_delays = latencies_of(work->arena, LATENCY_OF_PROBE);
    sample->chosen = work->chosen;
    sample->warnings = work->warnings;
    report_counters(work, tally, sample);
    if (work->workload->report)
        work->workload->report(work, sample);
}

static void read_request(struct work *work)
{
    const struct sample_request *request = work->request;
    work->checking = request->mode == REQUEST_CHECK;
    work->alignment = larger(1, request->alignment);
    work->lane_count = 1;

    size_t count = request->files.count;
    FOR_EACH (group, request->file_groups)
        count += (size_t)group->count;
    work->files = xcalloc(count, sizeof *work->files);
    bool text = work->bench->encoding == ENCODING_UTF8;
    FOR_EACH (group, request->file_groups)
        for (int64_t index = group->first; index < group->first + group->count; index++)
            work->files[work->file_count++] =
                (struct file){work->workload->names_files ? NULL
                                                          : arena_printf(work->arena, "%s/%" PRId64,
                                                                         group->directory, index),
                              group->size, content_of_file(group->size, index, text)};
    FOR_EACH (file, request->files)
        work->files[work->file_count++] =
            (struct file){.path = file->path ? file->path : "", .size = file->size};

    int64_t passes = larger(1, work->bench->passes);
    for (int64_t i = 0; i < work->file_count; i++) {
        work->largest_file = larger(work->largest_file, work->files[i].size);
        work->bytes += work->files[i].size * passes;
    }
    work->operations = work->file_count * passes;
    int64_t whole = round_up(larger(1, work->largest_file), work->alignment);
    work->chunk_size = work->bench->chunk_size ? smaller(work->bench->chunk_size, whole) : whole;
}

static void take_sample(struct work *work, struct sample *sample)
{
    read_request(work);
    if (work->workload->set_up)
        work->workload->set_up(work);
    /* The memory that parsing the request took is not the case's. */
    memory_return_unused();
    int64_t resident_before = self_reset_peak_resident();

    if (work->strategy->plan)
        work->strategy->plan(work);
    size_t lanes_size = (size_t)work->lane_count * sizeof *work->lanes;
    struct buffer_style on_cache_lines = {.alignment = _Alignof(struct lane)};
    work->lanes = (struct lane *)buffer_allocate(&on_cache_lines, (int64_t)lanes_size).data;
    memset(work->lanes, 0, lanes_size);
    if (work->workload->prepare)
        work->workload->prepare(work);
    warm_up(work, sample);
    if (work->request->pause)
        protocol_pause();
    if (work->request->in_background)
        protocol_check(-pthread_create(&(pthread_t){0}, NULL, stop_when_told, work), "start",
                       "a thread");
    measure(work, sample);
    sample->rss_growth_bytes = (double)larger(0, (int64_t)sample->peak_rss_bytes - resident_before);
}

/* Even an empty list is sent. */
static struct unavailable_strategies list_unavailable(struct arena *arena)
{
    struct unavailable_strategies list = {.items = arena_alloc(arena, 0, 0)};
    for (const struct native_workload *const *workload = native_workloads; *workload; workload++) {
        for (const struct strategy *const *each = (*workload)->strategies; *each; each++) {
            const char *reason = (*each)->obstacle ? (*each)->obstacle() : NULL;
            if (reason)
                LIST_ADD(arena, &list, {(*workload)->name, (*each)->name, reason});
        }
    }
    return list;
}

static void find_strategy(struct work *work)
{
    for (const struct native_workload *const *each = native_workloads; *each; each++)
        if (string_is((*each)->name, work->bench->workload))
            work->workload = work->request->load && (*each)->as_load ? (*each)->as_load : *each;
    for (size_t i = 0; work->workload && work->workload->strategies[i]; i++)
        if (string_is(work->workload->strategies[i]->name, work->bench->strategy))
            work->strategy = work->workload->strategies[i];
    if (!work->strategy)
        protocol_fail(RUN_UNSUPPORTED, "this worker has no such workload and strategy");
    const char *reason = work->strategy->obstacle ? work->strategy->obstacle() : NULL;
    if (reason)
        protocol_fail(RUN_UNSUPPORTED, "%s", reason);
}

void harness_run(struct arena *arena, struct sample *sample)
{
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = getline(&line, &capacity, stdin);
    struct sample_request *request = record_create(arena, &sample_request_type);
    if (length > 0)
        record_parse(arena, &sample_request_type, request, line, (size_t)length);
    free(line);
    if (request->protocol != WORKER_PROTOCOL)
        protocol_fail(RUN_FAILED, "expected a request of worker protocol %d on standard input",
                      WORKER_PROTOCOL);
    if (!request->output_directory)
        request->output_directory = "";

    record_init(&sample_type, sample);
    if (request->mode == REQUEST_DESCRIBE) {
        sample->unavailable = list_unavailable(arena);
        return;
    }
    /* Static, because pool threads refer to it until the process exits. */
    static struct work work;
    work = (struct work){.arena = arena, .request = request, .bench = &request->bench};
    find_strategy(&work);
    (work.workload->take_sample ? work.workload->take_sample : take_sample)(&work, sample);
}
