// @ts-check
// What an install would do.
import { h } from '../app/dom.js';
import { table } from '../app/lists.js';
import { callout, card, facts, linkTo, twoLines } from '../app/parts.js';
import { badge } from '../app/status.js';
/** @import { Child } from '../app/dom.js' */
/** @import { Finding, Plan } from '../app/types.js' */

/** @param {'bad' | 'warn'} tone @param {string} title @param {Finding[] | undefined} found @returns {Child} */
export const findings = (tone, title, found) =>
  (found?.length ? callout(tone, title, found.map((f) => h('p', null, f.message, ' ', h('span.muted', null, `(${f.file ?? 'blueprint'}:${f.line}:${f.column})`)))) : null);

/** @param {Plan} plan @param {import('../app/graph.js').Graph} graph @returns {Child} */
export function planView({ nodes = [], warnings, secrets, homing, note }, graph) {
  return [
    findings('warn', 'Warnings', warnings),
    nodes.length > 0 && graph.view(nodes.map((node) => ({ ...node, state: 'planned' })), (node) =>
      facts([['Node', twoLines(node.name, node.type)], ['Instances', String(node.instances)], ['Depends on', node.depends_on.join(', ')]])),
    card('Steps', h('span.muted', null, 'In the order of installation'),
      table(nodes, (node) => node.name, [
        ['Node', (node) => twoLines(h('b', null, node.name), node.type)],
        ['Instances', (node) => node.instances, 'extra'],
        ['Steps', (node) => node.steps.length > 0 && h('ol.plain', null, node.steps.map((step) => h('li', null, step))), 'half'],
      ]),
      h('footer.muted', null, secrets?.length ? h('p', null, `It reads the secrets ${secrets.join(', ')}.`) : null, h('p', null, note))),
    homing?.length ? card('Providers', h('span.muted', null, 'As they would be chosen now'), table(homing, (choice) => `${choice.node} ${choice.need}`, [
      ['Node', (choice) => choice.node],
      ['Needs', (choice) => `${choice.amount} of ${choice.wanted}`],
      ['Provider', (choice) => (choice.provider ? linkTo('providers', choice.provider) : badge('none fits', 'bad'))],
    ])) : null,
  ];
}
