// The reference server, imported whole, against the same server reached directly.
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from 'vitest';
import { runImport } from '../../generator/commands/import/run.js';
import { outcomesOf } from '../../generator/commands/import/summary.js';
import { openStore } from '../../runtime/index.js';
import { hear } from '../features/content/notice-cases.js';
import { eventually } from '../providers/support/pool.js';
import { afterFile } from '../support/clean-up.js';
import { MANIFEST } from '../support/compile.js';
import { keyWith } from '../support/gateway.js';
import { connectStdio, ERAS, textOf } from '../support/mcp.js';
import { createProject, repository } from '../support/project.js';
import { serveProject } from '../support/serve.js';

const args = [join(repository, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js'), 'stdio'];
const forward = ['elicitation', 'sampling', 'roots', 'logging'];
const project = createProject({
  'toolwright.config.json': {
    wireHyphens: true,
    controlTools: false,
    upstreams: { all: { command: [process.execPath, ...args], perCaller: true, forward } },
  },
  // The server lists no template for what its sessions make.
  'tools/session.resource.json': {
    ...MANIFEST,
    id: 'session',
    uri: 'demo://resource/session/{name}',
    upstream: 'all',
    upstreamList: true,
  },
});
/** As a form shows them, with its defaults. */
function filledIn({ properties }) {
  const defaults = Object.entries(properties).filter(([, field]) => 'default' in field);
  return { name: 'Ada', ...Object.fromEntries(defaults.map(([key, field]) => [key, field.default])) };
}

const answers = {
  capabilities: { elicitation: { form: {}, url: {} } },
  onElicit: ({ requestedSchema }) => ({
    action: 'accept',
    ...(requestedSchema && { content: filledIn(requestedSchema) }),
  }),
  onSample: () => ({ role: 'assistant', model: 'm', content: { type: 'text', text: 'Sampled.' } }),
  onRoots: () => ({ roots: [{ uri: 'file:///work', name: 'work' }] }),
};
const gzip = (name, outputType = 'resourceLink') => ({ name, data: 'data:text/plain,hello', outputType });

const CALLS = {
  echo: [{ message: 'hi' }],
  'get-annotated-message': [{ messageType: 'error', includeImage: true }],
  'get-env': [{}],
  'get-resource-links': [{ count: 4 }],
  'get-resource-reference': [{ resourceType: 'Text' }, { resourceType: 'Blob', resourceId: 2 }],
  'get-roots-list': [{}],
  'get-structured-content': [{ location: 'Chicago' }],
  'get-sum': [{ a: 1, b: 2 }],
  'get-tiny-image': [{}],
  'gzip-file-as-resource': [gzip('a.gz'), gzip('a.gz', 'resource')],
  'toggle-simulated-logging': [{}, {}],
  'toggle-subscriber-updates': [{}, {}],
  'trigger-elicitation-request': [{}],
  'trigger-long-running-operation': [{ duration: 0.1, steps: 2 }],
  'trigger-sampling-request': [{ prompt: 'Why?' }],
  'trigger-url-elicitation': [{ url: 'http://127.0.0.1/consent', elicitationId: 'one' }],
};
/** A direct client needs the tasks extension for it. The end-to-end test of `import` calls it through the gateway. */
const TASK = 'simulate-research-query';
const PROMPTS = {
  'args-prompt': { city: 'Oslo', state: 'Oslo' },
  'completable-prompt': { department: 'Sales', name: 'Eve' },
  'resource-prompt': { resourceType: 'Blob', resourceId: '3' },
  'simple-prompt': {},
};

const state = {};

/** The server writes the time into its resources, as text or as Base64. */
function timeless(value) {
  const plain = (key, each) => (key === 'blob' ? atob(each) : each);
  return JSON.parse(JSON.stringify(value, plain).replace(/\d+:\d\d:\d\d(\s[AP]M)?/g, 'TIME'));
}

const pick = (items, ...keys) =>
  items
    .map((item) => Object.fromEntries(keys.map((key) => [key, item[key]])))
    .sort((left, right) => (left[keys[0]] < right[keys[0]] ? -1 : 1));

async function newCaller(era, options) {
  const { key } = await keyWith(state.store, ['**']);
  return state.served.connect(era, { key, ...answers, ...options });
}

beforeAll(async () => {
  state.report = await runImport({ root: project.root, upstream: 'all', with: ['resources', 'prompts'] });
  state.store = await openStore(join(project.root, 'store.db'));
  afterFile(() => state.store.close());
  state.served = await serveProject(project, { store: state.store });
});

test('everything is imported, and a second look finds no drift', async () => {
  expect(new Set(outcomesOf(state.report).map(({ status }) => status))).toEqual(new Set(['created']));
  const again = await runImport({ root: project.root, upstream: 'all', check: true });
  expect(outcomesOf(again).map(({ status }) => status)).toEqual(outcomesOf(state.report).map(() => 'unchanged'));
});

describe.each(ERAS)('for a %s client', (era) => {
  let direct;
  let gateway;
  const both = (ask) => Promise.all([direct, gateway].map(async (side) => timeless(await ask(side.client, side))));
  const expectSame = async (ask) => {
    const [expected, actual] = await both(ask);
    expect(actual).toEqual(expected);
    return actual;
  };
  beforeAll(async () => {
    [direct, gateway] = await Promise.all([connectStdio(ERAS[0], args, answers), newCaller(era)]);
  });

  test('every resource and template is listed and read alike', async () => {
    const resources = await expectSame(async (client) =>
      pick((await client.listResources()).resources, 'uri', 'description', 'mimeType'),
    );
    const templates = await expectSame(async (client) => {
      const { resourceTemplates } = await client.listResourceTemplates();
      const own = resourceTemplates.filter(({ name }) => name !== 'session');
      return pick(own, 'uriTemplate', 'description', 'mimeType');
    });
    expect([resources.length, templates.length]).toEqual([7, 2]);
    for (const { uri } of [...resources, ...templates.map((each) => ({ uri: each.uriTemplate.replace(/{.*}/, '7') }))])
      await expectSame(async (client) => (await client.readResource({ uri })).contents);
    for (const [{ uriTemplate: uri }, value] of templates.flatMap((each) => ['7', 'x'].map((text) => [each, text]))) {
      const params = { ref: { type: 'ref/resource', uri }, argument: { name: 'resourceId', value } };
      await expectSame(async (client) => (await client.complete(params)).completion);
    }
  });

  test('every prompt is listed, rendered and completed alike', async () => {
    const prompts = await expectSame(async (client) => {
      const listed = (await client.listPrompts()).prompts.map((prompt) => ({ arguments: [], ...prompt }));
      return pick(listed, 'name', 'title', 'description', 'arguments');
    });
    expect(prompts.map(({ name }) => name)).toEqual(Object.keys(PROMPTS));
    const completed = [];
    for (const [name, given] of Object.entries(PROMPTS)) {
      await expectSame(async (client) => (await client.getPrompt({ name, arguments: given })).messages);
      for (const [key, value] of Object.entries(given)) {
        const argument = { name: key, value: value[0] };
        const params = { ref: { type: 'ref/prompt', name }, argument, context: { arguments: given } };
        completed.push(...(await expectSame(async (client) => (await client.complete(params)).completion.values)));
      }
    }
    expect(completed).toEqual(['Sales', 'Support', 'Eve', 'Blob', '3']);
  });

  test('every tool gives the same result, and every link in one can be read', async () => {
    const tools = await expectSame(async (_client, { list }) => pick(await list(), 'name', 'title', 'description'));
    expect(tools.map(({ name }) => name)).toEqual([...Object.keys(CALLS), TASK].sort());
    const links = [];
    for (const [name, input] of Object.entries(CALLS).flatMap(([key, inputs]) => inputs.map((each) => [key, each]))) {
      const { content, isError } = await expectSame(async (_client, { call }) => {
        const { content, structuredContent, isError } = await call(name, input);
        return { name, content, structuredContent, isError };
      });
      expect(isError, name).toBeFalsy();
      links.push(...content.filter(({ type }) => type === 'resource_link'));
    }
    expect(links).toHaveLength(5);
    for (const { uri } of links) await expectSame(async (client) => (await client.readResource({ uri })).contents);
  });

  test('an update reaches the client that subscribed', async () => {
    const uri = 'demo://resource/dynamic/text/1';
    const { heard } = await hear(era, gateway, [uri]);
    // The server sends updates as they are switched on, and then only every five seconds.
    await eventually(async () => {
      await gateway.call('toggle-subscriber-updates', {});
      expect(heard).toContain(uri);
    });
  });
});

test("a session's resources and its logs between calls reach its owner, and nobody else", async () => {
  const logs = { owner: [], other: [] };
  const [owner, other] = await Promise.all(
    Object.values(logs).map((own) => newCaller(ERAS[0], { onLog: ({ data }) => own.push(data) })),
  );
  await owner.call('toggle-simulated-logging', {});
  const simulated = () => logs.owner.filter((data) => /level.message/.test(data)).length;
  const [{ uri }] = (await owner.call('gzip-file-as-resource', gzip('mine.gz'))).content;
  const { contents } = await owner.client.readResource({ uri });
  expect(String(gunzipSync(Buffer.from(contents[0].blob, 'base64')))).toBe('hello');
  const listedBy = async ({ client }) => (await client.listResources()).resources.map((each) => each.uri);
  expect(await listedBy(owner)).toContain(uri);
  expect(await listedBy(other)).not.toContain(uri);
  await expect(other.client.readResource({ uri })).rejects.toMatchObject({ code: -32002 });
  const duringCalls = simulated();
  await eventually(() => expect(simulated()).toBeGreaterThan(duringCalls));
  expect(textOf(await owner.call('toggle-simulated-logging', {}))).toContain('Stopped');
  expect(logs.other.filter((data) => /level.message/.test(data))).toEqual([]);
});
