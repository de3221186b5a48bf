// @ts-check
import { h } from './dom.js';
/** @import { Child } from './dom.js' */

const CLOCK = new Intl.DateTimeFormat(undefined, { hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' });
const CALENDAR = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

/** @param {number} n @param {string} noun @returns {string} */
export const count = (n, noun) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;

/** @param {string} text @returns {string} */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number} ms @returns {string} */
export function duration(ms) {
  const seconds = Math.max(0, ms) / 1000;
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.round(seconds / 3600)} h` : count(Math.round(seconds / 86400), 'day');
}

/** @param {string} moment @param {string} text @returns {Child} */
const time = (moment, text) => h('time', { datetime: moment, title: CALENDAR.format(new Date(moment)) }, text);

/** @param {string | undefined} moment @returns {Child} */
export function ago(moment) {
  if (!moment) return 'never';
  const ms = Date.now() - Date.parse(moment);
  return time(moment, ms < 10000 ? 'just now' : `${duration(ms)} ago`);
}

/** @param {string} moment @returns {Child} */
export const clock = (moment) => time(moment, CLOCK.format(new Date(moment)));
