// @ts-check
// Finds out who is there, and shows the page that the address names.
import { call } from './api.js';
import { forgetCredentials } from './credentials.js';
import { patch } from './dom.js';
import { entrance, frame } from './frame.js';
import { empty, failure, heading, loading } from './parts.js';
import { here } from './route.js';
import { Screen } from './screen.js';
import { deployment } from '../pages/deployment.js';
import { deployments } from '../pages/deployments.js';
import { install } from '../pages/install.js';
import { machines } from '../pages/machines.js';
import { policies } from '../pages/policies.js';
import { policy } from '../pages/policy.js';
import { pools } from '../pages/pools.js';
import { provider } from '../pages/provider.js';
import { providers } from '../pages/providers.js';
import { serviceTypes } from '../pages/service-types.js';
import { signIn } from '../pages/sign-in.js';
/** @import { Child } from './dom.js' */
/** @import { Page } from './screen.js' */

const RETRY_MS = 5000;

/** For each section, the page of its list and that of one item. @type {Map<string, Page[]>} */
const PAGES = new Map([
  ['deployments', [deployments, deployment]],
  ['install', [serviceTypes, install]],
  ['policies', [policies, policy]],
  ['machines', [machines]],
  ['providers', [providers, provider]],
  ['pools', [pools]],
]);

/** @type {Page} */
const noSuchPage = () => () => [heading('No such page'), empty('search', 'Nothing is at this address', 'Choose a section from the menu.')];

const root = /** @type {HTMLElement} */ (document.getElementById('app'));

/** @type {import('./types.js').Caller | undefined} */ let caller;
/** @type {{path: string, section: string, screen: Screen, view: () => Child} | undefined} */ let visit;
let drawing = 0;
let retrying = 0;

/**
 * @param {string} [complaint] What to say if the credentials are not accepted.
 * @returns {Promise<void>}
 */
async function enter(complaint = '') {
  clearTimeout(retrying);
  try {
    caller = await call('GET', 'whoami');
  } catch (/** @type {any} */ error) {
    if (error.status === 401 || error.status === 403) return leave(error.status === 403 ? error.message : complaint);
    retrying = setTimeout(enter, RETRY_MS, complaint);
    return patch(root, entrance(failure(error, () => enter(complaint))));
  }
  navigate();
}

/** @param {string} complaint @returns {void} */
function leave(complaint) {
  visit?.screen.close();
  caller = visit = undefined;
  forgetCredentials();
  document.title = 'Sign in · Loopwright';
  patch(root, entrance(signIn(complaint, enter)));
}

/** @returns {void} */
function navigate() {
  if (!caller) return;
  const [section = 'deployments', ...ids] = here().segments;
  const path = JSON.stringify([section, ids]);
  if (path === visit?.path) return draw();
  const before = visit;
  before?.screen.close();
  const screen = new Screen(caller, redraw);
  visit = { path, section, screen, view: (PAGES.get(section)?.[ids.length] ?? noSuchPage)(screen, ids[0]) };
  draw();
  if (!before) return;
  scrollTo(0, 0);
  root.querySelector('main')?.focus({ preventScroll: true });
}

/** @returns {void} */
function redraw() {
  drawing ||= requestAnimationFrame(draw);
}

/** @returns {void} */
function draw() {
  cancelAnimationFrame(drawing);
  drawing = 0;
  if (!visit) return;
  const { path, section, screen, view } = visit;
  if (screen.failures.some(({ error }) => error.status === 401)) return leave('Your credentials are no longer accepted.');
  patch(root, frame({ path, section, screen, signOut: () => leave('') }, screen.draw(view)));
  document.title = `${root.querySelector('h1')?.textContent} · Loopwright`;
}

/** @param {KeyboardEvent} event @returns {void} */
function focusSearch(event) {
  const typing = event.target instanceof Element && event.target.closest('input, textarea, select, dialog');
  if (event.key !== '/' || event.ctrlKey || event.metaKey || typing || !visit) return;
  event.preventDefault();
  /** @returns {HTMLInputElement | null} */
  const field = () => /** @type {HTMLInputElement | null} */ (root.querySelector('input[type=search]'));
  if (!field()) {
    history.pushState(null, '', '#/deployments');
    navigate();
  }
  field()?.focus();
  field()?.select();
}

addEventListener('hashchange', navigate);
addEventListener('keydown', focusSearch);
document.addEventListener('visibilitychange', () => visit?.screen.refresh());
patch(root, entrance(loading()));
enter();
