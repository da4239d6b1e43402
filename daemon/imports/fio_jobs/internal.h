/* The steps of a translation: text to sections, sections to jobs, and jobs to cases. */
#pragma once

#include "imports/fio_jobs/translate.h"

struct translation {
    struct arena *arena;
    struct strings *notes;
    struct error *error;
};

#define TRANSLATION_NOTE(translation, ...)                                                         \
    strings_add_note((translation)->arena, (translation)->notes, __VA_ARGS__)

struct given_option {
    const char *name;
    const char *value; /* NULL when it stands alone */
};

struct section {
    const char *name;
    DEFINE_LIST(given_options, struct given_option) options;
    bool starts_command; /* nothing before it has a bearing on it */
};
DEFINE_LIST(sections, struct section);

#define GLOBAL_SECTION "global"

/* job_file.c and command.c. Both change the text. */
bool job_file_recognise(const char *text);
int job_file_read(const struct translation *translation, char *text, struct sections *sections);
int command_read(const struct translation *translation, char *text, struct sections *sections);

enum { FOR_READS, FOR_WRITES, FOR_EACH_DIRECTION };

/* What fio would do for one section. A number that was not given is 0, or else fio's default. */
struct fio_work {
    const char *name;
    int64_t kb_base;
    bool reads;
    bool writes;
    bool random;
    int64_t read_percent;
    const char *engine;
    const char *strategy;
    int64_t depth;
    int64_t clones;
    int64_t block_size[FOR_EACH_DIRECTION];
    struct map block_mix[FOR_EACH_DIRECTION]; /* as `chunk_mix` has it */
    int64_t size;
    int64_t size_percent;
    int64_t file_size;
    int64_t io_size;
    int64_t files;
    int64_t offset_increment;
    int64_t loops;
    int64_t runtime_ns;
    int64_t ramp_ns;
    int64_t delay_ns;
    int64_t rate_bytes[FOR_EACH_DIRECTION];
    int64_t rate_iops[FOR_EACH_DIRECTION];
    int64_t fsync_every;
    int64_t fdatasync_every;
    const char *open_flag; /* as `sync_call` has it */
    const char *distribution;
    const char *filename;
    bool time_based;
    bool direct;
    bool invalidate;
    bool pre_read;
    bool overwrite;
    bool preallocate;
    bool end_fsync;
    bool fsync_on_close;
    bool no_random_map;
    bool files_in_turn;
    bool stonewall;
    bool read_only;
};

/* options.c */
struct fio_work fio_work_defaults(void);
int fio_work_apply(const struct translation *translation, struct fio_work *work,
                   const struct section *section);
/* The option that a command line means by this word, which may be the start of only one. */
const char *fio_option_complete(struct arena *arena, const char *word);
/* Whether it never takes the next word of a command line as its value. */
bool fio_option_is_switch(const char *name);

/* numbers.c. These return NULL, or what is wrong, worded to follow the option. */
const char *fio_parse_number(const char *text, int64_t kb_base, int64_t *number);
const char *fio_parse_time(const char *text, int64_t *nanoseconds);
const char *fio_parse_split(struct arena *arena, const char *text, int64_t kb_base,
                            struct map *mix);
const char *fio_parse_range(struct arena *arena, const char *text, int64_t kb_base,
                            struct map *mix);
