/* "Did you mean": what to say about a word that is not among the known ones. */
#pragma once

#include "base/error.h"
#include "base/list.h"

/* The known word that `word` is plausibly a slip for, or NULL. */
const char *suggest_nearest(const char *word, struct strings known);

/* Fills `error` with `"WORD" is not WHAT`, the nearest known word, and the list. Returns -1. */
int suggest_error(struct error *error, enum error_kind kind, const char *field, const char *word,
                  const char *what, struct strings known);
