// @ts-check
import { h, patch } from './dom.js';

const NOTICE_MS = 6000;

/**
 * Asks before something is destroyed. The safe button has the focus, which goes back to where it was.
 * @param {{title: string, text: string, yes: string, no: string}} question
 * @returns {Promise<boolean>}
 */
export function confirmed({ title, text, yes, no }) {
  const dialog = document.createElement('dialog');
  dialog.setAttribute('role', 'alertdialog');
  dialog.setAttribute('aria-labelledby', 'question');
  dialog.setAttribute('aria-describedby', 'consequence');
  patch(dialog, [
    h('h2', { id: 'question' }, title),
    h('p', { id: 'consequence' }, text),
    h('div.actions', null,
      h('button', { autofocus: true, onclick: () => dialog.close() }, no),
      h('button.danger.solid', { onclick: () => dialog.close('yes') }, yes)),
  ]);
  dialog.onkeydown = (event) => {
    if (event.key !== 'Tab') return;
    event.preventDefault(); // the browser would go on to its own toolbar
    [...dialog.querySelectorAll('button')].find((button) => button !== document.activeElement)?.focus();
  };
  /** @returns {void} */
  const dismiss = () => dialog.close();
  addEventListener('hashchange', dismiss);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      removeEventListener('hashchange', dismiss);
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    };
  });
}

/**
 * Says something for a moment, to screen readers too.
 * @param {string} text
 * @returns {void}
 */
export function notify(text) {
  const notice = document.createElement('p');
  notice.textContent = text;
  document.getElementById('notices')?.replaceChildren(notice);
  setTimeout(() => notice.remove(), NOTICE_MS);
}
