// Two tools head to head: where each leads, and what one gets and the other misses.

/** @typedef {{lines: number[]|null, branches: number[]|null, mutants: Mutant[]|null}} Gains */

if (byId('duel')) {
  const PAGE = 12;
  const KINDS = ['lines', 'branches', 'mutants'];
  const TITLES = ['Lines', 'Branches', `${capital(MUTANT)}s`];
  const sides = () => [toolAt(choices.a, 0), toolAt(choices.b, 1)];
  const pages = () => Math.max(Number(choices.duels) || 1, 1);

  /** The blocks in which both have a value, with the largest difference first. @type {() => {at: number, means: number[], lead: number}[]} */
  const meetings = () => {
    const both = sides();
    const measure = chosen.measure;
    return contest.blocks.flatMap((block, at) => {
      const means = both.map((tool) => block.cells[tool].means[measure]?.[0] ?? null);
      return means.includes(null) ? [] : [{ at, means, lead: tied(...means) ? 0 : means[0] - means[1] }];
    }).sort((x, y) => Math.abs(y.lead) - Math.abs(x.lead));
  };

  /** For each side, what some run of it gets and no run of the other. Null is not measured. @type {(at: number) => Promise<Gains[]>} */
  const gains = async (at) => {
    const [a, b] = sides();
    const block = contest.blocks[at];
    const code = await unpackOf('code', block);
    const pools = code?.blocks[block.pack[1]].pools;
    return [[a, b], [b, a]].map(([own, other]) => {
      const isMeasured = (runs) => pools?.[own][runs] > 0 && pools[other][runs] > 0;
      const only = (kind) => Object.keys(pools[own][kind]).filter((item) => !pools[other][kind][item]).map(Number);
      const isOnlyOwn = ({ killers }) => killers.includes(own) && !killers.includes(other);
      return {
        lines: isMeasured('covering_runs') ? only('lines') : null,
        branches: isMeasured('branching_runs') ? only('branches').map((branch) => code.branch_lines[branch] ?? 0) : null,
        mutants: isMeasured('judged_runs') ? mutantsOf(code, pools).filter(isOnlyOwn) : null,
      };
    });
  };

  /** @type {(both: Gains[]) => (number|null)[]} */
  const gainCounts = (both) => KINDS.flatMap((kind) => both.map((own) => own[kind]?.length ?? null));

  /** @type {(all: {lead: number}[]) => Child} */
  const verdict = (all) => {
    const [a, b] = sides();
    const [first, second] = sides().map((tool) => contest.tools[tool]);
    const { label, tests } = contest.measures[chosen.measure];
    if (!all.length) return `There is no block in which both have a ${label}.`;
    const count = (sign) => all.filter(({ lead }) => Math.sign(lead) === sign).length;
    const tested = tests.filter((test) => [a, b].includes(test.a) && [a, b].includes(test.b)).map(({ a: one, b: other, budget, lead, p }) => {
      const where = budget === null ? 'In all,' : `At ${budget} s,`;
      if (tied(lead, 0)) return ` ${where} they are level.`;
      const size = `${fixed(Math.abs(lead), decimals())} ${chosen.measure ? 'percentage points on average' : 'points'}`;
      return ` ${where} ${contest.tools[lead > 0 ? one : other]} is ahead by ${size}, which is ${p < 0.05 ? '' : 'not '}significant (p = ${pValue(p)}).`;
    });
    return [`By ${label}, ${first} leads in ${count(1)} of ${counted(all.length, 'block')}, and ${second} in ${count(-1)}.`, tested];
  };

  const everyRow = async () => {
    const [first, second] = sides().map((tool) => contest.tools[tool]);
    const rows = meetings().map(async ({ at, means, lead }) => {
      const { benchmark, name, budget } = contest.blocks[at];
      return [benchmark, name, budget, ...means, lead, ...gainCounts(await gains(at))];
    });
    const heads = TITLES.flatMap((title) => [first, second].map((name) => `${title} only of ${name}`));
    return [['benchmark', 'class', 'budget', first, second, 'lead', ...heads], ...await Promise.all(rows)];
  };

  const loadRows = () => Promise.all(meetings().slice(0, PAGE * pages()).map(({ at }) => gains(at)));
  follow(['a', 'b', 'measure', 'duels'], redrawing(byId('duel-table'), loadRows, (loaded) => {
    const [a, b] = sides();
    const all = meetings();
    fill(byId('duel-verdict'), a === b ? 'Choose two different tools.' : verdict(all));
    if (a === b || !all.length) return fill(byId('duel-table'));
    const hasGains = loaded.some((both) => gainCounts(both).some((count) => count !== null));
    const rows = loaded.map((both, index) => {
      const { at, means, lead } = all[index];
      const width = (50 * Math.abs(lead)) / (Math.abs(all[0].lead) || 1);
      const bar = make(lead > 0 ? 'i.of-a' : 'i.of-b', { style: `left:${lead > 0 ? 50 - width : 50}%;width:${width}%` });
      const open = () => goTo(byId('duel-block') ? 'duel-block' : 'block', { block: blockKeys[at], line: '' });
      return make('tr', {}, rowHead(link(`duel ${at}`, open, blockName(contest.blocks[at]))),
        means.map((mean, side) => make(lead * (side ? -1 : 1) > 0 ? 'td.number.best' : 'td.number', {}, fixed(mean, decimals()))),
        make('td.plot', { 'aria-hidden': true }, make('div.track', {}, bar)),
        hasGains && gainCounts(both).map((count) => make(count ? 'td.number' : 'td.number.faint', {}, count ?? '–')));
    });
    const axis = make('td.plot', { 'aria-hidden': true }, make('div.sides', {}, make('span', {}, 'A leads'), make('span', {}, 'B leads')));
    const gainHeads = hasGains ? TITLES.flatMap((title) => ['A', 'B'].map((side) => `${title} only ${side}`)) : [];
    fill(byId('duel-table'), bareTable('Head to head', [measureHeading(), 'A', 'B', axis, ...gainHeads], rows), csvButton('Head to head', everyRow),
      rows.length < all.length && make('button.button', { type: 'button', 'data-key': 'more', click: () => change({ duels: pages() + 1 }) },
        `Show more of the ${all.length} blocks`));
  }));

  /** Links to lines, each once, with how often it is in the list. @type {(lines: number[], marks: string, kind: string) => Child} */
  const lineLinks = (lines, marks, kind) => {
    const times = new Map();
    for (const line of lines.filter(Boolean).sort((x, y) => x - y)) times.set(line, (times.get(line) ?? 0) + 1);
    return [...times].map(([line, count], at) =>
      [at > 0 && ', ', link(`${kind} ${marks} ${line}`, () => openLine(line, { marks }), line), count > 1 && `\u00a0(${count})`]);
  };

  if (byId('duel-block')) {
    const load = () => Promise.all([gains(chosen.block), unpackOf('code', contest.blocks[chosen.block])]);
    follow(['a', 'b', 'block'], redrawing(byId('duel-block'), load, ([both, code]) => {
      const block = contest.blocks[chosen.block];
      const names = sides().map((tool) => contest.tools[tool]);
      const half = ({ lines, branches, mutants }, side) => {
        const marks = names[1 - side];
        const part = (title, items, ...rest) => make('p', {}, make('b', {}, `${title}: `), items ? [items.length, rest] : 'not measured');
        return make('div', { id: `only-${'ab'[side]}` }, make('h4.name', {}, `${names[side]} gets, and ${marks} misses`),
          part('Lines', lines, lines?.length > 0 && [' – ', lineLinks(lines, marks, 'line')]),
          part('Branches', branches, branches?.some(Boolean) === true && [' – on lines ', lineLinks(branches, marks, 'branch')]),
          part(TITLES[2], mutants), mutants?.length > 0 && mutantList(mutants, code.blocks[block.pack[1]].pools, { marks }));
      };
      fill(byId('duel-title'), blockName(block));
      fill(byId('duel-gains'), both.map(half));
    }));
  }

  ['a', 'b'].forEach((side, usual) => {
    offerTools(byId(`duel-${side}`));
    bind(byId(`duel-${side}`), side, contest.tools[usual]);
  });
}
