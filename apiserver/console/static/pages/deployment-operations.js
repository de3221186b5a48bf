// @ts-check
import { route } from '../app/api.js';
import { h } from '../app/dom.js';
import { ago, capital, duration } from '../app/format.js';
import { icon } from '../app/icons.js';
import { Pager } from '../app/lists.js';
import { callout, card, failure, loading, outsideLink } from '../app/parts.js';
import { here, hereWith } from '../app/route.js';
import { badge, toneOf } from '../app/status.js';
import { timeline } from '../app/timeline.js';
/** @import { Child } from '../app/dom.js' */
/** @import { Operation, Paged } from '../app/types.js' */

/**
 * Returns the view of a deployment's operations, beside the timeline of the chosen one.
 * @param {import('../app/screen.js').Screen} screen
 * @param {string} id
 * @returns {(latest: Operation | undefined) => Child}
 */
export function operations(screen, id) {
  const pager = new Pager();
  const events = timeline(screen.redraw);

  /**
   * @param {string} chosen
   * @param {boolean} isLatest The latest one's cause is at the top of the page already.
   * @returns {Child}
   */
  const detail = (chosen, isLatest) => {
    const stream = screen.follow(chosen);
    if (!stream.data) return card('Timeline', null, stream.error ? failure(stream.error, () => screen.refresh()) : loading());
    const o = stream.data.operation;
    const took = duration((o.finished_at ? Date.parse(o.finished_at) : Date.now()) - Date.parse(o.created_at));
    return card(capital(o.kind),
      [badge(o.status), h('span.muted.grow', null, took, o.requested_by && ` · by ${o.requested_by}`), outsideLink(o.workflow_url, 'Open in Temporal')],
      o.cause && !isLatest && callout('bad', 'Cause', h('p', null, o.cause)),
      o.warnings?.length ? callout('warn', 'Warnings', o.warnings.map((warning) => h('p', null, warning))) : null,
      events(o, stream.events));
  };

  return (latest) => {
    const chosen = here().query.operation ?? latest?.id;
    return h('div.operations', null,
      card('Operations', null, screen.show(route(['operations'], { deployment: id, ...pager.query }), (/** @type {Paged & {operations: Operation[]}} */ page) => [
        h('ul', null, page.operations.map((o) => h('li', { key: o.id }, entry(o, o.id === chosen)))),
        pager.view(page),
      ])),
      chosen && detail(chosen, chosen === latest?.id));
  };
}

/** @param {Operation} o @param {boolean} chosen @returns {Child} */
const entry = (o, chosen) =>
  h('a', { href: hereWith({ operation: o.id }), class: toneOf(o.status), 'aria-current': chosen && 'true' },
    icon(toneOf(o.status)),
    h('span', null, capital(o.kind), h('small', null, o.status, o.revision ? ` · rev. ${o.revision}` : '')),
    h('small', null, ago(o.created_at)));
