export interface PluginOptions {
  /** The folder that holds Toolwright's configuration, relative to the bundler's root. Default: that root. */
  readonly root?: string;
}
