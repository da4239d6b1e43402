// A project's own code: the clock beside hyperfine's, and how often gates, bisections and profiles are right.

import { randomInt } from 'node:crypto';
import { shell } from '../support/commands.js';
import { scratch } from '../support/daemon.js';
import { PLANTED } from '../support/planted.js';
import { NODE_IN_SANDBOX, command, manifest, newRepository } from '../support/repository.js';
import { describeRatio, interleave, median } from './ratios.js';
import { benchContext, benchDaemon } from './setting.js';

const TENTH = 2000000;
const [GATES, BISECTIONS, COMMITS] = [50, 20, 64];

async function startWith(files) {
  const repository = newRepository(benchContext(), files);
  const daemon = await benchDaemon([
    '--project',
    `app=${repository.directory}`,
    ...NODE_IN_SANDBOX,
  ]);
  const post = async (route, body) =>
    daemon.finish(await daemon.expect(201, 'POST', route, { body }), 3600);
  return { repository, daemon, post };
}

function tally(words) {
  const counts = new Map();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].map(([word, count]) => `${count} ${word}`).join(', ');
}

async function hyperfine() {
  const commands = { empty: 'true', 'of 10 ms': 'sleep 0.01' };
  const { daemon } = await startWith(manifest(commands));
  const report = `${scratch(benchContext())}/report.json`;
  for (const [benchmark, text] of Object.entries(commands)) {
    const ours = async () =>
      (await daemon.run(command({ benchmark, samples: 10 }))).runs[0].time_ns.median / 1e6;
    // The environment is as small as the sandbox's, since its size is part of a program's start.
    const theirs = async () => {
      const printed = await shell(`env -i PATH=/usr/bin:/bin LANG=C.UTF-8 \\
        hyperfine -N --warmup 3 --runs 50 --export-json '${report}' '${text}' >/dev/null 2>&1; cat '${report}'`);
      return JSON.parse(printed).results[0];
    };
    const [own, results] = await interleave([ours, theirs], 20);
    // hyperfine shows the mean, and a sample of ours is the mean of its iterations too.
    for (const figure of ['mean', 'median']) {
      const peer = results.map((result) => result[figure] * 1e3);
      const [ownMs, peerMs] = [own, peer].map((all) => median(all).toFixed(3));
      console.log(
        `command ${benchmark}: ${ownMs} ms, hyperfine's ${figure} ${peerMs} ms, ${describeRatio(own, peer)}`,
      );
    }
  }
}

async function gates() {
  const { daemon } = await startWith(PLANTED.C.files(0));
  const body = command({ revision: ['main', 'main'], samples: undefined });
  const outcomes = [];
  for (let i = 0; i < GATES; i++) {
    const reply = await daemon.request('POST', 'jobs?wait=600&gate_percent=5', { body });
    outcomes.push(reply.body.comparison.gate.outcome);
  }
  console.log(`one commit against itself, ${GATES} gates at 5%: ${tally(outcomes)}`);
}

/** Eight commits do not build. The guilty one and its parent do, or no answer could be right. */
function plantHistory(repository, trial) {
  const good = repository.commit(PLANTED.C.files(0));
  const guilty = 1 + randomInt(COMMITS);
  const broken = new Set();
  while (broken.size < 8) {
    const place = 1 + randomInt(COMMITS - 1);
    if (place !== guilty && place !== guilty - 1) broken.add(place);
  }
  const ids = Array.from({ length: COMMITS }, (_, i) => {
    const files = PLANTED.C.files(i + 1 >= guilty ? TENTH : 0);
    files['app.c'] += broken.has(i + 1) ? 'this is no C' : `int commit_${trial}_${i};`;
    return repository.commit(files);
  });
  return { good, bad: ids.at(-1), guilty: ids[guilty - 1] };
}

async function bisections() {
  const { repository, post } = await startWith(PLANTED.C.files(0));
  const [outcomes, builds, seconds] = [[], [], []];
  for (let trial = 0; trial < BISECTIONS; trial++) {
    const { guilty, ...ends } = plantHistory(repository, trial);
    const { bisection, ...job } = await post('bisect', { project: 'app', ...ends });
    const { commit, outcome, commits_tried: tried } = bisection;
    outcomes.push(commit ? (commit === guilty ? 'right' : 'WRONG') : outcome);
    builds.push(tried);
    seconds.push((Date.parse(job.finished_at) - Date.parse(job.started_at)) / 1000);
    console.log(`  ${outcomes.at(-1)}, with ${tried} builds in ${seconds.at(-1).toFixed(0)} s`);
  }
  console.log(`a loss of 10% among ${COMMITS} commits: ${tally(outcomes)}`);
  console.log(`  builds: ${builds.sort((a, b) => a - b).join(' ')}`);
  console.log(`  seconds: ${median(seconds).toFixed(0)} in the median`);
}

async function functions() {
  for (const [language, { files, slowFunction }] of Object.entries(PLANTED)) {
    const { repository, daemon, post } = await startWith(files(0));
    repository.branch('slow', files(TENTH));
    const { runs } = await daemon.run(command({ revision: ['main', 'slow'] }));
    const firsts = [];
    for (let i = 0; i < 5; i++) {
      const job = await post('explain', { base: runs[0].id, other: runs[1].id });
      firsts.push(job.functions?.[0]?.name ?? 'none');
    }
    console.log(`${language}, a tenth more work in ${slowFunction}. First: ${tally(firsts)}`);
  }
}

const PARTS = { hyperfine, gates, bisections, functions };

export async function run(only) {
  for (const name of only ? [only] : Object.keys(PARTS)) await PARTS[name]();
}
