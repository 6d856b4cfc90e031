export { Tool, ToolPluginBase } from './class-form.js';
export type {
  Account,
  ClientGateway,
  ElicitRequest,
  ElicitResult,
  ElicitUrlRequest,
  HandlerGateway,
  HostAdditions,
  LogLevel,
  Progress,
  Root,
  SampleRequest,
  SampleResult,
} from './client-gateway.js';
export { definePrompt, defineResource } from './define-kinds.js';
export { defineTool, type ToolDefinition, type ToolMetadata } from './definition.js';
export { type ContextOf, defineHost, type Middleware } from './host.js';
export type { ListedResource, PromptDefinition, PromptMessage, PromptResult, ResourceDefinition } from './kinds.js';
export { type Content, type ContentBlock, content, type McpResult, result, ToolError } from './results.js';
