// @ts-check
// A token lasts as long as the tab. A name and password stay with the browser, which asks for them itself.
import { stored } from './storage.js';

const token = stored('sessionStorage', 'token');
const viaBrowser = stored('localStorage', 'browser-sign-in');

/**
 * Until the browser's sign-in is chosen, requests omit its credentials. Otherwise it
 * would prompt for a password on a site that has only tokens.
 * @returns {{mode: RequestCredentials, headers: Record<string, string>}}
 */
export function credentials() {
  if (token.get()) return { mode: 'omit', headers: { Authorization: `Bearer ${token.get()}` } };
  return { mode: viaBrowser.get() ? 'same-origin' : 'omit', headers: {} };
}

/** @returns {boolean} */
export const hasToken = () => token.get() !== '';

/** @param {string} value @returns {void} */
export const useToken = (value) => token.set(value);

/** @returns {void} */
export const useBrowser = () => viaBrowser.set('yes');

/** @returns {void} */
export function forgetCredentials() {
  token.set('');
  viaBrowser.set('');
}
