#include "hub/alerts.h" /* BRIDGE */
