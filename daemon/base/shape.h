/* Checks that an object from outside has the members that its readers count on. */
#pragma once

#include "base/json.h"
#include "base/units.h"

/* `shape` is words of the form NAME:TYPE, with ? after those that may be null or missing. The types
 * are text, id, count (whole, from 0 up), number, object and list, and texts, numbers and objects
 * for lists of those. Gives the name of the first member that does not fit, or the empty text. */
struct short_text shape_flaw(const json_t *object, const char *shape);
