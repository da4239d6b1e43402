#include "base/error.h" /* BRIDGE */
