// How often verdicts and change points are wrong, on real runs and on seeded histories.

import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { BUILD } from '../support/daemon.js';
import * as gates from './calibration-gates.js';
import * as steps from './calibration-steps.js';
import { median } from './ratios.js';
import { benchDaemon } from './setting.js';

const WORK = { file_size: '1MiB', buffer: 'reuse', chunk_size: '256KiB', passes: 10 };
const EQUAL_JOBS = 200;
const AUTO_JOBS = 30;

const isVerdict = ({ verdict }) => verdict === 'faster' || verdict === 'slower';

function report(what, rows, counts = isVerdict) {
  const count = rows.filter(counts).length;
  console.log(`${what}: ${count} of ${rows.length} (${((100 * count) / rows.length).toFixed(1)}%)`);
}

async function rowOf(daemon, base, other) {
  return (await daemon.get(`compare?base=run:${base.id}&other=run:${other.id}`)).rows[0];
}

async function rowsWithinJobs(daemon, count, spec) {
  const jobs = [];
  while (jobs.length < count) jobs.push(await daemon.run({ ...WORK, ...spec }));
  const rows = [];
  for (const { runs } of jobs) rows.push(await rowOf(daemon, ...runs));
  return { jobs, rows };
}

function correlationOf(values) {
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  const product = (lag) =>
    values.slice(lag).reduce((sum, value, i) => sum + (value - mean) * (values[i] - mean), 0);
  return product(1) / product(0);
}

async function equalCases(daemon) {
  const { jobs, rows } = await rowsWithinJobs(daemon, EQUAL_JOBS, { cases: [{}, {}] });
  report('false verdicts within a job', rows);
  for (const distance of [1, 50]) {
    const between = [];
    for (let i = distance; i < jobs.length; i++)
      between.push(await rowOf(daemon, jobs[i - distance].runs[0], jobs[i].runs[0]));
    report(`false verdicts between jobs ${distance} apart`, between);
    report('  by the rank test alone', between, (row) => row.p_value < 0.05);
  }
  const { change_points: steps } = await daemon.get(`series/${jobs[0].runs[0].series_id}`);
  const correlation = correlationOf(jobs.map(({ runs }) => runs[0].time_ns.median));
  const ratios = steps.map(({ ratio }) => ratio.toFixed(2)).join(' ');
  console.log(
    `measured flat history, correlation ${correlation.toFixed(2)}: ${steps.length} change points ${ratios}`,
  );
}

async function autoJobs(daemon, what, cases, counts) {
  const { jobs, rows } = await rowsWithinJobs(daemon, AUTO_JOBS, {
    samples: 'auto',
    time_budget: '5s',
    cases,
  });
  report(
    `${what}, with a median of ${median(jobs.map(({ runs }) => runs[0].samples_ns.length))} samples`,
    rows,
    counts,
  );
}

const PARTS = {
  simulated: () =>
    console.log(execFileSync(path.join(BUILD, 'simulated-histories')).toString().trim()),
  steps: steps.run,
  gates: gates.runSeeded,
  'real-gates': gates.runMeasured,
  fleet: gates.runFleets,
  equal: equalCases,
  power: (daemon) =>
    autoJobs(
      daemon,
      '10% more work detected by auto',
      [{}, { passes: 11 }],
      ({ verdict }) => verdict === 'slower',
    ),
  stopping: (daemon) => autoJobs(daemon, 'false verdicts with auto', [{}, {}], isVerdict),
};

export async function run(only) {
  const daemon = await benchDaemon();
  for (const name of only ? [only] : Object.keys(PARTS)) await PARTS[name](daemon);
}
