// @ts-check
// What a deployment's page shows besides its overview.
import { call, route } from '../app/api.js';
import { notify } from '../app/dialog.js';
import { h } from '../app/dom.js';
import { ago, count } from '../app/format.js';
import { Pager, table, valueTable } from '../app/lists.js';
import { card, code, empty, facts, linkTo, twoLines } from '../app/parts.js';
import { address } from '../app/route.js';
import { badge } from '../app/status.js';
/** @import { Child } from '../app/dom.js' */
/** @import { Screen } from '../app/screen.js' */
/** @import { Tasks } from '../app/task.js' */
/** @import { Configuration, Deployment, DriftReport, Paged, Revision } from '../app/types.js' */

/**
 * The tabs that the caller's role may read.
 * @param {Screen} screen
 * @param {string} id
 * @param {Tasks} tasks
 * @returns {{name: string, view: (d: Deployment) => Child}[]}
 */
export function tabs(screen, id, tasks) {
  const configured = route(['deployments', id, 'configuration']);
  const [revisionPager, driftPager] = [new Pager(), new Pager()];
  const forOperators = [
    { name: 'configuration', view: () => configuration(screen, configured) },
    { name: 'policies', view: () => card('Policies', null, screen.show(configured, policies)) },
    { name: 'revisions', view: () => revisions(screen, id, revisionPager) },
  ];
  return [
    ...(screen.may('operator') ? forOperators : []),
    { name: 'outputs', view: outputs },
    { name: 'resources', view: resources },
    { name: 'drift', view: (d) => drift(screen, d, driftPager, tasks) },
  ];
}

/** @param {Screen} screen @param {string} path @returns {Child} */
function configuration(screen, path) {
  /** @type {Configuration | undefined} */ const read = screen.read(path).data;
  return [
    card('Inputs', null, screen.show(path, (/** @type {Configuration} */ { inputs }) =>
      (Object.keys(inputs ?? {}).length ? valueTable(inputs) : empty('idle', 'No inputs', 'It was installed with none.')))),
    read?.components.map((c) => card(c.node, null,
      facts([['Component', c.name], ['Image', c.image], ['Replicas', String(c.replicas)]]),
      c.configuration !== undefined && h('div.document', { tabindex: 0, role: 'group', 'aria-label': `Configuration of ${c.name}` }, code(c.configuration)))),
  ];
}

/** @param {Configuration} read @returns {Child} */
function policies({ components }) {
  const rows = components.flatMap((component) => component.policies.map((policy) => ({ component, policy })));
  if (!rows.length) return empty('policies', 'No policies', 'No component of this deployment follows one.');
  return table(rows, ({ component, policy }) => `${component.name} ${policy.id}`, [
    ['Policy', ({ policy }) => linkTo('policies', policy.id)],
    ['Component', ({ component }) => twoLines(component.node, component.name)],
    ['Version held', ({ policy }) => policy.version, 'extra'],
    ['Delivery', ({ policy }) => badge(policy.current ? 'current' : 'behind')],
  ]);
}

/** @param {Screen} screen @param {string} id @param {Pager} pager @returns {Child} */
const revisions = (screen, id, pager) =>
  card('Revisions', null, screen.show(route(['deployments', id, 'revisions'], pager.query), (/** @type {Paged & {revisions: Revision[]}} */ page) => [
    table(page.revisions, (r) => r.number, [
      ['Revision', (r) => r.number],
      ['Status', (r) => badge(r.status)],
      ['Change', (r) => h('a', { href: address(['deployments', id], { operation: r.operation_id }) }, r.summary)],
      ['Inputs', (r) => Object.keys(r.inputs ?? {}).length > 0 && h('details', null, h('summary', null, count(Object.keys(r.inputs).length, 'input')), code(r.inputs)), 'extra half'],
      ['By', (r) => r.requested_by, 'extra muted'],
      ['Created', (r) => ago(r.created_at), 'extra number muted'],
    ]),
    pager.view(page),
  ]));

/** @param {Deployment} d @returns {Child} */
const outputs = (d) =>
  card('Outputs', null, Object.keys(d.outputs ?? {}).length ? valueTable(d.outputs) : empty('idle', 'No outputs', 'The blueprint declares none, or they have no values yet.'));

/** @param {Deployment} d @returns {Child} */
const resources = (d) =>
  card('Resources', h('span.muted', null, 'What an uninstall would remove'), d.resources.length
    ? table(d.resources, (r) => `${r.kind} ${r.target} ${r.name}`, [
      ['Kind', (r) => r.kind, 'whole'], ['Name', (r) => r.name], ['Node', (r) => r.node, 'extra'], ['Where', (r) => r.target, 'extra muted'],
    ])
    : empty('idle', 'No resources', 'It holds nothing in any outside system.'));

/**
 * The server remembers only when its last round was.
 * @type {Map<string, string | undefined>}
 */
const checkedOnRequest = new Map();

/** @param {Screen} screen @param {Deployment} d @param {Pager} pager @param {Tasks} tasks @returns {Child} */
function drift(screen, d, pager, tasks) {
  const path = route(['deployments', d.id, 'drift'], pager.query);
  /** @returns {Promise<void>} */
  const check = async () => {
    /** @type {DriftReport} */ const report = await call('POST', route(['deployments', d.id, 'drift', 'check']), { body: {} });
    checkedOnRequest.set(d.id, report.checked_at);
    notify(report.drift.length ? `The check has ${count(report.drift.length, 'finding')}.` : 'The check found no drift.');
  };
  const checked = [screen.read(path).data?.checked_at, checkedOnRequest.get(d.id)].filter(Boolean).sort((a, b) => Date.parse(b) - Date.parse(a))[0];
  return card('Drift', [
    h('span.muted.grow', null, checked && ['Checked ', ago(checked)]),
    screen.may('operator') && d.state === 'installed' && tasks.button('Check now', '', check),
  ], screen.show(path, (/** @type {DriftReport} */ report) => {
    if (!report.drift.length) {
      return checked ? empty('good', 'No drift', 'The outside systems held what the record says.') : empty('wait', 'Not checked yet', 'A check compares the outside systems with the record.');
    }
    return [table(report.drift, (found) => `${found.node} ${found.object}`, [
      ['Object', (found) => twoLines(found.object, found.detail)],
      ['Problem', (found) => badge(found.problem)],
      ['Node', (found) => found.node, 'extra'],
      ['Since', (found) => ago(found.since), 'extra number muted'],
    ]), pager.view(report)];
  }));
}
