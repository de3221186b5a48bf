// @ts-check
import { route } from '../app/api.js';
import { ago } from '../app/format.js';
import { Pager, table } from '../app/lists.js';
import { card, empty, facts, heading, linkTo } from '../app/parts.js';
import { address } from '../app/route.js';
import { capacity, providerState } from './providers.js';
/** @import { Provider } from '../app/types.js' */

/** @type {import('../app/screen.js').Page} */
export function provider(screen, id) {
  const pager = new Pager();
  return () => {
    const path = route(['providers', id], pager.query);
    /** @type {Provider | undefined} */ const p = screen.read(path).data;
    return [
      heading(id, { parent: ['Providers', address(['providers'])], badges: p && providerState(p) }),
      p && card(null, null, facts([
        ['Type', p.type], ['Location', p.location?.name],
        ['Run by', p.deployment ? linkTo('deployments', p.deployment) : 'Another system'], ['Capacity', p.offers.map(capacity)],
      ])),
      card('Consumers', null, screen.show(path, (/** @type {Provider} */ page) => [
        page.consumers.length ? table(page.consumers, (share) => `${share.deployment} ${share.node} ${share.offer}`, [
          ['Deployment', (share) => linkTo('deployments', share.deployment)],
          ['Node', (share) => share.node, 'extra'],
          ['Offer', (share) => share.offer],
          ['Amount', (share) => share.amount, 'number'],
          ['Since', (share) => ago(share.since), 'extra number muted'],
        ]) : empty('providers', 'No consumers', 'No deployment holds a share of it.'),
        pager.view(page),
      ])),
    ];
  };
}
