import { basename } from 'node:path';
import type { Diagnostic, PublishDiagnosticsParams, TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { CONFIG_FILES } from '../../config/load.js';
import { attempt, distinct, remember } from '../../helpers.js';
import { Workspace } from '../../source/workspace.js';
import { shownDiagnostics } from './diagnostics.js';
import { EditorFiles, pathOfUri } from './editor-files.js';
import { Project } from './project.js';
import { rootOf, rootsIn } from './roots.js';
import type { Snapshot } from './snapshot.js';

// Keystrokes that arrived during a check, and the several events of one save, are taken together.
const QUIET_MS = 5;

interface Editor {
  publish(params: PublishDiagnosticsParams): Promise<void>;
  onError(error: unknown): void;
}

/** The projects that one editor has open. Updates take turns, so no check sees its text change halfway. */
export class Session {
  readonly #projects = new Map<string, Project>();
  #folderUris: readonly string[] = [];
  #mustSearchFolders = false;
  /** The files that were opened or saved since the last update, each of which may belong to a new project. */
  readonly #unplaced = new Set<string>();
  #snapshots: readonly Snapshot[] = [];
  /** What each file was last sent, as JSON. */
  #published = new Map<string, string>();
  #queue: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(
    private readonly documents: TextDocuments<TextDocument>,
    private readonly editor: Editor,
  ) {}

  setFolders(uris: readonly string[]): void {
    this.#folderUris = uris;
    this.#mustSearchFolders = true;
    this.schedule();
  }

  lookForProject(uri: string): void {
    const path = pathOfUri(uri);
    if (!path) return;
    // A new configuration may take over from the projects below it.
    if (CONFIG_FILES.includes(basename(path))) this.#mustSearchFolders = true;
    this.#unplaced.add(path);
    this.schedule();
  }

  schedule(): void {
    clearTimeout(this.#timer);
    if (!this.#isClosed) this.#timer = setTimeout(() => this.#enqueue(), QUIET_MS);
  }

  /** Each project's check of the text as it is now. */
  async snapshots(): Promise<readonly Snapshot[]> {
    if (this.#timer) this.#enqueue();
    await this.#queue;
    return this.#snapshots;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    await this.#queue;
    for (const project of this.#projects.values()) project.close();
  }

  #enqueue(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#queue = this.#queue.then(() => this.#update()).catch(this.editor.onError);
  }

  async #update(): Promise<void> {
    if (this.#isClosed) return;
    const files = new EditorFiles(this.documents.all(), this.#folderUris);
    this.#findProjects(files);
    const snapshots: Snapshot[] = [];
    for (const project of this.#projects.values()) {
      const snapshot = await project.update(files);
      if (snapshot) snapshots.push(snapshot);
    }
    this.#snapshots = snapshots;
    await this.#publish(files);
    for (const project of this.#projects.values()) project.follow(files);
  }

  #findProjects({ open, folders }: EditorFiles): void {
    const isFromScratch = this.#mustSearchFolders;
    const paths = [...(isFromScratch ? open.keys() : this.#unplaced)];
    this.#mustSearchFolders = false;
    this.#unplaced.clear();
    const workspace = new Workspace();
    for (const [path, { text }] of open) workspace.unsaved.set(path, text);
    const roots = new Set([
      ...(isFromScratch ? folders.flatMap((folder) => rootsIn(workspace, folder)) : this.#projects.keys()),
      ...paths.flatMap((path) => (/[\\/]node_modules[\\/]/.test(path) ? [] : (rootOf(workspace, path, folders) ?? []))),
    ]);
    for (const [root, project] of this.#projects) {
      if (roots.has(root)) continue;
      project.close();
      this.#projects.delete(root);
    }
    for (const root of roots) {
      // A folder that exists only in the editor is refused. It becomes a project when its file is saved.
      attempt(() =>
        remember(this.#projects, root, () => new Project(root, () => this.schedule(), this.editor.onError)),
      );
    }
  }

  /** Sends what has changed. Each version of an open file gets an answer, even if that is the same. */
  async #publish({ open }: EditorFiles): Promise<void> {
    const versions = new Map(Array.from(open.values(), ({ uri, version }) => [uri, version]));
    const byUri = new Map(Array.from(versions.keys(), (uri): [string, Diagnostic[]] => [uri, []]));
    for (const { uri, shown } of this.#snapshots.flatMap(shownDiagnostics)) remember(byUri, uri, () => []).push(shown);
    const before = this.#published;
    this.#published = new Map();
    // These go first, because a file may have been sent under another spelling of its URI.
    const messages: PublishDiagnosticsParams[] = [...before.keys()].flatMap((uri) =>
      byUri.has(uri) ? [] : { uri, diagnostics: [] },
    );
    for (const [uri, diagnostics] of byUri) {
      const message = { uri, version: versions.get(uri), diagnostics: distinct(diagnostics) };
      const json = JSON.stringify(message);
      this.#published.set(uri, json);
      if (before.get(uri) !== json) messages.push(message);
    }
    await Promise.all(messages.map((message) => this.editor.publish(message)));
  }
}
