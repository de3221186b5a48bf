// @ts-check

/**
 * Parses JSON. Where the browser can, it keeps every digit of a whole number that is too long for JavaScript.
 * @param {string} text
 * @returns {any}
 */
export function parseJSON(text) {
  const raw = Reflect.get(JSON, 'rawJSON');
  if (!raw || !/\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value, /** @type {any} */ context = {}) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? raw(context.source) : value);
}

/**
 * Writes a value as people read it: text as it is, and anything else as JSON.
 * @param {unknown} value
 * @returns {string}
 */
export const asText = (value) => (typeof value === 'string' ? value : JSON.stringify(value, null, 2) ?? '');
