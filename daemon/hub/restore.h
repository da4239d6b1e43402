/* Reads benchd's own export into the store, a record at a time, so that its size is no limit. */
#pragma once

#include "base/json.h"
#include "store/store.h"

bool restore_recognise(const char *bytes);
/* `bytes` end with a zero. All or nothing; gives what restoration_end() does. */
json_t *restore_export(struct store *store, const char *bytes, size_t length, struct error *error);
