/* As `async`, chunk by chunk: the next chunk is read only when the last has been written. */

#include "worker/protocol.h"
#include "workloads/gzip/pooled.h"

/* As in Node.js. */
#define OUTPUT_CHUNK (16 * KIB)

static z_stream *stream_of(const struct pooled_pack *pack)
{
    return compress_codec(pack->work, pack->lane)->zlib;
}

static int64_t chunk_size_for(const struct pooled_pack *pack)
{
    return smaller(smaller(pack->work->chunk_size, pack->file->size), GIB);
}

static bool read_all(const struct pooled_pack *pack)
{
    return pack->read_so_far == pack->file->size;
}

static void deflate_some(struct pooled_pack *pack)
{
    z_stream *stream = stream_of(pack);
    stream->next_out = (Bytef *)pack->output.data;
    stream->avail_out = OUTPUT_CHUNK;
    int status = deflate(stream, read_all(pack) ? Z_FINISH : Z_NO_FLUSH);
    if (status == Z_STREAM_ERROR)
        protocol_fail("failed", "the compressor failed");
    pack->output_length = OUTPUT_CHUNK - stream->avail_out;
    pack->more_output = status != Z_STREAM_END && stream->avail_out == 0;
}

static void on_read(struct pooled_pack *pack);
static void on_deflated(struct pooled_pack *pack);

static void on_written(struct pooled_pack *pack)
{
    if (pack->more_output)
        pack_compute(pack, deflate_some, on_deflated);
    else if (read_all(pack))
        pack_close(pack);
    else
        pack_read(pack, chunk_size_for(pack), on_read);
}

static void on_deflated(struct pooled_pack *pack)
{
    pack_write(pack, on_written);
}

static void on_read(struct pooled_pack *pack)
{
    stream_of(pack)->next_in = (Bytef *)pack->input.data;
    stream_of(pack)->avail_in = (uInt)pack->input_length;
    pack_compute(pack, deflate_some, on_deflated);
}

static void on_open(struct pooled_pack *pack)
{
    codec_begin_stream(compress_codec(pack->work, pack->lane));
    pack->input = compress_allocate(chunk_size_for(pack));
    pack->output = compress_allocate(OUTPUT_CHUNK);
    pack_read(pack, chunk_size_for(pack), on_read);
}

static void start(struct work *work)
{
    pack_start(work, on_open);
}

const struct strategy gzip_stream = {
    .workload = &gzip_workload, .plan = loop_plan, .start = start, .iterate = pack_iterate};
