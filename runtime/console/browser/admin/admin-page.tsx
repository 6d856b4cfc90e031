import type { JSX } from 'preact';
import { Audit } from './audit.js';
import { Devices } from './devices.js';
import { Keys } from './keys.js';
import { Mounts } from './mounts.js';

const SECTIONS = { Keys, Mounts, Devices, Audit };

/** For operators. The gateway refuses these routes to anyone else, whatever the page shows. */
export function AdminPage({ section }: { section?: string }): JSX.Element {
  const sections = Object.entries(SECTIONS);
  const [name, Section] = sections.find(([each]) => each.toLowerCase() === section) ?? ['Keys', Keys];
  return (
    <article>
      <h1>Administration</h1>
      <nav class="tabs" aria-label="Administration">
        {sections.map(([each]) => (
          <a key={each} href={`#~admin/${each.toLowerCase()}`} aria-current={each === name && 'page'}>
            {each}
          </a>
        ))}
      </nav>
      <Section />
    </article>
  );
}
