/* Lists, newest first, a page at a time. The cursor is a position, not an offset, so rows that come
 * and go between pages are neither repeated nor skipped. */
#pragma once

#include "store/store.h"

struct param;

struct page_request {
    struct map filters; /* name to text; names that the source does not know are ignored */
    struct map meta;    /* key to text, of the job */
    int64_t cursor;     /* 0 for the first page */
    int64_t limit;
    int64_t max_bytes; /* optional: the page ends with the row that passes it */
};

/* The type of a `struct page` with such items, for writing it as JSON. */
const struct record_type *page_type_of(struct arena *arena, const struct record_type *item_type);

struct page_filter {
    const char *name;
    /* SQL with the parameter :NAME, or NULL when the source's `joint_condition` covers it. */
    const char *condition;
    /* Optional: a SELECT of the `seq` of at least the rows that can match. When it gives few, they
     * are looked up; when many, going through the rows in order soon fills a page. */
    const char *candidates;
};

struct page_source {
    const struct record_type *type;
    const char *select; /* with a column `seq`, and no WHERE */
    const char *seq;
    const char *job_seq;               /* NULL when there is no job to have meta */
    const struct page_filter *filters; /* ends with an empty entry */
    const char *const *states;         /* ends with NULL; "" is not a state */
    /* Optional: one condition for several filters. Those that were not given are NULL in it. */
    const char *joint_condition;
    /* With that: the table and index that find a page fastest, as they follow FROM. */
    const char *(*joint_index)(struct map filters);
    void (*complete)(struct db *db, void *record); /* optional: sets what no column gives */
};

struct page page_read(struct db *db, const struct page_source *source,
                      const struct page_request *request);
/* All the records that meet `condition`, which may end in an ORDER BY. */
struct records page_select(struct db *db, const struct page_source *source, const char *condition,
                           const struct param *params);
/* The first that meets a condition on :id. Without one, the transaction fails with "There is no
 * NOUN", and the result is NULL. */
void *page_find(struct db *db, const struct page_source *source, const char *condition,
                const char *noun, const char *id);
