/* A load in the worker, from its settings to its report. Fixed work opens its files on the clock,
 * as other cases do. Timed work keeps them open from before its ramp to its end. */

#include "base/clock.h"
#include "workloads/disk/pattern.h"
#include "workloads/disk/proof.h"
#include "workloads/disk/queue.h"
#include "workloads/disk/transfer.h"
#include "workloads/load/load.h"

#include <inttypes.h>
#include <unistd.h>

#define LONGEST_CHECK (500 * MILLISECOND)
#define UNTIL_STOPPED (365 * DAY)

static void check_alignment(const struct work *work)
{
    struct weighted_sizes mix = load_chunk_mix(work->arena, work->bench);
    FOR_EACH (part, mix)
        if (part->size % work->alignment)
            protocol_fail(RUN_UNSUPPORTED,
                          "direct I/O on this target needs an alignment of %" PRId64
                          " bytes, and %" PRId64 " in chunk_mix is no multiple of that",
                          work->alignment, part->size);
    for (int64_t i = 0; work->request->writes && i < work->file_count; i++)
        if (work->files[i].size % work->alignment)
            protocol_fail(RUN_UNSUPPORTED,
                          "this case writes whole blocks of %" PRId64 " bytes directly, so the "
                          "size of each file must be a multiple of that",
                          work->alignment);
}

void load_set_up(struct work *work)
{
    const struct bench_case *bench = work->bench;
    struct load *load = work->workload_state = xcalloc(1, sizeof *load);
    load->makes_files = work->request->writes && !work->request->in_place;
    load->passes = load->makes_files ? 1 : larger(1, bench->passes);
    if (load->makes_files)
        disk_name_new_files(work);
    /* Work that goes on for a time need not cover every byte, so it leaves out a part of a block.
     */
    bool is_endless = bench->duration_ns && !bench->max_passes;
    for (int64_t i = 0; is_endless && work->request->writes && i < work->file_count; i++)
        if (work->files[i].size > work->alignment)
            work->files[i].size -= work->files[i].size % work->alignment;
    check_alignment(work);
    if (bench->duration_ns && bench->cache == CACHE_COLD && files_evicting_flag)
        protocol_fail(RUN_UNSUPPORTED,
                      "this system cannot drop the cached pages of an open file, "
                      "so a cold case cannot have a duration; use cache \"direct\"");
    load->read_percent = work->request->writes ? bench->read_percent : 100;
    load->timed = bench->latency || bench->duration_ns || case_has_rate(bench);
    load->writes_are_syncs = bench->sync_call >= SYNC_O_DSYNC;
    load->sync_call = bench->sync_call == SYNC_FDATASYNC ? CALL_FDATASYNC : CALL_FSYNC;
    if (bench->fsync == FSYNC_CHUNK && !load->writes_are_syncs)
        load->sync_every = larger(1, bench->sync_every);
    load->syncs_at_end = load->read_percent < 100 && !load->writes_are_syncs &&
                         (bench->fsync == FSYNC_FILE || load->sync_every > 1);
    /* On a block device, `tuned` is a load even when the case gives it no chunk_size. */
    if (!bench->chunk_size && !bench->chunk_word)
        work->chunk_size = smaller(work->chunk_size, USUAL_CHUNK);
    load->style = disk_buffer_style(work);
    load->layout = layout_make(work);
    if (!load->layout.chunk_count)
        protocol_fail(RUN_UNSUPPORTED, "the files are empty, so there is no chunk to move");
    pthread_mutex_init(&load->recording.lock, NULL);
}

void load_prepare(struct work *work)
{
    struct load *load = load_of(work);
    load->style.beside_mapped_files = load->queue_type->maps_files;
    buffer_set_up(&load->style);
    load->spins = work->lane_count <= machine_count_processors();
    if (!work->checking)
        load->pace = load_pace(work->bench, work->lane_count);
    if (work->request->writes || work->checking) {
        load->pattern = buffer_allocate(&load->style, load->layout.largest_chunk).data;
        pattern_fill(0, load->pattern, load->layout.largest_chunk);
    }
    load->files = xcalloc((size_t)work->file_count, sizeof *load->files);
    load->submitters = xcalloc((size_t)work->lane_count, sizeof *load->submitters);
    for (int64_t i = 0; i < work->lane_count; i++)
        submitter_init(&load->submitters[i], work, i);
    if (work->bench->duration_ns)
        load_open_files(work);
}

/* 0 for fixed work. */
static int64_t duration_of_iteration(const struct work *work)
{
    int64_t duration_ns = work->bench->duration_ns;
    if (duration_ns && work->checking)
        return LONGEST_CHECK;
    if (duration_ns && work->warming && work->request->warmup_ns)
        return work->request->warmup_ns;
    return duration_ns && work->request->in_background && !work->warming ? UNTIL_STOPPED
                                                                         : duration_ns;
}

void load_reset(struct work *work)
{
    struct load *load = load_of(work);
    if (!load->measuring)
        recording_reset(&load->recording, work->lane_count, duration_of_iteration(work),
                        work->warming ? 1 : work->request->timeline_points);
    load->measuring = !work->warming;
}

void load_iterate(struct work *work)
{
    struct load *load = load_of(work);
    int64_t duration_ns = duration_of_iteration(work);
    if (!duration_ns)
        load_open_files(work);
    load->recording.began_ns = clock_steady_ns();
    load->ends_ns = duration_ns ? load->recording.began_ns + duration_ns : INT64_MAX;
    thread_team_iterate(work);
    /* Waking up late from the last wait must not look like a disk that missed the rate. */
    int64_t now = clock_steady_ns();
    int64_t finished_ns = 0;
    for (int64_t i = 0; i < work->lane_count; i++)
        finished_ns = larger(finished_ns, load->submitters[i].finished_ns);
    load->recording.ended_ns = finished_ns ? finished_ns : now;
    work->overslept_ns = now - load->recording.ended_ns;
    if (!duration_ns)
        load_close_files(work);
}

void load_settle(struct work *work)
{
    struct load *load = load_of(work);
    int64_t in_flight = 0;
    for (int64_t i = 0; i < work->lane_count; i++) {
        recorder_advance(&load->submitters[i].recorder, INT64_MAX);
        in_flight += load->submitters[i].deepest;
    }
    if (work->checking)
        proof_report(work);
    bool overlaps = load->queue_type != &aio_load_queue || aio_overlaps(work);
    if (load->depth > 1 && overlaps)
        work->concurrency_reached = larger(work->concurrency_reached, in_flight);
    if (work->bench->duration_ns) {
        /* The daemon cannot evict the pages of a mapping. */
        if (work->warming && work->bench->cache == CACHE_COLD)
            load_evict(work, 0, load->layout.chunk_count);
        return;
    }
    work->lanes[0].operations = work->operations;
    if (work->checking && case_takes_each_once(work->bench))
        proof_check_coverage(work, work->file_count, load->passes);
    if (load->makes_files)
        disk_remove_new_files(work);
}

void load_report(const struct work *work, struct sample *sample)
{
    const struct load *load = load_of(work);
    recording_report(work->arena, &load->recording, sample);
    if (!work->request->in_place)
        return;
    /* Otherwise the kernel would write the dirty pages during some later sample. */
    if (!work->bench->duration_ns)
        load_open_files(work);
    for (int64_t i = 0; i < work->file_count; i++)
        protocol_check(or_errno(files_sync(load->files[i].fd, false)), "sync", work->files[i].path);
}

const struct native_workload load_native = {LOAD_HOOKS};
