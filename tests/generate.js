// Rewrites the files that follow from the tables of settings.

import fs from 'node:fs';
import path from 'node:path';
import { BUILD, Daemon, ROOT } from './support/daemon.js';
import { generatedFiles } from './support/reference.js';

const directory = fs.mkdtempSync(path.join(BUILD, 'generate-'));
const daemon = await new Daemon(directory, {}).start();
try {
  for (const [file, text] of Object.entries(await generatedFiles(daemon)))
    fs.writeFileSync(path.join(ROOT, file), text);
} finally {
  await daemon.stop();
  fs.rmSync(directory, { recursive: true });
}
