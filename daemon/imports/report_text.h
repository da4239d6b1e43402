/* What the reports of storage tools have in common: words in columns, a date as ctime() writes it,
 * and the command that started the tool. */
#pragma once

#include "imports/reading.h"

/* Split at blanks, and without the quotes around them. Only the first 1,000 count. */
struct strings report_words(struct arena *arena, const char *line);
/* NaN unless the whole word is a finite number from 0 up. Accepts NULL. */
double report_number(const char *word);
/* For the cells of a tool that never groups thousands, where a comma is a spreadsheet's. */
void report_use_decimal_points(struct arena *arena, struct strings cells);
/* Takes "Mon Jul 24 16:10:54 2017". The first date of a file counts. Accepts NULL. */
void report_set_time(struct reading *reading, const char *text);
/* Adds a note to the job, until it has 50. */
void report_add_note(struct reading *reading, const char *label, const char *line);
/* Whether a tool or MPI reports a fault in this line. */
bool report_is_error(const char *line);

/* An option that makes a benchmark another one, and so belongs in its name. */
struct naming_option {
    const char *name;      /* it ends with = if it takes a value */
    const char *spellings; /* separated by spaces */
};

/* The value of the last option of those spellings, "" for one without a value, or NULL. */
const char *command_find_option(struct strings command, const char *spellings, bool takes_value);
/* Adds each of the options that the command has. The table ends with an empty entry. */
void command_add_options(struct text *name, struct strings command,
                         const struct naming_option *options);
