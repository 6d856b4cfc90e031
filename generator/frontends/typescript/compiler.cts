// CommonJS, because to `import` ts-morph, Node would first scan its megabytes for their format and export names.
import morph = require('ts-morph');

export = morph.ts;
