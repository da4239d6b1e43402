/* An event loop: a file is read whole, compressed on libuv's pool, and written whole. */

#include "workloads/gzip/pooled.h"

static void compress_whole(struct pooled_pack *pack)
{
    pack->output_length = codec_compress(compress_codec(pack->work, pack->lane), pack->input.data,
                                         pack->input_length, pack->output.data);
}

static void on_compressed(struct pooled_pack *pack)
{
    pack_write(pack, pack_close);
}

static void on_read(struct pooled_pack *pack)
{
    pack_compute(pack, compress_whole, on_compressed);
}

static void on_open(struct pooled_pack *pack)
{
    pack->input = compress_allocate(pack->file->size);
    pack->output = compress_allocate(codec_bound(pack->file->size));
    pack_read(pack, pack->file->size, on_read);
}

static void start(struct work *work)
{
    pack_start(work, on_open);
}

const struct strategy gzip_async = {
    .workload = &gzip_workload, .plan = loop_plan, .start = start, .iterate = pack_iterate};
