/* People who know fio type its words into a spec, and spelling alone would not find ours. */
#include "spec/settings.h"

static const struct {
    const char *words;
    const char *ours;
} hints[] = {
    {"iodepth", "\"concurrency\""},
    {"bs blocksize", "\"chunk_size\""},
    {"bssplit bsrange", "\"chunk_mix\""},
    {"numjobs", "\"submitters\""},
    {"ioengine", "\"strategy\""},
    {"rw readwrite", "\"workload\" and \"access\""},
    {"rwmixread rwmixwrite", "\"read_percent\""},
    {"size", "\"file_size\""},
    {"nrfiles", "\"copies\""},
    {"loops io_size", "\"passes\""},
    {"time_based", "\"duration\""},
    {"ramp_time", "\"warmup\""},
    {"direct buffered invalidate pre_read", "\"cache\""},
    {"rate_iops", "\"rate\""},
    {"fdatasync sync", "\"sync_call\", with \"fsync\""},
    {"end_fsync fsync_on_close", "\"fsync\": \"file\""},
    {"random_distribution norandommap", "\"distribution\""},
    {"fallocate", "\"preallocate\""},
    {"steadystate ss", "\"steady_state\""},
    {"filename directory", "\"target\""},
    {"stonewall", "\"cases\", which run one after another"},
};

const char *setting_for_fio_word(const char *word)
{
    LOCAL_ARENA(arena);
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (strings_has(strings_from_words(&arena, hints[i].words), word))
            return hints[i].ours;
    return NULL;
}
