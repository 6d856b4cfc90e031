import { join } from 'node:path';
import { temporaryDirectory } from '../support/project.js';
import { describeMailbox } from './contract.js';

describeMailbox(() => join(temporaryDirectory(), 'store.db'));
