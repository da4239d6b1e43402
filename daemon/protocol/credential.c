#include "protocol/credential.h"

#include <string.h>

#define CREDENTIAL_PREFIX "job."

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
