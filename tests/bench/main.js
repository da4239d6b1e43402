// ./dev bench [NAME]...: runs the named benchmarks, or all, one after another.

import { cleanUp } from './setting.js';

const BENCHMARKS = [
  'peers',
  'fio',
  'load',
  'tuned',
  'service',
  'busy',
  'history',
  'size',
  'scaling',
  'runner',
  'experiments',
  'explain',
  'code',
  'calibration',
  'lab',
  'panning',
  'release',
];

const names = process.argv.length > 2 ? process.argv.slice(2) : BENCHMARKS;
const unknown = names.find((name) => !BENCHMARKS.includes(name.split(':')[0]));
if (unknown) {
  console.error(`There is no benchmark ${unknown}. Known: ${BENCHMARKS.join(', ')}.`);
  process.exit(2);
}
for (const name of names) {
  const [file, part] = name.split(':');
  console.log(`\n== ${name}`);
  try {
    await (await import(`./${file}.js`)).run(part);
  } finally {
    await cleanUp();
  }
}
