/* Puts a case's files into the page cache or takes them out, without privileges, and judges
 * afterwards whether that worked. */
#pragma once

#include "testfiles/dataset.h"

/* Gives the fraction of pages resident afterwards; NaN if unknown. */
int page_cache_prepare(const struct dataset *dataset, enum cache_mode mode,
                       const struct cancel_token *cancel, double *resident_fraction,
                       struct error *error);

/* How a file's pages are laid out in the cache depends on who read them, and changes the speed of
 * later reads by half. Dropping them leaves the next preload to lay them out, always alike. */
void page_cache_drop(const struct dataset *dataset, const struct cancel_token *cancel);

/* Of one sample. NaN where unknown. */
struct cache_evidence {
    double resident_fraction;
    double storage_bytes; /* read or written, per iteration */
    double file_bytes;
    bool remote;
    bool in_memory;
};

/* Ordered so that the verdict on a run is the least of those on its samples. */
enum cache_verdict { CACHE_MISSED, CACHE_UNKNOWN, CACHE_ACHIEVED };

enum cache_verdict page_cache_judge(enum cache_mode mode, struct cache_evidence evidence);
