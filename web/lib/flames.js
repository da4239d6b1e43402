// From folded stacks to the boxes of a flame graph.

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {number} share of the profile, with the functions that it called
 * @property {number} before the same in the base, on the same scale
 * @property {Map<string, Frame>} callees
 */
/** @typedef {{frame: Frame, depth: number, left: number, width: number}} Box */

const NARROWEST = 0.003;

/** @param {string} name @returns {Frame} */
function newFrame(name) {
  return { name, share: 0, before: 0, callees: new Map() };
}

/** @param {Frame} root @param {string} folded @param {'share' | 'before'} side @param {number} whole */
function addStacks(root, folded, side, whole) {
  const stacks = [...folded.matchAll(/^(.+) (\d+)$/gm)];
  const samples = stacks.reduce((sum, [, , count]) => sum + Number(count), 0);
  for (const [, names, count] of stacks) {
    const share = (whole * Number(count)) / samples;
    let frame = root;
    root[side] += share;
    for (const name of names.split(';')) {
      const callee = frame.callees.get(name) ?? newFrame(name);
      frame.callees.set(name, callee);
      callee[side] += share;
      frame = callee;
    }
  }
}

/** @param {string} folded @param {string} [base] folded too @param {number} [ratio] of the times, over the base's @returns {Frame} */
export function callTree(folded, base = '', ratio = 1) {
  const root = newFrame('all');
  addStacks(root, folded, 'share', 1);
  addStacks(root, base, 'before', 1 / ratio);
  return root;
}

/** Callees are sorted by name, so that two graphs look alike. @param {Frame} top @returns {Box[]} */
export function boxesUnder(top) {
  /** @type {Box[]} */
  const boxes = [];
  const place = (/** @type {Frame} */ frame, depth = 0, left = 0) => {
    const width = frame.share / top.share;
    if (!(width >= NARROWEST)) return;
    boxes.push({ frame, depth, left, width });
    for (const callee of [...frame.callees.values()].sort((a, b) => (a.name < b.name ? -1 : 1))) {
      place(callee, depth + 1, left);
      left += callee.share / top.share;
    }
  };
  place(top);
  return boxes;
}
