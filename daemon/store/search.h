/* Finding what a user typed in a name. */
#pragma once

#include <stdbool.h>

/* Whether `text` has `part`, in any case. Letters of every script are folded one by one, so a
 * sharp s is not "ss". Both are UTF-8. */
bool search_finds(const char *text, const char *part);
