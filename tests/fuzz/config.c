/* The configuration file, and the same bytes as a token file. */
#include "cmd/options.h"
#include "fuzz.h"
#include "protocol/tokens.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = {0};
    char *arguments[] = {"benchd", "--config", (char *)fuzz_file(data, size)};
    json_t *options = options_load(COUNT_OF(arguments), arguments, &error);
    REQUIRE(options || *error.detail);
    json_decref(options);
    tokens_destroy(tokens_load(arguments[2], &error));
    return 0;
}
