// Projects, branches and commits: how they are shown, and how they are chosen.

import { shortCommit } from '../lib/format.js';
import { select } from './controls.js';
import { div, element, fill, remember, span, webLink } from './dom.js';

/** @typedef {import('../types.js').Branch} Branch */

/** @param {string} commit @param {string | null} [url] */
export function commitLink(commit, url) {
  return webLink(url, element('code', { title: commit }, shortCommit(commit)));
}

/** @param {import('../types.js').Origin} origin */
export function originTags({ project, branch, commit, commit_url: url }) {
  return [
    project && span('tag', `project ${project}`),
    branch && span('tag', `branch ${branch}`),
    commit && span('', 'commit ', commitLink(commit, url)),
  ];
}

/** The commits on both sides of a step. @param {import('../types.js').Change} change */
export function stepCommits(change) {
  const { last_good_commit: before, first_bad_commit: after } = change;
  if (!before && !after) return null;
  const last = before ? commitLink(before, change.last_good_url) : 'not recorded';
  const first = after ? commitLink(after, change.first_bad_url) : 'not recorded';
  if (before === after) return div('muted', 'The commit is ', first, ' on both sides.');
  return change.verdict === 'slower'
    ? div('muted', 'Last good commit ', last, ', first bad commit ', first)
    : div('muted', 'Last commit before ', last, ', first better commit ', first);
}

/** Without a project, those of all. @param {Branch[]} branches @param {string | null} project @returns {string[]} */
export function branchesOf(branches, project) {
  const own = branches.filter((branch) => !project || branch.project === project);
  return [...new Set(own.flatMap(({ name }) => name ?? []))].sort();
}

/** A lab without projects gets no menu.
 * @param {Branch[]} branches @param {string | null} chosen @param {string} unset its text @param {(project: string) => void} onChange */
export function projectMenu(branches, chosen, unset, onChange) {
  const projects = [...new Set(branches.flatMap(({ project }) => project ?? []))];
  return (
    (projects.length > 0 || Boolean(chosen)) &&
    select('Project', [['', unset], ...projects], chosen, onChange)
  );
}

/** Menus for the address's `project` and `branch`. @param {Branch[]} branches @param {URLSearchParams} query @param {() => void} onChange */
export function originFilters(branches, query, onChange) {
  const area = div('contents');
  const choose = (/** @type {import('../lib/address.js').Parameters} */ changes) => {
    remember(query, changes);
    draw();
    onChange();
  };
  const draw = () => {
    const [project, branch] = [query.get('project'), query.get('branch')];
    const names = branchesOf(branches, project);
    fill(
      area,
      projectMenu(branches, project, 'any', (name) => choose({ project: name, branch: null })),
      (names.length > 0 || Boolean(branch)) &&
        select('Branch', [['', 'any'], ...names], branch, (name) => choose({ branch: name })),
    );
  };
  draw();
  return area;
}
