// @ts-check
// What surrounds every page.
import { hasToken } from './credentials.js';
import { h } from './dom.js';
import { capital } from './format.js';
import { icon } from './icons.js';
import { address } from './route.js';
import { otherTheme, switchTheme } from './theme.js';
/** @import { Child } from './dom.js' */
/** @import { Screen } from './screen.js' */

/** @type {[import('./icons.js').IconName, string][]} */
const MENU = [['deployments', 'Deployments'], ['policies', 'Policies'], ['machines', 'Machines'], ['providers', 'Providers'], ['pools', 'Worker pools']];

/** @returns {Child} */
const brand = () => [h('img', { src: 'assets/icon.svg', alt: '', width: 24, height: 24 }), 'Loopwright'];

/**
 * For those who are not let in yet.
 * @param {Child} content
 * @returns {Child}
 */
export const entrance = (content) =>
  h('main.entrance', { key: 'entrance' }, h('div.brand', null, brand()), h('section.card', null, content));

/** @param {{path: string, section: string, screen: Screen, signOut: () => void}} visit @param {Child} content @returns {Child} */
export function frame({ path, section, screen, signOut }, content) {
  const current = section === 'install' ? 'deployments' : section;
  return h('div.frame', null,
    h('a.skip', { href: '#', onclick: skipToContent }, 'Skip to content'),
    h('header.side', null,
      h('a.brand', { href: address(['deployments']) }, brand()),
      h('nav', { 'aria-label': 'Sections' }, MENU.map(([name, label]) =>
        h('a', { href: address([name]), 'aria-current': name === current && 'page' }, icon(name), label))),
      h('div.caller', null,
        h('div', { title: screen.caller.name }, h('span', null, screen.caller.name), h('small', null, screen.caller.role)),
        iconButton(otherTheme(), `Switch to the ${otherTheme()} theme`, () => { switchTheme(); screen.redraw(); }),
        hasToken() && iconButton('leave', 'Sign out', signOut))),
    h('div.content', null,
      h('div.outage', { role: 'alert' }, outage(screen)),
      h('main', { key: path, tabindex: -1 }, content)));
}

/** @param {import('./icons.js').IconName} name @param {string} label @param {() => void} onclick @returns {Child} */
export const iconButton = (name, label, onclick) => h('button.quiet', { type: 'button', title: label, 'aria-label': label, onclick }, icon(name));

/** @param {Event} event @returns {void} */
function skipToContent(event) {
  event.preventDefault(); // the fragment is the page's address
  document.querySelector('main')?.focus();
}

/** @param {Screen} screen @returns {Child} */
function outage(screen) {
  const error = screen.failures.find(({ stale }) => stale)?.error;
  return error && h('p', null, icon('warn'), `${capital(error.message).replace(/\.$/, '')}. What you see may be out of date; the console keeps trying.`);
}
