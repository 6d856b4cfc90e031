// build.ts writes this module. If it cannot be found, run `npm run build`: `tsc` alone does not make it.

/** The whole console, with its script and style inline. */
export const html: string;

/** The Content-Security-Policy that admits that script and that style, and nothing else. */
export const policy: string;
