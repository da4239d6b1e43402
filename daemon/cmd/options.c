#include "cmd/options.h"

#include "base/clock.h"
#include "base/suggest.h"
#include "base/units.h"
#include "base/utf8.h"
#include "os/host_lock.h"
#include "os/os.h"
#include "protocol/http_client.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_WORKERS = 256 };

enum option_kind {
    SWITCH,
    TEXT,
    PATH,
    COUNT,
    SIZE,
    DURATION,
    URL,
    TEXT_LIST,
    URL_LIST,
    PATH_MAP,
    TEXT_MAP
};

struct option {
    const char *name;
    enum option_kind kind;
    const char *placeholder;
    const char *fallback;
    const char *help;
};

static const struct option options[] = {
    {"config", PATH, "FILE", NULL, "read lines of KEY = VALUE; every flag is a key"},
    {"listen", TEXT, "HOST:PORT", "127.0.0.1:8470", "where to listen; port 0 picks a free one"},
    {"state-dir", PATH, "DIR", NULL, "holds benchd.db (default ~/.local/state/benchd)"},
    {"workers", COUNT, "N", "2", "jobs at once, where they are not exclusive"},
    {"name", TEXT, "MACHINE", NULL, "this machine's name (default: the host name)"},
    {"platform", TEXT_LIST, "TAG", NULL, "a tag of this machine; repeatable"},
    {"target", PATH_MAP, "NAME=DIR", NULL, "a directory for test files; repeatable"},
    {"corpus", PATH_MAP, "NAME=DIR", NULL, "a tree for gzip jobs, only ever read; repeatable"},
    {"runtime", PATH_MAP, "NAME=PATH", NULL, "another Node.js; repeatable"},
    {"quota", SIZE, "SIZE", "32GiB", "most space for test files, in each target"},
    {"token-file", PATH, "FILE", NULL, "lines of ROLE TOKEN; needed beyond loopback"},
    {"join", URL, "URL", NULL, "be an agent of the hub there, and listen on no port"},
    {"ca-file", PATH, "FILE", NULL, "the authority that signed the hub's certificate"},
    {"tls-cert", PATH, "FILE", NULL, "serve HTTPS with this certificate chain, in PEM"},
    {"tls-key", PATH, "FILE", NULL, "its private key"},
    {"url", URL, "URL", NULL, "the hub as others reach it, with a proxy's path if any"},
    {"lease", DURATION, "TIME", "30s", "an agent that is silent for this long is offline"},
    {"offline-wait", DURATION, "TIME", "10m",
     "a job for one machine fails when that is offline longer"},
    {"webhook", URL_LIST, "URL", NULL, "gets the alerts; repeatable"},
    {"slurm", TEXT_MAP, "TAG=PARTITION", NULL,
     "a platform on Slurm, with :CONSTRAINT if any; repeatable"},
    {"slurm-command", TEXT, "COMMAND", NULL, "starts benchd on a node (default: this program)"},
    {"slurm-logs", PATH, "DIR", NULL,
     "where nodes write their logs (default: in the state directory)"},
    {"host-lock", PATH, "PATH", HOST_LOCK_DEFAULT, "daemons that share it take turns"},
    {"worker", PATH, "PROGRAM", NULL, "benchd-worker, when it is not in its usual place"},
    {"check-config", SWITCH, "", NULL, "check the flags and the files that they name, and exit"},
    {"backup", PATH, "DIR", NULL,
     "copy the state to a new directory, even while it runs, and exit"},
    {"help", SWITCH, "", NULL, "print this and exit"},
    {"version", SWITCH, "", NULL, "print the version and exit"},
};

/* Where values come from, and so what relative paths are relative to. */
struct source {
    json_t *values;
    const char *directory;
    json_t *lines; /* of a file: where each key was set, and to what */
};

static const struct option *find_option(char *name, struct error *error)
{
    for (char *letter = name; *letter; letter++)
        *letter = (char)(*letter == '_' ? '-' : tolower((unsigned char)*letter));
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (string_is(options[i].name, name))
            return &options[i];
    json_t *known = json_array();
    for (size_t i = 0; i < COUNT_OF(options); i++)
        json_array_append_new(known, json_string(options[i].name));
    suggest_error(error, ERROR_INVALID, name, name, "an option", known);
    json_decref(known);
    return NULL;
}

/* Absolute, because children run in other directories. */
static json_t *path_value(const struct source *source, const char *path)
{
    if (string_starts_with(path, "~/") && getenv("HOME"))
        return json_sprintf("%s%s", getenv("HOME"), path + 1);
    return *path == '/' ? json_string(path) : json_sprintf("%s/%s", source->directory, path);
}

static const char *set_number(json_t *values, const struct option *option, const char *text)
{
    int64_t number = 0;
    const char *problem =
        option->kind == SIZE ? units_parse_size(text, &number) : units_parse_integer(text, &number);
    if (!problem && option->kind == COUNT && (number < 0 || number > MAX_WORKERS))
        return "is out of range; use 0 to 256";
    json_set_integer(values, option->name, number);
    return problem;
}

static const char *set_duration(json_t *values, const struct option *option, const char *text)
{
    int64_t duration = 0;
    const char *problem = units_parse_duration(text, &duration);
    json_set_integer(values, option->name, duration);
    return problem || (duration >= SECOND && duration <= DAY) ? problem
                                                              : "is out of range; use 1s to 24h";
}

static const char *set_url(json_t *values, const struct option *option, const char *text)
{
    char *host = http_url_dup_host(text);
    bool valid = host && (option->kind == URL_LIST || !strpbrk(text, "?#@"));
    free(host);
    if (!valid)
        return "is no address such as https://hub.example:8470";
    size_t length = strlen(text);
    if (option->kind == URL_LIST)
        json_add_note(json_object_get(values, option->name), "%s", text);
    else
        json_object_set_new(values, option->name,
                            json_stringn(text, length - (text[length - 1] == '/')));
    return NULL;
}

static const char *add_named(const struct source *source, const struct option *option,
                             const char *text)
{
    char *copy = xstrdup(text);
    char *value = copy;
    const char *name = string_trim(strsep(&value, "="));
    bool complete = *name && value && *string_trim(value);
    if (complete)
        json_object_set_new(json_object_get(source->values, option->name), name,
                            option->kind == PATH_MAP ? path_value(source, string_trim(value))
                                                     : json_string(string_trim(value)));
    free(copy);
    return complete                   ? NULL
           : option->kind == PATH_MAP ? "is not NAME=PATH"
                                      : "is not TAG=PARTITION[:CONSTRAINT]";
}

/* Trimmed as a spec's tag is, or no job could name it. */
static void add_tag(json_t *tags, const char *text)
{
    char *copy = xstrdup(text);
    json_add_note(tags, "%s", *string_trim(copy) ? string_trim(copy) : text);
    free(copy);
}

static const char *store_value(const struct source *source, const struct option *option,
                               const char *text)
{
    json_t *present = json_object_get(source->values, option->name);
    if (!*text || !utf8_is_valid(text, strlen(text)))
        return *text ? "is not UTF-8" : "is empty";
    switch (option->kind) {
    case SWITCH:
        return "is not wanted: this flag takes no value";
    case TEXT:
        json_set_text(source->values, option->name, text);
        return NULL;
    case PATH:
        json_object_set_new(source->values, option->name, path_value(source, text));
        return NULL;
    case TEXT_LIST:
        add_tag(present, text);
        return NULL;
    case PATH_MAP:
    case TEXT_MAP:
        return add_named(source, option, text);
    case URL:
    case URL_LIST:
        return set_url(source->values, option, text);
    case DURATION:
        return set_duration(source->values, option, text);
    default:
        return set_number(source->values, option, text);
    }
}

static int set_option(const struct source *source, const struct option *option, const char *text,
                      struct error *error)
{
    const char *problem = store_value(source, option, text);
    /* An address may hold a secret. */
    if (problem && (option->kind == URL || option->kind == URL_LIST))
        return error_set(error, ERROR_INVALID, "%s: that %s", option->name, problem);
    return problem ? error_set(error, ERROR_INVALID, "%s: \"%s\" %s", option->name, text, problem)
                   : 0;
}

/* What other formats, or a shell, would have read differently. */
static const char *doubt_about(const struct option *option, const char *value, bool quoted)
{
    bool path = option->kind == PATH || option->kind == PATH_MAP;
    if (path && (strchr(value, '$') || string_is(value, "~")))
        return "is taken as it stands; only ~/ is expanded";
    if (option->kind == TEXT_LIST && (strchr(value, ',') || (!quoted && *value == '[')))
        return "is one tag; give several on a line each";
    if (quoted || string_is(option->name, "slurm-command"))
        return NULL;
    if (strstr(value, " ;") || strstr(value, "\t;") || strstr(value, " //"))
        return "is all the value; put a comment on a line of its own, after #";
    if (strchr(value, '"') || *value == '\'' || string_starts_with(value, "\xE2\x80"))
        return "has its quotes as part of the value; put straight ones around all of it, or none";
    return NULL;
}

/* These are not refused, since files that have them have worked so far. */
static void note_doubts(const struct source *source, const struct option *option, const char *value,
                        bool quoted, int number)
{
    json_t *doubts = json_object_get(source->values, "doubts");
    bool secret = option->kind == URL || option->kind == URL_LIST;
    const char *doubt = secret ? NULL : doubt_about(option, value, quoted);
    if (doubt)
        json_add_note(doubts, "line %d: \"%s\" %s", number, value, doubt);
    if (option->kind == TEXT_LIST || option->kind == URL_LIST)
        return;
    bool named = option->kind == PATH_MAP || option->kind == TEXT_MAP;
    char *key = xasprintf("%s%s%.*s", option->name, named ? " " : "",
                          named ? (int)strcspn(value, "= ") : 0, value);
    const json_t *before = json_object_get(source->lines, key);
    if (before && !json_text_is(before, "value", value))
        json_add_note(doubts,
                      "line %d: %s is also set in line %d; the later one counts, so remove one",
                      number, key, (int)json_get_integer(before, "line"));
    json_object_set_new(source->lines, key,
                        json_pack("{s:s, s:i}", "value", value, "line", number));
    free(key);
}

static int take_line(void *source, char *line, int number, struct error *error)
{
    char *key = string_trim(strsep(&line, "="));
    if (!line)
        return error_set(error, ERROR_INVALID, "expected KEY = VALUE");
    const struct option *option = find_option(key, error);
    if (!option)
        return -1;
    if (string_is(option->name, "config"))
        return error_set(error, ERROR_INVALID, "one configuration file cannot name another");
    if (string_is(option->name, "backup"))
        return error_set(error, ERROR_INVALID, "backup is done once, so give it as a flag");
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
    note_doubts(source, option, value, quoted, number);
    return set_option(source, option, value, error);
}

static int read_file(json_t *values, const char *path, struct error *error)
{
    char *directory = xasprintf("%.*s", (int)(strrchr(path, '/') - path), path);
    struct source source = {values, directory, json_object()};
    int result = files_each_line(path, take_line, &source, error);
    json_decref(source.lines);
    free(directory);
    return result;
}

static int read_flags(const struct source *source, int argc, char **argv, struct error *error)
{
    for (int i = 1; i < argc; i++) {
        const char *flag = string_is(argv[i], "-h")   ? "--help"
                           : string_is(argv[i], "-V") ? "--version"
                                                      : argv[i];
        if (*flag != '-' && string_is(argv[i - 1], "--check-config") &&
            !json_object_set_new(source->values, "config", path_value(source, flag)))
            continue;
        if (!string_starts_with(flag, "--"))
            return error_set(error, ERROR_INVALID, "\"%s\" is not a flag; see --help", flag);
        const char *value = strchr(flag, '=');
        char *name = xasprintf("%.*s", (int)strcspn(flag + 2, "="), flag + 2);
        const struct option *option = find_option(name, error);
        free(name);
        if (!option)
            return -1;
        if (option->kind == SWITCH && !value)
            json_object_set_new(source->values, option->name, json_true());
        else if (!value && i + 1 == argc)
            return error_set(error, ERROR_INVALID, "%s needs %s", flag, option->placeholder);
        else if (set_option(source, option, value ? value + 1 : argv[++i], error))
            return -1;
    }
    return 0;
}

static json_t *default_values(void)
{
    struct source source = {json_pack("{s:[]}", "doubts"), "/", NULL};
    for (const struct option *option = options; option < options + COUNT_OF(options); option++) {
        if (option->fallback)
            store_value(&source, option, option->fallback);
        else if (option->kind == TEXT_LIST || option->kind == URL_LIST)
            json_object_set_new(source.values, option->name, json_array());
        else if (option->kind == PATH_MAP || option->kind == TEXT_MAP)
            json_object_set_new(source.values, option->name, json_object());
    }
    char host_name[HOST_NAME_MAX + 1] = "localhost";
    gethostname(host_name, sizeof host_name - 1);
    json_set_text(source.values, "name", host_name);

    const char *state_home = getenv("XDG_STATE_HOME");
    if (state_home && *state_home == '/')
        json_object_set_new(source.values, "state-dir", json_sprintf("%s/benchd", state_home));
    else if (getenv("HOME"))
        json_object_set_new(source.values, "state-dir",
                            path_value(&source, "~/.local/state/benchd"));
    return source.values;
}

static int check_together(const json_t *values, struct error *error)
{
    bool agent = json_get_text(values, "join");
    bool slurm = json_object_size(json_object_get(values, "slurm"));
    const char *problem = NULL;
    if (!json_get_text(values, "tls-cert") != !json_get_text(values, "tls-key"))
        problem = "tls-cert and tls-key go together";
    else if (agent && !json_get_integer(values, "workers"))
        problem = "an agent with 0 workers could run nothing; drain it at the hub instead";
    else if (slurm && !agent && !json_get_text(values, "url"))
        problem = "slurm needs url: the address at which the nodes reach this hub";
    return problem ? error_set(error, ERROR_INVALID, "%s", problem) : 0;
}

json_t *options_load(int argc, char **argv, struct error *error)
{
    char directory[PATH_MAX];
    struct source flags = {default_values(), getcwd(directory, sizeof directory) ? directory : ".",
                           NULL};
    bool failed = read_flags(&flags, argc, argv, error);
    if (!failed && (json_get_flag(flags.values, "help") || json_get_flag(flags.values, "version")))
        return flags.values;
    if (!failed && json_get_text(flags.values, "config")) {
        /* The flags named the file, and are now read again on top of it. */
        json_t *first_reading = flags.values;
        flags.values = default_values();
        failed = read_file(flags.values, json_get_text(first_reading, "config"), error) ||
                 read_flags(&flags, argc, argv, error);
        json_decref(first_reading);
    }
    if (!failed && !check_together(flags.values, error))
        return flags.values;
    json_decref(flags.values);
    return NULL;
}

void options_add_help(struct text *out)
{
    enum { HELP_COLUMN = 20 };
    text_add(out, "Usage: benchd [FLAG]...\nRuns I/O benchmark jobs that it takes over HTTP.\n\n");
    for (const struct option *option = options; option < options + COUNT_OF(options); option++) {
        text_addf(out, "  --%s %-*s %s", option->name, HELP_COLUMN - (int)strlen(option->name),
                  option->placeholder, option->help);
        if (option->fallback)
            text_addf(out, " (default %s)", option->fallback);
        text_add(out, "\n");
    }
    text_add(out, "\nThe dashboard is at the address that it prints. See also benchd(8).\n");
}
