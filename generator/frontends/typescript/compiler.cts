// CommonJS, because to `import` ts-morph, Node would first scan its megabytes for their format and export names.
import morph = require('ts-morph');

// Exported through an alias, or the declaration file would keep the value and lose the types.
import ts = morph.ts;

export = ts;
