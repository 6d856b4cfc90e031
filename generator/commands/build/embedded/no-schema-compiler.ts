/** Stands in for the SDK's schema compiler, which it constructs but Toolwright never calls: its validators are built. */
class NoSchemaCompiler {
  getValidator(): never {
    throw new Error('This bundle holds no schema compiler.');
  }
}

export { default as process } from 'node:process';
export { NoSchemaCompiler as AjvJsonSchemaValidator, NoSchemaCompiler as DefaultJsonSchemaValidator };
