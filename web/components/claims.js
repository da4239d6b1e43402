import { element, panel, stateLabel } from './dom.js';
import { table } from './table.js';

/** @typedef {import('../types.js').Claim} Claim */

/** @param {number | null} ratio @returns {string} */
function times(ratio) {
  return ratio === null ? '–' : `${ratio.toFixed(2)}×`;
}

/** @param {Claim} claim @returns {string} */
function wording({ text, where }) {
  return [text, ...Object.entries(where).map(([name, value]) => `[${name}=${value}]`)].join(' ');
}

/** @param {Claim[]} claims @returns {HTMLElement} */
export function claimsPanel(claims) {
  /** @type {import('./table.js').Column<Claim>[]} */
  const columns = [
    { heading: 'Claim', cell: wording },
    { heading: 'Verdict', cell: (claim) => stateLabel(claim.verdict) },
    { heading: 'Measured', cell: (claim) => times(claim.ratio), number: true },
    {
      heading: '95% interval',
      cell: (claim) => claim.ratio_ci?.map(times).join(' to ') ?? '–',
      number: true,
    },
    { heading: 'Published', cell: (claim) => times(claim.published_ratio), number: true },
  ];
  return panel(element('h2', {}, 'Claims'), table(columns, claims));
}
