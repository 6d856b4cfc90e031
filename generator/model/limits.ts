export const MAX_SOURCE_BYTES = 2 * 1024 * 1024;
/** For each file of an OpenAPI document. */
export const MAX_DOCUMENT_BYTES = 64 * 1024 * 1024;
export const MAX_ENTRIES = 20_000;
export const MAX_NESTING = 64;
/** An App's page with all that is bundled into it. By default, the gateway serves no larger resource. */
export const MAX_PAGE_BYTES = 16 * 1024 * 1024;
export const MAX_SCHEMA_BYTES = 1024 * 1024;
/** Where an estimate of a schema's size stops its expansion. There is slack, since the finished schema is measured. */
export const RUNAWAY_BYTES = 4 * MAX_SCHEMA_BYTES;
/** What an estimate counts for each node, beside its text. */
export const NODE_BYTES = 64;
