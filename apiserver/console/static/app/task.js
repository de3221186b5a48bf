// @ts-check
import { Refusal } from './api.js';
import { h } from './dom.js';
import { capital } from './format.js';
import { icon } from './icons.js';
import { callout } from './parts.js';
/** @import { Child } from './dom.js' */

/** Runs what a page's buttons ask for, one at a time, and keeps the last refusal in view. */
export class Tasks {
  #running = '';
  /** @type {{label: string, error: Refusal} | undefined} */ #refused;

  /** @param {import('./screen.js').Screen} screen */
  constructor(screen) {
    this.screen = screen;
  }

  /** @param {string} label @param {() => Promise<unknown>} work @returns {Promise<void>} */
  async run(label, work) {
    if (this.#running) return;
    this.#running = label;
    this.#refused = undefined;
    this.screen.redraw();
    try {
      await work();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#refused = { label, error };
    } finally {
      this.#running = '';
      this.screen.refresh();
      this.screen.redraw();
    }
  }

  /**
   * Without work it submits its form.
   * @param {string} label
   * @param {string} classes
   * @param {() => Promise<unknown>} [work]
   * @returns {Child}
   */
  button(label, classes, work) {
    const props = { key: label, class: classes, type: work ? 'button' : 'submit', 'aria-disabled': String(this.#running !== '') };
    return h('button', { ...props, onclick: work && (() => this.run(label, work)) }, this.#running === label && icon('busy'), label);
  }

  /** @returns {Child} */
  refusal() {
    if (!this.#refused) return null;
    const { label, error } = this.#refused;
    if (error.status === 0) return callout('bad', `${label}: no answer`, h('p', null, 'The server does not answer. It may have received the request.'));
    return callout('bad', `${label}: refused`, h('p', null, capital(error.message)));
  }
}
