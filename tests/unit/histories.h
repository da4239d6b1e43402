/* Seeded histories for the unit tests and for ./dev bench. */
#pragma once

#include <stddef.h>

/* Of 200-point histories whose noise correlates so from run to run: the share in which a step of
 * three standard deviations is found within two points, and the share of flat ones with an alarm.
 */
double histories_share_found(double correlation, int trials);
double histories_share_alarmed(double correlation, int trials);
