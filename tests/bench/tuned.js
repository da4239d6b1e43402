// `tuned` against the best plain strategy, over sizes, counts and numbers of processors.

import { assertAllDone } from '../support/daemon.js';
import { benchDaemon, fastestOf, ratioBetween } from './setting.js';

const PLAIN = [
  { strategy: 'sync' },
  { strategy: ['threads', 'io_uring', 'mmap'], concurrency: 2 },
  { strategy: 'async', concurrency: 4 },
];
const one = (size) => ({ file_size: size });
const many = (size, copies) => ({ file_size: size, copies });

const SMALL = [1, '4KiB', '100KiB', '300KiB', '1MiB', '3MiB', '20MiB'].map(one);
const SETS = [
  many(100, 4),
  many('3KiB', 20),
  many('3KiB', 1000),
  many('40KiB', 200),
  many('1MiB', 30),
];
const bothBuffers = (works) =>
  works.flatMap((work) => ['keep', 'reuse'].map((buffer) => ({ ...work, buffer })));
const writing = (more) =>
  [one('4KiB'), one('64MiB'), many('64KiB', 50)].map((work) => ({
    ...work,
    workload: 'write',
    ...more,
  }));

const PARTS = {
  sizes: { works: bothBuffers([...SMALL, one('300MiB'), ...SETS]) },
  huge: { works: bothBuffers([{ ...one('4GiB'), samples: 6 }]), plain: PLAIN.slice(0, 2) },
  'one-core': {
    works: bothBuffers([one('100KiB'), one('1MiB'), one('20MiB'), ...SETS.slice(1, 4)]),
    wrapper: ['taskset', '-c', '0'],
  },
  disk: {
    works: [
      ...['cold', 'direct'].flatMap((cache) =>
        [one('128MiB'), many('40KiB', 200), many('3KiB', 200)].map((work) => ({
          ...work,
          cache,
          buffer: 'reuse',
        })),
      ),
      ...['warm', 'direct'].map((cache) => ({ ...one('8MiB'), access: 'random', cache })),
      ...writing({ fsync: 'none' }),
      ...writing({ fsync: 'file' }),
      ...writing({ cache: 'direct' }),
    ],
  },
};

/** A mapping that is kept is no new buffer, so that is other work. Nor can it bypass the cache. */
function without(strategies, { buffer, cache }) {
  return [strategies]
    .flat()
    .filter((name) => name !== 'mmap' || (buffer !== 'keep' && cache !== 'direct'));
}

async function sweep({ works, plain = PLAIN, wrapper }) {
  const daemon = await benchDaemon([], wrapper);
  let slower = 0;
  for (const work of works) {
    const cases = plain.map((entry) => ({ ...entry, strategy: without(entry.strategy, work) }));
    const job = await daemon.run({ ...work, cases: [{ strategy: 'tuned' }, ...cases] }, 3600);
    assertAllDone(job);
    const [tuned, ...others] = job.runs;
    const best = fastestOf(others);
    const [{ verdict }] = (await daemon.get(`compare?base=run:${best.id}&other=run:${tuned.id}`))
      .rows;
    slower += verdict === 'slower';
    const mark = verdict === 'slower' ? '  TUNED IS SLOWER' : '';
    console.log(`${await ratioBetween(daemon, tuned, best)}  ${best.name}${mark}`);
  }
  console.log(`tuned is clearly slower in ${slower} of ${works.length}`);
}

export async function run(part) {
  console.log("The best plain strategy's time over tuned's.");
  for (const name of part ? [part] : Object.keys(PARTS)) {
    console.log(`-- ${name}`);
    await sweep(PARTS[name]);
  }
}
