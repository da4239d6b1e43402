#include "base/units.h" /* BRIDGE */
