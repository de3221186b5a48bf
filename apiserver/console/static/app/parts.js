// @ts-check
// The pieces that pages are made of.
import { h } from './dom.js';
import { capital } from './format.js';
import { icon } from './icons.js';
import { asText } from './json.js';
import { address } from './route.js';
/** @import { Child } from './dom.js' */

/**
 * @param {string} title
 * @param {{parent?: [string, string], badges?: Child, about?: Child, actions?: Child}} [more] parent is a label and an address.
 * @returns {Child}
 */
export const heading = (title, { parent, badges, about, actions } = {}) =>
  h('header.heading', null,
    h('div', null,
      parent && h('a.parent', { href: parent[1] }, parent[0]),
      h('div.title', null, h('h1', { tabindex: -1 }, title), badges),
      about && h('p.muted', null, about)),
    h('div.actions', null, actions));

/** @param {Child} title @param {Child} tools @param {Child[]} content @returns {Child} */
export const card = (title, tools, ...content) =>
  h('section.card', null, (title || tools) && h('header', null, title && h('h2', null, title), tools), content);

/** @param {([string, Child] | false | undefined)[]} pairs @returns {Child} */
export const facts = (pairs) =>
  h('dl.facts', null, pairs.map((pair) => pair && h('div', null, h('dt', null, pair[0]), h('dd', null, pair[1] || none()))));

/** @param {'bad' | 'warn' | 'idle'} tone @param {string} title @param {Child[]} content @returns {Child} */
export const callout = (tone, title, ...content) =>
  h('div.callout', { class: tone, role: tone === 'bad' ? 'alert' : 'status' }, icon(tone), h('div', null, h('strong', null, title), content));

/**
 * @param {import('./icons.js').IconName} picture
 * @param {string} title
 * @param {Child} [text]
 * @param {Child} [action]
 * @returns {Child}
 */
export const empty = (picture, title, text, action) =>
  h('div.empty', null, icon(picture), h('strong', null, title), text && h('p', null, text), action);

/** @returns {Child} */
export const loading = () =>
  h('div.loading', { role: 'status' }, h('span.unseen', null, 'Loading'), h('i'), h('i'), h('i'));

/** @param {import('./api.js').Refusal} error @param {() => void} retry @returns {Child} */
export function failure(error, retry) {
  const again = h('button', { onclick: retry }, 'Try again');
  if (error.status === 404) return empty('search', 'Not found', capital(error.message));
  return h('div.failure', { role: 'alert' }, error.status === 0
    ? empty('warn', 'The server does not answer', 'The console keeps trying. Accepted operations go on when the server is back.', again)
    : empty('warn', 'This could not be loaded', capital(error.message), again));
}

/** @returns {Child} */
export const none = () => h('span.muted', null, '–');

/**
 * A name with a second, quieter line.
 * @param {Child} first
 * @param {Child} second
 * @returns {Child}
 */
export const twoLines = (first, second) => [first, second && h('small', null, second)];

/** @param {unknown} value @returns {Child} */
export const code = (value) => h('pre', null, value === '' ? '""' : asText(value));

/** @param {string} section @param {string} id @returns {Child} */
export const linkTo = (section, id) => h('a.name', { href: address([section, id]) }, id);

/**
 * A link that the server gave. Anything but http and https is left out.
 * @param {string} url
 * @param {string} label
 * @returns {Child}
 */
export const outsideLink = (url, label) =>
  /^https?:\/\//i.test(url) && h('a.outside', { href: url, target: '_blank', rel: 'noopener noreferrer' }, label, icon('outside'));

/**
 * A bar filled to part of a whole.
 * @param {number} part
 * @param {number} whole
 * @param {string} tone
 * @param {string} label
 * @returns {Child}
 */
export const bar = (part, whole, tone, label) =>
  h('div.gauge', { class: tone },
    h('svg', { role: 'meter', 'aria-label': label, 'aria-valuemin': 0, 'aria-valuemax': whole, 'aria-valuenow': part },
      h('rect', { width: `${whole ? Math.min(100, (100 * part) / whole) : 0}%`, height: '100%' })),
    h('span', null, label));
