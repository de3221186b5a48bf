// @ts-check
import { route } from '../app/api.js';
import { h } from '../app/dom.js';
import { ago } from '../app/format.js';
import { Pager, table } from '../app/lists.js';
import { bar, callout, card, empty, facts, heading, linkTo, outsideLink, twoLines } from '../app/parts.js';
import { badge, mark } from '../app/status.js';
/** @import { Child } from '../app/dom.js' */
/** @import { Delivery, Paged, Policy } from '../app/types.js' */

/**
 * How many components hold the version that they should.
 * @param {Policy} policy
 * @returns {Child}
 */
export const delivered = ({ component_count: all, behind_count: behind }) =>
  (all ? bar(all - behind, all, behind ? 'warn' : 'good', `${all - behind} of ${all} up to date`) : h('span.muted', null, 'Not in use'));

/** @type {import('../app/screen.js').Page} */
export function policies(screen) {
  const pager = new Pager();
  return () => {
    /** @type {Delivery | undefined} */ const delivery = screen.read('policy-delivery').data;
    return [
      heading('Policies', { about: 'What components are told, and how far it has reached them.', actions: delivery && outsideLink(delivery.workflow_url, 'Open in Temporal') }),
      delivery && overview(delivery),
      card(null, null, screen.show(route(['policies'], pager.query), (/** @type {Paged & {policies: Policy[]}} */ page) => [
        page.policies.length ? table(page.policies, (p) => p.id, [
          ['Policy', (p) => twoLines(linkTo('policies', p.id), p.problem)],
          ['State', (p) => badge(p.state)],
          ['Version', (p) => p.version, 'extra'],
          ['Delivery', delivered],
          ['Checked', (p) => p.checked_at && ago(p.checked_at), 'extra number muted'],
        ]) : empty('policies', 'No policies yet', 'A policy is listed once it is stored here, or a component follows it.'),
        pager.view(page),
      ])),
    ];
  };
}

/** @param {Delivery} delivery @returns {Child} */
const overview = ({ engine, notifications, catch_up: catchUp, pending, unconfirmed_removals: removals, problems }) => [
  problems.length > 0 && callout('warn', 'Delivery has problems', problems.map(({ subject, problem }) => h('p', null, h('b', null, subject), `: ${problem}`))),
  removals.length > 0 && callout('warn', 'Removals wait for confirmation', h('p', null, `The engine no longer has ${removals.join(', ')}. Components keep them until then.`)),
  card(null, null, facts([
    ['Engine', engine === 'builtin' ? 'Built-in store' : `External, ${engine} API`],
    notifications && ['Notifications', twoLines(mark(notifications.connected ? 'connected' : 'disconnected'), notifications.problem)],
    ['Last catch-up', catchUp.running ? mark('running') : ago(catchUp.succeeded_at)],
    ['Pending writes', String(pending.writes)],
    ['Pending scripts', String(pending.scripts)],
  ])),
];
