// Light, dark, or as the system says.

const KEY = 'benchd-theme';
const THEMES = ['auto', 'light', 'dark'];

/** Fires `change`, for what is drawn on a canvas. */
export const theme = new EventTarget();

/** @param {HTMLElement} button */
export function setUpTheme(button) {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const chosen = () => localStorage.getItem(KEY) ?? 'auto';
  const apply = () => {
    const automatic = system.matches ? 'dark' : 'light';
    document.documentElement.dataset.theme = chosen() === 'auto' ? automatic : chosen();
    button.textContent = `Theme: ${chosen()}`;
    theme.dispatchEvent(new Event('change'));
  };
  button.onclick = () => {
    localStorage.setItem(KEY, THEMES[(THEMES.indexOf(chosen()) + 1) % THEMES.length]);
    apply();
  };
  system.addEventListener('change', apply);
  apply();
}

/** @param {string} name of a variable in the style sheet @returns {string} */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** Okabe and Ito's palette has so many colours that colour-blind readers can tell apart. */
export const SERIES_COLOURS = 7;
