// The build step after `tsc`. It turns browser/ into a module of two strings, which any bundler can carry unchanged.
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const compiled = new URL('./', import.meta.url);
const sources = new URL('../../../runtime/console/', compiled);

const ICON =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect width="16" height="16" rx="4" fill="#2f5bd7"/>' +
  '<path d="M4 5h8M8 5v7" stroke="#fff" stroke-width="2"/></svg>';

async function bundle(name: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(`browser/${name}`, sources))],
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome120', 'firefox115', 'safari17'],
    write: false,
  });
  return outputFiles.map(({ text }) => text.trim()).join('');
}

function hashSource(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

const [script, style] = await Promise.all([bundle('main.tsx'), bundle('styles/index.css')]);

// The script holds these packages, whose licences ask for their notices to go with it.
const notices = ['preact', 'eventsource-parser'].map((name) => {
  const manifest = createRequire(import.meta.url).resolve(`${name}/package.json`);
  return `${name}\n${readFileSync(manifest.replace(/package\.json$/, 'LICENSE'), 'utf8')}`;
});

const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Toolwright console</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${style}</style>
<body><noscript>The console needs JavaScript.</noscript>
<script type="module">${script}</script>
<!-- ${notices.join('\n')} -->
`;

const policy = [
  "default-src 'none'",
  `script-src ${hashSource(script)}`,
  `style-src ${hashSource(style)}`,
  "connect-src 'self'",
  'img-src data:',
  'media-src data:',
  "frame-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

const page = `export const html = ${JSON.stringify(html)};\nexport const policy = ${JSON.stringify(policy)};\n`;
// Tests import the sources, so they get a copy too.
for (const directory of [compiled, sources]) writeFileSync(new URL('page.js', directory), page);
