// @ts-check
import { h } from './dom.js';
import { count } from './format.js';
import { iconButton } from './frame.js';
import { icon } from './icons.js';
import { layOut } from './layers.js';
import { search } from './lists.js';
import { card } from './parts.js';
import { mark, toneOf } from './status.js';
/** @import { Child } from './dom.js' */
/** @import { Cell, Layout } from './layers.js' */
/** @import { GraphNode } from './types.js' */

const ROOMY = { width: 188, height: 52, stepX: 236, stepY: 68, letters: 19 };
const DENSE = { width: 150, height: 26, stepX: 176, stepY: 32, letters: 16 };
const MARGIN = 20;
/** A larger graph is drawn dense, with only the edges of the chosen node. */
const MAX_ROOMY_NODES = 40;
const DENSE_ROWS = 25;
const ARROWS = new Map([['ArrowLeft', [-1, 0]], ['ArrowRight', [1, 0]], ['ArrowUp', [0, -1]], ['ArrowDown', [0, 1]]]);

/** A deployment's nodes, drawn in layers. It remembers the zoom and the chosen node. */
export class Graph {
  /** @type {GraphNode[]} */ #nodes = [];
  /** @type {Layout} */ #layout = layOut([], Infinity);
  #shape = '';
  #size = ROOMY;
  #zoom = 1;
  #sought = '';
  chosen = '';

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.redraw = redraw;
  }

  /**
   * @param {GraphNode[]} nodes
   * @param {(node: GraphNode) => Child} describe Says more of the chosen node.
   * @returns {Child}
   */
  view(nodes, describe) {
    this.#arrange(nodes);
    const { width, height, stepX, stepY } = this.#size;
    const { columns, rows, edges } = this.#layout;
    const [wide, high] = [(columns - 1) * stepX + width + 2 * MARGIN, (rows - 1) * stepY + height + 2 * MARGIN];
    const chosen = nodes.find(({ name }) => name === this.chosen);
    if (!chosen) this.chosen = '';
    /** @param {Layout['edges'][0]} edge @returns {boolean} */
    const touches = (edge) => edge.from === this.chosen || edge.to === this.chosen;
    return card('Graph', this.#tools(),
      h('div.graph', { class: this.#size === DENSE && 'dense' },
        h('svg', {
          viewBox: `0 0 ${wide} ${high}`, width: wide * this.#zoom, height: high * this.#zoom, role: 'group',
          'aria-label': `${count(nodes.length, 'node')}. The arrow keys move between them.`, onkeydown: (/** @type {KeyboardEvent} */ event) => this.#move(event),
        },
        h('g', null, edges.filter((edge) => this.#size === ROOMY || touches(edge)).map((edge) => h('path.edge', { class: touches(edge) && 'lit', d: this.#curve(edge) }))),
        h('g', null, nodes.map((node, i) => this.#node(node, chosen ? node === chosen : i === 0))))),
      chosen && h('div.inspector', null, describe(chosen)));
  }

  /** @param {GraphNode[]} nodes @returns {void} */
  #arrange(nodes) {
    this.#nodes = nodes;
    const shape = JSON.stringify(nodes.map((node) => [node.name, node.depends_on]));
    if (shape === this.#shape) return;
    this.#shape = shape;
    this.#size = nodes.length > MAX_ROOMY_NODES ? DENSE : ROOMY;
    this.#layout = layOut(nodes, this.#size === DENSE ? DENSE_ROWS : Infinity);
  }

  /** @returns {Child} */
  #tools() {
    /** @param {number} factor @returns {() => void} */
    const zoom = (factor) => () => {
      this.#zoom = Math.min(1.6, Math.max(0.15, this.#zoom * factor));
      this.redraw();
    };
    return [
      h('div.legend', null, [...Map.groupBy(this.#nodes, ({ state }) => state)].map(([state, alike]) =>
        h('button.quiet', { key: state, type: 'button', title: `Go to the next node that is ${state}`, onclick: () => this.#chooseNext(alike) },
          mark(`${alike.length} ${state}`, toneOf(state))))),
      this.#size === DENSE && search('Find a node', {
        oninput: (/** @type {{target: HTMLInputElement}} */ { target }) => {
          this.#sought = target.value.trim().toLowerCase();
          this.#choose(this.#nodes.find((node) => this.#sought && this.#matches(node))?.name ?? '');
        },
        onkeydown: (/** @type {KeyboardEvent} */ { key }) => key !== 'Enter' || this.#chooseNext(this.#nodes.filter((node) => this.#matches(node))),
      }),
      h('div.zoom', null, iconButton('minus', 'Zoom out', zoom(0.8)), iconButton('plus', 'Zoom in', zoom(1.25))),
    ];
  }

  /** @param {GraphNode} node @returns {boolean} */
  #matches(node) {
    return node.name.toLowerCase().includes(this.#sought);
  }

  /** @param {GraphNode} node @param {boolean} tabStop @returns {Child} */
  #node(node, tabStop) {
    const { width, height, letters } = this.#size;
    const [x, y] = this.#corner(this.#cell(node.name));
    const tone = toneOf(node.state);
    const label = `${node.name}: ${node.state}`;
    const kind = `${node.instances === 1 ? '' : `×${node.instances} `}${node.type.split('.').at(-1)}`;
    return h('g.node', {
      key: node.name, class: `${tone}${this.#matches(node) ? '' : ' faint'}`, transform: `translate(${x} ${y})`, 'data-name': node.name,
      role: 'button', tabindex: tabStop ? 0 : -1, 'aria-label': label, 'aria-pressed': String(node.name === this.chosen),
      onclick: () => this.#choose(node.name === this.chosen ? '' : node.name),
    },
    h('title', null, label),
    h('rect', { width, height, rx: 6 }),
    this.#size === DENSE
      ? [icon(tone, { x: 6, y: 5 }), h('text', { x: 28, y: 17 }, shorten(node.name, letters))]
      : [icon(tone, { x: 11, y: 10 }), h('text', { x: 34, y: 22 }, shorten(node.name, letters)),
        h('text.kind', { x: 34, y: 39 }, h('tspan', null, node.state), ` · ${shorten(kind, 23 - node.state.length)}`)]);
  }

  /** @param {string} name @returns {Cell} */
  #cell(name) {
    return /** @type {Cell} */ (this.#layout.cells.get(name));
  }

  /** @param {Cell} cell @returns {number[]} */
  #corner({ column, row }) {
    return [MARGIN + column * this.#size.stepX, MARGIN + row * this.#size.stepY];
  }

  /**
   * From a node to one that depends on it, with an arrowhead.
   * @param {Layout['edges'][0]} edge
   * @returns {string}
   */
  #curve({ from, to, via }) {
    const { width, height } = this.#size;
    const stops = [this.#cell(from), ...via, this.#cell(to)].map((cell) => this.#corner(cell)).map(([x, y]) => [x, y + height / 2]);
    const legs = stops.slice(1).map(([x, y], i) => {
      const [fromX, fromY] = [stops[i][0] + width, stops[i][1]];
      const middle = (fromX + x - 8) / 2;
      return `${i ? 'L' : 'M'}${fromX} ${fromY}C${middle} ${fromY} ${middle} ${y} ${x - 8} ${y}`;
    });
    return `${legs.join('')}h6m-4-4 4 4-4 4`;
  }

  /** @param {KeyboardEvent} event @returns {void} */
  #move(event) {
    const name = /** @type {SVGElement} */ (event.target).dataset.name ?? '';
    const [dx, dy] = ARROWS.get(event.key) ?? [0, 0];
    if (event.key === 'Enter' || event.key === ' ') this.#choose(name);
    else if (event.key === 'Escape') this.#choose('');
    else if (dx || dy) this.#choose(this.#nearest(name, dx, dy), true);
    else return;
    event.preventDefault();
  }

  /** @param {string} name @param {number} dx @param {number} dy @returns {string} */
  #nearest(name, dx, dy) {
    const from = this.#cell(name);
    /** @param {Cell} cell @returns {number} */
    const distance = (cell) => Math.abs(cell.column - from.column) * 1000 + Math.abs(cell.row - from.row);
    const ahead = [...this.#layout.cells].filter(([, cell]) => (dx ? Math.sign(cell.column - from.column) === dx : cell.column === from.column && Math.sign(cell.row - from.row) === dy));
    return ahead.sort(([, a], [, b]) => distance(a) - distance(b))[0]?.[0] ?? name;
  }

  /** @param {GraphNode[]} among @returns {void} */
  #chooseNext(among) {
    this.#choose(among[(among.findIndex(({ name }) => name === this.chosen) + 1) % among.length]?.name ?? '');
  }

  /** @param {string} name @param {boolean} [focus] @returns {void} */
  #choose(name, focus = false) {
    this.chosen = name;
    const drawn = /** @type {SVGElement | null} */ (document.querySelector(`.node[data-name="${CSS.escape(name)}"]`));
    drawn?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    if (focus) drawn?.focus();
    this.redraw();
  }
}

/** @param {string} text @param {number} most @returns {string} */
function shorten(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join('')}…` : text;
}
