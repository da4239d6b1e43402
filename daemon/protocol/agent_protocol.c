#include "protocol/agent_protocol.h"

#include "base/json.h"

#define HOLDING_HELP "The attempts that the agent is running or has results for."

#define RECORD struct join_request
RECORD_TYPE(join_request_type, NULL, NULL) = {
    NESTED(holding, FIELD_RECORDS, attempt_type, 0, HOLDING_HELP),
    FIELD(key, REQUIRED, "A secret that proves the id."),
    NESTED(host, FIELD_EMBEDDED, host_report_type, 0),
    FIELD(instance, 0, "Tells copies of a machine apart."),
    FIELD(rejoins, 0, "This process has joined before."),
    {0},
};
#undef RECORD

#define RECORD struct holding_request
RECORD_TYPE(holding_request_type, NULL, NULL) = {
    NESTED(holding, FIELD_RECORDS, attempt_type, 0, HOLDING_HELP),
    {0},
};
#undef RECORD

#define RECORD struct progress_report
PRIVATE_RECORD_TYPE(progress_report_type, NULL, NULL) = {
    NESTED(attempt, FIELD_EMBEDDED, attempt_type, 0),
    NESTED(progress, FIELD_RECORD, progress_type, 0),
    {0},
};
#undef RECORD

#define RECORD struct progress_request
RECORD_TYPE(progress_request_type, NULL, NULL) = {
    NESTED(jobs, FIELD_RECORDS, progress_report_type, 0),
    {0},
};
#undef RECORD

#define RECORD struct source_request
RECORD_TYPE(source_request_type, NULL, NULL) = {
    NESTED_NAMED("which", attempt, FIELD_EMBEDDED, attempt_type, 0),
    FIELD(commit, REQUIRED),
    {0},
};
#undef RECORD

#define RECORD struct hub_answer
RECORD_TYPE(hub_answer_type, NULL, NULL) = {
    FIELD(lease_ms, 0, "How long the hub waits for the next poll."),
    {0},
};
#undef RECORD

#define RECORD struct join_answer
RECORD_TYPE(join_answer_type, NULL, NULL) = {
    FIELD(id, 0),
    FIELD(name, 0),
    FIELD(version, 0, "The hub's."),
    FIELD(one_job, 0, "The agent is to exit after its first job."),
    NESTED(common, FIELD_EMBEDDED, hub_answer_type, 0),
    {0},
};
#undef RECORD

#define RECORD struct poll_answer
RECORD_TYPE(poll_answer_type, NULL, NULL) = {
    NESTED(orders, FIELD_EMBEDDED, orders_type, 0),
    NESTED(common, FIELD_EMBEDDED, hub_answer_type, 0),
    {0},
};
#undef RECORD

#define RECORD struct meet_answer
RECORD_TYPE(meet_answer_type, NULL, NULL) = {
    FIELD(now_ns, 0),
    NESTED(start, FIELD_RECORD, group_start_type, 0),
    NESTED(common, FIELD_EMBEDDED, hub_answer_type, 0),
    {0},
};

char *message_format(struct arena *arena, const struct record_type *type, const void *record)
{
    struct text text = {0};
    text_add_record(&text, type, record, IN_MESSAGE);
    return arena_take_text(arena, &text);
}

char *message_load(struct arena *arena, const struct record_type *type, void *record,
                   const char *path)
{
    json_auto_t *json = json_load_file(path, 0, NULL);
    if (!json)
        return NULL;
    struct text text = {0};
    text_add_json(&text, json, JSON_COMPACT);
    record_from_json(arena, type, record, json);
    return arena_take_text(arena, &text);
}
