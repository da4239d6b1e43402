/* benchd: a hub, with --join an agent, and with --backup a tool that copies the state. */

#include "cmd/program.h"

static int run(struct arena *arena, const struct options *options, struct error *error)
{
    if (options->backup && !options->check_config)
        return run_backup(arena, options, error);
    return (options->join ? run_agent : run_hub)(arena, options, error);
}

int main(int argc, char **argv)
{
    return program_main(PROGRAM_BENCHD, argc, argv, run);
}
