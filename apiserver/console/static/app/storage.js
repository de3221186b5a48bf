// @ts-check

/**
 * A text that the browser keeps. If its settings forbid that, the text lasts as long as the page.
 * @param {'localStorage' | 'sessionStorage'} area
 * @param {string} name
 * @returns {{get: () => string, set: (next: string) => void}}
 */
export function stored(area, name) {
  const key = `loopwright:${location.pathname}:${name}`; // several sites may share an origin, each under its prefix
  let value = '';
  try {
    value = window[area].getItem(key) ?? '';
  } catch { /* forbidden */ }
  return {
    get: () => value,
    /** @param {string} next */
    set(next) {
      value = next;
      try {
        if (next) window[area].setItem(key, next);
        else window[area].removeItem(key);
      } catch { /* forbidden */ }
    },
  };
}
