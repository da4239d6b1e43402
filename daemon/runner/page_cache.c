/* Puts a case's files into the page cache or takes them out, and judges whether that worked. */
#include "runner/measurement.h"

#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define PRELOAD_BLOCK MIB
#define WINDOW (256 * MIB) /* of a file, between looks at the cancel token */
#define EVICTION_TRIES 3
/* The share of the data that may be in the wrong place. */
#define TOLERANCE 0.01

/* One pass over a case's files, to count, load or evict their cached pages. */
struct survey {
    const struct cancel_token *cancel;
    bool evict;
    char *preload_block; /* NULL unless preloading */
    bool in_small_pages;
    int64_t pages;
    double resident; /* NaN if unknown */
};

static int survey_file(int fd, int64_t size, void *context)
{
    struct survey *survey = context;
    if (survey->in_small_pages) /* only read-ahead makes large ones */
        files_expect_reads(fd, READS_RANDOM);
    for (int64_t offset = 0; offset < size; offset += WINDOW) {
        if (cancel_due(survey->cancel))
            return -1;
        int64_t length = smaller(WINDOW, size - offset);
        int64_t pages = divide_up(length, getpagesize());
        if (survey->evict)
            files_drop_cached_pages(fd, offset, WINDOW);
        int64_t resident = files_count_cached_pages(fd, offset, length);
        bool preload = survey->preload_block && resident != pages;
        for (int64_t at = offset; preload && at < offset + length; at += PRELOAD_BLOCK)
            if (cancel_due(survey->cancel) ||
                pread(fd, survey->preload_block, PRELOAD_BLOCK, at) < 0)
                return -1;
        survey->pages += pages;
        survey->resident += resident < 0 ? NAN : (double)resident;
    }
    return 0;
}

/* Gives the fraction of pages that are resident; NaN if unknown. */
static int take_survey(const struct dataset *dataset, struct survey survey, double *fraction,
                       struct error *error)
{
    int result = dataset_each_file(dataset, survey.evict ? files_evicting_flag : 0, survey_file,
                                   &survey, error);
    *fraction = survey.pages ? survey.resident / (double)survey.pages : NAN;
    return result;
}

int page_cache_prepare(const struct dataset *dataset, enum cache_mode mode,
                       const struct cancel_token *cancel, double *fraction, struct error *error)
{
    if (!mode)
        return 0;
    struct survey survey = {.cancel = cancel, .evict = mode == CACHE_COLD};
    if (mode == CACHE_WARM) {
        struct survey load = {.cancel = cancel,
                              .preload_block = xmalloc(PRELOAD_BLOCK),
                              .in_small_pages = dataset->in_small_pages};
        int result = take_survey(dataset, load, fraction, error);
        free(load.preload_block);
        /* Loading the last file may have pushed out the first. */
        return !result && *fraction < 1 ? take_survey(dataset, survey, fraction, error) : result;
    }
    /* Pages that a command has written stay until they are on the disk. */
    if (dataset->tree)
        files_sync_file_system(dataset->tree);
    /* Pages that read-ahead still has in flight survive an eviction. */
    for (int tries = 1;; tries++) {
        if (take_survey(dataset, survey, fraction, error))
            return -1;
        if (!survey.evict || !(*fraction > 0) || tries == EVICTION_TRIES)
            return 0;
    }
}

void page_cache_drop(const struct dataset *dataset, const struct cancel_token *cancel)
{
    double fraction;
    struct error ignored; /* the next use of the files reports it */
    page_cache_prepare(dataset, CACHE_COLD, cancel, &fraction, &ignored);
}

enum cache_verdict page_cache_judge(enum cache_mode mode, struct cache_evidence evidence)
{
    if (evidence.file_bytes == 0)
        return CACHE_UNKNOWN;
    double from_storage = evidence.storage_bytes / evidence.file_bytes;
    if (mode == CACHE_WARM) {
        if (evidence.resident_fraction < 1 - TOLERANCE || from_storage > TOLERANCE)
            return CACHE_MISSED;
        bool blind = isnan(evidence.resident_fraction) && (isnan(from_storage) || evidence.remote);
        return blind ? CACHE_UNKNOWN : CACHE_ACHIEVED;
    }
    /* A direct read may leave cached pages where they are. */
    bool wants_no_pages = mode == CACHE_COLD || evidence.writes;
    if (evidence.in_memory || (wants_no_pages && evidence.resident_fraction > TOLERANCE))
        return CACHE_MISSED;
    if (evidence.remote || isnan(from_storage))
        return CACHE_UNKNOWN;
    return from_storage >= 1 - TOLERANCE ? CACHE_ACHIEVED : CACHE_MISSED;
}
