// The specs and the faulty requests that record.js puts to a release.

const FILE = { file_size: '1MiB' };
const LABELLED = { ...FILE, cases: [{ label: 'a' }, { label: 'b', strategy: 'async' }] };
const CLAIM = { case: 'b', base: 'a', max_ratio: 2 };
const each = (base, overrides) => overrides.map((override) => ({ ...base, ...override }));
const range = (count) => Array.from({ length: count }, (_, i) => i + 1);

/** Each of these is run, so that the database has a series for each of its cases. */
// prettier-ignore
export const RUN_SPECS = [
  { file_sizes: ['1KiB', '2 MB', 3, 0], copies: 3, passes: 2 },
  { file_sizes: [[1, 2], [2, 1], ['4k']] },
  { file_size: ['1.024KiB', '1.5 GB', '512m', '1TiB'] },
  { file_size: ['3KiB', '1MiB'], total_size: '10MB' },
  ...each(FILE, [
    {},
    { workload: 'READ', strategy: ' Sync ', copies: '1', passes: 1, cache: null, warmup: 1 },
    { strategy: ['sync', 'async', 'stream', 'threads', 'mmap', 'io_uring', 'tuned'] },
    { runtime: 'node', strategy: ['sync', 'callback', 'promise', 'async', 'stream'] },
    { runtime: ['go', 'node13'], strategy: ['sync', 'threads'], concurrency: 3 },
    { strategy: 'async', concurrency: [2, 'unbounded'], pool_size: [8, 'match'] },
    { strategy: ['sync', 'threads'], access: 'random', chunk_size: '16KiB' },
    { access: 'random', runtime: ['native', 'node'] },
    { buffer: ['keep', 'free', 'concat', 'concat_free', 'reuse'] },
    { runtime: ['native', 'node'], chunk_size: ['whole', 'auto', 4096] },
    { runtime: ['node', 'go'], buffer: 'reuse' },
    { strategy: 'mmap', buffer: ['keep', 'reuse'], chunk_size: '8KiB', buffer_offset: 16 },
    { buffer_offset: [1, '4095B'], huge_pages: [true, 'false'] },
    { encoding: 'utf8', runtime: ['native', 'node', 'go'] },
    { cache: ['cold', 'direct'], strategy: ['sync', 'mmap', 'tuned'] },
    { latency: true, target: ['default', 'nvme'] },
    { warmup: [0, 5, '250ms', '1m30s'] },
    { level: 9, steps: 3, fsync: 'none', concurrency: 4 },
    { workload: 'write', strategy: ['sync', 'async', 'stream', 'threads', 'mmap', 'io_uring', 'tuned'] },
    { workload: 'write', fsync: ['none', 'file', 'chunk'], strategy: ['sync', 'tuned'], chunk_size: '64KiB' },
    { workload: 'write', buffer: ['keep', 'free', 'concat'], cache: ['direct', 'cold'] },
    { workload: 'write', access: 'random', copies: 2, passes: 3, latency: true, runtime: ['native', 'go'] },
    { name: 'Übung 試験', meta: { commit: '4f2a', branch: 'a|b' }, samples: 'auto', precision_percent: 1.5, time_budget: '90s', timeout: 2.5, max_duration: '1d', memory_limit: '1GiB', priority: -3 },
    { exclusive: false, samples: 3 },
    { cache: ['warm', 'cold'], cases: [{ label: 'x' }, { label: 'same' }, { strategy: 'stream', chunk_size: ['4KiB', '1MiB'] }] },
    { cases: [{ workload: 'read' }, { workload: 'write' }, { workload: 'gzip' }, { workload: 'flow' }] },
  ]),
  ...each({ workload: 'gzip' }, [
    { strategy: ['sync', 'async', 'stream', 'threads', 'tuned'], concurrency: 2 },
    { level: [1, 6], codec: ['zlib', 'libdeflate'], corpus: 'docs', passes: 2 },
    { runtime: ['node', 'go'], strategy: ['sync', 'stream'], chunk_size: '16KiB', cache: 'cold' },
  ]),
  ...each({ workload: 'flow' }, [
    { runtime: ['native', 'node', 'go'] },
    { strategy: ['callback', 'tuned'], executions: 5, steps: 0, io_delay: [0, '1500us', 0.25] },
    { runtime: 'go', strategy: ['sync', 'threads'], io_delay: '10us', warmup: '1s' },
  ]),
  { ...LABELLED, file_size: ['1KiB', '2KiB'], expect: [CLAIM, { ...CLAIM, text: 'memory', metric: 'peak_rss', min_ratio: 0.5, published_ratio: 1.2 }] },
  { ...FILE, cases: [{ label: 'a' }, { label: 'b', strategy: 'threads', concurrency: [2, 4] }, { label: 'c', strategy: 'mmap', cache: 'direct' }], expect: [{ case: ['b', 'c'], base: 'a', min_ratio: 1 }, { case: 'c', base: 'a', min_ratio: 1 }, { case: 'b', base: 'a', max_ratio: 0.5 }] },
  ...['quick', 'disk', 'large-files', 'small-files', 'gzip-site', 'repeat-read', 'async-patterns'].map((preset) => ({ preset })),
  { preset: 'quick', scale: 0.01, cache: 'cold', name: 'mine' },
  { preset: 'repeat-read', scale: 0.1, runtime: 'node13' },
];

/** These get only a dry run, as do the faulty ones. */
// prettier-ignore
export const DRY_SPECS = [
  { preset: 'large-files', scale: 0.001, runtime: ['node', 'node13'] },
  { preset: 'small-files', scale: 3, warmup: 2 },
  { preset: 'gzip-site', level: 1, scale: 2 },
  { preset: 'async-patterns', scale: 0.00001, steps: 2 },
  { preset: 'disk', scale: 0.5, target: 'nvme' },
  { preset: 'quick', file_size: '2KiB' },
  { preset: 'quick', cases: [{ strategy: 'mmap' }] },
  { preset: 'quick', expect: [] },
  { workload: 'gzip', corpus: 'docs', level: 2 },
  { workload: 'gzip', level: 3, samples: 'auto' },
  { workload: 'flow', executions: 77, runtime: ['native', 'node'] },
  { workload: 'write', file_size: '7MiB', fsync: ['none', 'file', 'chunk'], chunk_size: '4KiB', passes: 2 },
  { file_size: '7MiB', cache: ['warm', 'cold', 'direct'], access: ['sequential', 'random'], warmup: '1s' },
  { file_size: '7MiB', copies: 9, strategy: ['async', 'threads', 'mmap'], concurrency: 4, buffer: ['keep', 'free', 'concat', 'concat_free', 'reuse'] },
  { ...FILE, machines: 'all' },
  { ...FILE, machines: ['ant', 'bee'], one_at_a_time: true },
  { ...FILE, platform: 'ssd', seed: 9007199254740991 },
];

/** A few only look wrong, and are accepted. */
// prettier-ignore
export const BAD_SPECS = [
  '', '{', '[]', '3', 'null', '{"file_size": 1,}', '{"file_size": 1, "file_size": 2}', "{'file_size': 1}",
  '{“file_size”: 1}', '{"name": "a\\u0000"}', 'file_size=1', '{"file_size": 1e999}', `${'['.repeat(40)}${']'.repeat(40)}`,
  {}, { workload: 'write' }, { file_sizes: [] }, { file_size: [] }, { file_sizes: [1, [2]] }, { file_sizes: [[]] },
  { file_size: 0, total_size: '1MiB' }, { file_size: 1, total_size: '1GiB' }, { file_size: '1000TiB', passes: 2 },
  ...[-1, 1.5, '1 parsec', '1,5MB', '2000TiB', true, {}, '', '1Mb it', [[1]]].map((size) => ({ file_size: size })),
  ...each(FILE, [
    { file_sizes: [1] }, { copies: 2, total_size: '4MiB' }, { filesize: 1 }, { Strategy: 'sync' }, { path: '/a' }, { label: 'a' },
    { workload: 'raed' }, { workload: 3 }, { runtime: 'nod' }, { strategy: 'asink' }, { strategy: [] }, { strategy: [null] },
    { strategy: 'promise' }, { workload: 'write', runtime: 'node' }, { runtime: 'go', strategy: 'mmap' },
    { copies: 0 }, { copies: 1000001 }, { copies: 'many' }, { copies: 1.5 }, { passes: 0 }, { passes: 100000000, copies: 2 },
    { workload: 'write', passes: 2000000 }, { concurrency: 0 }, { concurrency: 'unbound' }, { pool_size: 1025 },
    { access: 'backwards' }, { access: 'random', runtime: 'go' }, { fsync: true }, { buffer: 'share' },
    { chunk_size: 0 }, { chunk_size: 'hole' }, { chunk_size: 'auto', buffer: 'reuse', runtime: 'node' },
    { buffer_offset: 4096 }, { huge_pages: 'yes' }, { huge_pages: 1 }, { huge_pages: true, file_size: 1 },
    { encoding: 'latin1' }, { cache: 'hot' }, { cache: 'direct', strategy: 'mmap' }, { cache: 'direct', runtime: 'node' },
    { workload: 'write', cache: 'cold' }, { workload: 'write', buffer: 'concat' }, { target: 'nvm' }, { target: '../a' },
    { warmup: -1 }, { warmup: '1 week' }, { warmup: 0.5 }, { samples: 0 }, { samples: 10001 }, { samples: [1, 2] }, { samples: 'often' },
    { precision_percent: 0 }, { time_budget: 0 }, { timeout: '1000h' }, { timeout: '5 minutes ago' }, { max_duration: false },
    { memory_limit: 1 }, { exclusive: 'perhaps' }, { priority: 2 ** 31 }, { seed: -1 }, { name: '' }, { name: 5 }, { name: 'a\nb' },
    { name: 'a'.repeat(600) }, { meta: [] }, { meta: { a: {} } }, { meta: { '': 'a' } }, { meta: { a: 1 } }, { platform: 'sdd' },
    { machines: [] }, { machines: ['any'] }, { machines: 'ant' }, { machines: ['ant', 'ant'] }, { machines: ['ant'], target: 'nvme' },
    { machines: 3 }, { platform: 'ssd', target: 'nvme' }, { one_at_a_time: true }, { scale: 2 },
    { cases: [] }, { cases: {} }, { cases: [1] }, { cases: [{ samples: 1 }] }, { cases: [{ copies: 0 }] }, { cases: [{ stratgy: 'sync' }] },
    { cases: [{ label: 'a' }, { label: 'a' }] }, { cases: [{ label: 1 }] }, { copies: range(40), passes: range(40) },
  ]),
  ...each({ workload: 'gzip' }, [
    { level: 0 }, { level: 10 }, { codec: 'zstd' }, { corpus: 'cite' }, { codec: 'libdeflate', strategy: 'stream' },
    { codec: 'libdeflate', runtime: 'node' }, { cache: 'direct' }, { strategy: 'mmap' },
  ]),
  ...each({ workload: 'flow' }, [
    { executions: 0 }, { steps: 10001 }, { io_delay: '2h' }, { io_delay: '1500us' }, { strategy: 'sync' }, { strategy: 'lib-bluebrd' },
  ]),
  { preset: 'quik' }, { preset: ['quick'] }, { preset: '../quick' }, { preset: 'quick', scale: 0 }, { preset: 'quick', scale: 'big' }, { preset: 'disk', scale: 1e9 },
  ...[{}, [1], [{}], [{ case: 'b', base: 'a' }], ...each(CLAIM, [
    { case: 'z' }, { base: 'z' }, { case: 'a' }, { case: [] }, { min_ratio: 3 }, { max_ratio: 0 }, { metric: 'speed' }, { ratio: 1 }, { text: '' },
  ]).map((claim) => [claim])].map((expect) => ({ ...LABELLED, expect })),
];

/** Each is a method, a target and perhaps a body. `job` and `run` are ids that exist. */
// prettier-ignore
export const badRequests = ({ job, run, series, schedule, child, importedRun }) => [
  ...[
    'nothing', 'job', 'jobs/none', 'runs/none', 'series/none', 'machines/none', 'schedules/none', 'changes/none', 'baselines/none',
    'presets/none', 'jobs/none/events', 'jobs?limit=0', 'jobs?limit=1001', 'jobs?limit=a', 'jobs?cursor=!', 'jobs?stat=done',
    'jobs?state=finished', 'jobs?format=xml', 'jobs?format=csv', 'jobs?limit=1&limit=2', 'jobs?q=%ff', 'runs?state=queued', 'runs?workload=raed',
    'series?state=done', 'machines?state=asleep', 'alerts?kind=none', 'changes?state=shut', 'samples?format=json', 'export?format=csv',
    `jobs/${job}?wait=soon`, `jobs/${job}?wait=-1`, `runs/${run}?format=go`,
    ...['metric=speed', 'from=yesterday', 'to=2025-13-01', 'points=0', 'points=100001', 'from=2025-02-01&to=2025-01-01'].map((query) => `series/${series}?${query}`),
    'compare', 'compare?base=job', `compare?base=job:${job}`, `compare?base=jobs:${job}&other=job:${job}`,
    ...['other=job:none', 'other=run:none', 'other=machine:none', 'other=platform:none', 'other=baseline:none', 'vary=strategy',
      'vary=strategy:sync', 'vary=stratgy:a,b', 'vary=strategy:sync,asink', 'vary=samples:1,2', 'vary=strategy:sync,sync',
      `other=job:${job}&metric=speed`, `other=job:${job}&gate_percent=-1`, `other=job:${job}&gate_percent=a`, `other=job:${job}&format=go`,
    ].map((query) => `compare?base=job:${job}&${query}`),
    'compare/matrix', 'compare/matrix?columns=', 'compare/matrix?columns=ant', 'compare/matrix?columns=machine:ant,machine:none',
  ].map((target) => ['GET', target]),
  ['PUT', 'jobs'], ['POST', 'runs'], ['DELETE', 'jobs/none'], ['DELETE', `jobs/${job}`], ['DELETE', `jobs/${child}`], ['DELETE', 'runs/none'],
  ['DELETE', 'baselines/none'], ['DELETE', 'schedules/none'], ['POST', `jobs/${job}/cancel`], ['POST', 'jobs/none/cancel'],
  ['POST', 'changes/none/acknowledge'], ['POST', 'jobs?dry_run=perhaps', FILE],
  ...[{}, { ids: 'a' }, { ids: [1] }, { ids: [importedRun, 'none'] }].map((body) => ['POST', 'runs/delete', body]),
  ...[{}, { job: 'none' }, { job: 1 }, { job, more: 1 }].map((body) => ['PUT', 'baselines/next', body]),
  ['PUT', 'baselines/a%20b%0A', { job }],
  ...[{ drained: 'soon' }, { name: '' }, { name: 'bee' }, { colour: 'red' }, []].map((body) => ['PATCH', 'machines/ant', body]),
  ...[{}, { base: run }, { base: run, other: 'none' }, { base: run, other: importedRun }, { base: run, other: run, copies: 2 }].map((body) => ['POST', 'explain', body]),
  ...[
    {}, { spec: FILE }, { cron: '@daily' }, { cron: '@daily', spec: {} }, { cron: '@daily', interval: '1h', spec: FILE },
    ...each({ spec: FILE }, [{ cron: '61 * * * *' }, { cron: '* * *' }, { cron: '0 0 31 2 *' }, { interval: '1ms' }, { cron: '@daily', timezone: 'Mars' }, { cron: '@daily', pause: true }]),
  ].map((body) => ['POST', 'schedules', body]),
  ['PATCH', `schedules/${schedule}`, { paused: 'soon' }],
  ...[
    '', 'hello', '{}', '[]', '{"results": []}', '{"results": [{"command": "a"}]}', '{"results": [{"command": "a", "times": [-1]}]}',
    '{"results": [{"command": "a", "times": ["1"]}]}', '{"results": [', '{"fio version": "fio-3.1", "jobs": []}', '{"context": {}, "benchmarks": [{"name": "a"}]}',
    '{"context": {}, "benchmarks": [{"name": "a", "real_time": 1, "time_unit": "h"}]}', '{"files": []}', 'BenchmarkA 1 fast ns/op\n', 'PASS\n',
    '{"benchd_export": 99}\n', '{"benchd_export": 1}\n', '{"benchd_export": 1}\n{"type": "job"}\n{"type": "end", "records": 1}\n',
  ].map((body) => ['POST', 'imports?machine=desk&time=2025-01-01', body]),
  ...['time=soon', 'machine=', 'platform=', 'meta.=a', 'colour=red'].map((query) => ['POST', `imports?${query}`, 'BenchmarkA 1 5 ns/op\n']),
  ['POST', 'agent/join', {}], ['POST', 'agent/poll', { holding: [] }],
];
