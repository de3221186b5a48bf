// @ts-check
import { h } from '../app/dom.js';
import { count, duration } from '../app/format.js';
import { table } from '../app/lists.js';
import { bar, callout, card, empty, heading, twoLines } from '../app/parts.js';
import { badge } from '../app/status.js';
/** @import { Child } from '../app/dom.js' */
/** @import { Pool } from '../app/types.js' */

/** @type {import('../app/screen.js').Page} */
export function pools(screen) {
  return () => {
    /** @type {Pool[]} */ const known = screen.read('pools').data?.pools ?? [];
    const stuck = known.filter((pool) => pool.backlog > 0 && !pool.workers.length).map(({ name }) => name);
    return [
      heading('Worker pools', { about: 'Each step waits in the queue of one pool until a worker takes it.' }),
      stuck.length > 0 && callout('bad', 'Steps wait for a worker', h('p', null, 'Start one with ', h('code', null, `loopwright worker --pools ${stuck.join(',')}`), '.')),
      card(null, null, screen.show('pools', () => (known.length ? list(known) : empty('pools', 'No pools')))),
    ];
  };
}

/** @param {Pool[]} rows @returns {Child} */
function list(rows) {
  const longest = Math.max(...rows.map((pool) => Math.max(pool.backlog, pool.concurrency)));
  return table(rows, (pool) => pool.name, [
    ['Pool', (pool) => h('b', null, pool.name), 'whole'],
    ['State', (pool) => badge(pool.workers.length ? 'serving' : 'no worker')],
    ['Backlog', (pool) => bar(pool.backlog, longest, 'warn', pool.backlog ? count(pool.backlog, 'step') : 'Empty')],
    ['Longest wait', (pool) => pool.backlog > 0 && duration(1000 * pool.backlog_age_seconds), 'extra'],
    ['Workers', (pool) => pool.workers.join(', '), 'extra muted'],
    ['Limit', (pool) => twoLines(`${pool.concurrency} at once`, pool.rate ? `${pool.rate} a second` : null), 'extra number'],
  ]);
}
