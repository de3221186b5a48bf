// @ts-check
import { route } from '../app/api.js';
import { h } from '../app/dom.js';
import { ago, capital } from '../app/format.js';
import { Graph } from '../app/graph.js';
import { callout, card, facts, failure, heading, loading, twoLines } from '../app/parts.js';
import { address, here } from '../app/route.js';
import { badge } from '../app/status.js';
import { Tasks } from '../app/task.js';
import { actions } from './deployment-actions.js';
import { operations } from './deployment-operations.js';
import { tabs } from './deployment-tabs.js';
/** @import { Child } from '../app/dom.js' */
/** @import { Deployment, GraphNode, Operation, Progress, ServiceType } from '../app/types.js' */

/** @type {import('../app/screen.js').Page} */
export function deployment(screen, id) {
  const tasks = new Tasks(screen);
  const graph = new Graph(screen.redraw);
  const history = operations(screen, id);
  const others = tabs(screen, id, tasks);
  const parent = /** @type {[string, string]} */ (['Deployments', address(['deployments'])]);

  /** @param {Deployment} d @returns {Child} */
  const present = (d) => {
    const running = d.operations.find(({ status }) => status === 'processing');
    const progress = running && screen.follow(running.id).data;
    const tab = others.find(({ name }) => name === here().query.tab);
    /** @param {string} name @param {boolean} current @returns {Child} */
    const tabLink = (name, current) =>
      h('a', { href: address(['deployments', id], { tab: name }), 'aria-current': current && 'page' }, capital(name || 'overview'));
    return [
      heading(id, {
        parent, actions: screen.may(id.includes('@') ? 'admin' : 'operator') && actions(d, running, tasks),
        badges: h('span.badges', { role: 'status' }, badge(d.state), d.health && badge(d.health), d.busy && d.state === 'installed' && badge(d.busy, 'busy')),
        about: [typeName(d), ` · revision ${d.revision} · created `, ago(d.created_at)],
      }),
      tasks.refusal(),
      trouble(progress?.operation ?? d.operations[0]),
      d.health === 'drifted' && tab?.name !== 'drift' && callout('warn', 'What runs differs from the record',
        h('p', null, h('a', { href: address(['deployments', id], { tab: 'drift' }) }, 'See the drift'), '. A heal puts it back.')),
      h('nav.tabs', { 'aria-label': 'Parts of the deployment' }, tabLink('', !tab), others.map((each) => tabLink(each.name, each === tab))),
      h('div.stack', { key: tab?.name ?? 'overview' }, tab ? tab.view(d) : [
        d.nodes.length > 0 && graph.view(withProgress(d.nodes, progress), (node) => describe(node, d)),
        history(d.operations[0]),
      ]),
    ];
  };

  /** @param {Deployment} d @returns {Child} */
  const typeName = (d) => {
    /** @type {ServiceType[]} */ const types = screen.read(route(['service-types'], { limit: 1000 })).data?.service_types ?? [];
    const type = types.find((each) => each.id === d.service_type_id);
    return h('a', { href: address(['deployments'], { service_type_id: d.service_type_id }) }, type ? `${type.name} v${type.version}` : d.service_type_id);
  };

  /**
   * Operations outlive their deployment.
   * @param {import('../app/api.js').Refusal} notFound
   * @returns {Child}
   */
  const past = (notFound) => {
    const { data, error } = screen.read(route(['operations'], { deployment: id, limit: 1 }), 'last operation');
    /** @type {Operation | undefined} */ const last = data?.operations[0];
    if (!last) return pending(data ? notFound : error);
    return [
      heading(id, { parent, badges: h('span.badges', { role: 'status' }, badge('not installed')), about: 'This deployment is gone. Its operations are kept.' }),
      tasks.refusal(), trouble(last), h('div.stack', { key: 'overview' }, false, history(last)),
    ];
  };

  /** @param {import('../app/api.js').Refusal | undefined} error @returns {Child} */
  const pending = (error) => [heading(id, { parent }), card(null, null, error ? failure(error, () => screen.refresh()) : loading())];

  return () => {
    const { data, error } = screen.read(route(['deployments', id]));
    if (data) return present(data);
    return error?.status === 404 ? past(error) : pending(error);
  };
}

/**
 * The stream is ahead of the last reply.
 * @param {GraphNode[]} nodes
 * @param {Progress | undefined} progress
 * @returns {GraphNode[]}
 */
function withProgress(nodes, progress) {
  const moving = new Map(progress?.nodes.map(({ node, state, message }) => [node, { state, message }]));
  return nodes.map((node) => ({ ...node, ...moving.get(node.name) }));
}

/**
 * What is wrong with the latest operation, if anything is.
 * @param {Operation | undefined} latest
 * @returns {Child}
 */
function trouble(latest) {
  if (!latest) return null;
  const kind = capital(latest.kind);
  return [
    latest.cause && callout('bad', latest.status === 'processing' ? `${kind} failed, and is being undone` : `${kind} failed`, h('p', null, latest.cause)),
    latest.waiting_for_pools?.length ? callout('warn', `${kind} waits for a worker`,
      h('p', null, `No worker serves ${latest.waiting_for_pools.join(', ')}. `, h('a', { href: address(['pools']) }, 'See the worker pools'), '.')) : null,
  ];
}

/** @param {GraphNode} node @param {Deployment} d @returns {Child} */
function describe(node, d) {
  const components = d.components.filter((component) => component.node === node.name);
  return facts([
    ['Node', twoLines(node.name, node.type)],
    ['State', twoLines(badge(node.state), node.message)],
    ['Instances', String(node.instances)],
    ['Depends on', node.depends_on.join(', ')],
    components.length > 0 && ['Components', components.map(({ name, addresses }) => h('div', null, twoLines(name, addresses?.join(', '))))],
  ]);
}
