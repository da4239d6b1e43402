#include "spec/settings.h" /* BRIDGE */
