// @ts-check
import { route } from '../app/api.js';
import { h } from '../app/dom.js';
import { ago, count } from '../app/format.js';
import { icon } from '../app/icons.js';
import { filter, Pager, searchField, table } from '../app/lists.js';
import { card, empty, heading, linkTo } from '../app/parts.js';
import { address, here } from '../app/route.js';
import { badge, mark } from '../app/status.js';
/** @import { Child } from '../app/dom.js' */
/** @import { Paged, ServiceType, Summary } from '../app/types.js' */

/** @type {import('../app/screen.js').Page} */
export function deployments(screen) {
  const pager = new Pager();
  const searchBox = searchField('search', 'Search deployments');
  /** @returns {Child} */
  const installLink = () => screen.may('operator') && h('a.button.primary', { href: address(['install']) }, icon('plus'), 'Install');

  /** @param {Summary[]} rows @returns {Child} */
  const list = (rows) => {
    /** @type {ServiceType[]} */ const types = screen.read(route(['service-types'], { limit: 1000 })).data?.service_types ?? [];
    const names = new Map(types.map((type) => [type.id, `${type.name} v${type.version}`]));
    return table(rows, (d) => d.id, [
      ['Deployment', (d) => linkTo('deployments', d.id)],
      ['State', (d) => badge(d.state)],
      ['Health', (d) => d.health && mark(d.health)],
      ['Running', (d) => d.busy && mark(d.busy, 'busy'), 'extra'],
      ['Service type', (d) => names.get(d.service_type_id) ?? d.service_type_id, 'extra muted'],
      ['Revision', (d) => d.revision, 'extra number'],
      ['Created', (d) => ago(d.created_at), 'extra number muted'],
    ]);
  };

  /** @param {string} search @returns {Child} */
  const noMatch = (search) => empty('search', 'No deployment matches', 'A deployment that was uninstalled is not listed, but its operations are kept.',
    h('div.actions', null,
      h('a.button', { href: address(['deployments']) }, 'Clear the filters'),
      search && h('a.button', { href: address(['deployments', search]) }, 'Look for operations of this id')));

  return () => {
    const { state, health, service_type_id: type, after } = here().query;
    const search = here().query.search?.trim();
    /** @returns {Child} */
    const nothing = () => (search || state || health || type || after
      ? noMatch(search)
      : empty('deployments', 'No deployments yet', ['Install one from a service type, or run ', h('code', null, 'loopwright install FILE'), '.'], installLink()));
    return [
      heading('Deployments', { actions: installLink() }),
      card(null, [
        searchBox(),
        filter('state', 'Any state', ['installing', 'installed', 'uninstalling', 'undoing', 'failed']),
        filter('health', 'Any health', ['ok', 'drifted', 'degraded']),
      ], screen.show(route(['deployments'], { search, state, health, service_type_id: type, ...pager.query }), (/** @type {Paged & {deployments: Summary[]}} */ page) => [
        h('p.unseen', { role: 'status' }, `${count(page.deployments.length, 'deployment')} shown`),
        page.deployments.length ? list(page.deployments) : nothing(),
        pager.view(page),
      ])),
    ];
  };
}
