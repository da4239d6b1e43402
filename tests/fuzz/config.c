/* The configuration file, and the same bytes as a token file. */
#include "cmd/program.h"
#include "fuzz.h"
#include "protocol/tokens.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = {0};
    char *arguments[] = {"benchd", "--config", (char *)fuzz_file(data, size)};
    struct arena arena = {0};
    struct options options;
    struct tokens tokens;
    REQUIRE(
        !options_load(&arena, PROGRAM_BENCHD, COUNT_OF(arguments), arguments, &options, &error) ||
        *error.detail);
    tokens_load(&arena, arguments[2], &tokens, &error);
    arena_fini(&arena);
    return 0;
}
