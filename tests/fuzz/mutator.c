/* For the targets that read JSON. Changed bytes seldom get past the parser, so half of the time a
 * value is replaced or removed instead. */
#include "base/random.h"
#include "fuzz.h"

#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

#define ODD_VALUES                                                                                 \
    "[null, true, 0, -1, 1, 2, 0.5, 1e-300, 1e300, -1e300, 9223372036854775807,"                   \
    " -9223372036854775807, 253402300799999, \"\", \"x\", \"\\u001b\\n\\u00e9%s\", \"1\", "        \
    "\"done\","                                                                                    \
    " [], [null], [1, \"a\"], [[]], [{}], {}, {\"a\": null}, {\"\": {}}]"

/* Walks down from `value`, and stops at random. */
static void change(json_t *value, json_t *replacement, uint64_t *random)
{
    json_t *keys = json_array();
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        json_array_append_new(keys, json_string(json_object_iter_key(at)));
    size_t count = json_array_size(keys) + json_array_size(value);
    size_t index = count ? random_next(random) % count : 0;
    const char *key = json_string_value(json_array_get(keys, index));
    json_t *child = key ? json_object_get(value, key) : json_array_get(value, index);
    if (json_array_size(child) + json_object_size(child) && random_next(random) % 8)
        change(child, replacement, random);
    else if (random_next(random) % 6 == 0)
        key ? json_object_del(value, key) : json_array_remove(value, index);
    else
        key ? json_object_set(value, key, replacement) : json_array_set(value, index, replacement);
    json_decref(keys);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    uint64_t random = seed;
    size_t start = size && random_next(&random) % 2 ? random_next(&random) % size : 0;
    while (start && !(data[start - 1] == '\n' && data[start] == '{'))
        start--;
    json_error_t end;
    json_t *document = random_next(&random) % 2 ? json_loadb((char *)data + start, size - start,
                                                             JSON_DISABLE_EOF_CHECK, &end)
                                                : NULL;
    if (!document)
        return LLVMFuzzerMutate(data, size, most);

    json_t *odd = json_loads(ODD_VALUES, 0, NULL);
    change(document, json_array_get(odd, random_next(&random) % json_array_size(odd)), &random);
    struct text out = {0};
    text_append(&out, data, start);
    text_add_json(&out, document, JSON_COMPACT);
    text_append(&out, data + start + end.position, size - start - (size_t)end.position);
    size = out.length <= most ? out.length : size;
    if (out.length <= most)
        memcpy(data, out.data, size);
    text_fini(&out);
    json_decref(odd);
    json_decref(document);
    return size;
}
