// @ts-check
import { h } from './dom.js';
/** @import { Child } from './dom.js' */

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z';

/** Outlines on a grid of 16. */
const PATHS = {
  good: `${RING}M5.3 8.2l1.9 1.9 3.5-3.9`,
  bad: `${RING}M5.8 5.8l4.4 4.4m0-4.4-4.4 4.4`,
  warn: 'M8 2l6.5 11.5h-13zM8 6.5v3m0 2v.01',
  busy: 'M14.25 8A6.25 6.25 0 1 1 8 1.75',
  idle: `${RING}M5.5 8h5`,
  wait: `${RING}M8 4.8V8l2.2 1.4`,
  undo: 'M5.5 2.5l-3 3 3 3M2.5 5.5h7a4 4 0 0 1 0 8H6',
  retry: 'M13.5 8a5.5 5.5 0 1 1-1.8-4.1L13.5 5.5m0-3.3v3.3h-3.3',
  step: 'M8 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4z',
  deployments: 'M8 1.8l6 3.2-6 3.2L2 5zM2 8l6 3.2L14 8M2 11l6 3.2 6-3.2',
  policies: 'M8 1.7l5.3 1.9v4.2c0 3.1-2.2 5.4-5.3 6.5-3.1-1.1-5.3-3.4-5.3-6.5V3.6zM5.8 8l1.6 1.6 2.8-3.1',
  machines: 'M2 2.5h12v4.5H2zM2 9h12v4.5H2zM4.5 4.75h.01M4.5 11.25h.01',
  providers: `${RING}M8 1.75V8l5.4 3.1`,
  pools: 'M1.5 8h3l2-5 3 10 2-5h3',
  plus: 'M8 3v10M3 8h10',
  minus: 'M3 8h10',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5l3.3 3.3',
  outside: 'M9.5 2.5h4v4M13.5 2.5l-6 6M11.5 9.5v4h-9v-9h4',
  light: 'M8 5.2a2.8 2.8 0 1 0 0 5.6 2.8 2.8 0 0 0 0-5.6zM8 1.3v1.2M8 13.5v1.2M1.3 8h1.2M13.5 8h1.2M3.3 3.3l.8.8M11.9 11.9l.8.8M3.3 12.7l.8-.8M11.9 4.1l.8-.8',
  dark: 'M13.7 9.6A6 6 0 1 1 6.4 2.3a5.2 5.2 0 0 0 7.3 7.3z',
  leave: 'M6.5 2.5h-4v11h4M10.5 5l3 3-3 3M13.5 8H6',
};

/** @typedef {keyof typeof PATHS} IconName */

/**
 * @param {IconName} name
 * @param {Record<string, number>} [place] Its x and y inside a drawing.
 * @returns {Child}
 */
export const icon = (name, place) =>
  h('svg.icon', { class: `icon-${name}`, viewBox: '0 0 16 16', width: 16, height: 16, 'aria-hidden': 'true', ...place }, h('path', { d: PATHS[name] }));
