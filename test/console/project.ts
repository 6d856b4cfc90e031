/** If any of it became markup, it would run a script, make a request, or show as an element. */
export const MARKUP = `<img src="/planted" onerror="window.planted = 1"></pre><script>window.planted = 1</script><b id="planted">'&amp;`;

const SVG = `<svg xmlns="http://www.w3.org/2000/svg" width="120" height="40"><script>fetch('/planted')</script>
<image href="/planted"/><rect width="120" height="40" fill="teal"/></svg>`;

/** A tenth of a second of silence: 800 samples of 8 bits, at 8 kHz. */
const WAV = Buffer.concat([
  Buffer.from('524946464403000057415645666d74201000000001000100401f0000401f0000010008006461746120030000', 'hex'),
  Buffer.alloc(800, 128),
]);

const tool = (id, handler, fields = {}) => ({
  id,
  description: `The tool at ${id}.`,
  defaultConfiguration: { enabled: true },
  permission: [],
  destructive: false,
  handler: `./handlers.ts#${handler}`,
  ...fields,
});

const inputOf = (properties, ...required) => ({ type: 'object', properties, required, additionalProperties: false });

export const PROJECT = {
  'toolwright.config.json': {
    name: 'acme',
    deliveryKey: '_delivery',
    search: true,
    clients: [],
    nodes: { odd: MARKUP },
  },
  'tools/handlers.ts': `
    import { once } from 'node:events';
    import { content, ToolError } from 'toolwright';

    let wipes = 0;
    export const echo = (input) => input;
    export const say = ({ text }) => text;
    export const wipe = () => ({ wipes: ++wipes });
    export const fail = () => { throw new ToolError(${JSON.stringify(MARKUP)}); };
    export const wait = (_input: {}, gateway) => once(gateway.signal, 'abort').then(() => gateway.signal.throwIfAborted());
    export const picture = () => content([
      { type: 'text', text: ${JSON.stringify(MARKUP)} },
      { type: 'image', mimeType: 'image/svg+xml', data: '${Buffer.from(SVG).toString('base64')}' },
      { type: 'image', mimeType: 'image/png', data: 'AAAA' },
      { type: 'audio', mimeType: 'audio/wav', data: '${WAV.toString('base64')}' },
      { type: 'resource_link', name: 'link', uri: 'javascript:window.planted=1' },
    ]);
  `,
  'tools/all.tool.json': [
    tool('form/echo', 'echo', {
      readOnly: true,
      idempotent: true,
      inputSchema: inputOf(
        {
          name: { type: 'string', description: 'Who it is for.' },
          count: { type: 'integer', minimum: 1, default: 3 },
          ratio: { type: 'number' },
          loud: { type: 'boolean' },
          size: { enum: ['small', 1, '1'] },
          tags: { type: 'array', items: { type: 'string' } },
        },
        'name',
      ),
      outputSchema: { type: 'object', additionalProperties: true, description: 'Whatever came in.' },
    }),
    tool('form/say', 'say', { description: 'Repeats a greeting.', inputSchema: inputOf({ text: { type: 'string' } }) }),
    tool('form/wipe', 'wipe', { destructive: true }),
    tool('odd/markup', 'echo', {
      label: MARKUP,
      description: MARKUP,
      destructive: true,
      inputSchema: inputOf({
        [MARKUP]: { type: 'string', description: MARKUP },
        choice: { enum: [MARKUP], default: MARKUP },
        constructor: { type: 'string' },
        requestSubmit: { type: 'string' },
      }),
    }),
    tool('odd/fail', 'fail'),
    tool('odd/picture', 'picture'),
    tool('door/unlock', 'echo', {
      device: 'lobby',
      delivery: 'both',
      inputSchema: inputOf({ seconds: { type: 'integer', default: 5 } }),
    }),
    tool('door/hold', 'wait', { device: 'lobby', delivery: 'mailbox' }),
    tool('shed/sweep', 'echo', { device: 'shed', delivery: 'mailbox', inputSchema: inputOf({}) }),
  ],
};
