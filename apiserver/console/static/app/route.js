// @ts-check
// A page's address is in the fragment, as in #/deployments/tca?tab=drift, so it works under any path prefix.

/**
 * Leaves out what is empty.
 * @param {Record<string, unknown>} query
 * @returns {string}
 */
export function queryString(query) {
  const pairs = Object.entries(query).filter(([, value]) => value).map(([name, value]) => [name, String(value)]);
  return pairs.length ? `?${new URLSearchParams(pairs)}` : '';
}

/** @param {string[]} segments @param {Record<string, unknown>} [query] @returns {string} */
export const address = (segments, query = {}) => `#/${segments.map(encodeURIComponent).join('/')}${queryString(query)}`;

/** @returns {{segments: string[], query: Record<string, string>}} */
export function here() {
  const [path, ...search] = location.hash.replace(/^#\/?/, '').split('?');
  return { segments: path.split('/').filter(Boolean).map(decode), query: Object.fromEntries(new URLSearchParams(search.join('?'))) };
}

/**
 * The present address with other parameters.
 * @param {Record<string, unknown>} changes
 * @returns {string}
 */
export function hereWith(changes) {
  const { segments, query } = here();
  return address(segments, { ...query, ...changes });
}

/**
 * Changes parameters without adding to the browser's history.
 * @param {Record<string, unknown>} changes
 * @returns {void}
 */
export const refine = (changes) => location.replace(hereWith(changes));

/** @param {string} segment @returns {string} */
function decode(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment; // typed by hand, with a bare percent sign
  }
}
