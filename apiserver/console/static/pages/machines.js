// @ts-check
import { route } from '../app/api.js';
import { h } from '../app/dom.js';
import { ago, count } from '../app/format.js';
import { filter, PAGE_SIZE, Pager, table } from '../app/lists.js';
import { card, empty, heading, linkTo, outsideLink, twoLines } from '../app/parts.js';
import { here, hereWith } from '../app/route.js';
import { badge, mark } from '../app/status.js';
/** @import { Child } from '../app/dom.js' */
/** @import { Cloud, Machine, Paged } from '../app/types.js' */
/** @typedef {Paged & {machines: Machine[]}} MachinePage */

/** @type {import('../app/screen.js').Page} */
export function machines(screen) {
  const pager = new Pager();
  return () => {
    const { state, cloud } = here().query;
    /** @type {Cloud[]} */ const clouds = screen.read('clouds').data?.clouds ?? [];
    /** @type {MachinePage | undefined} */ const releasing = screen.read(route(['machines'], { state: 'releasing', limit: PAGE_SIZE }), 'releasing').data;
    return [
      heading('Machines', { about: 'Each attempt to get a machine for a Compute node, until its cloud has let it go.' }),
      releasing?.machines.length ? pendingReleases(releasing) : null,
      card('Machines', [
        filter('state', 'All but released', ['starting', 'installing', 'ready', 'dead', 'releasing', 'released', 'all']),
        clouds.length > 1 && filter('cloud', 'Any cloud', clouds.map(({ name }) => name)),
      ], screen.show(route(['machines'], { state, cloud, ...pager.query }), (/** @type {MachinePage} */ page) => [
        page.machines.length ? list(page.machines) : empty('machines', state || cloud ? 'No machine matches' : 'No machines', 'A blueprint gets one for each instance of a Compute node.'),
        pager.view(page),
      ])),
      clouds.length > 0 && card('Clouds', null, table(clouds, (c) => c.name, [
        ['Cloud', (c) => twoLines(h('b', null, c.name), c.problem)],
        ['Driver', (c) => c.driver, 'extra'],
        ['Templates', (c) => c.templates.join(', '), 'extra'],
        ['Strays', (c) => (c.sweep.strays.length ? mark(count(c.sweep.strays.length, 'stray'), 'warn') : 'None')],
        ['Last sweep', (c) => twoLines(ago(c.sweep.succeeded_at), c.sweep.problem)],
      ])),
    ];
  };
}

/** @param {Machine} m @returns {Child} */
const owner = (m) => twoLines(linkTo('deployments', m.deployment_id), `${m.node} #${m.instance}, attempt ${m.attempt}`);

/** @param {MachinePage} page @returns {Child} */
const pendingReleases = (page) =>
  card('Pending releases', [
    h('span.muted.grow', null, 'These may still cost money. The release is retried until the cloud confirms it.'),
    page.next_after && h('a', { href: hereWith({ state: 'releasing', after: '' }) }, 'See all'),
  ], table(page.machines, (m) => m.id, [
    ['Deployment', owner],
    ['Machine', (m) => twoLines(h('code', null, m.id), m.cloud), 'extra'],
    ['Why it is pending', (m) => twoLines(m.problem ?? 'The cloud has been asked.', m.cause), 'half'],
  ]));

/** @param {Machine[]} rows @returns {Child} */
const list = (rows) => table(rows, (m) => m.id, [
  ['Deployment', owner],
  ['State', (m) => twoLines(badge(m.state), m.problem ?? m.cause)],
  ['Cloud', (m) => twoLines(m.cloud, m.template), 'extra whole'],
  ['Address', (m) => m.public_address ?? m.private_address, 'extra whole'],
  ['Machine', (m) => h('code', null, m.id), 'extra muted'],
  ['Created', (m) => ago(m.created_at), 'extra number muted'],
  ['Workflow', (m) => outsideLink(m.workflow_url, 'Temporal'), 'number'],
]);
