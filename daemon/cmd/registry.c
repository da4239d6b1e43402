#include "cmd/registry.h"

#define STRATEGY(workload, name, traits, summary) extern const struct strategy workload##_##name;
#include "spec/native_strategies.def"
#undef STRATEGY

const struct registry_entry registry[] = {
#define STRATEGY(workload, name, traits, summary) {#workload, #name, &workload##_##name},
#include "spec/native_strategies.def"
    {0},
};
