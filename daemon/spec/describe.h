/* BRIDGE */
#include "spec/schema.h"
