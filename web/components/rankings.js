// All the rankings of a job, with a bar from which to ask why two of their cases differ.

import { splitList } from '../lib/address.js';
import { withUnits } from '../lib/format.js';
import { metricLabel } from '../lib/metrics.js';
import { action, checkbox, select, startJob, toggled } from './controls.js';
import { button, div, element, fill, remember, span } from './dom.js';
import { chartPanel } from './image.js';
import { paged } from './pages.js';
import { rankingChart } from './ranking.js';

/** @typedef {import('../types.js').Job} Job */
/** @typedef {import('../types.js').Run} Run */

/** The shortest names that tell two runs apart. @param {Run} base @param {Run} other @returns {string[]} */
function namesOf(base, other) {
  const key = base.title === other.title ? 'name' : 'title';
  return [base[key], other[key]].map(withUnits);
}

/** @param {Job} job @param {URLSearchParams} query */
export function rankings(job, query) {
  const { runs, ranking: all, source } = job;
  // Another tool's benchmarks mostly each do their own work, and a ranking of one says nothing.
  const ranking = all.filter(({ rows }) => !source || rows.length > 1);
  const area = div('stack');
  const bar = div('why');
  const picked = () =>
    splitList(query.get('pick')).flatMap((id) => runs.find((run) => run.id === id) ?? []);
  const pick = (/** @type {Run[]} */ chosen) => {
    remember(query, {
      pick: chosen
        .slice(-2)
        .map((run) => run.id)
        .join(','),
    });
    draw();
  };
  const picker = (/** @type {Run} */ run) =>
    source
      ? null
      : checkbox(
          { name: run.id, checked: picked().includes(run), ariaLabel: `Pick ${run.title}` },
          (wanted) => pick(toggled(picked(), run, wanted)),
        );
  const rescale = (/** @type {string} */ scale) => {
    remember(query, { scale });
    draw();
  };
  const draw = () => {
    const scale = query.get('scale');
    const tools = [
      div(
        'key minor',
        ranking[0]?.metric === 'time' && span('sample', 'sample'),
        span('median', 'median'),
        span('interval', '95% interval'),
      ),
      select('Scale', [['', 'automatic'], 'linear', 'log'], scale, rescale),
    ];
    const panelOf = (
      /** @type {import('../types.js').Ranking} */ group,
      /** @type {number} */ i,
    ) => {
      const title =
        withUnits(group.work) + (group.metric === 'time' ? '' : `: ${metricLabel(group.metric)}`);
      return chartPanel([title, !i && tools], rankingChart(job, group, scale, picker));
    };
    fill(
      area,
      paged(
        'the rankings',
        ranking,
        ({ work }) => withUnits(work),
        (some) => div('stack', some.map(panelOf)),
      ),
    );

    const [base, other] = picked().sort(
      (a, b) => (a.time_ns.median ?? 0) - (b.time_ns.median ?? 0),
    );
    const [baseName, otherName] = other ? namesOf(base, other) : [];
    const question = other
      ? `Measure which settings make ${otherName} differ from ${baseName}.`
      : base
        ? 'Tick a second case.'
        : 'Tick two cases to find out why they differ.';
    const explain = () =>
      startJob('explain', {
        base: base.id,
        other: other.id,
        name: `Why ${otherName} differs from ${baseName}`.slice(0, 200),
      });
    bar.classList.toggle('active', Boolean(base));
    fill(
      bar,
      element('span', { role: 'status' }, question),
      div(
        'actions',
        base && button('Clear', () => pick([])),
        action('Why?', explain, { className: 'primary', disabled: !other }),
      ),
    );
  };
  draw();
  const explicable = !source && runs.filter((run) => run.state === 'done').length > 1;
  return ranking.length > 0 && div('stack', area, explicable && bar);
}
