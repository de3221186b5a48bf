// @ts-check
// Every state has a shape and a word as well as a colour.
import { h } from './dom.js';
import { icon } from './icons.js';
/** @import { Child } from './dom.js' */

/** @typedef {'good' | 'busy' | 'warn' | 'bad' | 'undo' | 'wait' | 'idle'} Tone */

/** @type {[Tone, string[]][]} */
const TONES = [
  ['good', ['installed', 'ok', 'ready', 'done', 'succeeded', 'current', 'serving', 'connected']],
  ['busy', ['installing', 'uninstalling', 'processing', 'running', 'starting', 'releasing', 'removing']],
  ['warn', ['drifted', 'retrying', 'edited', 'behind', 'regressed', 'full']],
  ['bad', ['failed', 'degraded', 'dead', 'missing', 'unusable', 'no worker', 'disconnected']],
  ['undo', ['undoing', 'undone']],
  ['wait', ['waiting', 'pending', 'planned', 'unchecked']],
];

/** @param {string} state @returns {Tone} */
export const toneOf = (state) => TONES.find(([, states]) => states.includes(state))?.[0] ?? 'idle';

/** @param {string} state @param {Tone} [tone] @returns {Child} */
export const badge = (state, tone = toneOf(state)) => h('span.badge', { class: tone }, icon(tone), state);

/**
 * A badge without its ground, for long lists.
 * @param {string} state
 * @param {Tone} [tone]
 * @returns {Child}
 */
export const mark = (state, tone = toneOf(state)) => h('span.mark', { class: tone }, icon(tone), state);
