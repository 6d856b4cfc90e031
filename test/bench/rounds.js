const MAX_REPEATED_MS = 30_000;

/**
 * Gives every case a turn in each round, each round starting with the next case, and returns each case's figures:
 * medians, but the total of `errors`. A case that takes over half a minute runs once.
 */
export async function interleave(rounds, cases) {
  const samples = cases.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < cases.length; turn++) {
      const at = (round + turn) % cases.length;
      if (!(samples[at][0]?.milliseconds > MAX_REPEATED_MS)) samples[at].push(await cases[at]());
    }
  }
  return samples.map((all) => ({
    milliseconds: median(all.map((each) => each.milliseconds)),
    megabytes: median(all.map((each) => each.megabytes)),
    perSecond: median(all.map((each) => each.perSecond)),
    errors: all.reduce((sum, each) => sum + (each.errors ?? 0), 0),
    runs: all.length,
  }));
}

function median(values) {
  const sorted = values.toSorted((left, right) => left - right);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
