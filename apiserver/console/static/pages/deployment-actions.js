// @ts-check
import { call, Refusal, route } from '../app/api.js';
import { confirmed, notify } from '../app/dialog.js';
import { capital, count } from '../app/format.js';
import { address, here } from '../app/route.js';
/** @import { Child } from '../app/dom.js' */
/** @import { Deployment, Operation } from '../app/types.js' */

/** What removes things has nothing to turn back to. */
const FINAL = ['uninstall', 'cleanup', 'abandon', 'disown', 'scale-in', 'retire'];

/**
 * The buttons that fit the deployment's state.
 * @param {Deployment} d
 * @param {Operation | undefined} running
 * @param {import('../app/task.js').Tasks} tasks
 * @returns {Child}
 */
export const actions = (d, running, tasks) => [
  running && !running.cause && !FINAL.includes(running.kind) && tasks.button(`Cancel ${running.kind}`, '', () => cancel(running)),
  d.state === 'installed' && !running && tasks.button('Heal', '', () => heal(d)),
  d.state !== 'uninstalling' && running?.kind !== 'adopt' && tasks.button('Uninstall', 'danger', () => uninstall(d)),
];

/** @param {Operation} operation @returns {Promise<void>} */
async function cancel(operation) {
  const question = {
    title: `Cancel the ${operation.kind} of ${operation.deployment_id}?`, text: 'It stops, and what it has done so far is undone.',
    yes: `Cancel the ${operation.kind}`, no: 'Let it run',
  };
  if (!await confirmed(question)) return;
  await call('POST', route(['operations', operation.id, 'cancel']), { body: {} });
  notify(`The ${operation.kind} is being cancelled.`);
}

/**
 * Asks only if the server says that data would be lost.
 * @param {Deployment} d
 * @returns {Promise<void>}
 */
async function heal(d) {
  /** @param {boolean} destroy @returns {Promise<any>} */
  const request = (destroy) =>
    call('POST', route(['deployments', d.id, 'heal']), { body: { from_revision: d.revision, allow_destroy: destroy } });
  try {
    begun(await request(false));
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 409 && /allow.destroy/.test(error.message))) throw error;
    if (await confirmed({ title: `Heal ${d.id}, and lose data?`, text: capital(error.message), yes: 'Heal', no: 'Leave it' })) begun(await request(true));
  }
}

/** @param {Deployment} d @returns {Promise<void>} */
async function uninstall(d) {
  const text = `This removes its ${count(d.nodes.length, 'node')}, with any data that they hold. It cannot be undone.`;
  if (await confirmed({ title: `Uninstall ${d.id}?`, text, yes: 'Uninstall', no: 'Keep it' })) begun(await call('DELETE', route(['deployments', d.id])));
}

/**
 * Shows the new operation, unless the user has gone elsewhere.
 * @param {{operation: Operation} | null} accepted
 * @returns {void}
 */
function begun(accepted) {
  if (!accepted) return notify('There is nothing to do.');
  const { kind, deployment_id: id } = accepted.operation;
  notify(`The ${kind} of ${id} has begun.`);
  if (here().segments[1] === id) location.assign(address(['deployments', id]));
}
