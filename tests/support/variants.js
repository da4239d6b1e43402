// Result files as other versions of the tools write them, and with their oddities. The figures are
// made up.

const json = (value) => JSON.stringify(value, null, 2);

const IDLE = { io_bytes: 0, bw: 0, iops: 0, runtime: 0, total_ios: 0 };
const fio = (version, options, job) =>
  json({
    'fio version': version,
    timestamp: 1500000000,
    jobs: [{ jobname: 'probe', error: 0, 'job options': options, read: IDLE, write: IDLE, ...job }],
  });
const RANDOM_READ = { rw: 'randread', bs: '4k', iodepth: '02', numjobs: '01' };
const WITHOUT_BW_BYTES = {
  io_bytes: 409600000,
  io_kbytes: 400000,
  bw: 80000,
  iops: 20000,
  runtime: 5000,
  total_ios: 100000,
  clat_ns: { min: 20000, max: 900000, mean: 48000.5, percentile: { '50.000000': 45000 } },
};

const gbench = (date, benchmarks) =>
  json({
    context: { date, num_cpus: 8 },
    benchmarks: benchmarks.map((one) => ({ iterations: 500, time_unit: 'ns', ...one })),
  });

const goPackage = (name, lines) =>
  `goos: linux\npkg: example.org/${name}\n${lines.join('\n')}\nPASS\nok  \texample.org/${name}\t1.5s\n`;
const goLine = (name, time, more = '') => `Benchmark${name}   \t  250000\t  ${time} ns/op${more}`;

/** Nanoseconds, by benchmark. */
export const goRepetitions = (times) =>
  goPackage(
    'codec',
    Object.entries(times).flatMap(([name, own]) => own.map((time) => goLine(name, time))),
  );

const hyperfine = (times, more) => ({
  command: 'nap',
  times,
  exit_codes: times.map(() => 0),
  ...more,
});
const measurement = (seconds) => ({
  time_wall_clock: { value: seconds, unit: 'second' },
  time_user: { value: 0.0002, unit: 'second' },
  instructions: { value: 90000 },
  exit_code: 2,
});

const vitest = (...benchmarks) =>
  json({ files: [{ filepath: '/a.bench.ts', groups: [{ fullName: 'a.bench.ts', benchmarks }] }] });
const SUMMARY = { name: 'add', sampleCount: 900, rme: 0.4, min: 5e-5, max: 0.02, mean: 7e-5 };

// prettier-ignore
export const VARIANTS = {
  'fio 2, in KiB and microseconds, with a repeated key': fio('fio-2.16-7-gabcd', RANDOM_READ, {
    read: { io_bytes: 4000, bw: 400, iops: 100, runtime: 10000, total_ios: 1000, clat: { min: 900, max: 30000, percentile: { '50.000000': 9500, spare: 0 } } },
  }).replace('"spare": 0', '"0.00": 0, "0.00": 0'),
  'fio 3 without bw_bytes': fio('fio-3.0', RANDOM_READ, { read: WITHOUT_BW_BYTES }),
  'fio with warnings and an error':
    `fio: a warning\nprobe: you need to specify size=\nfio: pid=0, err=22/file:setup.c:1, func=size, error=Invalid argument\n${fio('fio-3.30', { rw: 'write', size: '50%%' }, { error: 22 })}`,
  'fio after a signal': `\nfio: terminating on signal 2\n${fio('fio-3.35', RANDOM_READ, { jobname: 'cut', read: WITHOUT_BW_BYTES })}`,
  'Google Benchmark with counters that are not finite': gbench('2025-05-06T07:08:09+00:00', [
    { name: 'BM_share', real_time: 0.31234567, low: '-Infinity', found: 3, high: 'Infinity', odd: 'NaN' },
  ]).replace(/"(-?Infinity|NaN)"/g, '$1'),
  'Google Benchmark with a date without a zone': gbench('2018-03-04 05:06:07', [
    { name: 'sum', run_name: 'sum', run_type: 'iteration', repetitions: 0, real_time: 120.5 },
  ]),
  'Google Benchmark with mixed kinds of rows': gbench('2017-01-02 03:04:05', [
    { name: 'lone', run_type: 'aggregate', real_time: 40 },
    ...[21, 22].map((time) => ({ name: 'untyped', real_time: time })),
    ...[31, 31].map((time) => ({ name: 'summed', run_type: 'aggregate', real_time: time })),
    ...[11, 12].map((time) => ({ name: 'typed', run_type: 'iteration', real_time: time })),
  ]),
  'Go with the same names in two packages': `PASS\nok  \texample.org/empty\t0.1s\n${['first', 'second']
    .map((name) => goPackage(name, [goLine('Pack-8', 61.5, '\t1800.25 MB/s\t  0 B/op'), goLine('Unpack-8', 0.42)]))
    .join('')}`,
  'Go with odd names and no header': ['[]int{1}', '[]string{"a",_"b"}', '[]string{"a/b",_"c"}', 'same#01', 'same#02', 'same#03']
    .map((name) => `${goLine(`_Pick/of-${name}-8`, 300.5, '\t  16 B/op\t  1 allocs/op')}\n`)
    .join(''),
  'Go with ten repetitions': goRepetitions(
    Object.fromEntries(['a', 'b'].map((kind) => [`Write/kind=${kind}-16`, Array.from({ length: 10 }, (_, i) => 800 + i)])),
  ),
  'hyperfine with one timing': json({ results: [hyperfine([0.002], { mean: 0.002, stddev: null })] }),
  'hyperfine with one name for two parameters': json({
    results: ['3', '4'].map((ms) => hyperfine([0.003, 0.004], { parameters: { ms } })),
  }),
  'hyperfine 2 with a failing command': json({
    schema_version: 2,
    metadata: { hyperfine_version: '2.0.0', start_time: '2025-06-07T08:09:10Z' },
    results: [{ command: 'fail', measurements: [0.0007125000000000001, 0.0006].map(measurement) }],
  }),
  'vitest without a median': vitest(SUMMARY),
  'vitest with a median and no samples': vitest({ ...SUMMARY, samples: [], median: 0.000060000000123 }),
  'vitest with a benchmark that threw': vitest({ ...SUMMARY, median: 6e-5 }, { name: 'throws', rank: 2, rme: 0, samples: [] }),
};
