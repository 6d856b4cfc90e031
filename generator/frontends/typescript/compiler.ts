// package.json maps this name to the types of @ts-morph/common, and to the code of load-compiler.ts.
import { ts } from '#typescript';

export default ts;
