// @ts-check
import { route } from '../app/api.js';
import { h } from '../app/dom.js';
import { ago } from '../app/format.js';
import { Pager, table } from '../app/lists.js';
import { callout, card, empty, facts, heading, linkTo, twoLines } from '../app/parts.js';
import { address } from '../app/route.js';
import { badge } from '../app/status.js';
import { delivered } from './policies.js';
/** @import { Policy } from '../app/types.js' */

/** @type {import('../app/screen.js').Page} */
export function policy(screen, id) {
  const pager = new Pager();
  return () => {
    const path = route(['policies', id], pager.query);
    /** @type {Policy | undefined} */ const p = screen.read(path).data;
    return [
      heading(id, { parent: ['Policies', address(['policies'])], badges: p && badge(p.state) }),
      p?.problem && callout('warn', 'The engine did not answer', h('p', null, p.problem)),
      p && card(null, null, facts([
        ['Version', p.version], ['Content digest', p.revision && h('code', null, p.revision)], ['Checked', ago(p.checked_at)], ['Delivery', delivered(p)],
      ])),
      card('Components', null, screen.show(path, (/** @type {Policy} */ page) => [
        page.components?.length ? table(page.components, (c) => c.name, [
          ['Deployment', (c) => twoLines(linkTo('deployments', c.deployment), c.name)],
          ['Version held', (c) => c.version, 'extra'],
          ['Delivery', (c) => [
            twoLines(badge(c.behind ? 'behind' : 'current'), c.reason),
            c.replicas.map(({ name, problem }) => problem && h('small', null, `${name}: ${problem}`)),
          ]],
        ]) : empty('deployments', 'No component follows this policy'),
        pager.view(page),
      ])),
    ];
  };
}
