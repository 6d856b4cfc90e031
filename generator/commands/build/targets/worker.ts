// One module with a `fetch` export, for Cloudflare Workers.
import { UsageError } from '../../../../runtime/shared/errors.js';
import type { Finding } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import { render } from '../../../emit/templates.js';
import { toolsOf } from '../../../kinds/tool/tool.js';
import { fieldSpan } from '../../../model/entry.js';
import { locate, type Span } from '../../../model/places.js';
import { withRuntime } from '../plan.js';
import { refuseExternals } from './elsewhere.js';
import { jsonFile, type Project, type Target } from './target.js';

/** From this date on, `nodejs_compat` has all the modules that the gateway imports. */
const COMPATIBILITY_DATE = '2026-06-01';

export const workerTarget: Target = (project, plan, report) => {
  const { config, platforms, resourceFiles } = project;
  if (platforms.length > 0) throw new UsageError('A Worker has no native code, so it takes no --platform.');
  for (const refusal of refusalsOf(project)) report({ code: 'target-unsupported', ...refusal });
  refuseExternals(project, 'A Worker', report);
  const files = Array.from(resourceFiles.files, ([name, { bytes }]) => [name, Buffer.from(bytes).toString('base64')]);
  const wrangler = {
    name:
      config.name
        .toLowerCase()
        .replace(/[^a-z\d]+/g, '-')
        .slice(0, 63)
        .replace(/^-|-$/g, '') || 'toolwright',
    main: 'worker.mjs',
    no_bundle: true,
    // Wrangler's own rules would also upload any file of these types that lies in dist/.
    rules: ['Text', 'Data', 'CompiledWasm'].map((type) => ({ type, globs: [], fallthrough: false })),
    upload_source_maps: true,
    // Variables that were set in the dashboard would otherwise be deleted by each deployment.
    keep_vars: true,
    compatibility_date: COMPATIBILITY_DATE,
    compatibility_flags: ['nodejs_compat', 'enable_request_signal'],
  };
  return {
    plan: {
      ...withRuntime(plan, 'worker', config.name),
      folders: render('targets/worker-folders', { files, folders: resourceFiles.folders }),
    },
    filesOf: (bundled) => new Map([...bundled.files, ['wrangler.json', jsonFile(wrangler)]]),
  };
};

function* refusalsOf({ config, entries, host }: Project): Generator<Omit<Finding, 'code'>> {
  const at = (...keys: string[]): Span | undefined => locate(config.written, keys)?.key;
  if (!config.auth && !host?.authenticates) {
    yield {
      message: 'A Worker has no store of keys, and this project has no other way to know who is calling.',
      hint: 'Add `auth` to toolwright.config.yml, or `authenticate` to `defineHost` in toolwright.host.ts.',
    };
  }
  if (host?.args?.required) {
    yield {
      message: `The host module requires a ${quoted(host.args.name)} on the command line, and a Worker has none.`,
      hint: 'In toolwright.host.ts, make it one of the `options`, which a Worker reads from its bindings.',
    };
  }
  if (config.rateLimits.length > 0) {
    yield {
      message: 'Rate limits are counted in a store, and a Worker has none.',
      hint: "Remove `rateLimits`, and call Cloudflare's rate limiting binding from the host module's `middleware`.",
      span: at('rateLimits'),
    };
  }
  for (const upstream of config.upstreams) {
    const { name, forward } = upstream;
    if ('command' in upstream) {
      yield {
        message: `The upstream ${quoted(name)} is a command, and a Worker cannot start a process.`,
        hint: 'Run that server elsewhere and give its `url`, or build for `docker`.',
        span: at('upstreams', name, 'command'),
      };
    } else if (forward?.length) {
      yield {
        message: `With \`forward\`, a call to ${quoted(name)} stays open between requests, which a Worker cannot keep.`,
        hint: 'Remove `forward`, or build for `docker`.',
        span: at('upstreams', name, 'forward'),
      };
    }
  }
  for (const tool of toolsOf(entries)) {
    if (tool.device === undefined) continue;
    yield {
      message: `Calls to the device ${quoted(tool.device)} wait in a store, and a Worker has none.`,
      hint: 'Remove `device` to run the handler in the Worker, or build for `docker`.',
      span: fieldSpan(tool, 'device'),
    };
  }
}
