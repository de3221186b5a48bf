// @ts-check
import { call } from './api.js';
import { failure, loading } from './parts.js';
import { Stream } from './stream.js';
/** @import { Refusal } from './api.js' */
/** @import { Child } from './dom.js' */

const REFRESH_MS = 5000;
const PATIENCE_MS = 30000;
const ROLES = ['viewer', 'operator', 'admin'];

/** @typedef {(screen: Screen, id: string) => () => Child} Page Is called once for each visit, and returns its view. */

/** One route's latest reply. */
class Reading {
  /** @type {any} */ data;
  /** @type {Refusal | undefined} */ error;
  path = '';
  /** @type {AbortController | undefined} */ #running;
  #again = false;

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  /**
   * Keeps the last reply until the next is here, so that a new filter does not blank the page.
   * @param {string} path
   * @returns {void}
   */
  aim(path) {
    if (path === this.path) return;
    this.close();
    this.path = path;
    this.refresh(true);
  }

  /**
   * Never has two requests under way.
   * @param {boolean} [aimed]
   * @returns {Promise<void>}
   */
  async refresh(aimed = false) {
    if (this.#running) {
      this.#again = true;
      return;
    }
    const running = (this.#running = new AbortController());
    const signal = AbortSignal.any([running.signal, AbortSignal.timeout(PATIENCE_MS)]);
    const [data, error] = await call('GET', this.path, { signal }).then((reply) => [reply], (refusal) => [undefined, refusal]);
    if (running.signal.aborted) return;
    const mayPass = error && (error.status === 0 || error.status === 429 || error.status >= 500);
    if (aimed || !mayPass) this.data = data;
    this.error = error;
    const again = this.#again;
    this.close();
    this.changed();
    if (again) this.refresh();
  }

  /** @returns {void} */
  close() {
    this.#running?.abort();
    this.#running = undefined;
    this.#again = false;
  }
}

/** What a page draws from. Whatever its view read the last time is kept fresh, and the rest is dropped. */
export class Screen {
  /** @type {Map<string, Reading | Stream>} */ #sources = new Map();
  /** @type {Set<string>} */ #used = new Set();
  #timer = setInterval(() => this.refresh(), REFRESH_MS);

  /** @param {import('./types.js').Caller} caller @param {() => void} redraw */
  constructor(caller, redraw) {
    this.caller = caller;
    this.redraw = redraw;
  }

  /** @param {'operator' | 'admin'} role @returns {boolean} */
  may(role) {
    return ROLES.indexOf(this.caller.role) >= ROLES.indexOf(role);
  }

  /**
   * @param {string} path
   * @param {string} [name] Tells apart two readings of one route.
   * @returns {Reading}
   */
  read(path, name = path.split('?')[0]) {
    const reading = this.#source(name, () => new Reading(this.redraw));
    reading.aim(path);
    return reading;
  }

  /**
   * Shows a route's reply, or that it is loading or has failed.
   * @param {string} path
   * @param {(data: any) => Child} view
   * @returns {Child}
   */
  show(path, view) {
    const { data, error } = this.read(path);
    if (data) return view(data);
    return error ? failure(error, () => this.refresh()) : loading();
  }

  /**
   * Follows an operation's events.
   * @param {string} id
   * @returns {Stream}
   */
  follow(id) {
    return this.#source(`events of ${id}`, () => new Stream(id, this.redraw, () => this.refresh()));
  }

  /** @param {() => Child} view @returns {Child} */
  draw(view) {
    this.#used.clear();
    const content = view();
    for (const [name, source] of this.#sources) {
      if (this.#used.has(name)) continue;
      source.close();
      this.#sources.delete(name);
    }
    return content;
  }

  /**
   * The failures of the last refresh, and for each whether older data is still shown.
   * @returns {{error: Refusal, stale: boolean}[]}
   */
  get failures() {
    return [...this.#sources.values()].flatMap((source) => (source.error ? [{ error: source.error, stale: Boolean(source.data) }] : []));
  }

  /**
   * A hidden tab asks for nothing, and gives up its streams: a browser has only six connections to a server.
   * @returns {void}
   */
  refresh() {
    for (const source of this.#sources.values()) {
      if (document.hidden) source.close();
      else source.refresh();
    }
  }

  /** @returns {void} */
  close() {
    clearInterval(this.#timer);
    this.draw(() => null);
  }

  /** @template {Reading | Stream} T @param {string} name @param {() => T} open @returns {T} */
  #source(name, open) {
    this.#used.add(name);
    if (!this.#sources.has(name)) this.#sources.set(name, open());
    return /** @type {T} */ (this.#sources.get(name));
  }
}
