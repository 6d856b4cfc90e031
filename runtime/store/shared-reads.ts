import { setImmediate as endOfTurn } from 'node:timers/promises';

/**
 * Lets requests that arrive in one turn of the event loop share a read, which is given all the names that they ask
 * for. It starts after everybody who gets its answer has asked, so each sees every write made before it asked.
 */
export function shareReads<Value>(read: (names: string[]) => Promise<Value>): (name?: string) => Promise<Value> {
  let unstarted: { names: Set<string>; answer: Promise<Value> } | undefined;
  return (name) => {
    if (!unstarted) {
      const names = new Set<string>();
      const answer = endOfTurn().then(() => {
        unstarted = undefined;
        return read([...names]);
      });
      unstarted = { names, answer };
    }
    if (name !== undefined) unstarted.names.add(name);
    return unstarted.answer;
  };
}
