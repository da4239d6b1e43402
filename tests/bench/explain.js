// Four gaps whose causes are known, explained by measuring.

import { benchDaemon } from './setting.js';

const PUZZLES = {
  level: {
    workload: 'gzip',
    runtime: 'node',
    concurrency: 4,
    cases: [{ strategy: 'async' }, { strategy: 'stream', level: 9 }],
  },
  chunks: {
    file_size: '64MiB',
    cases: [{}, { strategy: 'async', chunk_size: '16KiB', buffer: 'concat' }],
  },
  offset: { file_size: '64MiB', buffer: 'reuse', chunk_size: '256KiB', buffer_offset: [0, 16] },
  harmless: { file_size: '64MiB', buffer: 'reuse', chunk_size: '256KiB', buffer_offset: [0, 64] },
};

export async function run(only) {
  const daemon = await benchDaemon();
  for (const name of only ? [only] : Object.keys(PUZZLES)) {
    const { runs } = await daemon.run({ ...PUZZLES[name], samples: 1 });
    const body = { base: runs[0].id, other: runs[1].id, time_budget: '40s' };
    const job = await daemon.finish(await daemon.expect(201, 'POST', 'explain', { body }));
    const text = await daemon.get(`jobs/${job.id}?format=text`);
    console.log(
      `${name}, ${job.runs[0].samples_ns.length} samples: ${text.slice(text.indexOf('The other takes'))}`,
    );
  }
}
