// @ts-check
// Views describe elements, and patch changes only what differs from the last description.
// So a refresh keeps focus, scroll positions and what was typed, and text never becomes markup.

/** @typedef {{tag: string, props: Record<string, any>, children: Child[]}} Tag */
/** @typedef {Tag | string | number | false | null | undefined | Children} Child */
/** @typedef {Child[]} Children */

const SVG = 'http://www.w3.org/2000/svg';

/** @type {WeakMap<Node, Tag>} */
const described = new WeakMap();

/**
 * Describes an element. Props are attributes, except key (its identity among siblings), value and on… handlers.
 * @param {string} selector A tag name with any classes, as in "a.button".
 * @param {Record<string, any> | null} [props]
 * @param {Child[]} children
 * @returns {Tag}
 */
export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split('.');
  return { tag, props: { ...props, class: [...classes, props?.class].filter(Boolean).join(' ') || null }, children };
}

/**
 * Makes an element's content match.
 * @param {Element} parent
 * @param {Child} content
 * @returns {void}
 */
export function patch(parent, content) {
  const wanted = flatten(content, '', new Map());
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const identity = identities.get(node);
    if (identity !== undefined && wanted.has(identity)) kept.set(identity, node);
    else node.remove();
  }
  let next = parent.firstChild;
  for (const [identity, child] of wanted) {
    const node = kept.get(identity) ?? create(parent, child);
    identities.set(node, identity);
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    if (typeof child !== 'string') update(node, child);
    else if (node.data !== child) node.data = child;
  }
}

/** @type {WeakMap<Node, string>} */
const identities = new WeakMap();

/**
 * Names each child by its key or else its place. A child that is left out keeps its place, so its siblings stay themselves.
 * @param {Child} child
 * @param {string} place
 * @param {Map<string, Tag | string>} into
 * @returns {Map<string, Tag | string>}
 */
function flatten(child, place, into) {
  if (Array.isArray(child)) child.forEach((each, i) => flatten(each, `${place}.${i}`, into));
  else if (typeof child === 'string' || typeof child === 'number') into.set(place, String(child));
  else if (child) {
    const keyed = `${child.tag}#${child.props.key}`;
    into.set(child.props.key === undefined || into.has(keyed) ? child.tag + place : keyed, child);
  }
  return into;
}

/** @param {Element} parent @param {Tag | string} child @returns {Element | Text} */
function create(parent, child) {
  if (typeof child === 'string') return document.createTextNode(child);
  return document.createElementNS(child.tag === 'svg' ? SVG : parent.namespaceURI, child.tag);
}

/** @param {Element} element @param {Tag} now @returns {void} */
function update(element, now) {
  const before = described.get(element)?.props ?? {};
  described.set(element, now);
  patch(element, now.children); // first, since a select's value needs its options
  for (const name of Object.keys({ ...before, ...now.props })) {
    const value = now.props[name];
    if (name === 'key' || value === before[name]) continue;
    if (name.startsWith('on')) Reflect.set(element, name, value);
    else if (name === 'value' && now.tag !== 'option') setValue(element, value ?? '');
    else if (value === false || value === null || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? '' : value);
  }
}

/**
 * Leaves the caret alone if the value is what was just typed.
 * @param {Element} control
 * @param {string} value
 * @returns {void}
 */
function setValue(control, value) {
  if (Reflect.get(control, 'value') !== value) Reflect.set(control, 'value', value);
}
