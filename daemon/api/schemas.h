/* The schemas of the OpenAPI description, made from the tables of fields. `schemas` holds them by
 * name. One that is there already, from schema/openapi.json, is left as it is. */
#pragma once

#include "base/json.h"
#include "model/record.h"

/* Adds the schemas that routes name. */
void openapi_add_schemas(struct arena *arena, json_t *schemas);
/* The schema of a record in a reply. For one with a name, it adds that and gives a reference. */
json_t *openapi_schema_of(struct arena *arena, json_t *schemas, const struct record_type *type);
json_t *openapi_reference(const char *kind, const char *name);
