#include "hub/submission.h" /* BRIDGE */
