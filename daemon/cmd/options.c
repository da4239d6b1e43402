/* Flags and the configuration file. One table serves both, so every flag is also a key. */

#include "base/clock.h"
#include "base/encoding.h"
#include "cmd/program.h"
#include "protocol/http_client.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <uv.h>

#define NOT_A_URL "is no address such as https://hub.example:8470"

enum { MAX_WORKERS = 256 };

enum kind {
    SWITCH,
    TEXT,
    COMMAND,
    PATH,
    COUNT,
    BYTES,
    DURATION,
    AGE,
    URL,
    TAGS,
    URLS,
    PATHS,
    SLURM,
    BRANCHES,
    PATTERNS,
    PERCENT,
    REPOSITORIES,
    FOLDERS
};

struct option {
    const char *name;
    bool hub_only;
    unsigned short offset;
    enum kind kind;
    const char *placeholder;
    const char *help;
    const char *fallback;
    const char *agent_help;  /* where that differs */
    const char *not_in_file; /* why a configuration file cannot have it */
};

#define AT(member) .offset = offsetof(struct options, member)

/* clang-format off */
static const struct option table[] = {
    {"config", AT(config), PATH, "FILE",
     "read flags from this file, as lines of KEY = VALUE",
     .not_in_file = "one configuration file cannot name another"},
    {"listen", AT(listen), TEXT, "HOST:PORT", "where to listen; port 0 picks a free one",
     .fallback = "127.0.0.1:8470", .hub_only = true},
    {"state-dir", AT(state_dir), PATH, "DIR",
     "where to keep benchd.db (default ~/.local/state/benchd)",
     .agent_help = "where to keep the machine's id and key (default ~/.local/state/benchd)"},
    {"workers", AT(workers), COUNT, "N",
     "how many non-exclusive jobs may run at once",
     .fallback = "2"},
    {"name", AT(name), TEXT, "MACHINE", "this machine's name (default: the host name)"},
    {"platform", AT(platforms), TAGS, "TAG",
     "a tag by which jobs can choose this machine; repeatable"},
    {"target", AT(targets), PATHS, "NAME=PATH",
     "a directory for test files, or a block device to read; repeatable"},
    {"erasable", AT(erasable), TAGS, "NAME",
     "let jobs overwrite this target's block device; repeatable"},
    {"corpus", AT(corpora), PATHS, "NAME=DIR",
     "a directory of files for gzip jobs; it is only read; repeatable"},
    {"runtime", AT(runtimes), PATHS, "NAME=PATH",
     "add a Node.js, Bun, Deno or Python program; repeatable"},
    {"quota", AT(quota_bytes), BYTES, "SIZE",
     "the space limit in each target (default: 32GiB, counting only test files)"},
    {"write-limit", AT(write_limit_bytes), BYTES, "SIZE",
     "the limit on the total that one job may write"},
    {"project", AT(projects.repositories), REPOSITORIES, "NAME=REPOSITORY",
     "a git folder or URL whose benchmarks may be run; repeatable", .hub_only = true},
    {"allow-project", AT(project_rules.allowed), TAGS, "NAME",
     "let an agent run this project's code; * allows all projects; repeatable"},
    {"build-network", AT(project_rules.with_network), TAGS, "NAME",
     "this project's build may use the network; repeatable"},
    {"no-sandbox", AT(project_rules.without_sandbox), TAGS, "NAME",
     "run this project's code without a sandbox, with all of benchd's rights; repeatable"},
    {"sandbox-path", AT(project_rules.visible_paths), FOLDERS, "DIR",
     "let projects read this directory, such as a compiler outside /usr; repeatable"},
    {"build-quota", AT(project_rules.quota_bytes), BYTES, "SIZE",
     "the space limit for all cached builds, and for one checkout", .fallback = "8GiB"},
    {"token-file", AT(token_file), PATH, "FILE",
     "access tokens, as lines of ROLE TOKEN; required to listen on a non-loopback address",
     .agent_help = "a file with the line: agent TOKEN"},
    {"join", AT(join), URL, "URL",
     "run as an agent of the hub at this URL, without listening on a port"},
    {"ca-file", AT(ca_file), PATH, "FILE",
     "the certificate of the CA that signed the hub's certificate"},
    {"tls-cert", AT(tls_cert), PATH, "FILE", "serve HTTPS with this certificate chain, in PEM",
     .hub_only = true},
    {"tls-key", AT(tls_key), PATH, "FILE",
     "the private key for --tls-cert", .hub_only = true},
    {"url", AT(url), URL, "URL",
     "the URL at which others reach the hub, including any proxy path",
     .hub_only = true},
    {"lease", AT(lease_ns), DURATION, "TIME",
     "treat an agent as offline after it is silent for this long",
     .fallback = "30s", .hub_only = true},
    {"offline-wait", AT(offline_wait_ns), DURATION, "TIME",
     "fail a job for a specific machine after that machine is offline for this long",
     .fallback = "10m",
     .hub_only = true},
    {"keep-samples", AT(keep_samples_ns), AGE, "TIME",
     "keep only the summaries of runs older than this, such as 90d", .hub_only = true},
    {"webhook", AT(webhooks), URLS, "URL",
     "send alerts to this URL; repeatable", .hub_only = true},
    {"main-branch", AT(projects.main_branches), BRANCHES, "[PROJECT=]BRANCH",
     "use this as a main branch, instead of main and master; repeatable", .hub_only = true},
    {"commit-url", AT(projects.commit_urls), PATTERNS, "[PROJECT=]URL",
     "link commits to this URL, where " COMMIT_PLACEHOLDER " stands for the id; repeatable",
     .hub_only = true},
    {"min-change", AT(projects.min_change_percent), PERCENT, "PERCENT",
     "send no alert for a change smaller than this", .fallback = "1", .hub_only = true},
    {"slurm", AT(slurm), SLURM, "TAG=PARTITION",
     "run jobs for this platform on a Slurm partition; you may add :CONSTRAINT; repeatable",
     .hub_only = true},
    {"slurm-command", AT(slurm_command), COMMAND, "COMMAND",
     "the command that starts benchd on a Slurm node (default: this program)", .hub_only = true},
    {"slurm-logs", AT(slurm_logs), PATH, "DIR",
     "where nodes write their logs (default: in the state directory)", .hub_only = true},
    {"host-lock", AT(host_lock), PATH, "PATH",
     "daemons that share this lock take turns on the host",
     .fallback = host_lock_default_path},
    {"worker", AT(worker), PATH, "PROGRAM",
     "the path of benchd-worker, if it is not in its usual place"},
    {"check-config", AT(check_config), SWITCH, "",
     "check the flags and the files that they name, and exit"},
    {"self-test", AT(self_test), SWITCH, "",
     "run each strategy once on this machine, say what works, and exit"},
    {"backup", AT(backup), PATH, "DIR",
     "copy the state to a new directory and exit; works while the daemon runs", .hub_only = true,
     .not_in_file = "backup is done once, so give it as a flag"},
    {"help", AT(help), SWITCH, "", "print this and exit"},
    {"version", AT(version), SWITCH, "", "print the version and exit"},
    {0},
};
/* clang-format on */

struct reader {
    struct arena *arena;
    struct options *options;
    const char *directory; /* what relative paths start from */
    struct index lines;    /* of a file: from each key to the line that set it last */
};

struct line {
    int number;
    const char *value;
};

static const struct option *find_option(struct arena *arena, char *name, struct error *error)
{
    string_lower(name);
    for (char *mark = name; (mark = strchr(mark, '_'));)
        *mark = '-';
    struct strings known = {0};
    for (const struct option *option = table; option->name; option++) {
        if (string_is(option->name, name))
            return option;
        LIST_ADD(arena, &known, option->name);
    }
    suggest_error(error, ERROR_INVALID, name, name, "an option", known);
    return NULL;
}

/* An address may hold a secret, so no message quotes one. */
static bool is_address(const struct option *option)
{
    return option->kind == URL || option->kind == URLS || option->kind == REPOSITORIES;
}

/* Absolute, because children run in other directories. */
static const char *full_path(const struct reader *reader, const char *path)
{
    return path_resolve(reader->arena, reader->directory, path);
}

static const char *parse_number(enum kind kind, const char *text, int64_t *number)
{
    const char *problem = kind == BYTES      ? units_parse_size(text, number)
                          : kind == DURATION ? units_parse_duration(text, number)
                                             : units_parse_integer(text, number);
    if (!problem && kind == COUNT && (*number < 0 || *number > MAX_WORKERS))
        return "is out of range; use 0 to 256";
    if (!problem && kind == DURATION && (*number < SECOND || *number > DAY))
        return "is out of range; use 1s to 24h";
    return problem;
}

/* What is dropped cannot be brought back, so 90 is not taken for seconds. */
static const char *parse_age(char *text, int64_t *age_ns)
{
    const char *problem = units_parse_duration(text, age_ns);
    if (!problem && !strpbrk(string_lower(text), "smhd"))
        return "has no unit; write 90d for 90 days";
    return problem || *age_ns >= SECOND ? problem
                                        : "is less than 1s; leave it out to keep all samples";
}

static const char *add_named(const struct reader *reader, enum kind kind, struct map *map,
                             char *text)
{
    const char *name = string_trim(strsep(&text, "="));
    const char *value = text ? string_trim(text) : "";
    if (!*name || !*value)
        return kind == PATHS ? "is not NAME=PATH" : "is not TAG=PARTITION[:CONSTRAINT]";
    map_set(reader->arena, map, arena_printable(reader->arena, name),
            value_of_text(kind == PATHS ? full_path(reader, value) : value));
    return NULL;
}

/* As git has it, a colon before the first slash makes an address. */
static const char *add_repository(const struct reader *reader, struct map *map, char *text)
{
    const char *name = string_trim(strsep(&text, "="));
    const char *place = text ? string_trim(text) : "";
    if (!*name || !*place || strpbrk(name, "/:*") || *place == '-')
        return "is not NAME=REPOSITORY, such as app=/srv/git/app";
    bool is_remote = place[strcspn(place, ":/")] == ':';
    map_set(reader->arena, map, arena_printable(reader->arena, name),
            value_of_text(is_remote ? place : full_path(reader, place)));
    return NULL;
}

/* [PROJECT=]VALUE. An address may have an equals sign of its own. */
static const char *add_for_project(struct arena *arena, enum kind kind, struct map *map, char *text)
{
    const char *project = EVERY_PROJECT;
    const char *scheme = strstr(text, "://");
    if (strchr(text, '=') && (!scheme || strchr(text, '=') < scheme))
        project = string_trim(strsep(&text, "="));
    text = string_trim(text);
    if (!*project || !*text)
        return "needs a project before its = and a value after it";
    if (kind == PATTERNS) {
        bool web = string_starts_with(text, "https://") || string_starts_with(text, "http://");
        if (!web || !strstr(text, COMMIT_PLACEHOLDER) || strpbrk(text, " \t\n<>\"|"))
            return "is no pattern such as app=https://git.example/app/commit/" COMMIT_PLACEHOLDER;
    } else if (strpbrk(text, " ,")) {
        return "is not one branch; give the option once for each";
    } else if (map_find(*map, project)) {
        text = arena_printf(arena, "%s %s", map_get_text(*map, project), text);
    }
    map_set(arena, map, project, value_of_text(text));
    return NULL;
}

static const char *parse_percent(const char *text, double *percent)
{
    char *end;
    *percent = strtod(text, &end);
    bool whole = end != text && (!*end || string_is(string_trim(end), "%"));
    return whole && *percent >= 0 && *percent <= 100 ? NULL
                                                     : "is no number from 0 to 100, such as 2.5";
}

/* Returns what is wrong with the value. */
static const char *store_value(const struct reader *reader, const struct option *option,
                               const char *given)
{
    void *at = (char *)reader->options + option->offset;
    char *text = arena_strdup(reader->arena, given);
    if (!*text || !utf8_is_valid(text, strlen(text)))
        return *text ? "is not UTF-8" : "is empty";
    switch (option->kind) {
    case SWITCH:
        return "is not wanted: this flag takes no value";
    case TEXT:
    case COMMAND:
        *(const char **)at = arena_printable(reader->arena, text);
        return NULL;
    case PATH:
        *(const char **)at = full_path(reader, text);
        return NULL;
    case TAGS: /* trimmed as a spec's tag is, or no job could name it */
        text = string_trim(text);
        strings_add_note(reader->arena, at, "%s", *text ? text : given);
        return NULL;
    case PATHS:
    case SLURM:
        return add_named(reader, option->kind, at, text);
    case REPOSITORIES:
        return add_repository(reader, at, text);
    case FOLDERS:
        strings_add_once(reader->arena, at, full_path(reader, text));
        return NULL;
    case BRANCHES:
    case PATTERNS:
        return add_for_project(reader->arena, option->kind, at, text);
    case AGE:
        return parse_age(text, at);
    case PERCENT:
        return parse_percent(text, at);
    case URL:
        if (!http_url_host(reader->arena, text) || strpbrk(text, "?#@"))
            return NOT_A_URL;
        if (string_ends_with(text, "/"))
            text[strlen(text) - 1] = '\0';
        *(const char **)at = text;
        return NULL;
    case URLS:
        strings_add_note(reader->arena, at, "%s", text);
        return http_url_host(reader->arena, text) ? NULL : NOT_A_URL;
    default:
        return parse_number(option->kind, text, at);
    }
}

static int set_option(const struct reader *reader, const struct option *option, const char *text,
                      struct error *error)
{
    const char *problem = store_value(reader, option, text);
    const char *shown = is_address(option) ? "that" : arena_printf(reader->arena, "\"%s\"", text);
    return problem ? error_set(error, ERROR_INVALID, "%s: %s %s", option->name, shown, problem) : 0;
}

/* Finds what other formats, or a shell, would have read differently. */
static const char *doubt_about(const struct option *option, const char *value, bool quoted)
{
    bool path = option->kind == PATH || option->kind == PATHS || option->kind == FOLDERS;
    if (path && (strchr(value, '$') || string_is(value, "~")))
        return "is taken as it stands; only ~/ is expanded";
    if (option->kind == TAGS && (strchr(value, ',') || (!quoted && *value == '[')))
        return "is one tag; give several on a line each";
    if (quoted || option->kind == COMMAND || is_address(option))
        return NULL;
    if (strstr(value, " ;") || strstr(value, "\t;") || strstr(value, " //"))
        return "is all the value; put a comment on a line of its own, after #";
    if (strchr(value, '"') || *value == '\'' || string_starts_with(value, "\xE2\x80"))
        return "has its quotes as part of the value; put straight ones around all of it, or none";
    return NULL;
}

/* These are not refused, since files that have them have worked so far. */
static void note_doubts(struct reader *reader, const struct option *option, const char *value,
                        bool quoted, int number)
{
    struct arena *arena = reader->arena;
    struct strings *doubts = &reader->options->doubts;
    const char *doubt = doubt_about(option, value, quoted);
    if (doubt)
        strings_add_note(arena, doubts, "line %d: \"%s\" %s", number, value, doubt);
    if (option->kind == TAGS || option->kind == URLS || option->kind == BRANCHES ||
        option->kind == FOLDERS)
        return;
    const char *key = option->name;
    if (option->kind == PATHS || option->kind == SLURM || option->kind == PATTERNS ||
        option->kind == REPOSITORIES)
        key = arena_printf(arena, "%s %.*s", key, (int)strcspn(value, "= "), value);
    const struct line *before = index_get(&reader->lines, key);
    if (before && !string_is(before->value, value))
        strings_add_note(arena, doubts,
                         "line %d: %s is also set in line %d; the later one counts, so remove one",
                         number, key, before->number);
    struct line *line = ARENA_NEW(arena, struct line, 1);
    *line = (struct line){number, arena_strdup(arena, value)};
    index_set(arena, &reader->lines, key, line);
}

static int read_line(void *context, char *line, int number, struct error *error)
{
    struct reader *reader = context;
    char *key = string_trim(strsep(&line, "="));
    if (!line)
        return error_set(error, ERROR_INVALID, "expected KEY = VALUE");
    const struct option *option = find_option(reader->arena, key, error);
    if (!option)
        return -1;
    if (option->not_in_file)
        return error_set(error, ERROR_INVALID, "%s", option->not_in_file);
    char *value = string_trim(line);
    size_t length = strlen(value);
    bool quoted = length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0];
    bool closed_early = quoted && strchr(value + 1, value[0]) < value + length - 1;
    if ((!quoted || closed_early) && (strstr(value, " #") || strstr(value, "\t#")))
        return error_set(error, ERROR_INVALID, "put the comment on a line of its own");
    if (quoted) {
        value[length - 1] = '\0';
        value++;
    }
    note_doubts(reader, option, value, quoted, number);
    return set_option(reader, option, value, error);
}

static int read_flags(const struct reader *reader, int argc, char **argv, struct error *error)
{
    for (int i = 1; i < argc; i++) {
        const char *flag = string_is(argv[i], "-h")   ? "--help"
                           : string_is(argv[i], "-V") ? "--version"
                                                      : argv[i];
        if (*flag != '-' && string_is(argv[i - 1], "--check-config") &&
            utf8_is_valid(flag, strlen(flag))) {
            reader->options->config = full_path(reader, flag);
            continue;
        }
        if (!string_starts_with(flag, "--"))
            return error_set(error, ERROR_INVALID, "\"%s\" is not a flag; see --help", flag);
        char *value = arena_strdup(reader->arena, flag + 2);
        const struct option *option = find_option(reader->arena, strsep(&value, "="), error);
        if (!option)
            return -1;
        if (option->kind == SWITCH && !value)
            *(bool *)((char *)reader->options + option->offset) = true;
        else if (!value && i + 1 == argc)
            return error_set(error, ERROR_INVALID, "%s needs %s", flag, option->placeholder);
        else if (set_option(reader, option, value ? value : argv[++i], error))
            return -1;
    }
    return 0;
}

static void set_defaults(const struct reader *reader)
{
    struct options *options = reader->options;
    *options = (struct options){0};
    for (const struct option *option = table; option->name; option++)
        if (option->fallback)
            store_value(reader, option, option->fallback);
    char name[UV_MAXHOSTNAMESIZE] = "localhost";
    uv_os_gethostname(name, &(size_t){sizeof name});
    options->name = arena_printable(reader->arena, name);
    options->quota_bytes = options->write_limit_bytes = NONE;

    const char *state = path_of_user_state(reader->arena);
    options->state_dir = state ? arena_printf(reader->arena, "%s/benchd", state) : NULL;
}

/* NULL when the options go together. */
static const char *find_conflict(const struct options *options, enum program program)
{
    if (program == PROGRAM_AGENT && options->backup)
        return "an agent stores no runs, so it needs no backup; run benchd --backup on the hub";
    if (program == PROGRAM_AGENT && !options->join && !options->self_test)
        return "give the hub's address: --join URL, or the key join in the --config file";
    if (!options->tls_cert != !options->tls_key)
        return "tls-cert and tls-key go together";
    if (options->join && !options->workers)
        return "an agent with 0 workers could run nothing; drain it at the hub instead";
    if (options->slurm.count && !options->join && !options->url)
        return "slurm needs url: the address at which the nodes reach this hub";
    return NULL;
}

int options_load(struct arena *arena, enum program program, int argc, char **argv,
                 struct options *options, struct error *error)
{
    char directory[PATH_MAX];
    bool lost = uv_cwd(directory, &(size_t){sizeof directory});
    const struct reader flags = {arena, options, .directory = lost ? "." : directory};
    set_defaults(&flags);
    if (read_flags(&flags, argc, argv, error))
        return -1;
    if (options->help || options->version)
        return 0;
    const char *path = options->config;
    if (path) {
        LOCAL_TEXT(bytes);
        if (files_read_small(path, &bytes))
            return error_from_errno(error, "cannot read %s", path);
        int length = (int)(strrchr(path, '/') - path);
        struct reader file = {arena, options,
                              .directory = arena_printf(arena, "%.*s", length, path)};
        /* The flags named the file, and are now read again on top of it. */
        set_defaults(&flags);
        if (encoding_each_line(&bytes, path, read_line, &file, error) ||
            read_flags(&flags, argc, argv, error))
            return -1;
    }
    options->argc = argc;
    options->argv = argv;
    const char *conflict = find_conflict(options, program);
    return conflict ? error_set(error, ERROR_INVALID, "%s", conflict) : 0;
}

int options_reload(struct arena *arena, const struct options *former, struct options *options,
                   struct error *error)
{
    /* A pipe would now look like an empty file. */
    struct stat status;
    if (former->config && stat(former->config, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, ERROR_INVALID, "%s is not a file that can be read twice",
                         former->config);
    return options_load(arena, PROGRAM_BENCHD, former->argc, former->argv, options, error);
}

void options_print_help(enum program program)
{
    enum { HELP_COLUMN = 20 };
    bool agent = program == PROGRAM_AGENT;
    puts(agent ? "Usage: benchd-agent --join URL [FLAG]...\n"
                 "Runs the jobs of a benchd hub on this machine.\n"
               : "Usage: benchd [FLAG]...\n"
                 "Runs I/O benchmark jobs that it receives over HTTP.\n");
    for (const struct option *option = table; option->name; option++) {
        if (agent && option->hub_only)
            continue;
        printf("  --%s %-*s %s", option->name, HELP_COLUMN - (int)strlen(option->name),
               option->placeholder,
               agent && option->agent_help ? option->agent_help : option->help);
        if (option->fallback)
            printf(" (default %s)", option->fallback);
        putchar('\n');
    }
    printf("\n%sSee also benchd(8).\n",
           agent ? "" : "The dashboard is at the address that benchd prints when it starts. ");
}
