// @ts-check
// EventSource cannot send a token, so server-sent events are read with fetch.
import { Refusal, route, send } from './api.js';

/** An operation's events and progress, as they happen. */
export class Stream {
  /** @type {import('./types.js').OperationEvent[]} */ events = [];
  /** @type {import('./types.js').Progress | undefined} */ data;
  /** @type {Refusal | undefined} */ error;
  /** @type {AbortController | undefined} */ #running;
  #over = false;

  /**
   * @param {string} id
   * @param {() => void} changed
   * @param {() => void} ended Is called if it ends while being watched.
   */
  constructor(id, changed, ended) {
    this.id = id;
    this.changed = changed;
    this.ended = ended;
    this.refresh();
  }

  /**
   * Connects unless it is connected, and goes on after the last event.
   * @returns {Promise<void>}
   */
  async refresh() {
    if (this.#running || this.#over) return;
    const { signal } = (this.#running = new AbortController());
    try {
      const path = route(['operations', this.id, 'events'], { after: this.events.at(-1)?.position });
      const response = await send('GET', path, { signal, accept: 'text/event-stream' });
      this.error = undefined;
      await readEvents(response, (name, data) => this.#take(name, data));
    } catch (error) {
      if (error instanceof Refusal && !signal.aborted) this.error = error; // a connection that broke is simply made again
    }
    if (signal.aborted) return;
    this.#running = undefined;
    this.changed();
  }

  /** @returns {void} */
  close() {
    this.#running?.abort();
    this.#running = undefined;
  }

  /** @param {string} name @param {any} data @returns {void} */
  #take(name, data) {
    if (name === 'event') this.events.push(data);
    if (name === 'progress' || name === 'end') {
      const wasRunning = this.data?.operation.status === 'processing';
      this.data = data;
      this.#over = name === 'end';
      if (wasRunning && data.operation.status !== 'processing') this.ended();
    }
    this.changed();
  }
}

/** @param {Response} response @param {(name: string, data: any) => void} take @returns {Promise<void>} */
async function readEvents(response, take) {
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const messages = (unfinished + chunk.value).split('\n\n');
    unfinished = messages.pop() ?? '';
    for (const message of messages) {
      const lines = message.split('\n');
      /** @param {string} name @returns {string | undefined} */
      const field = (name) => lines.find((line) => line.startsWith(name))?.slice(name.length).trim();
      const data = field('data:');
      if (data) take(field('event:') ?? '', JSON.parse(data));
    }
  }
}
