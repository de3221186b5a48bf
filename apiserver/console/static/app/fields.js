// @ts-check
// Turns a blueprint's inputs into form fields, and what was typed back into values.
import { h } from './dom.js';
import { asText, parseJSON } from './json.js';
/** @import { Child } from './dom.js' */
/** @import { Input } from './types.js' */

/** @typedef {'text' | 'integer' | 'float' | 'boolean' | 'json' | 'any'} Kind */

/** @type {Map<string | undefined, Kind>} */
const KINDS = new Map([
  ['string', 'text'], ['textarea', 'text'], ['regex', 'text'], ['version', 'text'], ['timestamp', 'text'],
  ['integer', 'integer'], ['float', 'float'], ['boolean', 'boolean'], ['list', 'json'], ['map', 'json'], ['dict', 'json'], ['range', 'json'],
]);

/** @type {Map<string, Kind>} */
const KINDS_OF_DEFAULTS = new Map([['string', 'text'], ['number', 'float'], ['boolean', 'boolean'], ['object', 'json']]);

/**
 * An input without a known type goes by its default.
 * @param {Input} input
 * @returns {Kind}
 */
const kindOf = (input) => KINDS.get(input.type) ?? KINDS_OF_DEFAULTS.get(typeof (input.default ?? undefined)) ?? (input.secret ? 'text' : 'any');

/** @param {Input} input @returns {unknown[] | undefined} */
const choicesOf = (input) => (input.secret ? undefined : input.choices ?? (kindOf(input) === 'boolean' ? [true, false] : undefined));

/**
 * What a field holds at first.
 * @param {Input} input
 * @returns {string}
 */
export const initialText = (input) => asText(input.default ?? '');

/**
 * Returns neither a value nor a problem for a field left at its default, which the server then applies.
 * @param {Input} input
 * @param {string} text
 * @returns {{value?: unknown, problem?: string}}
 */
export function readField(input, text) {
  const kind = kindOf(input);
  if (text === '' && input.required) return { problem: 'This input is required.' };
  if (text === initialText(input) || (text === '' && kind !== 'text')) return {};
  const choice = choicesOf(input)?.find((each) => asText(each) === text);
  if (choice !== undefined) return { value: choice };
  if (kind === 'text') return { value: text };
  if (kind === 'integer' && !/^-?\d+$/.test(text.trim())) return { problem: 'Enter a whole number.' };
  try {
    const value = parseJSON(kind === 'integer' ? BigInt(text.trim()).toString() : text.trim());
    return kind === 'float' && !Number.isFinite(Number(text)) ? { problem: 'Enter a number, such as 1.5.' } : { value };
  } catch (error) {
    if (kind === 'any') return { value: text };
    if (kind === 'float') return { problem: 'Enter a number, such as 1.5.' };
    return { problem: input.secret ? 'Enter JSON.' : `Enter JSON. ${/** @type {Error} */ (error).message}` }; // the message may quote the text
  }
}

/**
 * @param {Input} input
 * @param {string} id
 * @param {{text: string, problem?: string, typed: (text: string) => void}} state
 * @returns {Child}
 */
export function field(input, id, { text, problem, typed }) {
  const kind = kindOf(input);
  const hint = [input.description, kind === 'any' && 'Text, or JSON.', input.secret && !input.required && 'Leave it empty for the default.'].filter(Boolean).join(' ');
  return h('div.field', { key: id },
    h('label', { for: id }, input.name, h('small', null, [input.type, input.secret && 'secret', input.required && 'required'].filter(Boolean).join(' · '))),
    h('div', null,
      control(input, {
        id, value: text, 'data-input': input.name, 'aria-required': String(input.required), 'aria-invalid': String(Boolean(problem)), 'aria-describedby': `${id}-about`,
        oninput: (/** @type {{target: HTMLInputElement}} */ { target }) => typed(target.value),
      }),
      h('div', { id: `${id}-about` }, problem && h('small.problem', null, problem), hint && h('small', null, hint))));
}

/** @param {Input} input @param {Record<string, unknown>} props @returns {Child} */
function control(input, props) {
  const choices = choicesOf(input);
  const lines = initialText(input).split('\n').length;
  if (input.secret) return h('input', { ...props, type: 'password', autocomplete: 'new-password' });
  if (choices) {
    return h('select', props, initialText(input) === '' && h('option', { value: '' }, 'Choose…'),
      choices.map(asText).map((choice) => h('option', { value: choice }, choice)));
  }
  if (kindOf(input) === 'json' || input.type === 'textarea' || lines > 1) return h('textarea', { ...props, rows: Math.min(10, Math.max(3, lines)), spellcheck: 'false' });
  return h('input', { ...props, type: 'text', autocomplete: 'off', spellcheck: 'false' });
}
