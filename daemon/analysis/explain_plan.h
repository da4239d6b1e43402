#include "analysis/explanation.h" /* BRIDGE */
