type CleanUp = () => unknown;

const cleanUps: CleanUp[] = [];

/** Test files share their modules, so an `afterAll` at the top of a helper would run for the first file only. */
export function afterFile(cleanUp: CleanUp): void {
  cleanUps.push(cleanUp);
}

/** Runs them newest first, so a client closes before its server, and a process ends before its folder goes. */
export async function cleanUpFile(): Promise<void> {
  const failures: unknown[] = [];
  for (const cleanUp of cleanUps.splice(0).reverse()) {
    try {
      await cleanUp();
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw new AggregateError(failures, 'Cleaning up after the test file failed.');
}
