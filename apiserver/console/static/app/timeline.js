// @ts-check
// An operation's events: as a bar for each node against time, and as lines.
import { h } from './dom.js';
import { clock, count, duration } from './format.js';
import { icon } from './icons.js';
/** @import { Child } from './dom.js' */
/** @import { Operation, OperationEvent } from './types.js' */

const MAX_LANES = 12;
const LINES_AT_ONCE = 200;

/** @param {OperationEvent} event @returns {[string, import('./icons.js').IconName]} */
function look({ type, undo, level }) {
  if (type === 'failed') return ['bad', 'bad'];
  if (type === 'retrying') return ['warn', 'retry'];
  if (level === 'warning') return ['warn', 'warn'];
  if (undo) return ['undo', 'undo'];
  return type === 'done' ? ['good', 'good'] : ['idle', 'step'];
}

/**
 * Returns a view that shows the latest lines, and earlier ones on request.
 * @param {() => void} redraw
 * @returns {(operation: Operation, events: OperationEvent[]) => Child}
 */
export function timeline(redraw) {
  let most = LINES_AT_ONCE;
  /** @returns {void} */
  const showMore = () => {
    most += LINES_AT_ONCE;
    redraw();
  };
  return (operation, events) => [
    lanes(operation, events),
    events.length > most && h('button.more', { onclick: showMore }, `Show more of ${count(events.length - most, 'earlier event')}`),
    h('div.events', { role: 'log', 'aria-label': 'Events', tabindex: 0 }, h('ol', null, events.slice(-most).map(line))),
  ];
}

/** @param {OperationEvent} event @returns {Child} */
function line(event) {
  const [tone, shape] = look(event);
  const message = event.node && event.message.startsWith(`${event.node}: `) ? event.message.slice(event.node.length + 2) : event.message;
  return h('li', { key: event.position, class: tone },
    clock(event.time), icon(shape), h('b', { title: event.node }, event.node),
    h('span', null, event.undo && h('em.undo', null, 'undo'), event.type === 'retrying' && h('em.warn', null, 'retry'), message));
}

/** @param {Operation} operation @param {OperationEvent[]} events @returns {Child} */
function lanes(operation, events) {
  const byNode = [...Map.groupBy(events.filter((event) => event.node), (event) => event.node)];
  if (!byNode.length) return null;
  const begin = Date.parse(events[0].time);
  const last = Date.parse(events[events.length - 1].time);
  const end = Math.max(begin + 1, last, operation.finished_at ? Date.parse(operation.finished_at) : Date.now());
  /** @param {number} ms @returns {number} */
  const percent = (ms) => (99 * ms) / (end - begin);
  /** @param {[unknown, OperationEvent[]]} entry @returns {number} */
  const troubled = ([, own]) => Number(own.some(({ type }) => type === 'failed' || type === 'retrying'));
  const shown = byNode.length > MAX_LANES ? byNode.toSorted((a, b) => troubled(b) - troubled(a)).slice(0, MAX_LANES) : byNode;
  return h('div.lanes', { 'aria-hidden': 'true' },
    shown.map(([node, own]) => [
      h('span', { title: node }, node),
      h('svg', null, spans(own, operation.finished_at ? 0 : end).map(({ from, to, tone, message }) =>
        h('rect', { class: tone, x: `${percent(from - begin)}%`, width: `${Math.max(0.8, percent(to - from))}%`, height: '100%', rx: 2 }, h('title', null, message)))),
    ]),
    h('small', null, shown.length < byNode.length && `and ${byNode.length - shown.length} more`),
    h('div.axis', null, [0, 0.5, 1].map((share) => h('small', null, share ? duration(share * (end - begin)) : '0'))));
}

/**
 * Each step lasts until its node's next event.
 * @param {OperationEvent[]} events
 * @param {number} now Is 0 once the operation is over.
 * @returns {{from: number, to: number, tone: string, message: string}[]}
 */
function spans(events, now) {
  const steps = events.filter(({ type }) => type !== 'note').slice(-LINES_AT_ONCE);
  return steps.map((event, i) => {
    const from = Date.parse(event.time);
    const lasts = event.type === 'started' || event.type === 'retrying';
    const next = steps[i + 1] ? Date.parse(steps[i + 1].time) : now || from;
    const [tone] = look(event);
    return { from, to: lasts ? next : from, tone: tone === 'idle' ? 'busy' : tone, message: event.message };
  });
}
