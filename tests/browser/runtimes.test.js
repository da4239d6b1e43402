// What a strategy costs other requests, and its code.

import assert from 'node:assert/strict';
import test from 'node:test';
import { openPage } from '../support/browser.js';
import { startDaemon } from '../support/daemon.js';

test('a ranking says what the fastest way costs, and shows the code', async (t) => {
  const daemon = await startDaemon(t);
  const spec = { runtime: 'node', strategy: ['sync', 'async'], file_size: '32MiB', samples: 6 };
  const { id } = await daemon.run({ ...spec, loop_delay: true });
  const page = await openPage(t, `${daemon.url}/#/jobs/${id}`);
  await page.getByText(/delays other requests by up to/).waitFor();
  await page.inspect('loop-delay');
  await page.button('Show the code of sync').click();
  assert.match(await page.locator('dialog pre').textContent(), /fs\.readFileSync\(/);
  await page.inspect('source');
});
