/** Lists the keys, types, choices and defaults that one of the package's JSON Schemas allows, one fact a line. */
export function keyFacts(name, root) {
  function describe(schema, path, parents) {
    if (typeof schema !== 'object' || parents.includes(schema)) return [];
    const next = (inner, step = '') => describe(inner, path + step, [...parents, schema]);
    const target = schema.$ref
      ?.split('/')
      .slice(1)
      .reduce((node, key) => node[key], root);
    const choices = schema.enum ?? [];
    const types = schema.enum ? [] : [schema.type ?? []].flat();
    return [
      ...[...types, ...choices.map((choice) => JSON.stringify(choice))].map((allowed) => `${path}: ${allowed}`),
      ...('default' in schema ? [`${path} defaults to ${JSON.stringify(schema.default)}`] : []),
      ...[target, ...(schema.anyOf ?? []), ...(schema.oneOf ?? []), ...(schema.allOf ?? [])].flatMap((each) =>
        next(each),
      ),
      ...Object.entries(schema.properties ?? {}).flatMap(([key, inner]) => [
        ...(schema.required?.includes(key) ? [] : [`${path}.${key} is optional`]),
        ...next(inner, `.${key}`),
      ]),
      ...next(schema.items, '[]'),
      ...next(schema.additionalProperties, '.*'),
    ];
  }
  return [...new Set(describe(root, name, []))];
}
