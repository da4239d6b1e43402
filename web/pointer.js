// A click is lost if its button is replaced between the press and the release. Replies, which cause
// the redrawing, therefore wait for a click to end.

const LONGEST_CLICK_MS = 1000;

let ended = Promise.resolve();

addEventListener('pointerdown', () => {
  ended = new Promise((resolve) => {
    // The click event comes after pointerup, in the same task.
    addEventListener('pointerup', () => setTimeout(resolve), { once: true });
    setTimeout(resolve, LONGEST_CLICK_MS);
  });
});

/** @returns {Promise<void>} */
export function clickEnded() {
  return ended;
}
