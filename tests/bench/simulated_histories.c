/* Prints how the search for change points does on seeded histories. */

#include "../unit/histories.h"

#include <stdio.h>

enum { TRIALS = 2000 };

int main(void)
{
    static const double correlations[] = {0, 0.5};
    for (size_t i = 0; i < sizeof correlations / sizeof *correlations; i++)
        printf("simulated, correlation %.1f, %d histories each: %.1f%% of steps found within two "
               "points; %.1f%% of flat ones raise an alarm\n",
               correlations[i], TRIALS, 100 * histories_share_found(correlations[i], TRIALS),
               100 * histories_share_alarmed(correlations[i], TRIALS));
    return 0;
}
