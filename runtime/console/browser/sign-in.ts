import { isWellFormedKey } from '../../client/wire.js';
import { fill, h, note } from './dom.js';
import { errorView } from './results.js';

export function signInView(signIn: (key: string) => Promise<void>, problem: unknown): HTMLElement {
  // With no name, the key could not be put in a URL even by a form that was really submitted.
  const input = h('input', { id: 'key', type: 'password', autocomplete: 'off', required: true });
  const problems = h('div', {}, problem !== undefined && errorView(problem));
  const form = h(
    'form',
    { class: 'card' },
    h('h1', {}, 'Toolwright console'),
    note('Browse and call the tools that a key can see.'),
    h('label', { for: input.id }, 'Key'),
    input,
    h('button', { class: 'primary' }, 'Connect'),
    problems,
    note(
      'The key stays in this tab’s memory. To make one, run ',
      h('code', {}, "toolwright keys create me --allow '**:read,call'"),
    ),
  );
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    const key = input.value.trim().replace(/^Bearer +/i, '');
    try {
      if (!isWellFormedKey(key)) throw new Error('A key has no spaces and only ASCII characters. Copy it again.');
      await signIn(key);
      input.value = '';
    } catch (error) {
      fill(problems, errorView(error));
      input.select();
    }
  });
  return h('main', { class: 'sign-in' }, form);
}
