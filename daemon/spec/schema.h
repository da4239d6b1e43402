#include "spec/catalog.h" /* BRIDGE */
