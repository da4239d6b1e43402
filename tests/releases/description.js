// What a client can rely on in an OpenAPI description: its routes, and the members of each body and
// reply. How the schemas are named, nested and worded is left out.

function* membersOf(description, schema, place) {
  if (schema.$ref === '#/components/schemas/Spec') return; // compared as a whole
  if (schema.$ref) {
    yield* membersOf(
      description,
      description.components.schemas[schema.$ref.split('/').pop()],
      place,
    );
    return;
  }
  for (const [name, member] of Object.entries(schema.properties ?? {})) {
    yield `${place}.${name}`;
    yield* membersOf(description, member, `${place}.${name}`);
  }
  for (const inner of [schema.items, schema.additionalProperties, ...(schema.anyOf ?? [])])
    if (inner) yield* membersOf(description, inner, place);
}

/** Splits a description into the paths of its members, and all that is not a schema. */
export function splitDescription(description) {
  const members = new Set();
  const strip = (value, place) => {
    if (typeof value !== 'object' || !value || Array.isArray(value)) return value;
    const entries = Object.entries(value).map(([key, inner]) => {
      if (key !== 'schema') return [key, strip(inner, `${place} ${key}`)];
      for (const member of membersOf(description, inner, `${place} `)) members.add(member);
      return [key, null];
    });
    return Object.fromEntries(entries);
  };
  const { schemas, ...components } = description.components;
  const rest = {
    ...description,
    paths: strip(description.paths, ''),
    components,
    spec: schemas.Spec,
  };
  return { members, rest };
}
