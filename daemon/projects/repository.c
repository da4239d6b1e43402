#include "projects/repository.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/units.h"
#include "os/secret.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define GIT_PATIENCE (10 * MINUTE)
#define HEAD_COPY "refs/benchd/HEAD"
/* Where a commit's runs go when nothing names its branch. */
#define NO_BRANCH "detached"
#define GIT(repository, ...) git(repository, STRINGS(__VA_ARGS__))

enum { LONGEST_SUBJECT = 200 };

static struct strings git_command(const struct repository *repository, struct strings arguments)
{
    struct strings command = {0};
    strings_append(repository->arena, &command,
                   STRINGS("git", "--git-dir", repository->path, "--no-replace-objects", "-c",
                           "gc.autoDetach=false", "-c", "log.showSignature=false"));
    strings_append(repository->arena, &command, arguments);
    return command;
}

/* What it printed, without the last line's end. NULL on failure. */
static char *git(const struct repository *repository, struct strings arguments)
{
    char *output = command_output(repository->arena, git_command(repository, arguments), NULL,
                                  GIT_PATIENCE, repository->cancel, repository->error);
    return output ? string_trim(output) : NULL;
}

int repository_open(struct arena *arena, const struct projects *projects, const char *directory,
                    const char *project, struct repository *repository, struct error *error)
{
    struct strings known = map_names(arena, projects->repositories);
    if (!known.count)
        return error_at(error, ERROR_INVALID, "project",
                        "This benchd runs no project's code. Its administrator can name one with "
                        "--project NAME=REPOSITORY.");
    if (!project)
        return error_at(error, ERROR_INVALID, "project", "Name the project: %s.",
                        strings_join_some(arena, known, ", ", A_FEW_NAMES));
    if (!strings_has(known, project))
        return suggest_error(error, ERROR_INVALID, "project", project,
                             "a project with a repository", known);
    if (!*command_locate(arena, "git"))
        return error_set(error, ERROR_SYSTEM,
                         "The hub needs git; install it (on Debian: apt-get install git)");
    const char *path = arena_printf(arena, "%s/%.16s", directory, secret_digest(project).text);
    *repository = (struct repository){arena, projects, project, path, .error = error};
    return 0;
}

static int create_copy(const struct repository *repository)
{
    const char *attributes = arena_printf(repository->arena, "%s/info", repository->path);
    if (!GIT(repository, "init", "--quiet", "--bare") ||
        !GIT(repository, "symbolic-ref", "HEAD", HEAD_COPY))
        return -1;
    /* An archive is to have the files of a checkout, and not those of a release. */
    if (files_make_directories(attributes) ||
        files_replace(arena_printf(repository->arena, "%s/attributes", attributes),
                      "* -export-ignore -export-subst\n"))
        return error_from_errno(repository->error, "cannot write to %s", repository->path);
    return 0;
}

static int fetch(const struct repository *repository, const char *address)
{
    struct arena *arena = repository->arena;
    if (access(arena_printf(arena, "%s/info/attributes", repository->path), F_OK) &&
        create_copy(repository))
        return -1;
    struct strings arguments = strings_from_words(
        arena, "fetch --quiet --force --prune --update-shallow --no-recurse-submodules");
    /* git distrusts another user's folder, but the administrator has named this one. */
    if (*address == '/')
        LIST_ADD(arena, &arguments, "--upload-pack=git -c 'safe.directory=*' upload-pack");
    /* As a pattern, the second may match nothing. */
    strings_append(arena, &arguments,
                   STRINGS("--", address, "+refs/*:refs/*", "+HEAD*:" HEAD_COPY "*"));
    return git(repository, arguments) ? 0 : -1;
}

/* An address may hold a password. */
static const char *without_address(struct arena *arena, const char *text, const char *address)
{
    const char *scheme = strstr(address, "://");
    const char *end = scheme ? strrchr(scheme, '@') : NULL;
    if (!end)
        return text;
    const char *login = arena_printf(arena, "%.*s", (int)(end - scheme - 2), scheme + 3);
    struct text safe = {0};
    for (const char *found; (found = strstr(text, login)); text = found + strlen(login))
        text_append(&safe, text, (size_t)(found - text));
    text_add(&safe, text);
    return arena_take_text(arena, &safe);
}

static const char *find_commit(const struct repository *repository, const char *revision)
{
    return GIT(repository, "rev-parse", "--verify", "--quiet", "--end-of-options",
               arena_printf(repository->arena, "%s^{commit}", revision));
}

/* A CI service's checkout has most branches only under the name of its remote. */
static const char *find_branch(const struct repository *repository, const char *name)
{
    const char *id =
        find_commit(repository, arena_printf(repository->arena, "refs/heads/%s", name));
    return id ? id
              : find_commit(repository,
                            arena_printf(repository->arena, "refs/remotes/origin/%s", name));
}

/* A rebase gives many commits one date, and a clock may be wrong. */
static int64_t time_after(int64_t parent_ms, const char *seconds)
{
    int64_t date_ms = saturating_product(strtoll(seconds, NULL, 10), 1000);
    return larger(parent_ms + 1, smaller(date_ms, TIMESTAMP_LAST_MS - DAY / MILLISECOND));
}

/* Gives a time to the commit and to its line of first parents. */
static int walk(struct repository *repository, const char *id, struct index *line)
{
    char *rest = GIT(repository, "log", "--first-parent", "--reverse", "--format=%H %ct", id, "--");
    if (!rest)
        return -1;
    int64_t time = 0;
    for (char *entry; (entry = strsep(&rest, "\n"));) {
        const char *each = strsep(&entry, " ");
        int64_t *own = ARENA_NEW(repository->arena, int64_t, 1);
        *own = time = time_after(time, entry ? entry : "");
        index_set(repository->arena, &repository->times, each, own);
        if (line)
            index_set(repository->arena, line, each, own);
    }
    return 0;
}

static int find_main_line(struct repository *repository)
{
    struct strings names =
        projects_main_lines(repository->arena, repository->projects, repository->project);
    FOR_EACH (name, names) {
        const char *id = find_branch(repository, *name);
        if (id) {
            repository->main_line = *name;
            return walk(repository, id, &repository->on_main_line);
        }
    }
    return 0;
}

int repository_fetch(struct repository *repository)
{
    struct error *error = repository->error;
    const char *address = map_get_text(repository->projects->repositories, repository->project);
    int lock = files_make_directories(repository->path) || chmod(repository->path, 0700)
                   ? -1
                   : open(repository->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool failed = lock < 0 || files_lock(lock, true, NULL);
    if (failed)
        error_from_errno(error, "cannot use %s", repository->path);
    failed = failed || fetch(repository, address);
    files_close(&lock);
    if (failed)
        return error_set(error, ERROR_BUSY, "The repository of %s cannot be read: %s",
                         repository->project,
                         without_address(repository->arena, error->detail, address));
    if (find_main_line(repository))
        return -1;
    *error = (struct error){0};
    return 0;
}

static const char *subject_of(struct arena *arena, const char *line)
{
    return arena_printable(arena, arena_printf(arena, "%.*s", LONGEST_SUBJECT, line));
}

/* NULL for a tag, a hash or an expression. */
static const char *branch_named(const struct repository *repository, const char *revision)
{
    static const char *const prefixes[] = {"refs/heads/", "refs/remotes/origin/", "refs/"};
    const char *full = GIT(repository, "rev-parse", "--verify", "--quiet", "--symbolic-full-name",
                           "--end-of-options", revision);
    if (!full || string_starts_with(full, "refs/tags/") || string_is(full, HEAD_COPY))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (string_starts_with(full, prefixes[i]))
            return full + strlen(prefixes[i]);
    return NULL;
}

static int refuse_revision(struct repository *repository, const char *revision, const char *field)
{
    struct strings names;
    if (repository_names(repository, &names))
        return -1;
    const char *nearest = suggest_nearest(revision, names);
    return error_at(repository->error, ERROR_INVALID, field,
                    "\"%.80s\" is not a branch, a tag or one commit of %s. %s", revision,
                    repository->project,
                    nearest ? arena_printf(repository->arena, "Did you mean \"%s\"?", nearest)
                            : "Has it been pushed?");
}

int repository_resolve(struct repository *repository, const char *revision, const char *branch,
                       const char *field, struct commit *commit)
{
    const char *id = find_commit(repository, revision);
    if (!id &&
        (id = find_commit(repository, arena_printf(repository->arena, "origin/%s", revision))))
        revision = arena_printf(repository->arena, "origin/%s", revision);
    if (!commit_id_is_valid(id))
        return refuse_revision(repository, revision, field);
    const char *subject = GIT(repository, "log", "-1", "--format=%s", id, "--");
    if (!subject || (!index_get(&repository->times, id) && walk(repository, id, NULL)))
        return -1;
    const int64_t *time = index_get(&repository->times, id);
    const char *own = branch_named(repository, revision);
    if (!own && index_get(&repository->on_main_line, id))
        own = repository->main_line;
    if (!own || (branch && !projects_is_main_line(repository->projects, repository->project, own)))
        own = branch ? branch : NO_BRANCH;
    *commit = (struct commit){id, own, subject_of(repository->arena, subject), time ? *time : 0};
    *repository->error = (struct error){0};
    return 0;
}

struct logged_commit {
    const char *id;
    const char *seconds;
    struct strings parents;
    const char *subject;
};

static struct index read_log(struct arena *arena, char *rest)
{
    struct index log = {0};
    for (char *line; (line = strsep(&rest, "\n"));) {
        struct logged_commit *commit = ARENA_NEW(arena, struct logged_commit, 1);
        commit->id = strsep(&line, "\t");
        commit->seconds = strsep(&line, "\t");
        commit->parents = strings_from_words(arena, strsep(&line, "\t"));
        commit->subject = line ? line : "";
        if (commit->seconds)
            index_set(arena, &log, commit->id, commit);
    }
    return log;
}

int repository_path(struct repository *repository, const struct commit *first,
                    const struct commit *last, struct commits *path)
{
    struct arena *arena = repository->arena;
    char *output = GIT(repository, "log", "--ancestry-path", "--format=%H%x09%ct%x09%P%x09%s",
                       arena_printf(arena, "%s..%s", first->id, last->id), "--");
    if (!output)
        return -1;
    struct index log = read_log(arena, output);
    DEFINE_LIST(chain, const struct logged_commit *) backwards = {0};
    bool by_first_parents = true;
    for (const struct logged_commit *at = index_get(&log, last->id); at;) {
        LIST_ADD(arena, &backwards, at);
        const char *const *parent = at->parents.items;
        for (; parent + 1 < at->parents.items + at->parents.count && !index_get(&log, *parent) &&
               !string_is(*parent, first->id);
             parent++)
            by_first_parents = false;
        at = parent ? index_get(&log, *parent) : NULL;
    }
    *path = (struct commits){0};
    if (backwards.count)
        LIST_ADD(arena, path, *first);
    for (size_t i = backwards.count; i-- > 0;) {
        const struct logged_commit *at = backwards.items[i];
        const int64_t *on_main_line = index_get(&repository->on_main_line, at->id);
        const char *branch = by_first_parents ? last->branch : NO_BRANCH;
        LIST_ADD(arena, path,
                 {at->id, on_main_line ? repository->main_line : branch,
                  subject_of(arena, at->subject),
                  on_main_line ? *on_main_line
                               : time_after(path->items[path->count - 1].time, at->seconds)});
    }
    return 0;
}

int repository_names(struct repository *repository, struct strings *names)
{
    *names = (struct strings){0};
    char *rest = GIT(repository, "for-each-ref", "--sort=-creatordate", "--count=1000",
                     "--format=%(refname:lstrip=2)", "refs/heads", "refs/tags", "refs/remotes");
    if (!rest)
        return -1;
    for (const char *name; (name = strsep(&rest, "\n"));)
        if (*name)
            LIST_ADD(repository->arena, names, name);
    return 0;
}

int repository_read(struct repository *repository, const char *commit, const char *name,
                    struct text *content)
{
    const char *object = arena_printf(repository->arena, "%s:%s", commit, name);
    const char *size = GIT(repository, "cat-file", "-s", object);
    if (!size)
        return error_set(repository->error, ERROR_NOT_FOUND, "there is no such file");
    if (strtoll(size, NULL, 10) > MIB)
        return error_set(repository->error, ERROR_INVALID, "it is larger than 1 MiB");
    return command_capture(content, git_command(repository, STRINGS("cat-file", "blob", object)),
                           NULL, GIT_PATIENCE, repository->cancel, repository->error);
}

int repository_archive(struct repository *repository, const char *commit, const char *path)
{
    if (!commit_id_is_valid(commit))
        return error_set(repository->error, ERROR_INVALID, "that is no commit");
    return GIT(repository, "-c", "tar.umask=022", "archive", "--format=tar", "--output", path,
               commit)
               ? 0
               : -1;
}
