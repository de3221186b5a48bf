// @ts-check
import { stored } from './storage.js';

const chosen = stored('localStorage', 'theme');
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

/** @returns {'dark' | 'light'} */
const systemTheme = () => (systemIsDark.matches ? 'dark' : 'light');

/** @returns {'dark' | 'light'} */
export const otherTheme = () => ((chosen.get() || systemTheme()) === 'dark' ? 'light' : 'dark');

/**
 * Switching back to the system's theme follows the system again.
 * @returns {void}
 */
export function switchTheme() {
  chosen.set(otherTheme() === systemTheme() ? '' : otherTheme());
  apply();
}

/** @returns {void} */
function apply() {
  document.documentElement.dataset.theme = chosen.get();
}

apply();
