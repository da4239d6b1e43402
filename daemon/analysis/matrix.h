#include "analysis/comparison.h" /* BRIDGE */
