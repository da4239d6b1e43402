/* What cases are called, and which series they belong to. */
#pragma once

#include "model/case.h"

/* Sets the series key, the name, the work and the title of each case of a job. */
void naming_add(struct arena *arena, struct planned_cases cases);
