#include "projects/manifest.h"

#include "spec/document.h"
#include "spec/settings.h"

#include <string.h>

#define EXAMPLE                                                                                    \
    "{\"build\": \"make\", \"benchmarks\": {\"parse\": {\"run\": \"./parse big.json\"}}}"

enum { LONGEST_COMMAND = 8000 };

static int check_members(struct arena *arena, struct map object, const char *known,
                         const char *owner, struct error *error)
{
    struct strings names = strings_from_words(arena, known);
    FOR_EACH (member, object)
        if (!strings_has(names, member->name) && !string_is(member->name, "$schema"))
            return suggest_error(error, ERROR_INVALID, "", member->name,
                                 arena_printf(arena, "a member of %s", owner), names);
    return 0;
}

/* One that is absent or blank is NULL. */
static int read_command(struct map object, const char *name, const char *owner,
                        const char **command, struct error *error)
{
    struct value value = map_get(object, name);
    const char *text = value_text(value);
    if (value.kind && !text)
        return error_set(error, ERROR_INVALID,
                         "\"%s\" of %s must be one command as text; join several with &&.", name,
                         owner);
    if (text && strlen(text) > LONGEST_COMMAND)
        return error_set(error, ERROR_INVALID,
                         "\"%s\" of %s is longer than %d bytes; put it into a script.", name, owner,
                         LONGEST_COMMAND);
    *command = text && text[string_count_spaces(text)] ? text : NULL;
    return 0;
}

static int read_benchmark(struct arena *arena, struct map_entry entry, struct benchmark *benchmark,
                          struct error *error)
{
    struct value name;
    if (setting_parse(arena, setting_find("benchmark"), value_of_text(entry.name),
                      "the name of a benchmark", NULL, &name, error))
        return -1;
    const char *owner = arena_printf(arena, "the benchmark \"%s\"", name.text);
    struct map members = value_map(entry.value);
    struct value prints = map_get(members, "prints");
    *benchmark = (struct benchmark){name.text, .prints_results = prints.kind != VALUE_NULL};
    if (check_members(arena, members, "run prepare check prints", owner, error) ||
        read_command(members, "prepare", owner, &benchmark->prepare, error) ||
        read_command(members, "run", owner, &benchmark->run, error) ||
        read_command(members, "check", owner, &benchmark->check, error))
        return -1;
    if (!benchmark->run)
        return error_set(error, ERROR_INVALID,
                         "%s must be an object with a command, such as {\"run\": \"./parse\"}.",
                         owner);
    if (prints.kind && !string_is(value_text(prints), "results"))
        return error_set(error, ERROR_INVALID,
                         "\"prints\" of %s can only be \"results\"; or leave it out.", owner);
    return 0;
}

int manifest_parse(struct arena *arena, const struct text *content, struct manifest *manifest,
                   struct error *error)
{
    static const char subject[] = "The body";
    struct map top;
    *manifest = (struct manifest){0};
    if (!content->length)
        return error_set(error, ERROR_INVALID, "it is empty. An example is " EXAMPLE ".");
    if (document_parse(arena, text_get(content), content->length, &top, error))
        return string_starts_with(error->detail, subject)
                   ? error_set(error, ERROR_INVALID, "it%s", error->detail + strlen(subject))
                   : -1;
    if (check_members(arena, top, "build benchmarks", "the file", error) ||
        read_command(top, "build", "the file", &manifest->build, error))
        return -1;
    struct map entries = value_map(map_get(top, "benchmarks"));
    if (!entries.count || entries.count > SPEC_MAX_CASES)
        return error_set(error, ERROR_INVALID,
                         "\"benchmarks\" must be an object of 1 to %d, as in " EXAMPLE ".",
                         SPEC_MAX_CASES);
    FOR_EACH (entry, entries) {
        struct benchmark benchmark;
        if (read_benchmark(arena, *entry, &benchmark, error))
            return -1;
        FOR_EACH (earlier, manifest->benchmarks)
            if (string_is(earlier->name, benchmark.name))
                return error_set(
                    error, ERROR_INVALID,
                    "the benchmark \"%s\" is there twice; spaces around a name do not count.",
                    benchmark.name);
        LIST_ADD(arena, &manifest->benchmarks, benchmark);
    }
    return 0;
}

int manifest_read(struct repository *repository, const char *commit, const char *revision,
                  struct manifest *manifest)
{
    struct error *error = repository->error;
    LOCAL_TEXT(content);
    if (!repository_read(repository, commit, MANIFEST_NAME, &content) &&
        !manifest_parse(repository->arena, &content, manifest, error))
        return 0;
    revision = commit_shortened(repository->arena, revision);
    if (error->kind == ERROR_NOT_FOUND)
        return error_at(error, ERROR_INVALID, "revision",
                        "%s has no " MANIFEST_NAME
                        " at the top of the repository. Commit one, such as " EXAMPLE ".",
                        revision);
    return error_at(error, ERROR_INVALID, "revision", MANIFEST_NAME " of %s: %s", revision,
                    error->detail);
}

struct strings manifest_names(struct arena *arena, const struct manifest *manifest)
{
    struct strings names = {0};
    FOR_EACH (benchmark, manifest->benchmarks)
        LIST_ADD(arena, &names, benchmark->name);
    return names;
}
