import { join } from 'node:path';
import { temporaryDirectory } from '../../support/project.js';
import { describeMailbox } from './cases.js';

describeMailbox(() => join(temporaryDirectory(), 'store.db'));
