// @ts-check
import { route } from '../app/api.js';
import { h } from '../app/dom.js';
import { Pager, table } from '../app/lists.js';
import { bar, card, empty, heading, linkTo, twoLines } from '../app/parts.js';
import { badge } from '../app/status.js';
/** @import { Child } from '../app/dom.js' */
/** @import { Offer, Paged, Provider } from '../app/types.js' */

const NEARLY_FULL = 0.8;

/** @param {Provider} provider @returns {Child} */
export const providerState = ({ state }) => (state === 'running' ? badge(state, 'good') : badge(state));

/** @param {Offer} offer @returns {Child} */
export function capacity({ name, used, capacity: whole }) {
  if (whole === undefined) return h('div.gauge', null, `${used.toLocaleString('en')} ${name}, no limit`);
  const label = `${used.toLocaleString('en')} of ${whole.toLocaleString('en')} ${name}`;
  if (used >= whole) return bar(used, whole, 'bad', `${label}, full`);
  return bar(used, whole, used >= NEARLY_FULL * whole ? 'warn' : 'busy', label);
}

/** @type {import('../app/screen.js').Page} */
export function providers(screen) {
  const pager = new Pager();
  return () => [
    heading('Providers', { about: 'Services that allot shares of themselves to others.' }),
    card(null, null, screen.show(route(['providers'], pager.query), (/** @type {Paged & {providers: Provider[]}} */ page) => [
      page.providers.length ? table(page.providers, (p) => p.id, [
        ['Provider', (p) => twoLines(linkTo('providers', p.id), p.type)],
        ['State', providerState, 'extra'],
        ['Location', (p) => p.location?.name, 'extra'],
        ['Capacity', (p) => p.offers.map(capacity)],
        ['Shares held', (p) => p.offers.reduce((sum, offer) => sum + offer.consumers, 0), 'extra number'],
      ]) : empty('providers', 'No providers yet', 'A deployment that offers an allotted resource is listed here, and so is a provider that was registered.'),
      pager.view(page),
    ])),
  ];
}
