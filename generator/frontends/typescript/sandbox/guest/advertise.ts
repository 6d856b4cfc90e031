// Converts a schema just as a server built on an SDK does for its tool list, flaws included.
import { type Advertiser, type Converted, NOT_AN_OBJECT, V2_REFUSES_ZOD_3 } from '../protocol.js';
import { Conversion, converter, type Foreign, fromZod3, zodCore } from './convert.js';
import { library } from './modules.js';
import { isPlain } from './origins.js';
import { isZod3, isZod4 } from './zod-calls.js';

type Node = Record<string, unknown>;

export function advertise(
  given: Foreign,
  isShape: boolean,
  role: 'input' | 'output',
  advertiser: Advertiser,
): Converted {
  const { dialect } = advertiser;
  const conversion = new Conversion(role);
  return conversion.run('The SDK', () => {
    if (dialect === 'json') {
      if (isShape || !isPlain(given)) throw new Error('It is not JSON Schema.');
      return given;
    }
    const schema = convertAs(advertiser, given, isShape, conversion);
    if (dialect === 'fastmcp') return closed(schema);
    return dialect === 'v2' && role === 'input' ? { type: 'object', ...schema } : schema;
  });
}

function convertAs({ dialect, zod }: Advertiser, given: Foreign, isShape: boolean, conversion: Conversion): Node {
  const { role } = conversion;
  const members: Foreign[] = isShape ? Object.values(given) : [given];
  if (dialect === 'v1' && !isShape && (given.shape ?? given._zod?.def.shape) === undefined)
    throw new Error(NOT_AN_OBJECT);
  if (members.every(isZod3)) {
    if (dialect === 'v2') throw new Error(V2_REFUSES_ZOD_3);
    const options = { strictUnions: dialect !== 'fastmcp', pipeStrategy: dialect === 'v1' ? role : 'all' };
    return fromZod3(given, isShape, conversion, options);
  }
  const standard = members[0]['~standard'];
  // fastmcp asks a Standard JSON Schema for its input side, and any other schema for its default, the output side.
  const io = dialect !== 'fastmcp' ? role : standard?.jsonSchema ? 'input' : 'output';
  if (members.every(isZod4)) {
    const convertsItself = dialect !== 'v1' && standard?.jsonSchema && (!isShape || dialect === 'fastmcp');
    const core: Foreign = zod && !convertsItself ? library(zod) : zodCore(members[0]);
    const schema = isShape ? new core.$ZodObject({ type: 'object', shape: given }) : given;
    // Zod simplifies only the nodes that hold nothing else, so the marks are added afterwards.
    const seen: Foreign[] = [];
    const target = dialect === 'v2' ? 'draft-2020-12' : 'draft-7';
    const json = core.toJSONSchema(schema, { target, io, override: (node: Foreign) => void seen.push(node) });
    for (const { zodSchema, path } of seen) {
      const node = path?.reduce((owner: Foreign, key: string) => owner?.[key], json);
      if (isPlain(node)) conversion.mark(zodSchema, node);
    }
    return json;
  }
  if (isShape) throw new Error('It mixes the schemas of several libraries.');
  if (standard.jsonSchema) return standard.jsonSchema[io]({ target: dialect === 'v2' ? 'draft-2020-12' : 'draft-07' });
  if (dialect === 'fastmcp' && standard.vendor === 'valibot')
    return converter('@valibot/to-json-schema').toJsonSchema(given);
  throw new Error('It has no `~standard.jsonSchema`.');
}

/** fastmcp closes the root, and each object that it reaches through `properties` alone. */
function closed(schema: Node): Node {
  const properties = (schema.properties ?? {}) as Record<string, Node>;
  const entries = Object.entries(properties).map(([key, each]) => [key, each?.type === 'object' ? closed(each) : each]);
  return { ...schema, additionalProperties: false, properties: schema.properties && Object.fromEntries(entries) };
}
