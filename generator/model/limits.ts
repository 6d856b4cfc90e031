export const MAX_SOURCE_BYTES = 2 * 1024 * 1024;
export const MAX_TOOLS = 20_000;
export const MAX_NESTING = 64;
export const MAX_SCHEMA_BYTES = 1024 * 1024;
