/* Documents are stored as zlib streams. One alone is too short to compress well, so each starts
 * from a dictionary of what most of them have in common. No stored document could be read with
 * another dictionary, so that file never changes. */
#include "base/assets.h"
#include "store/db.h"

#define ZLIB_CONST
#include <zlib.h>

#define DICTIONARY "schema/dictionary.txt"

enum { MEMORY_LEVEL = 6, PIECE = 8192 };

static void *allocate(void *context, uInt count, uInt size)
{
    return xmalloc((size_t)count * size);
}

void document_pack(struct text *out, const char *text, size_t length)
{
    const struct asset *dictionary = asset_find(DICTIONARY);
    z_stream stream = {
        .next_in = (const Bytef *)text, .avail_in = (uInt)length, .zalloc = allocate};
    /* Z_FILTERED passes over the short matches that digits make by chance. */
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS, MEMORY_LEVEL, Z_FILTERED);
    deflateSetDictionary(&stream, (const Bytef *)dictionary->data, (uInt)dictionary->length);
    for (int status = Z_OK; status == Z_OK;) {
        Bytef piece[PIECE];
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        status = deflate(&stream, Z_FINISH);
        text_append(out, piece, sizeof piece - stream.avail_out);
    }
    deflateEnd(&stream);
}

bool document_unpack(struct text *out, const void *packed, size_t length)
{
    const struct asset *dictionary = asset_find(DICTIONARY);
    z_stream stream = {.next_in = packed, .avail_in = (uInt)length, .zalloc = allocate};
    int status = inflateInit(&stream);
    while (status == Z_OK) {
        Bytef piece[PIECE];
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        status = inflate(&stream, Z_NO_FLUSH);
        text_append(out, piece, sizeof piece - stream.avail_out);
        if (status == Z_NEED_DICT)
            status = inflateSetDictionary(&stream, (const Bytef *)dictionary->data,
                                          (uInt)dictionary->length);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}
