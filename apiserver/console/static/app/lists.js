// @ts-check
// Tables, with the filters and pages that are kept in the address.
import { h } from './dom.js';
import { icon } from './icons.js';
import { code, none } from './parts.js';
import { here, hereWith, refine } from './route.js';
/** @import { Child } from './dom.js' */

export const PAGE_SIZE = 50;
const TYPING_MS = 200;

/**
 * A column is a title, a cell and classes: "number" aligns right, and "extra" is left out of a narrow window.
 * @template T
 * @param {T[]} rows
 * @param {(row: T) => string | number} key
 * @param {[string, (row: T) => Child, string?][]} columns
 * @returns {Child}
 */
export const table = (rows, key, columns) =>
  h('div.scroller', null, h('table', null,
    h('thead', null, h('tr', null, columns.map(([title, , kind]) => h('th', { scope: 'col', class: kind }, title)))),
    h('tbody', null, rows.map((row) =>
      h('tr', { key: key(row) }, columns.map(([, cell, kind]) => h('td', { class: kind }, filled(cell(row)))))))));

/** @param {Child} cell @returns {Child} */
const filled = (cell) => (cell || cell === 0 ? cell : none());

/** @param {Record<string, unknown>} values @returns {Child} */
export const valueTable = (values) =>
  table(Object.entries(values), ([name]) => name, [['Name', ([name]) => name, 'key'], ['Value', ([, value]) => code(value)]]);

/** The server pages only forwards, so this remembers the way back. */
export class Pager {
  /** @type {Map<string, string>} */ #before = new Map();

  /** @param {string} [parameter] */
  constructor(parameter = 'after') {
    this.parameter = parameter;
  }

  /** @returns {{limit: number, after?: string}} */
  get query() {
    return { limit: PAGE_SIZE, after: here().query[this.parameter] };
  }

  /** @param {import('./types.js').Paged} page @returns {Child} */
  view({ next_after: next }) {
    const after = this.query.after ?? '';
    if (next && next !== after) this.#before.set(next, after);
    /**
     * aria-disabled, unlike disabled, lets the focus stay on the last page.
     * @param {string} label
     * @param {string | undefined} to
     * @returns {Child}
     */
    const turn = (label, to) =>
      h('button', { 'aria-disabled': String(to === undefined), onclick: () => to !== undefined && location.assign(hereWith({ [this.parameter]: to })) }, label);
    return Boolean(after || next) && h('nav.pager', { 'aria-label': 'Pages' },
      turn('First', after ? '' : undefined), turn('Previous', this.#before.get(after)), turn('Next', next));
  }
}

/**
 * Returns the view of a field that searches once typing pauses.
 * @param {string} parameter
 * @param {string} label
 * @returns {() => Child}
 */
export function searchField(parameter, label) {
  /** @type {string | undefined} */ let typed;
  let timer = 0;
  /** @param {{target: HTMLInputElement}} event @returns {void} */
  const oninput = ({ target }) => {
    typed = target.value;
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (target.isConnected) refine({ [parameter]: typed, after: '' });
      typed = undefined;
    }, TYPING_MS);
  };
  return () => search(label, { value: typed ?? here().query[parameter] ?? '', oninput });
}

/** @param {string} label @param {Record<string, unknown>} props @returns {Child} */
export const search = (label, props) =>
  h('label.search', null, icon('search'),
    h('input', { type: 'search', placeholder: label, 'aria-label': label, 'aria-keyshortcuts': '/', maxlength: 255, spellcheck: 'false', ...props }),
    h('kbd', { 'aria-hidden': 'true' }, '/'));

/** @param {string} parameter @param {string} anyLabel @param {string[]} choices @returns {Child} */
export const filter = (parameter, anyLabel, choices) =>
  h('select', {
    name: parameter, 'aria-label': `Filter by ${parameter}`, value: here().query[parameter] ?? '',
    onchange: (/** @type {{target: HTMLSelectElement}} */ { target }) => refine({ [parameter]: target.value, after: '' }),
  }, h('option', { value: '' }, anyLabel), choices.map((choice) => h('option', { value: choice }, choice)));
