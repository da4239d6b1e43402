#include "hub/dispatcher.h" /* BRIDGE */
