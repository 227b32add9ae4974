// A mutant: what it changes, who kills it, and with which test.

/**
 * @typedef {{covering_runs: number, lines: Record<number, number>, branching_runs: number,
 *   branches: Record<number, number>, judged_runs: number, kills: number[], visits: number[],
 *   killers: (number|null)[]}} PooledRuns
 * @typedef {{method: string, line: number, description: string, at: number, killers: number[],
 *   edit: [before: string, removed: string, inserted: string, after: string]|null}} Mutant
 */

/** A block's mutants, each with the tools that kill it. @type {(code: any, pools: PooledRuns[]) => Mutant[]} */
function mutantsOf(code, pools) {
  const all = pools.some((pool) => pool.judged_runs) ? code.mutants.Ok : [];
  return all.map((mutant, at) => ({ ...mutant, at, killers: [...pools.keys()].filter((tool) => pools[tool].kills[at]) }));
}

/** Its line with the change marked or, where the line leaves doubt, PIT's words. @type {(mutant: Mutant) => Child} */
function changeOf({ edit, description }) {
  if (!edit) return description;
  const [before, removed, inserted, after] = edit;
  return make('code.edit', { title: description }, before, make('del', {}, removed), inserted !== '' && make('ins', {}, inserted), after);
}

/** @type {(mutant: Mutant, pools: PooledRuns[]) => string} */
function outcomeOf({ at, killers }, pools) {
  const share = (tool) => `${pools[tool].kills[at]} of ${counted(pools[tool].judged_runs, 'run')}`;
  const isRun = pools.some((pool) => pool.visits[at]);
  if (!hasRivals) return killers.length ? `killed in ${share(0)}` : isRun ? 'run, and not killed' : 'not run';
  if (killers.length) return `killed by ${killers.map((tool) => `${contest.tools[tool]} (${share(tool)})`).join(', ')}`;
  return isRun ? 'run, and killed by no tool' : 'run by no tool';
}

/** Shows a line of the open class, with its mutants. @type {(line: number, changes?: Record<string, string>) => Promise<void>} */
async function openLine(line, changes = {}) {
  await change({ ...changes, line, at: 'class' });
  (byId(`line-${line}`) ?? byId('class')).focus();
}

/** A list in which each mutant leads to its line. @type {(mutants: Mutant[], pools: PooledRuns[], changes?: Record<string, string>) => HTMLElement} */
const mutantList = (mutants, pools, changes) => make('ul.survivors', {}, mutants.map((mutant) => make('li.name', {},
  link(`mutant ${mutant.at}`, () => openLine(mutant.line, changes), `line ${mutant.line}`),
  ' ', make('code', {}, mutant.method), ': ', changeOf(mutant), ' ', make('span.faint', {}, `· ${outcomeOf(mutant, pools)}`))));

/**
 * The mutants of one line, each with the first test of each tool that kills it.
 * @type {(mutants: Mutant[], pools: PooledRuns[], tests: [run: number, name: string][], code: (string|null)[]|null) => Child}
 */
function evidenceOf(mutants, pools, tests, code) {
  const kill = (mutant) => (tool) => {
    const index = pools[tool].killers[mutant.at];
    if (index === null) return note(`The runs of ${contest.tools[tool]} do not name the test.`);
    const [run, name] = tests[index];
    const absence = code ? "Its code was not found in the run's folder." : 'To keep this page small, its code is left out.';
    return make('details', {},
      make('summary.name', {}, `${contest.tools[tool]}, run ${run}: `, make('code', {}, name)),
      code?.[index] ? make('pre', {}, code[index]) : note(absence));
  };
  return mutants.map((mutant) => make('div.kill', {},
    make('p.name', {}, changeOf(mutant), make('br'), make('span.faint', {}, mutant.edit && `${mutant.description} · `, outcomeOf(mutant, pools))),
    mutant.killers.map(kill(mutant))));
}
