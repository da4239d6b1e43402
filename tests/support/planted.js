// One program in three languages. Its time is in parse, and `extra` adds to that of checksum.

import { manifest, newRepository } from './repository.js';

const c = (extra) => `
static volatile unsigned sink;
#define SPIN(name, factor) __attribute__((noinline)) void name(long n) \\
  { unsigned x = 1; for (long i = 0; i < n; i++) x = x * factor + (x >> 3) + i; sink = x; }
SPIN(parse, 31)
SPIN(checksum, 33)
int main(void) { parse(16000000); checksum(4000000 + ${extra}); }
`;

const go = (extra) => `package main
var sink uint32
//go:noinline
func parse(n uint32) { x := uint32(1); for i := uint32(0); i < n; i++ { x = x*31 + x>>3 + i }; sink = x }
//go:noinline
func checksum(n uint32) { x := uint32(1); for i := uint32(0); i < n; i++ { x = x*33 + x>>3 + i }; sink = x }
func main() { parse(16000000); checksum(4000000 + ${extra}) }
`;

const node = (extra) => `
function parse(n) { let x = 1; for (let i = 0; i < n; i++) x = (Math.imul(x, 31) + (x >>> 3) + i) | 0; return x; }
function checksum(n) { let x = 1; for (let i = 0; i < n; i++) x = (Math.imul(x, 33) + (x >>> 3) + i) | 0; return x; }
console.log(parse(48000000) + checksum(3 * (4000000 + ${extra})));
`;

/** With an `extra` of 2,000,000, the work grows by a tenth. */
export const PLANTED = {
  C: {
    slowFunction: 'checksum',
    files: (extra) => ({
      ...manifest({ work: './app' }, 'cc -O1 -fno-omit-frame-pointer -o app app.c'),
      'app.c': c(extra),
    }),
  },
  Go: {
    slowFunction: 'main.checksum',
    files: (extra) => ({
      ...manifest({ work: './app' }, 'go build -o app app.go'),
      'app.go': go(extra),
    }),
  },
  'Node.js': {
    slowFunction: 'checksum',
    files: (extra) => ({ ...manifest({ work: 'node app.js' }), 'app.js': node(extra) }),
  },
};

/**
 * A repository whose branch `slow` does over twice the work. That branch also sleeps, so that a busy
 * machine cannot hide the gap. Functions are judged by their processor time alone.
 */
export function plantedRepository(t, { files }) {
  const withPause = (extra, pause) => {
    const all = files(extra);
    all['benchd.json'].benchmarks.work.run += ' && sleep $(cat pause)';
    return { ...all, pause };
  };
  const repository = newRepository(t, withPause(0, '0'));
  repository.branch('slow', withPause(24000000, '0.5'));
  return repository;
}
