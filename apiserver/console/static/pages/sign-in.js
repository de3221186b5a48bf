// @ts-check
import { useBrowser, useToken } from '../app/credentials.js';
import { h } from '../app/dom.js';
import { callout } from '../app/parts.js';
/** @import { Child } from '../app/dom.js' */

/**
 * @param {string} complaint
 * @param {(complaint: string) => void} enter Tries the credentials, and complains so if they fail.
 * @returns {Child}
 */
export function signIn(complaint, enter) {
  /** @returns {void} */
  const withPassword = () => {
    useBrowser();
    enter('The name and password were not accepted.');
  };
  /** @param {SubmitEvent} event @returns {void} */
  const withToken = (event) => {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.target);
    const token = String(new FormData(form).get('token')).trim().replace(/^Bearer\s+/i, '');
    form.reset();
    useToken(/^[!-~]+$/.test(token) ? token : ''); // a header can hold nothing else
    enter('The token was not accepted.');
  };
  return h('div.sign-in', null,
    h('h1', null, 'Sign in'),
    complaint && callout('bad', complaint),
    h('button', { onclick: withPassword }, 'Sign in with name and password'),
    h('p.or', null, 'or'),
    h('form', { onsubmit: withToken },
      h('label', { for: 'token' }, 'API token or OIDC token'),
      h('input', { id: 'token', name: 'token', type: 'password', required: true, autocomplete: 'off', 'aria-describedby': 'token-about' }),
      h('small', { id: 'token-about' }, 'It is kept until this tab is closed.'),
      h('button.primary', null, 'Sign in with the token')));
}
