/* fio's jobs as all of its outputs describe them. fio_json.c, fio_normal.c and fio_terse.c read
 * them, and fio.c makes runs of them. */
#pragma once

#include "imports/reading.h"

#define FIO_TOTALS_NOTE "the reports before the last are running totals, and are left out"

/* In the order in which a run's name has them. Those from FIO_PLACE on are not in the name. */
enum fio_option {
    FIO_RW,
    FIO_BS,
    FIO_BSRANGE,
    FIO_BSSPLIT,
    FIO_SIZE,
    FIO_IODEPTH,
    FIO_NUMJOBS,
    FIO_IOENGINE,
    FIO_DIRECT,
    FIO_BUFFERED,
    FIO_RWMIXREAD,
    FIO_RWMIXWRITE,
    FIO_SYNC,
    FIO_FSYNC,
    FIO_FDATASYNC,
    FIO_END_FSYNC,
    FIO_PLACE,
    FIO_BLOCKSIZE_RANGE,
    FIO_OPTION_COUNT,
};
/* The name of each, and another that may stand for it. */
extern const char *const fio_option_names[FIO_OPTION_COUNT][2];

enum fio_direction { FIO_READ, FIO_WRITE, FIO_TRIM, FIO_MIXED, FIO_DIRECTION_COUNT };
extern const char *const fio_direction_names[FIO_DIRECTION_COUNT + 1];

enum { FIO_PERCENTILE_COUNT = 5 };
extern const double fio_percentiles[FIO_PERCENTILE_COUNT];

/* In nanoseconds. */
struct fio_latency {
    double min;
    double max;
    double mean;
    double percentiles[FIO_PERCENTILE_COUNT];
};

/* What a job did in one direction. A figure that the output lacks is NaN. */
struct fio_io {
    bool is_used;
    double bytes;
    double bytes_per_second;
    double operations;
    double iops;
    double runtime_ms;
    struct fio_latency latency; /* of completion; or of the whole operation under lat_percentiles */
};

struct fio_job {
    const char *name;
    const char *host; /* optional */
    double port;
    double group;
    double error;
    const char *options[FIO_OPTION_COUNT]; /* NULL where it is not known */
    struct fio_io io[FIO_DIRECTION_COUNT];
    struct fio_latency sync;
    const char *warning; /* optional */
};
DEFINE_LIST(fio_jobs, struct fio_job);

/* Its figures are NaN. It moves when the next is added. Fails with NULL when there are too many. */
struct fio_job *fio_add_job(struct reading *reading, struct arena *arena, struct fio_jobs *jobs,
                            const char *name);
struct fio_latency fio_no_latency(void);
/* Does nothing for a percentile that runs do not have. */
void fio_set_percentile(struct fio_latency *latency, double percent, double nanoseconds);
/* Text has rounded figures. This gives `worked_out` if it agrees with one, to within its `step`. */
double fio_refine(double printed, double step, double worked_out);
/* NULL, or why a direction that was used cannot become a run. */
const char *fio_find_flaw(const struct fio_io *io);
/* --status-interval prints running totals. This says whether `later` can be those of `earlier`. */
bool fio_job_continues(const struct fio_job *earlier, const struct fio_job *later);
bool fio_job_is_total(const struct fio_job *job);
bool fio_job_moved_data(const struct fio_job *job);
bool fio_is_complaint(const char *line);

/* The jobs of one start of fio. `messages` are its other lines, in the reading's arena. */
int fio_add_runs(struct reading *reading, struct fio_jobs jobs, struct strings messages);

/* A terminal's log shows the command, which has options that fio's text leaves out. This gives its
 * words, or none if the line is something else. It takes continuation lines from `rest`. */
struct strings fio_command_read(struct arena *arena, const char *line, char **rest, size_t *number);
/* Gives the job the command's options for it. False if the command does not define the job. */
bool fio_command_apply(struct strings command, struct fio_job *job);
