// What the gateway's MCP server, its MCP client and the typed client all know of the protocol.

/** The first revision without a handshake. Revisions are dates, so they compare as text. */
export const MODERN_VERSION = '2026-07-28';
/** How often a call may be put off with questions, where its client does not decide that. */
export const MAX_ROUNDS = 32;

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
/** Before 2026-07-28. */
export const RESOURCE_NOT_FOUND = -32002;
export const HEADER_MISMATCH = -32020;
export const MISSING_CAPABILITY = -32021;
export const UNSUPPORTED_VERSION = -32022;
export const URL_REQUIRED = -32042;
export const REQUEST_CANCELLED = -32800;
