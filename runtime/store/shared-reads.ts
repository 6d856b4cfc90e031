import { setImmediate as endOfTurn } from 'node:timers/promises';

/**
 * Lets requests that arrive in one turn of the event loop, and ask for the same thing, share a read. This is no cache:
 * a read starts after everybody who gets its answer has asked, so each sees every write made before it asked.
 */
export function shareReads<Value>(read: (name: string) => Promise<Value>): (name: string) => Promise<Value> {
  const unstarted = new Map<string, Promise<Value>>();
  return (name) => {
    let answer = unstarted.get(name);
    if (!answer) {
      answer = endOfTurn().then(() => {
        unstarted.delete(name);
        return read(name);
      });
      unstarted.set(name, answer);
    }
    return answer;
  };
}
