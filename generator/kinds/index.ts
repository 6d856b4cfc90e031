import type { Kind } from '../model/definition.js';
import type { EntryKind } from './kind.js';
import { prompt } from './prompt/index.js';
import { resource } from './resource/index.js';
import { tool } from './tool/index.js';

export const KINDS: Readonly<Record<Kind, EntryKind>> = { tool, resource, prompt };
