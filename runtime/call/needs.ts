// The capability that each kind of question needs of a client.

import { isObject, type Json, type JsonObject, valueAt } from '../shared/json.js';
import type { Question } from '../shared/recipient.js';
import type { CallRequest } from './call.js';

interface Need {
  /** Why a client that lacks it cannot be asked. */
  readonly refusal: string;
  readonly capabilities: JsonObject;
}

function need(action: string, name: string, capabilities: JsonObject): Need {
  return {
    refusal: `This tool needs to ${action}, but the client has not declared the ${name} capability.`,
    capabilities,
  };
}

const FORM = need('ask the user a question', 'elicitation', { elicitation: { form: {} } });
const LINK = need('send the user to a web page', 'URL elicitation', { elicitation: { url: {} } });
const SAMPLING = need("ask the client's model", 'sampling', { sampling: {} });
const TOOLS = need("offer tools to the client's model", 'sampling with tools', { sampling: { tools: {} } });
const ROOTS = need("know the client's folders", 'roots', { roots: {} });

const KNOWN = { elicitation: ['form', 'url'], sampling: ['tools', 'context'], roots: [] };

/** All that the gateway needs to know of a client. It stays small, whatever else the client declares. */
export function knownCapabilities(declared: Json | undefined): JsonObject {
  const capabilities = Object.entries(KNOWN).flatMap(([name, parts]) => {
    const capability = valueAt(declared, [name]);
    if (!isObject(capability)) return [];
    return [[name, Object.fromEntries(parts.filter((part) => capability[part]).map((part) => [part, {}]))]];
  });
  return Object.fromEntries(capabilities);
}

/** What the request's client has declared, or why it cannot be asked anything. */
export async function declaredBy({ answers, capabilities }: CallRequest): Promise<JsonObject | string> {
  return typeof answers === 'string' ? answers : ((await capabilities?.()) ?? {});
}

function unmetNeed({ method, params }: Question, { elicitation, sampling, roots }: JsonObject): Need | undefined {
  if (method === 'roots/list') return isObject(roots) ? undefined : ROOTS;
  if (method === 'sampling/createMessage') {
    if ('tools' in params || 'toolChoice' in params)
      return isObject(sampling) && 'tools' in sampling ? undefined : TOOLS;
    return isObject(sampling) ? undefined : SAMPLING;
  }
  if (params.mode === 'url') return isObject(elicitation) && elicitation.url ? undefined : LINK;
  // An empty capability means forms.
  return isObject(elicitation) && (elicitation.form || !elicitation.url) ? undefined : FORM;
}

/** Undefined if the client can be asked the question. */
export function whyNotAsk(question: Question, declared: JsonObject | string): string | undefined {
  return typeof declared === 'string' ? declared : unmetNeed(question, declared)?.refusal;
}

/** A handler may catch a refusal, so only its message says that it has ended the call. */
export function needRefusedBy(message: string): Need | undefined {
  return [FORM, LINK, SAMPLING, TOOLS, ROOTS].find(({ refusal }) => refusal === message);
}
