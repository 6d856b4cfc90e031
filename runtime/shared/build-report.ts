/** The latest build under `serve --watch`, as `/~describe` gives it to the local account and to operators. */
export interface BuildReport {
  /** Another one for each build, in this process or any other. */
  readonly id: string;
  /** False where the build failed, so that an earlier one is being served. */
  readonly isServed: boolean;
  readonly warnings: number;
  /** The diagnostics, as the terminal shows them. */
  readonly text: string;
}
