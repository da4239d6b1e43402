/* All that benchd needs of the operating system. posix/ implements what POSIX can do. The rest
 * comes from linux/, or from posix/basic/ with either macos/ or posix/generic/. windows/ stands
 * in for all of those, and supplies the POSIX calls on files that the other folders make. absent/
 * refuses what only Linux has. The files beside this one are portable. Unless a comment says
 * otherwise, a function that returns int gives 0, or -1 with errno set. */
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>

/* Cancelling: tells blocking work on another thread to give up, and wakes it if it is waiting. */

struct cancel_token {
    atomic_bool requested;
    int fd; /* readable once requested; -1 on Windows, which has the event instead */
    int write_fd;
    void *event;
    int64_t deadline_ns; /* on the steady clock; belongs to the working thread */
};

int cancel_init(struct cancel_token *cancel);
void cancel_fini(struct cancel_token *cancel);
void cancel_reset(struct cancel_token *cancel);
void cancel_request(struct cancel_token *cancel);
bool cancel_requested(const struct cancel_token *cancel);
/* Requested, or past the deadline; errno is then ECANCELED. NULL is never due. */
bool cancel_due(const struct cancel_token *cancel);
/* Sleeps until either is requested, or the time is up. `other` is optional. */
void cancel_await(const struct cancel_token *one, const struct cancel_token *other,
                  int milliseconds);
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

/* Paths. Their parts are separated by slashes on every system. */

/* That of "/", "C:/" or "//server/share/" at its start; 0 for a relative path. */
size_t path_root_length(const char *path);
/* Makes a path as a user typed it absolute, from `directory`. It expands ~/ and, on Windows, a
 * variable such as %ProgramData%. */
const char *path_resolve(struct arena *arena, const char *directory, const char *path);
/* Where this user's programs keep their state, or NULL. */
const char *path_of_user_state(struct arena *arena);

/* Files and directories. */

/* The most that one call moves: 2 GiB less a page. Linux stops there, and macOS refuses more. */
#define LARGEST_CALL INT64_C(2147479552)

/* The flag of open() for a descriptor that has several calls in progress at once. Windows would
 * otherwise take them in turn. */
extern const int files_shared_flag;

/* The whole of a small file (1 MiB at most), or NULL. Takes the path as a format. */
char *files_dup_content(const char *path_format, ...) PRINTF_LIKE(1, 2);
/* The same for a file that may contain zero bytes, and for one of up to `max_bytes`. */
int files_read(const char *path, int64_t max_bytes, struct text *content);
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

struct tree_entry {
    int directory_fd;
    const char *name;
    bool is_file;
    int64_t size;
    int64_t space; /* on the disk; the links of one file share it */
};
typedef int tree_visitor(const struct tree_entry *entry, void *context);
/* Visits all in and below `path` without following links, until a visit fails. It fails with ELOOP
 * for folders that are nested more than 200 deep. */
int files_walk_tree(const char *path, tree_visitor *visit, void *context);
/* The space that a tree takes, or INT64_MAX when it cannot all be seen. */
int64_t files_tree_bytes(const char *path);
/* Writes all that waits to be written to the file system of that path. */
void files_sync_file_system(const char *path);

/* A connected pair of local sockets that no other program inherits. */
int socket_pair(int ends[2]);
/* macOS may discard a socket that is closed while it travels to another process. */
extern const bool sockets_need_receipt;
/* Closes every descriptor from this one on. */
void files_close_from(int fd);

/* Closes *fd unless it is negative, and sets it to -1. Keeps errno. */
void files_close(int *fd);
/* Lifts the soft limit on descriptors to the hard one, and returns it. */
int64_t files_raise_descriptor_limit(void);

/* Locks. Each belongs to a descriptor, so closing that, or dying, releases it. Trying to take one
 * that is held fails with EWOULDBLOCK. */

/* Opens or creates a file that every user may lock. Returns its descriptor, or -1. */
int files_open_public_lock(const char *path);
int files_try_lock(int fd, bool exclusive);
int files_await_lock(int fd, bool exclusive);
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

/* Waits until the file's data is on the drive itself, past the drive's own cache. */
int files_sync(int fd, bool data_only);

/* Comes before that, for what was written through a mapping. */
int files_flush_mapping(void *start, int64_t length);

struct disk_space {
    int64_t total; /* 0 when the file system does not say */
    int64_t available;
};

int disk_measure_space(int fd, struct disk_space *space);
/* Makes a call that, unlike stat(), is never answered from the kernel's cache. */
void disk_ask_for_sign_of_life(const char *path);

/* The page cache. A length of 0 reaches to the end of the file, except when counting. */

/* The flag of open() that bypasses the cache. */
extern const int files_direct_flag;
/* Must follow such an open(), since some systems have no flag for it. */
int files_bypass_cache(int fd);
/* What direct I/O on this file needs of addresses, offsets and lengths. It is 0 where the file
 * system says that it has no direct I/O, although it may accept the flag. */
int64_t disk_direct_alignment(int fd);
/* How many pages of the range are cached, or -1 when the system will not say. */
int64_t files_count_cached_pages(int fd, int64_t offset, int64_t length);
/* Where this flag of open() is not 0, opening with it is the only way to drop a file's pages. That
 * drops them all, and works only while the file is not open otherwise. */
extern const int files_evicting_flag;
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

/* Copies that the kernel makes by itself. */

enum kernel_copy { KERNEL_COPY_DATA, KERNEL_COPY_OR_SHARE };

/* Why the system has none, or NULL. */
const char *files_copy_obstacle(void);
/* From and to the files' positions. Returns how much it copied, which may be less, or -1. */
int64_t files_copy_part(enum kernel_copy call, int from, int to, int64_t length);
/* 1 when the file starts with blocks that another file has too, 0 when not, and -1 when the file
 * system does not say. */
int files_shares_blocks(int fd);

/* Asynchronous I/O, on a queue that belongs to one thread and lasts as long as the process. It is
 * Linux AIO, or a completion port of Windows. Its files are opened with files_shared_flag. */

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

/* Fails where the system has none, with ENOSYS. */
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

/* A file of authorities for libcurl, where the system's own check cannot be relied on; else NULL.
 */
const char *tls_substitute_authorities(void);
/* Writes 32 bytes. */
void digest_sha256(const void *bytes, size_t length, unsigned char *digest);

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
    void *handle; /* these two are for Windows */
    void *job;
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

/* Whether a child dies with this process only if it calls self_become_expendable(). */
extern const bool process_needs_launcher;
/* False for a NAME=VALUE that would change a measurement, or what Slurm's commands answer. */
bool process_inherits(const char *variable);
/* `variables` are NAME=VALUE, and are added to those that it inherits. */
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
    const char *state;
};

/* To a copy's standard streams. Writing to its input blocks. */
struct channel {
    int input;
    int output;
};

/* Call it before any thread starts. Windows cannot fork, so there each copy is a new start of this
 * program, which rebuilds `context` from `state`. That is one line, and outlives the server. */
int fork_server_start(struct fork_server *server, void (*serve)(void *context), void *context,
                      const char *state);
/* In such a new start it gives that line, and otherwise NULL. */
const char *fork_server_inherited_state(struct arena *arena);
/* Starts a copy that runs `serve`. Its output may begin with an empty line. Fails with EPIPE when
 * the server has died. */
int fork_server_connect(const struct fork_server *server, struct channel *channel);
void fork_server_stop(struct fork_server *server);
/* Waits as process_await() does. Returns how many bytes it read, or -1 at their end. */
int64_t channel_receive(const struct channel *channel, void *bytes, size_t size,
                        const struct cancel_token *cancel, int milliseconds);
void channel_close(struct channel *channel);

/* The program's path, or the empty string when it is not on PATH. A full path stays. */
const char *command_locate(struct arena *arena, const char *program);
/* Runs a short command, found on PATH, to its end, and adds what it printed to `output`. `input`
 * and `cancel` are optional. A failure has the command's complaint. */
int command_capture(struct text *output, struct strings arguments, const char *input,
                    int64_t timeout_ns, const struct cancel_token *cancel, struct error *error);
/* The same, but it returns the text, or NULL. */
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
    bool only_times; /* the system does not count the other four */
};

struct io_usage {
    int64_t read_calls;
    int64_t write_calls;
    int64_t storage_read_bytes;
    int64_t storage_write_bytes;
    bool storage_unknown; /* the system would not say */
    bool calls_unknown;
};

/* Starting subtracts the kernel's counters from a sum, and stopping adds them. */
enum usage_sign { USAGE_START = -1, USAGE_STOP = 1 };

/* Which of these the system does not count, as a sentence, or NULL. */
const char *usage_obstacle(void);
/* CPU time grows by whole steps of this length. It is 0 where that time is exact. */
extern const int64_t cpu_time_step_ns;

/* What a terminal or a service manager asks of a daemon. */
enum self_request { SELF_STOP, SELF_RELOAD };

/* Keeps those for self_await_request(). Call it before any thread starts. */
void self_hold_requests(void);
enum self_request self_await_request(void);
/* From any thread. */
void self_request_stop(void);

/* Makes sure of the standard streams, and turns the signals for failed writes into errors. */
void self_set_up_daemon(void);
struct rusage;
void cpu_usage_add(struct cpu_usage *sum, const struct rusage *usage, enum usage_sign sign);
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
    const char *os;          /* linux, windows or macos, or else what the system calls itself */
    const char *sync_method; /* the call behind files_sync() */
    const char *cpu;
    const char *architecture;
    int64_t cores;
    double cpu_quota; /* in processors; NaN without one */
    int64_t memory_bytes;
    const char *kernel;
    const char *governor;
    const char *transparent_huge_pages;
    const char *antivirus; /* on Windows: the drivers of that kind that are running, or "none" */
    const char *emulator;  /* what stands in for the system, such as Wine */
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

/* Where programs read how many processors there are, and the like. Separated by spaces. */
extern const char machine_processor_paths[];
/* As in a struct machine_info. */
const char *machine_system(void);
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
/* Why that has zeros for some figures here, or NULL. */
const char *activity_obstacle(void);
/* Whether its first two are real all the same. */
extern const bool activity_has_cpu;
