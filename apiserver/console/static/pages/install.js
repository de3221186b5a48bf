// @ts-check
// The form for a service type's inputs, and then the plan. What is typed stays in memory, never in the address.
import { call, Refusal, route } from '../app/api.js';
import { notify } from '../app/dialog.js';
import { h } from '../app/dom.js';
import { field, initialText, readField } from '../app/fields.js';
import { Graph } from '../app/graph.js';
import { card, heading } from '../app/parts.js';
import { address } from '../app/route.js';
import { Tasks } from '../app/task.js';
import { findings, planView } from './plan.js';
import { notAllowed, steps } from './service-types.js';
/** @import { Child } from '../app/dom.js' */
/** @import { Input, Plan, ServiceType } from '../app/types.js' */

const USABLE_ID = /^\w[\w.-]{0,254}$/;
const ID_RULE = 'Up to 255 letters, digits, dots, hyphens and underscores, with no dot or hyphen first.';
/** @type {Input} */
const ID_FIELD = { name: 'Deployment id', required: true, default: '', description: 'The name that it is known by from now on.' };

/** @type {import('../app/screen.js').Page} */
export function install(screen, typeID) {
  if (!screen.may('operator')) return notAllowed;
  const tasks = new Tasks(screen);
  const graph = new Graph(screen.redraw);
  /** By the field's id. @type {Map<string, {text: string, problem?: string}>} */ const fields = new Map();
  /** @type {{plan: Plan, order: {id: string, service_type_id: string, inputs: Record<string, unknown>}} | undefined} */ let planned;

  /** @param {Input} input @param {string} id @returns {{text: string, problem?: string}} */
  const stateOf = (input, id) => {
    const state = fields.get(id) ?? { text: initialText(input) };
    fields.set(id, state);
    return state;
  };

  /** @param {Input} input @param {string} id @returns {Child} */
  const show = (input, id) => field(input, id, {
    ...stateOf(input, id),
    typed(text) {
      fields.set(id, { text });
      screen.redraw();
    },
  });

  /** @param {Input[]} declared @returns {Promise<void>} */
  const makePlan = async (declared) => {
    const named = stateOf(ID_FIELD, 'deployment-id');
    const id = named.text.trim();
    named.problem = USABLE_ID.test(id) ? undefined : ID_RULE;
    const inputs = Object.fromEntries(declared.flatMap((input, i) => {
      const state = stateOf(input, `input-${i}`);
      const { value, problem } = readField(input, state.text);
      state.problem = problem;
      return value === undefined ? [] : [[input.name, value]];
    }));
    const wrong = [...document.querySelectorAll('.field [id]')].find((control) => fields.get(control.id)?.problem);
    if (wrong instanceof HTMLElement) return wrong.focus();
    const plan = await call('POST', 'plan', { body: { service_type_id: typeID, inputs } }).catch((error) => {
      if (error instanceof Refusal && error.status === 422) return error.body;
      throw error;
    });
    turnTo({ plan, order: { id, service_type_id: typeID, inputs } });
  };

  /** @param {typeof planned} next @returns {void} */
  const turnTo = (next) => {
    planned = next;
    scrollTo(0, 0);
    document.querySelector('h1')?.focus();
    screen.redraw();
  };

  /** @param {NonNullable<typeof planned>['order']} order @returns {Promise<void>} */
  const begin = async (order) => {
    await call('POST', 'deployments', { body: order }).catch((error) => {
      scrollTo(0, 0); // where the refusal is shown
      throw error;
    });
    notify(`The install of ${order.id} has begun.`);
    location.assign(address(['deployments', order.id]));
  };

  /** @param {ServiceType} type @returns {Child} */
  const form = ({ inputs = [] }) => {
    /** @param {Event} event @returns {void} */
    const onsubmit = (event) => {
      event.preventDefault();
      tasks.run('Show the plan', () => makePlan(inputs));
    };
    const all = inputs.map((input, i) => ({ input, view: show(input, `input-${i}`) }));
    /** @param {string} title @param {typeof all} some @returns {Child} */
    const group = (title, some) =>
      some.length > 0 && h('fieldset', null, h('legend', null, title), some.map(({ view }) => view));
    return h('form', { onsubmit, novalidate: true },
      show(ID_FIELD, 'deployment-id'),
      group('Required inputs', all.filter(({ input }) => input.required)),
      group('Optional inputs', all.filter(({ input }) => !input.required)),
      h('footer.actions', null, h('span.muted.grow', null, 'Nothing is installed until you have seen the plan.'), tasks.button('Show the plan', 'primary')));
  };

  return () => {
    const path = route(['service-types', typeID]);
    /** @type {ServiceType | undefined} */ const type = screen.read(path).data;
    const { plan, order } = planned ?? {};
    return h('div.stack.reading', null,
      heading(type ? `Install ${type.name} v${type.version}` : 'Install', {
        parent: ['Service types', address(['install'])], about: type?.description, actions: steps(plan?.valid ? 2 : 1),
      }),
      tasks.refusal(),
      plan && findings('bad', 'This cannot be installed', plan.problems),
      plan?.valid && order
        ? [planView(plan, graph), h('div.actions', null,
          h('span.muted.grow', null, 'It will be installed as ', h('b', null, order.id), '.'),
          h('button', { onclick: () => turnTo(undefined) }, 'Back to the inputs'),
          tasks.button('Install', 'primary', () => begin(order)))]
        : card(null, null, screen.show(path, form)));
  };
}
