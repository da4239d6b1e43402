/* All that benchd needs of the operating system. posix/ implements what POSIX can do and linux/ the
 * rest; the files beside this one are portable. Unless a comment says otherwise, a function that
 * returns int gives 0, or -1 with errno set. */
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>

/* Cancelling: tells blocking work on another thread to give up, and wakes it if it is waiting. */

struct cancel_token {
    atomic_bool requested;
    int fd; /* readable once requested */
    int write_fd;
    int64_t deadline_ns; /* on the steady clock; belongs to the working thread */
};

int cancel_init(struct cancel_token *cancel);
void cancel_fini(struct cancel_token *cancel);
void cancel_reset(struct cancel_token *cancel);
void cancel_request(struct cancel_token *cancel);
bool cancel_requested(const struct cancel_token *cancel);
/* Requested, or past the deadline; errno is then ECANCELED. NULL is never due. */
bool cancel_due(const struct cancel_token *cancel);
/* Sleeps unless cancelled meanwhile; returns cancel_due(). */
bool cancel_sleep(const struct cancel_token *cancel, int milliseconds);

/* A ticker is a thread that repeats one step: when the step asks for it, and when it is woken. */

#define TICKER_WHEN_WOKEN INT64_MAX

/* Returns the nanoseconds until the next step. A long step watches `stop`. */
typedef int64_t ticker_step(void *context, const struct cancel_token *stop);

/* A zeroed ticker may be woken and stopped, to no effect. */
struct ticker {
    ticker_step *step;
    void *context;
    struct cancel_token stop;
    struct cancel_token wake;
    pthread_t thread;
    atomic_bool ready;
    bool running;
};

/* The first step runs at once. */
int ticker_start(struct ticker *ticker, ticker_step *step, void *context, struct error *error);
/* From any thread, until ticker_fini(). A step in progress is followed by another. */
void ticker_wake(struct ticker *ticker);
/* Waits for the step in progress. */
void ticker_stop(struct ticker *ticker);
void ticker_fini(struct ticker *ticker);

/* Files and directories. */

/* The whole of a small file (1 MiB at most), or NULL. Takes the path as a format. */
char *files_dup_content(const char *path_format, ...) PRINTF_LIKE(1, 2);
/* The same for a file that may contain zero bytes. */
int files_read_small(const char *path, struct text *content);
int files_write_all(int fd, const void *bytes, size_t length);
/* Readers see the old content or the new, even after a power cut. */
int files_replace(const char *path, const char *content);
/* The same, for a file that only its owner may read. */
int files_replace_private(const char *path, const char *content);
/* A file without a name, which is deleted when it is closed. Returns its descriptor, or -1. */
int files_open_temporary(const char *directory);
/* When the file's content or attributes last changed, or 0. */
int64_t files_change_time_ns(const char *path);
int files_make_directories(const char *path);
int files_sync_directory(int parent_fd, const char *name);
/* Neither follows a symbolic link. */
int files_empty_directory(int parent_fd, const char *name);
int files_remove_tree(int parent_fd, const char *name);
/* Calls `visit` for each entry but the dots, until one returns non-zero, and returns that. */
int files_each_entry(int parent_fd, const char *name,
                     int (*visit)(int directory_fd, const char *entry, void *context),
                     void *context);
/* Closes *fd unless it is negative, and sets it to -1. Keeps errno. */
void files_close(int *fd);
/* Lifts the soft limit on descriptors to the hard one, and returns it. */
int64_t files_raise_descriptor_limit(void);

/* Locks. Each belongs to a descriptor, so closing that, or dying, releases it. Trying to take one
 * that is held fails with EWOULDBLOCK. */

/* Opens or creates a file that every user may lock. Returns its descriptor, or -1. */
int files_open_public_lock(const char *path);
int files_try_lock(int fd, bool exclusive);
/* Waits for the lock, but gives up with ECANCELED when the optional `cancel` is due. */
int files_lock(int fd, bool exclusive, const struct cancel_token *cancel);
/* Each byte of a file is a lock too, also beyond its end. */
int files_try_lock_byte(int fd, int64_t byte, bool exclusive);
void files_unlock_byte(int fd, int64_t byte);
/* Whether another descriptor holds it. True when that cannot be found out. */
bool files_byte_is_locked(int fd, int64_t byte);

/* The host lock keeps the benchd processes of one host out of each other's way, whoever runs them.
 * It is a few lock files beside `path`. */

/* In memory, so that locking touches no disk, and shared even with a service's private /tmp. */
extern const char host_lock_default_path[];
/* For a whole job. Returns the descriptor, or -1. */
int host_lock_for_job(const char *path, bool exclusive, const struct cancel_token *cancel);
/* The machines of a group may share a host. The first to get its lock says so for the others, until
 * it closes the descriptor that it gets here. */
int host_lock_share_with_group(const char *path, const char *group_id);
bool host_lock_is_held_by_group(const char *path, const char *group_id);
/* Keeps exclusive jobs from starting, without waiting. False while one runs or is about to. Close
 * *fd afterwards. */
bool host_lock_between_jobs(const char *path, int *fd);
/* For one sample of an exclusive job: nobody syncs or checkpoints a database meanwhile. */
int host_lock_for_sample(const char *path, const struct cancel_token *cancel);
/* Asks to use the disk, without waiting. False while a sample is taken. Close *fd afterwards. */
bool host_lock_for_disk_work(const char *path, int *fd);
/* The same for start-up, waiting for the sample to end. Returns the descriptor, or -1. */
int host_lock_await_disk_work(const char *path, struct error *error);

/* The page cache. A length of 0 reaches to the end of the file, except when counting. */

/* The flag of open() that bypasses the cache. */
extern const int files_direct_flag;
/* What direct I/O on this file needs of addresses, offsets and lengths. It is 0 where the file
 * system says that it has no direct I/O, although it may accept the flag. */
int64_t disk_direct_alignment(int fd);
/* How many pages of the range are cached, or -1 when the system will not say. */
int64_t files_count_cached_pages(int fd, int64_t offset, int64_t length);
/* Pages that are dirty or mapped stay. */
void files_drop_cached_pages(int fd, int64_t offset, int64_t length);
/* Sequential access gets more read-ahead than usual, and random access none. */
enum read_order { READS_SEQUENTIAL, READS_RANDOM };
void files_expect_reads(int fd, enum read_order order);
/* Does nothing on a file system that cannot reserve space. */
void files_reserve_space(int fd, int64_t size);
void files_start_writeback(int fd, int64_t offset, int64_t length);
/* Fails only on a write error, which a later fsync would not report again. */
int files_await_writeback(int fd, int64_t offset, int64_t length);

/* Asynchronous I/O, on a queue that belongs to one thread and lasts as long as the process. */

enum call_kind { CALL_READ, CALL_WRITE, CALL_FSYNC, CALL_FDATASYNC };

struct aio_call {
    enum call_kind kind;
    int fd;
    char *data; /* these three are zero for a sync */
    int64_t length;
    int64_t offset;
    int64_t tag;
};

struct aio_end {
    int64_t tag;
    int64_t result; /* a count, or a negative errno */
};

/* Fails where the system has none. */
int aio_check(void);
/* For so many calls in progress. NULL with errno set on failure. */
struct aio_queue *aio_queue_create(int64_t depth);
void aio_queue_add(struct aio_queue *queue, struct aio_call call);
/* Sends what was added. Returns 0, or a negative errno. */
int64_t aio_queue_send(struct aio_queue *queue);
/* The same, and then it waits up to `wait_ns` for a call to end; INT64_MAX is for ever. Returns
 * how many have ended, or a negative errno. */
int64_t aio_queue_finish(struct aio_queue *queue, int64_t wait_ns, struct aio_end *ends);

/* Block devices. */

struct block_device {
    int fd;
    const char *path; /* without symbolic links */
    int64_t size;
    int64_t block_size;
};

bool device_is_block(const char *path);
/* Opens it for reading. A `claim` fails with EBUSY when the device is mounted, is part of a volume
 * or is claimed already, and prevents all that until it is closed. */
int device_open(struct arena *arena, const char *path, bool claim, struct block_device *device);
/* These two give words that follow the device's name, or NULL when they find nothing. The first
 * looks for signatures and partition tables, and the second for users that make no claim. */
const char *device_find_content(struct arena *arena, const struct block_device *device);
const char *device_find_user(struct arena *arena, const struct block_device *device);
/* The time that requests have spent at this drive since boot, all added up, or -1. */
int64_t drive_queued_ns(const char *name);

/* Sockets. */

/* A non-blocking TCP socket, or -1. Its connections end when data goes unanswered for so long. */
int socket_open_tcp(int family, int unanswered_ms);
/* Whether the other side has stopped sending. Does not wait. */
bool socket_peer_has_closed(int fd);
/* Tells the service manager a state of sd_notify(3), such as "READY=1", if there is one. */
void supervisor_tell(const char *state);

/* Child processes. Each has a session of its own, and pipes to its three standard streams. */

struct process {
    int pid;
    int input; /* all three are non-blocking, and -1 once closed */
    int output;
    int errors;
};

struct process_exit {
    int code;        /* 0 after a signal */
    int signal;      /* the one that ended it, or 0 */
    bool killed;     /* by force, as when memory runs out */
    bool terminated; /* by a request to stop, as from a service manager */
    bool stuck;      /* it has not ended even by force, as on a hung mount */
    int64_t cpu_ns;
    int64_t user_cpu_ns;
    int64_t read_bytes; /* from block devices */
    int64_t write_bytes;
};

/* `variables` are NAME=VALUE. They are added to our own environment, from which we leave out those
 * that would change a measurement, or what Slurm's commands answer, unasked. */
int process_start(struct process *process, struct strings command, struct strings variables,
                  const char *directory);
/* Sleeps until the process prints something, or can take input if we are `sending`, or the optional
 * `cancel` is requested, or the time is up. */
void process_await(const struct process *process, bool sending, const struct cancel_token *cancel,
                   int milliseconds);
/* Returns how many bytes were taken, without waiting. A process that closed its input takes all. */
size_t process_send(struct process *process, const void *bytes, size_t length);
/* Returns how many bytes were read from the process's `output` or `errors`, without waiting.
 * Closes the stream at its end. */
size_t process_receive(int *stream, void *bytes, size_t size);
bool process_has_exited(const struct process *process);
/* Resident memory that no file backs. */
int64_t process_private_bytes(const struct process *process);
/* Kills whatever is left of the process and its descendants, and waits up to ten seconds. */
struct process_exit process_finish(struct process *process);

/* A fork server makes copies of this process as it was at start-up, each in a millisecond. They
 * have none of its threads and descriptors. A zeroed server may be stopped. */
struct fork_server {
    int pid;
    int fd;
};

/* Call it before any thread starts. */
int fork_server_start(struct fork_server *server, void (*serve)(void *context), void *context);
/* Starts a copy that runs `serve`, and returns a socket to its standard streams. Fails with EPIPE
 * when the server has died. */
int fork_server_connect(const struct fork_server *server);
void fork_server_stop(struct fork_server *server);

/* The program's path, or the empty string when it is not on PATH. */
const char *command_locate(struct arena *arena, const char *program);
/* Runs a short command, found on PATH, to its end. `input` and `cancel` are optional. Returns what
 * it printed, or NULL with its complaint in `error`. */
char *command_output(struct arena *arena, struct strings arguments, const char *input,
                     int64_t timeout_ns, const struct cancel_token *cancel, struct error *error);

/* This process, all threads together. */

struct cpu_usage {
    int64_t user_ns;
    int64_t system_ns;
    int64_t minor_faults;
    int64_t major_faults;
    int64_t voluntary_switches;
    int64_t involuntary_switches;
};

struct io_usage {
    int64_t read_calls;
    int64_t write_calls;
    int64_t storage_read_bytes;
    int64_t storage_write_bytes;
    bool unknown; /* the system would not say */
};

/* Starting subtracts the kernel's counters from a sum, and stopping adds them. */
enum usage_sign { USAGE_START = -1, USAGE_STOP = 1 };

/* Makes sure of the standard streams, and turns the signals for failed writes into errors. */
void self_set_up_daemon(void);
void self_add_cpu_usage(struct cpu_usage *sum, enum usage_sign sign);
/* Calls of this function are not counted. */
void self_add_io_usage(struct io_usage *sum, enum usage_sign sign);
int64_t self_peak_resident_bytes(void);
/* Lowers the peak to the bytes that are resident now, and returns them. */
int64_t self_reset_peak_resident(void);
/* Makes this process die with its parent, and be the first to be killed when memory runs out. Both
 * survive exec. Fails when `parent` is gone already. */
int self_become_expendable(int parent);
/* Asks that this thread's sleeps end on time, at the cost of more wake-ups. */
void self_use_exact_timers(void);
/* Until this time on the steady clock. */
void self_sleep_until(int64_t time_ns);
/* Returns the version of the C library and sets its name, or returns NULL. */
const char *self_libc_version(const char **name);

/* Memory. */

/* How much this process and its children may have, by the machine and by their cgroups. */
struct memory {
    int64_t total;
    int64_t available; /* now, counting page cache as free */
    bool limited_by_cgroup;
};

/* `root` is put before the paths of the system's files: "" for the real ones. */
struct memory memory_measure(const char *root);
/* How often the kernel has killed a process for memory since boot. */
int64_t memory_count_kills(void);
/* Hands freed memory back to the system, which malloc does by itself only at the heap's end. */
void memory_return_unused(void);
/* Makes threads share so many heaps, or each would keep the most that it ever needed. */
void memory_limit_heaps(int count);
/* Fixes the sizes from which malloc maps a block and shrinks the heap. Left alone, it moves both
 * with the history of the process. */
void memory_fix_thresholds(int map_from, int trim_from);
/* That of x86-64, and of arm64 with pages of 4 KiB. */
#define USUAL_HUGE_PAGE (INT64_C(2) << 20)
/* The size of a transparent huge page on this machine. */
int64_t memory_huge_page_size(void);
/* Why huge pages are not given on request, or NULL. */
const char *memory_huge_pages_obstacle(void);
/* Asks for huge pages in a mapping, or for none. */
int memory_advise_huge_pages(void *start, int64_t length, bool wanted);
/* For the whole process. */
void memory_forbid_huge_pages(void);

/* The machine. A text is printable, and NULL when unknown. */

struct machine_info {
    const char *cpu;
    const char *architecture;
    int64_t cores;
    double cpu_quota; /* in processors; NaN without one */
    int64_t memory_bytes;
    const char *kernel;
    const char *governor;
    const char *transparent_huge_pages;
};

/* A block device with no other beneath it. */
struct drive {
    const char *name;
    const char *model;
    const char *firmware;
    const char *scheduler;
    const char *write_cache;
    bool uses_memory; /* a RAM disk, or a loop device that goes through the page cache */
};
DEFINE_LIST(drives, struct drive);

/* What lies under a directory, or under a block device. */
struct disk_info {
    const char *mount;
    const char *file_system;
    const char *device;
    const char *mount_options;
    struct drives drives; /* through partitions, volumes, RAID and btrfs; empty if unknown */
    const char *model;    /* these four join the distinct values of those */
    const char *firmware;
    const char *scheduler;
    const char *write_cache;
    double device_bytes; /* of a block device; otherwise NaN */
    bool remote; /* the data is served from elsewhere, where it may be cached out of our sight */
    bool in_memory;
    const char *own_cache; /* names what it uses in place of the page cache, or NULL */
    bool hides_cache_hits; /* the count of bytes read from storage cannot tell hits from misses */
};

/* What the whole machine has done since boot. */
struct activity {
    int64_t cpu_ns;      /* in programs and the kernel's threads; counted in ticks of 10 ms */
    int64_t user_cpu_ns; /* the part of that outside the kernel */
    int64_t steal_ns;    /* that a hypervisor gave to others */
    int64_t read_bytes;  /* from block devices */
    int64_t write_bytes;
};

/* What this process's cgroups allow it of the processors' time. */
struct cpu_quota {
    double processors;         /* NaN without a quota */
    int64_t throttled_periods; /* in which a quota ran out, so far */
};

struct machine_info machine_describe(struct arena *arena);
/* These three take a `root` as memory_measure() does. */
const char *machine_name_processor(struct arena *arena, const char *root);
struct cpu_quota cpu_quota_measure(const char *root);
struct disk_info disk_describe_with_root(struct arena *arena, const char *root,
                                         const char *directory);
/* How many threads of this process can be busy at once, by its affinity and its CPU quota. */
int64_t machine_count_processors(void);
/* A text that changes with each boot, or NULL. It is not trimmed. */
char *machine_dup_boot_id(void);
struct disk_info disk_describe(struct arena *arena, const char *directory);
/* The mount that holds an absolute path, from its text alone, so that a hung mount can be named. */
const char *disk_find_mount(struct arena *arena, const char *path);
/* Leaves out the calling thread's own CPU time. */
struct activity activity_of_others(void);
