import type { JSX } from 'preact';

const PATHS = {
  tool: 'M3 4.5 6.5 8 3 11.5M8.5 12H13',
  resource: 'M4 2h5l3 3v9H4zM6.5 8.5h3M6.5 11h3',
  prompt: 'M2.5 3h11v8H7l-3 2.5V11H2.5z',
  node: 'M2 4h4.5L8 5.5h6V13H2z',
  logo: 'M4 5h8M8 5v7',
};

export function Icon({ name }: { name: keyof typeof PATHS }): JSX.Element {
  return (
    <svg class={`icon ${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
