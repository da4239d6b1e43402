// What a JavaScript programmer would write without benchd. Usage: script.js NAME OUTPUT_DIRECTORY,
// in a folder of test files. Warms up once, then prints the nanoseconds of one run.

import fs from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import zlib from 'node:zlib';

const [name, output] = process.argv.slice(2);
const large = [0, 1, 2, 3].map((index) => `data-${2 ** 24}/${index}`);
const tiny = 'text-12/0';
const site = Array.from({ length: 170 }, (_, index) => index);
const some = Array.from({ length: 100 }, (_, index) => `data-4096/${index}`);
const page = Buffer.alloc(4096, 1);
const collect = globalThis.gc ?? (() => globalThis.Bun.gc(true));
const gzip = promisify(zlib.gzip);

function together(count, start) {
  return new Promise((resolve, reject) => {
    let left = count;
    const done = (error) => (error ? reject(error) : --left || resolve());
    for (let id = 0; id < count; id++) start(done, id);
  });
}

function waitSevenTimes(done, value, left = 7) {
  if (!left) return done(null, value);
  setTimeout(() => waitSevenTimes(done, Math.imul(value, 1103515245) & 0x3fffffff, left - 1), 1);
}

const SCRIPTS = {
  'large, sync': () => large.map((file) => fs.readFileSync(file)),
  'large, async': () => Promise.all(large.map((file) => fs.promises.readFile(file))),
  async 'large, stream'() {
    const kept = [];
    for (const file of large) {
      const chunks = [];
      await new Promise((closed) =>
        fs
          .createReadStream(file)
          .on('data', (chunk) => chunks.push(chunk))
          .on('close', closed),
      );
      kept.push(Buffer.concat(chunks));
    }
    return kept;
  },
  'tiny, sync'() {
    for (let i = 0; i < 10000; i++) fs.readFileSync(tiny, 'utf8');
  },
  'tiny, callback': () => together(10000, (done) => fs.readFile(tiny, 'utf8', done)),
  async 'tiny, async'() {
    for (let i = 0; i < 2000; i++) await fs.promises.readFile(tiny, 'utf8');
  },
  async 'tiny, bun-file'() {
    for (let i = 0; i < 2000; i++) await globalThis.Bun.file(tiny).text();
  },
  async 'tiny, deno-file'() {
    for (let i = 0; i < 2000; i++) await globalThis.Deno.readTextFile(tiny);
  },
  'write, sync'() {
    for (let i = 0; i < 1000; i++) fs.writeFileSync(`${output}/${i}`, page);
  },
  'copy, sync'() {
    for (let i = 0; i < 1000; i++) fs.copyFileSync(`data-4096/${i}`, `${output}/${i}`);
  },
  'stat, sync'() {
    for (let i = 0; i < 10000; i++) fs.statSync(some[i % 100]);
  },
  'gzip, async': () =>
    Promise.all(
      site.map(async (i) =>
        fs.promises.writeFile(
          `${output}/${i}.gz`,
          await gzip(await fs.promises.readFile(`site-0/${i}`)),
        ),
      ),
    ),
  'gzip, stream': () =>
    Promise.all(
      site.map((i) =>
        pipeline(
          fs.createReadStream(`site-0/${i}`),
          zlib.createGzip(),
          fs.createWriteStream(`${output}/${i}.gz`),
        ),
      ),
    ),
  'flow, callback': (warming) => together(warming ? 350 : 10000, waitSevenTimes),
};

async function time(warming) {
  for (const file of fs.readdirSync(output)) fs.unlinkSync(`${output}/${file}`);
  await new Promise(setImmediate);
  collect();
  collect();
  const began = process.hrtime.bigint();
  await SCRIPTS[name](warming);
  return process.hrtime.bigint() - began;
}

await time(true);
console.log(String(await time(false)));
