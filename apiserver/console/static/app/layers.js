// @ts-check
// Lays a graph out in columns, each node to the right of all that it depends on.

/** @typedef {{name: string, depends_on: string[]}} Vertex */
/** @typedef {{column: number, row: number}} Cell A row may be a half, in a column that is centred. */
/** @typedef {Cell & {before: Slot[], after: Slot[]}} Slot A node, or the room for an edge that passes a column. */
/** @typedef {{cells: Map<string, Cell>, edges: {from: string, to: string, via: Cell[]}[], columns: number, rows: number}} Layout */

/**
 * @param {Vertex[]} nodes
 * @param {number} maxRows A taller layer is folded into several columns. With Infinity, long edges get room of their own.
 * @returns {Layout}
 */
export function layOut(nodes, maxRows) {
  const depths = depthsOf(nodes);
  /** @type {Slot[][]} */ const layers = [];
  /** @param {number} depth @returns {Slot} */
  const addSlot = (depth) => {
    /** @type {Slot} */ const slot = { column: depth, row: 0, before: [], after: [] };
    (layers[depth] ??= []).push(slot);
    return slot;
  };
  const cells = new Map(nodes.map(({ name }) => [name, addSlot(depths.get(name) ?? 0)]));
  const edges = nodes.flatMap(({ name, depends_on: needed }) => [...new Set(needed)].flatMap((from) => {
    const [first, last] = [cells.get(from), cells.get(name)];
    if (!first || !last) return [];
    const via = maxRows === Infinity ? Array.from({ length: last.column - first.column - 1 }, (_, i) => addSlot(first.column + 1 + i)) : [];
    [first, ...via, last].reduce((left, right) => {
      left.after.push(right);
      right.before.push(left);
      return right;
    });
    return [{ from, to: name, via }];
  }));
  untangle(layers);
  return { cells, edges, ...fold(layers, maxRows) };
}

/**
 * The length of the longest chain of dependencies under each node.
 * @param {Vertex[]} nodes
 * @returns {Map<string, number>}
 */
function depthsOf(nodes) {
  const depths = new Map(nodes.map(({ name }) => [name, 0]));
  // Nodes come in the order of installation, so the second round changes nothing. The bound ends a cycle.
  for (let round = 0, moved = true; moved && round <= nodes.length; round++) {
    moved = false;
    for (const { name, depends_on: needed } of nodes) {
      const depth = needed.reduce((deepest, other) => Math.max(deepest, (depths.get(other) ?? -1) + 1), 0);
      moved ||= depth !== depths.get(name);
      depths.set(name, depth);
    }
  }
  return depths;
}

/**
 * Sorts each layer by where its neighbours are, forth and back, so that few edges cross.
 * @param {Slot[][]} layers
 * @returns {void}
 */
function untangle(layers) {
  /** @param {Slot[]} layer @returns {void} */
  const number = (layer) => layer.forEach((slot, i) => { slot.row = i - (layer.length - 1) / 2; });
  layers.forEach(number);
  for (const side of /** @type {const} */ (['before', 'after', 'before'])) {
    for (const layer of side === 'before' ? layers : layers.toReversed()) {
      layer?.forEach((slot) => {
        if (slot[side].length) slot.row = slot[side].reduce((sum, { row }) => sum + row, 0) / slot[side].length;
      });
      if (layer) number(layer.sort((a, b) => a.row - b.row));
    }
  }
}

/**
 * Gives each slot its final cell.
 * @param {Slot[][]} layers
 * @param {number} maxRows
 * @returns {{columns: number, rows: number}}
 */
function fold(layers, maxRows) {
  const rows = Math.min(maxRows, layers.reduce((most, layer) => Math.max(most, layer.length), 1));
  let columns = 0;
  layers.forEach((layer) => {
    const top = maxRows === Infinity ? (rows - layer.length) / 2 : 0;
    layer.forEach((slot, i) => Object.assign(slot, { column: columns + Math.floor(i / rows), row: top + (i % rows) }));
    columns += Math.ceil(layer.length / rows);
  });
  return { columns, rows };
}
