#include "protocol/agent_protocol.h"

#include "base/json.h"

#define HOLDING_HELP "The attempts that the agent is running or has results for."

#define RECORD struct join_request
static const struct field join_request_fields[] = {
    NESTED(holding, FIELD_RECORDS, attempt_type, 0, HOLDING_HELP),
    FIELD(key, REQUIRED, "A secret that proves the id."),
    NESTED(host, FIELD_EMBEDDED, host_report_type, 0),
    FIELD(instance, 0, "Tells copies of a machine apart."),
    FIELD(rejoins, 0, "This process has joined before."),
    {0},
};
RECORD_TYPE(join_request_type, join_request_fields, NULL, NULL);
#undef RECORD

#define RECORD struct holding_request
static const struct field holding_request_fields[] = {
    NESTED(holding, FIELD_RECORDS, attempt_type, 0, HOLDING_HELP),
    {0},
};
RECORD_TYPE(holding_request_type, holding_request_fields, NULL, NULL);
#undef RECORD

#define RECORD struct progress_report
static const struct field progress_report_fields[] = {
    NESTED(attempt, FIELD_EMBEDDED, attempt_type, 0),
    NESTED(progress, FIELD_RECORD, progress_type, 0),
    {0},
};
RECORD_TYPE(progress_report_type, progress_report_fields, NULL, NULL);
#undef RECORD

#define RECORD struct progress_request
static const struct field progress_request_fields[] = {
    NESTED(jobs, FIELD_RECORDS, progress_report_type, 0),
    {0},
};
RECORD_TYPE(progress_request_type, progress_request_fields, NULL, NULL);
#undef RECORD

#define RECORD struct hub_answer
static const struct field hub_answer_fields[] = {
    FIELD(lease_ms, 0, "How long the hub waits for the next poll."),
    {0},
};
RECORD_TYPE(hub_answer_type, hub_answer_fields, NULL, NULL);
#undef RECORD

#define RECORD struct join_answer
static const struct field join_answer_fields[] = {
    FIELD(id, 0),
    FIELD(name, 0),
    FIELD(version, 0, "The hub's."),
    FIELD(one_job, 0, "The agent is to exit after its first job."),
    NESTED(common, FIELD_EMBEDDED, hub_answer_type, 0),
    {0},
};
RECORD_TYPE(join_answer_type, join_answer_fields, NULL, NULL);
#undef RECORD

#define RECORD struct poll_answer
static const struct field poll_answer_fields[] = {
    NESTED(orders, FIELD_EMBEDDED, orders_type, 0),
    NESTED(common, FIELD_EMBEDDED, hub_answer_type, 0),
    {0},
};
RECORD_TYPE(poll_answer_type, poll_answer_fields, NULL, NULL);
#undef RECORD

char *message_format(struct arena *arena, const struct record_type *type, const void *record)
{
    struct text text = {0};
    text_add_record(&text, type, record, IN_MESSAGE);
    return arena_take_text(arena, &text);
}

char *message_load(struct arena *arena, const struct record_type *type, void *record,
                   const char *path)
{
    json_t *json = json_load_file(path, 0, NULL);
    if (!json)
        return NULL;
    struct text text = {0};
    text_add_json(&text, json, JSON_COMPACT);
    record_from_json(arena, type, record, json);
    json_decref(json);
    return arena_take_text(arena, &text);
}

bool message_parse(struct arena *arena, const struct record_type *type, void *record,
                   const char *text)
{
    json_t *json = json_loads(text, 0, NULL);
    bool is_object = json_is_object(json);
    record_from_json(arena, type, record, json);
    json_decref(json);
    return is_object;
}
