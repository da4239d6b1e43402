/* benchd's own export, into a store, and out again in every form. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_dup_text(data, size);
    json_t *reply = fuzz_request("POST", "imports", json_object(), json_object(), text);
    if (reply) {
        fuzz_show_everything();
        fuzz_service(true);
    }
    json_decref(reply);
    free(text);
    return 0;
}
