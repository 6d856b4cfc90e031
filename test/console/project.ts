/** If any of it became markup, it would run a script, make a request, or show as an element. */
export const MARKUP = `<img src="/planted" onerror="window.planted = 1"></pre><script>window.planted = 1</script><b id="planted">'&amp;\`a\``;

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

const BASICS = 'enabled: true, permission: []';

const TRAVEL = `
  import { definePrompt, defineResource, defineTool } from 'toolwright';

  interface Booking {
    /** The day of departure. @format date */
    date: string;
    travellers: { name: string; /** @minimum 0 */ age?: number }[];
    payment: { method: 'card'; /** @minLength 4 */ last4: string } | { method: 'invoice'; /** @format email */ email: string };
    pickup?: { street: string; city: string };
    reference?: string | number;
  }

  export const book = defineTool({
    id: 'travel/book', label: 'Book a trip', description: 'Reserves seats, and returns the booking.', ${BASICS}, destructive: false,
    execute: (booking: Booking): Booking => booking,
  });

  let cancelled = 0;
  export const sync = defineTool({
    id: 'travel/sync', label: 'Sync timetables', description: 'Fetches the timetables.', ${BASICS}, destructive: false,
    async execute(_input: {}, gateway) {
      await gateway.log('info', { cancelled });
      await gateway.log('warning', ${JSON.stringify(MARKUP)});
      await gateway.progress({ progress: 2, total: 5, message: 'Reading the night trains.' });
      await new Promise((resolve) => gateway.signal.addEventListener('abort', resolve));
      return String(++cancelled);
    },
  });

  export const plan = defineTool({
    id: 'travel/plan', label: 'Plan a trip', description: 'Plans a trip, after some questions.', ${BASICS}, destructive: false,
    async execute({ url = 'https://pay.example.com/7' }: { url?: string }, gateway) {
      const form = await gateway.elicit('wishes', {
        message: 'Where to?',
        requestedSchema: {
          type: 'object',
          properties: {
            city: { type: 'string' },
            nights: { type: 'integer', minimum: 1, default: 2 },
            seat: { type: 'string', oneOf: [{ const: 'w', title: 'Window' }, { const: 'a', title: 'Aisle' }] },
          },
          required: ['city'],
        },
      });
      if (form.action !== 'accept') return form.action;
      const paid = await gateway.elicit('pay', { mode: 'url', message: 'Pay the deposit.', url });
      const { text } = await gateway.sample('idea', { messages: [{ role: 'user', content: 'Name a sight.' }], maxTokens: 9 });
      return JSON.stringify([form.content, paid.action, text, await gateway.roots('folders')]);
    },
  });

  export const guide = defineResource({
    id: 'guides/city', label: 'A city guide', uri: 'guides://cities/{city}{?lang}', mimeType: 'text/html', description: 'One guide.', ${BASICS},
    read: ({ city, lang = 'en' }: { city: string; lang?: 'en' | 'fr' }) => '<b>' + city + '</b> in ' + lang,
    list: () => [{ uri: 'guides://cities/Oslo' }],
    complete: { city: (prefix) => ['Lisbon', 'Lille', 'Oslo'].filter((city) => city.startsWith(prefix)) },
  });
  export const map = defineResource({
    id: 'guides/map', uri: 'guides://map', mimeType: 'application/pdf', description: 'The map.', ${BASICS},
    read: () => new Uint8Array([1, 2, 3, 4]),
  });
  export const postcard = definePrompt({
    id: 'guides/postcard', label: 'Write a postcard', description: 'Asks for a postcard.', ${BASICS},
    render: ({ from, to }: { from: string; to: string }) => 'Write to ' + to + ' from ' + from + '.',
    complete: { to: (prefix, others) => [prefix + ' near ' + others.from] },
  });
`;

export const PROJECT = {
  'tsconfig.json': {
    compilerOptions: { module: 'nodenext', strict: true, noImplicitAny: false, lib: ['es2023'], types: [] },
  },
  'tools/travel.ts': TRAVEL,
  'toolwright.config.json': {
    name: 'acme',
    deliveryKey: '_delivery',
    search: true,
    clients: [],
    nodes: { odd: MARKUP },
  },
  'tools/handlers.ts': `
    import { content, ToolError } from 'toolwright';

    let wipes = 0;
    let counted = 0;
    export const count = () => ({ count: ++counted });
    export const echo = (input) => input;
    export const say = ({ text }) => text;
    export const wipe = () => ({ wipes: ++wipes });
    export const fail = () => { throw new ToolError(${JSON.stringify(MARKUP)}); };
    export const wait = (_input: {}, gateway) => new Promise((_, reject) => gateway.signal.addEventListener('abort', reject));
    export const picture = () => content([
      { type: 'text', text: ${JSON.stringify(MARKUP)} },
      { type: 'image', mimeType: 'image/svg+xml', data: '${Buffer.from(SVG).toString('base64')}' },
      { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgo=' },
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
          region: { type: 'string', 'x-mcp-header': 'Region' },
          extra: {},
          tags: { type: 'array', items: { type: 'string' } },
        },
        'name',
      ),
      outputSchema: { type: 'object', additionalProperties: true, description: 'Whatever came in.' },
    }),
    tool('form/say', 'say', { description: 'Repeats a greeting.', inputSchema: inputOf({ text: { type: 'string' } }) }),
    tool('form/count', 'count', { label: 'Tally visitors' }),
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
    tool('attic/air', 'echo', { device: 'attic', delivery: 'mailbox', inputSchema: inputOf({}) }),
  ],
};
