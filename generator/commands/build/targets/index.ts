import type { Target } from './target.js';

/** What `build --target` takes. Each is loaded only when it is asked for. */
export const TARGETS = {
  node: async () => (await import('./node.js')).nodeTarget,
  npm: async () => (await import('./npm.js')).npmTarget,
  mcpb: async () => (await import('./mcpb.js')).mcpbTarget,
  docker: async () => (await import('./docker.js')).dockerTarget,
  worker: async () => (await import('./worker.js')).workerTarget,
} satisfies Record<string, () => Promise<Target>>;

export type TargetName = keyof typeof TARGETS;
