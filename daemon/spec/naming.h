/* What cases are called, and which series they belong to. */
#pragma once

#include <jansson.h>

/* Gives each entry of a plan's cases:
 *   series_key  the settings that are not at their default, in a canonical form
 *   name        the same for people, meaningful without the job
 *   work        what is done; cases with the same work can be ranked against each other
 *   title       how it is done, by the settings that set it apart within the job */
void naming_add(json_t *cases);
