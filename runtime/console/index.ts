import type { Feature } from '../core/feature.js';

export const consoleFeature: Feature = {
  routes: [
    { method: 'GET', pattern: /^~ui$/, for: 'anyone', serve: async () => (await import('./reply.js')).CONSOLE_REPLY },
  ],
};
