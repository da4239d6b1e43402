/* The machines that have run jobs, or may. */
#pragma once

#include "store/page.h"

extern const struct page_source machines_source;

/* `machine` has id, name, platforms and description. A known id keeps its history. */
void machines_register(struct db *db, json_t *machine);
/* By id or by name. */
json_t *machines_find(struct db *db, const char *id);
