// @ts-check
import { stored } from './storage.js';

const chosen = stored('localStorage', 'theme');
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

const systemTheme = () => (systemIsDark.matches ? 'dark' : 'light');

export const otherTheme = () => ((chosen.get() || systemTheme()) === 'dark' ? 'light' : 'dark');

/** Switching back to the system's theme follows the system again. */
export function switchTheme() {
  chosen.set(otherTheme() === systemTheme() ? '' : otherTheme());
  apply();
}

function apply() {
  document.documentElement.dataset.theme = chosen.get();
}

apply();
