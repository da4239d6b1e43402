#include "protocol/tokens.h"

#include "base/encoding.h"
#include "model/record.h"
#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const role_names[] = {"", "read", "write", "agent", "run", NULL};

const char *role_name(enum role role)
{
    return role_names[role];
}

struct token_reader {
    struct arena *arena;
    struct tokens *tokens;
};

static int read_token(void *context, char *line, int number, struct error *error)
{
    const struct token_reader *reader = context;
    char *rest;
    char *word = strtok_r(line, " \t", &rest);
    const char *text = strtok_r(NULL, " \t", &rest);
    if (!text || strtok_r(NULL, " \t", &rest))
        return error_set(error, ERROR_INVALID, "expected ROLE TOKEN");
    if (strlen(text) > LONGEST_TOKEN)
        return error_set(error, ERROR_INVALID, "the token is longer than 255 bytes");
    int role = choice_find(role_names, string_lower(word));
    if (role < ROLE_READ)
        return error_set(error, ERROR_INVALID, "the role must be read, write, run or agent");
    LIST_ADD(reader->arena, reader->tokens,
             {role, arena_strdup(reader->arena, text), secret_digest(text)});
    return 0;
}

int tokens_load(struct arena *arena, const char *path, struct tokens *tokens, struct error *error)
{
    LOCAL_TEXT(bytes);
    *tokens = (struct tokens){0};
    if (files_read_small(path, &bytes))
        return error_from_errno(error, "cannot read %s", path);
    if (encoding_each_line(&bytes, path, read_token, &(struct token_reader){arena, tokens}, error))
        return -1;
    if (tokens->count)
        return 0;
    return error_set(error, ERROR_INVALID, "%s holds no token; add a line such as: write SECRET",
                     path);
}

unsigned tokens_roles_of(struct tokens tokens, const char *text)
{
    struct secret digest = secret_digest(text);
    unsigned roles = 0;
    FOR_EACH (token, tokens)
        roles |= (unsigned)secret_is(&token->digest, digest.text) << token->role;
    return roles;
}

int secret_load(const char *path, struct secret *secret, struct error *error)
{
    char *content = files_dup_content("%s", path);
    if (!content) {
        bool missing = errno == ENOENT;
        *secret = secret_generate();
        return missing && !files_replace_private(path, secret->text)
                   ? 0
                   : error_from_errno(error, "cannot use %s", path);
    }
    const char *text = string_trim(content);
    bool whole = strlen(text) == SECRET_LENGTH;
    snprintf(secret->text, sizeof secret->text, "%s", text);
    free(content);
    return whole ? 0 : error_set(error, ERROR_INVALID, "%s is damaged; restore it", path);
}
