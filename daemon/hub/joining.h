#include "hub/lifecycle.h" /* BRIDGE */
