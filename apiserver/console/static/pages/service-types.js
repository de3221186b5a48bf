// @ts-check
// The first step of an install.
import { route } from '../app/api.js';
import { h } from '../app/dom.js';
import { Pager, searchField, table } from '../app/lists.js';
import { card, empty, heading } from '../app/parts.js';
import { address, here } from '../app/route.js';
/** @import { Child } from '../app/dom.js' */
/** @import { Paged, ServiceType } from '../app/types.js' */

/**
 * @param {number} current Counts from 0.
 * @returns {Child}
 */
export const steps = (current) =>
  h('ol.steps', null, ['Service type', 'Inputs', 'Plan'].map((step, i) => h('li', { 'aria-current': i === current && 'step' }, step)));

/** @returns {Child} */
export const notAllowed = () =>
  [heading('Install'), card(null, null, empty('policies', 'Your role may not install', 'That takes the role operator or admin.'))];

/** @type {import('../app/screen.js').Page} */
export function serviceTypes(screen) {
  if (!screen.may('operator')) return notAllowed;
  const pager = new Pager();
  const searchBox = searchField('name', 'Search service types');
  return () => {
    const name = here().query.name?.trim().toLowerCase() ?? '';
    const nothing = name
      ? empty('search', 'No service type matches')
      : empty('deployments', 'No service types yet', ['An admin registers a blueprint as one, as ', h('code', null, 'loopwright install FILE'), ' does.']);
    return [
      heading('Install', { parent: ['Deployments', address(['deployments'])], actions: steps(0) }),
      // The server finds only whole names, so the search is among a page of the largest size.
      card(null, searchBox(), screen.show(route(['service-types'], { ...pager.query, limit: 1000 }), (/** @type {Paged & {service_types: ServiceType[]}} */ page) => {
        const found = page.service_types.filter((type) => type.name.toLowerCase().includes(name));
        return [found.length ? list(found) : nothing, pager.view(page)];
      })),
    ];
  };
}

/** @param {ServiceType[]} types @returns {Child} */
const list = (types) => table(types, (type) => type.id, [
  ['Service type', (type) => h('a.name', { href: address(['install', type.id]) }, type.name)],
  ['Version', (type) => type.version],
  ['Id', (type) => h('code', null, type.id), 'extra muted'],
]);
