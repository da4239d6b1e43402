#include "stats/student.h"

#include <math.h>

static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

/* The regularised incomplete beta function by its hypergeometric series (DLMF 8.17.8), whose terms
 * are all positive. It converges quickly for x up to about the mean a / (a + b). */
static double beta_series(double a, double b, double x)
{
    double sum = 1;
    double term = 1;
    for (int n = 0; n < 100000 && term > sum * 1e-16; n++) {
        term *= (a + b + n) / (a + 1 + n) * x;
        sum += term;
    }
    return exp(a * log(x) + b * log1p(-x) + log_gamma(a + b) - log_gamma(a) - log_gamma(b)) * sum /
           a;
}

double stats_student_p(double t, double freedom)
{
    double x = freedom / (freedom + t * t);
    return fabs(t) > 1 ? beta_series(freedom / 2, 0.5, x)
                       : 1 - beta_series(0.5, freedom / 2, 1 - x);
}

double stats_student_critical(double p, double freedom)
{
    double low = 0;
    double high = 2;
    while (high < 1e12 && stats_student_p(high, freedom) > p)
        high *= 2;
    for (int step = 0; step < 40; step++) {
        double middle = (low + high) / 2;
        *(stats_student_p(middle, freedom) > p ? &low : &high) = middle;
    }
    return high;
}
