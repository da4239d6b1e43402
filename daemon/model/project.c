#include "model/project.h"

#include <ctype.h>
#include <string.h>

enum { FULL_HASH = 40, SHORT_HASH = 12 };

#define RECORD struct origin
RECORD_TYPE(origin_type, NULL, NULL) = {
    FIELD(project, NULLABLE),
    FIELD(branch, NULLABLE),
    FIELD(commit, NULLABLE),
    {0},
};

const struct projects default_projects = {.min_change_percent = 1};

static const char *setting_of(struct map settings, const char *project)
{
    const char *own = project ? map_get_text(settings, project) : NULL;
    return own ? own : map_get_text(settings, EVERY_PROJECT);
}

/* CI systems often give a branch as git names it in full. */
static const char *without_prefix(const char *branch)
{
    static const char *const prefixes[] = {"refs/heads/", "refs/remotes/origin/", "origin/"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (string_starts_with(branch, prefixes[i]))
            return branch + strlen(prefixes[i]);
    return branch;
}

bool projects_include(struct strings list, const char *project)
{
    return strings_has(list, project) || strings_has(list, EVERY_PROJECT);
}

struct strings projects_main_lines(struct arena *arena, const struct projects *projects,
                                   const char *project)
{
    const char *names = setting_of(projects->main_branches, project);
    return strings_from_words(arena, names ? names : "main master");
}

bool projects_is_main_line(const struct projects *projects, const char *project, const char *branch)
{
    LOCAL_ARENA(arena);
    struct strings lines = projects_main_lines(&arena, projects, project);
    return !branch || !*branch || strings_has(lines, branch) ||
           strings_has(lines, without_prefix(branch));
}

const char *projects_commit_url(struct arena *arena, const struct projects *projects,
                                const char *project, const char *commit)
{
    const char *pattern = setting_of(projects->commit_urls, project);
    if (!pattern || !commit)
        return NULL;
    struct text url = {0};
    for (const char *mark; (mark = strstr(pattern, COMMIT_PLACEHOLDER));
         pattern = mark + strlen(COMMIT_PLACEHOLDER)) {
        text_append(&url, pattern, (size_t)(mark - pattern));
        /* A commit is a user's text, and must not lead the link elsewhere. */
        for (const unsigned char *at = (const unsigned char *)commit; *at; at++)
            text_addf(&url, isalnum(*at) || strchr("-._", *at) ? "%c" : "%%%02X", *at);
    }
    text_add(&url, pattern);
    return arena_take_text(arena, &url);
}

const char *commit_shortened(struct arena *arena, const char *commit)
{
    size_t digits = commit ? strspn(commit, "0123456789abcdefABCDEF") : 0;
    bool is_hash = digits >= FULL_HASH && !commit[digits];
    return is_hash ? arena_printf(arena, "%.*s", SHORT_HASH, commit) : commit;
}
