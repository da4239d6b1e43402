// Holds a reply against the description that the daemon serves. Every reply of the service tests
// passes through here, and a member that is not described fails as a missing one does.

import assert from 'node:assert/strict';
import Ajv from 'ajv/dist/2020.js';

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;

function close(schema) {
  if (typeof schema !== 'object' || !schema) return;
  if (schema.type === 'object' && schema.properties) schema.additionalProperties ??= false;
  Object.values(schema).forEach(close);
}

const pointer = (...parts) =>
  parts.map((part) => `/${encodeURIComponent(part.replaceAll('/', '~1'))}`).join('');

/** A released hub passes on what a later agent adds to a run, so its objects stay open. */
export function replyChecker(description, released) {
  if (!released) close(description);
  const ajv = new Ajv({ strict: false, inlineRefs: false, formats: { 'date-time': TIME } });
  ajv.addSchema(description, 'api');
  const patterns = Object.keys(description.paths).map((path) => [
    path,
    new RegExp(`^${path.replace('{id}', '[^/]+')}/?$`),
  ]);

  return (method, target, { status, headers, text }) => {
    const verb = method.toLowerCase();
    const [path] =
      patterns.find(
        ([one, pattern]) =>
          pattern.test(`/${target.split('?')[0]}`) && description.paths[one][verb],
      ) ?? [];
    const type = headers['content-type']?.split(';')[0];
    const what = `${method} ${target} gave ${status} as ${type}`;
    let place = pointer('components', 'responses', 'Problem');
    if (type !== 'application/problem+json') {
      const response = description.paths[path]?.[verb].responses[status];
      assert.ok(response, `${what}, which is not described`);
      if (status === 204 || status === 304) return;
      assert.ok(response.content[type], `${what}, which is not described`);
      place = pointer('paths', path, verb, 'responses', String(status));
    }
    if (!/json/.test(type) || headers['content-encoding']) return;
    const validate = ajv.getSchema(`api#${place}${pointer('content', type, 'schema')}`);
    for (const value of type === 'application/x-ndjson' ? text.split('\n').slice(0, -1) : [text]) {
      if (!validate(JSON.parse(value))) assert.fail(`${what}: ${JSON.stringify(validate.errors)}`);
    }
  };
}
