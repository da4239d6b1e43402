/* Student's t distribution, for degrees of freedom that need not be whole. */
#pragma once

/* The chance of a value at least as far from 0 as `t`. */
double stats_student_p(double t, double freedom);
/* The t for which that chance is `p`. */
double stats_student_critical(double p, double freedom);
