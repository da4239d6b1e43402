/* What the fuzz targets share. */
#pragma once

#include "api/call.h"
#include "base/json.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* With a zero after it. */
char *fuzz_dup_text(const uint8_t *data, size_t size);
/* A path that has this content, until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size);
/* Over a store in memory's file system, which is new if `fresh`. */
const struct service *fuzz_service(bool fresh);
/* Takes `query` and `headers`. Goes through routing and the handler, and requires that the fault,
 * if any, is not the server's. Gives the reply if it is JSON, else NULL. */
json_t *fuzz_request(const char *method, const char *path, json_t *query, json_t *headers,
                     const char *body);
/* Asks for all that is stored, in every format. */
void fuzz_show_everything(void);
