import { Api, isRefusal } from './api.js';
import { fill } from './dom.js';
import { signInView } from './sign-in.js';
import { Workspace } from './workspace.js';

let workspace: Workspace | undefined;

async function enter(api: Api): Promise<void> {
  const previous = workspace;
  const [info, tree] = await Promise.all([api.describe(), api.tree()]);
  // A slow refresh must not bring back a key that was forgotten meanwhile.
  if (workspace !== previous) return;
  workspace?.close();
  api.onRefused = leave;
  workspace = new Workspace({ api, info, tree, reload: () => enter(api), leave: () => leave() });
  fill(document.body, workspace.element);
  workspace.open();
}

function leave(problem?: unknown): void {
  workspace?.close();
  workspace = undefined;
  document.title = 'Toolwright console';
  fill(
    document.body,
    signInView((key) => enter(new Api(key)), problem),
  );
  document.querySelector('input')?.focus();
}

// A gateway under --no-auth, or a host that knows its user by a cookie, needs no key.
enter(new Api()).catch((error: unknown) => leave(isRefusal(error) ? undefined : error));
