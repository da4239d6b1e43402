#include "protocol/tokens.h"

#include "os/os.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define CREDENTIAL_PREFIX "job."

enum { LONGEST_TOKEN = 255 };

struct token {
    enum role role;
    char padded[LONGEST_TOKEN + 1];
};

struct tokens {
    struct token *list;
    size_t count;
};

const char *role_name(enum role role)
{
    static const char *const names[] = {
        [ROLE_ANYONE] = "", [ROLE_READ] = "read", [ROLE_WRITE] = "write", [ROLE_AGENT] = "agent"};
    return names[role];
}

/* Returns what is wrong with the line. */
static const char *add_token(struct tokens *tokens, char *line)
{
    char *rest;
    const char *role = strtok_r(line, " \t", &rest);
    const char *secret = strtok_r(NULL, " \t", &rest);
    if (!secret || strtok_r(NULL, " \t", &rest))
        return "expected ROLE TOKEN";
    if (strlen(secret) > LONGEST_TOKEN)
        return "the token is longer than 255 bytes";
    struct token token = {0};
    for (enum role known = ROLE_READ; known <= ROLE_AGENT; known++)
        if (strcasecmp(role, role_name(known)) == 0)
            token.role = known;
    if (!token.role)
        return "the role must be read, write or agent";
    memcpy(token.padded, secret, strlen(secret) + 1);
    tokens->list = xrealloc(tokens->list, (tokens->count + 1) * sizeof token);
    tokens->list[tokens->count++] = token;
    return NULL;
}

static int take_line(void *tokens, char *line, int number, struct error *error)
{
    (void)number;
    const char *problem = add_token(tokens, line);
    return problem ? error_set(error, ERROR_INVALID, "%s", problem) : 0;
}

struct tokens *tokens_load(const char *path, struct error *error)
{
    struct tokens *tokens = xcalloc(1, sizeof *tokens);
    if (files_each_line(path, take_line, tokens, error) == 0) {
        if (tokens->count)
            return tokens;
        error_set(error, ERROR_INVALID, "%s holds no token; add a line such as: write SECRET",
                  path);
    }
    tokens_destroy(tokens);
    return NULL;
}

void tokens_destroy(struct tokens *tokens)
{
    if (tokens)
        free(tokens->list);
    free(tokens);
}

unsigned tokens_roles_of(const struct tokens *tokens, const char *secret)
{
    char padded[LONGEST_TOKEN + 1] = {0};
    if (strlen(secret) > LONGEST_TOKEN)
        return 0;
    memcpy(padded, secret, strlen(secret) + 1);
    unsigned roles = 0;
    for (const struct token *token = tokens->list; token < tokens->list + tokens->count; token++) {
        volatile unsigned difference = 0;
        for (size_t i = 0; i < sizeof padded; i++)
            difference |= (unsigned char)(padded[i] ^ token->padded[i]);
        roles |= (unsigned)(difference == 0) << token->role;
    }
    return roles;
}

const char *tokens_first_with(const struct tokens *tokens, enum role role)
{
    for (const struct token *token = tokens->list; token < tokens->list + tokens->count; token++)
        if (token->role == role)
            return token->padded;
    return NULL;
}

void text_add_credential(struct text *out, const struct secret *key, const char *allocation)
{
    text_addf(out, CREDENTIAL_PREFIX "%s.%s", allocation, secret_sign(key, allocation).text);
}

struct id credential_allocation(const struct secret *key, const char *token)
{
    struct id id = {0};
    if (!string_starts_with(token, CREDENTIAL_PREFIX))
        return id;
    token += strlen(CREDENTIAL_PREFIX);
    if (strcspn(token, ".") != ID_LENGTH || !token[ID_LENGTH])
        return id;
    memcpy(id.text, token, ID_LENGTH);
    struct secret signature = secret_sign(key, id.text);
    return secret_is(&signature, token + ID_LENGTH + 1) ? id : (struct id){0};
}
