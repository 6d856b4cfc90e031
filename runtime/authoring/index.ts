export { Tool, ToolPluginBase } from './class-form.js';
export type { Account, ClientGateway, ElicitRequest, ElicitResult, Progress } from './client-gateway.js';
export { defineTool, type ToolDefinition, type ToolMetadata } from './definition.js';
export { type Content, type ContentBlock, content, type McpResult, result, ToolError } from './results.js';
