import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryDirectory } from '../support/project.js';
import { frozen } from './frozen.js';
import { describeFrozenStores } from './store-cases.js';

describeFrozenStores('sqlite', () => {
  const file = join(temporaryDirectory(), 'store.db');
  copyFileSync(join(frozen, 'sqlite/store.db'), file);
  return file;
});
