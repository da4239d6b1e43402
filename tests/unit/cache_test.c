#include "runner/measurement.h"
#include "unit.h"

static enum cache_verdict judge(enum cache_mode mode, double resident, double from_storage,
                                bool remote)
{
    return page_cache_judge(mode, (struct cache_evidence){.resident_fraction = resident,
                                                          .storage_bytes = from_storage * 1e6,
                                                          .file_bytes = 1e6,
                                                          .remote = remote});
}

TEST(cold_needs_both_an_empty_cache_and_reads_from_storage)
{
    assert_int_equal(judge(CACHE_COLD, 0, 1, false), CACHE_ACHIEVED);
    assert_int_equal(judge(CACHE_COLD, 0.5, 1, false), CACHE_MISSED);
    assert_int_equal(judge(CACHE_COLD, 0, 0.5, false), CACHE_MISSED);
}

TEST(warm_needs_both_a_full_cache_and_no_reads_from_storage)
{
    assert_int_equal(judge(CACHE_WARM, 1, 0, false), CACHE_ACHIEVED);
    assert_int_equal(judge(CACHE_WARM, 0.9, 0, false), CACHE_MISSED);
    assert_int_equal(judge(CACHE_WARM, 1, 0.1, false), CACHE_MISSED);
}

TEST(what_cannot_be_seen_is_unknown)
{
    assert_int_equal(judge(CACHE_COLD, 0, 1, true), CACHE_UNKNOWN);
    assert_int_equal(judge(CACHE_DIRECT, 1, NAN, false), CACHE_UNKNOWN);
    assert_int_equal(judge(CACHE_WARM, NAN, NAN, false), CACHE_UNKNOWN);
}
