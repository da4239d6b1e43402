/* Gives queued jobs to free machines, within one transaction. */
#pragma once

#include "jobs/lab.h"

struct db;

void matchmaker_assign(const struct lab *lab, struct db *db);
/* Fails the jobs whose one machine is retired, no longer fits, or has been offline for too long. */
void matchmaker_give_up(const struct lab *lab, struct db *db);
