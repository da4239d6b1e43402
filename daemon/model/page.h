/* One page of a list of records. */
#pragma once

#include "model/record.h"

/* Records of a type that the list does not name. LIST_AS(runs, records) gives a `struct runs`. */
DEFINE_LIST(records, void);
#define LIST_AS(list_type, ...)                                                                    \
    ({                                                                                             \
        struct records untyped = __VA_ARGS__;                                                      \
        (struct list_type){.items = untyped.items, .count = untyped.count};                        \
    })

struct page {
    struct records items;
    const char *next;    /* the cursor of the next page as text, or NULL on the last */
    int64_t next_cursor; /* the same as a number, or 0 */
};
