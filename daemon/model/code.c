#include "model/code.h"

#include <string.h>

enum { SHA1_DIGITS = 40, SHA256_DIGITS = 64, LINES_KEPT = 40, BYTES_KEPT = 8192 };

#define RECORD struct commit
RECORD_TYPE(commit_type, "Commit", "A commit of a project.") = {
    FIELD(id, REQUIRED),
    FIELD(branch, NULLABLE, "The branch whose history its runs join."),
    FIELD(subject, NULLABLE),
    FIELD(time, AS_TIME,
          "Its place in that history: the committer's date, but after the parent's."),
    {0},
};
#undef RECORD

#define RECORD struct benchmark
RECORD_TYPE(benchmark_type, "Benchmark", "A benchmark as benchd.json gives it.") = {
    FIELD(name, 0),
    FIELD(prepare, OPTIONAL | VERBATIM),
    FIELD(run, REQUIRED | VERBATIM),
    FIELD(check, OPTIONAL | VERBATIM),
    FIELD(prints_results, OPTIONAL),
    {0},
};
#undef RECORD

#define RECORD struct code
RECORD_TYPE(code_type, "Code", "What a case of the workload `command` ran.") = {
    FIELD(project, REQUIRED),
    NESTED(commit, FIELD_RECORD, commit_type, REQUIRED),
    FIELD(build, OPTIONAL | VERBATIM),
    NESTED(benchmark, FIELD_RECORD, benchmark_type, REQUIRED),
    {0},
};

bool commit_id_is_valid(const char *id)
{
    size_t digits = id ? strspn(id, "0123456789abcdef") : 0;
    return (digits == SHA1_DIGITS || digits == SHA256_DIGITS) && !id[digits];
}

const struct commit *commits_find(struct commits commits, const char *id)
{
    FOR_EACH (commit, commits)
        if (string_is(commit->id, id))
            return commit;
    return NULL;
}

struct strings output_last_lines(struct arena *arena, const char *output)
{
    size_t length = strlen(output);
    char *rest = arena_strdup(arena, output + (length > BYTES_KEPT ? length - BYTES_KEPT : 0));
    struct strings lines = {0};
    for (char *line; (line = strsep(&rest, "\r\n"));)
        if (line[string_count_spaces(line)])
            LIST_ADD(arena, &lines, arena_printable(arena, line));
    size_t left_out = lines.count > LINES_KEPT ? lines.count - LINES_KEPT : 0;
    return left_out ? (struct strings){lines.items + left_out, LINES_KEPT, 0} : lines;
}
