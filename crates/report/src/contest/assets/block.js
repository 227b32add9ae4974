// The open block: the spread of its runs, its pairs, and one tool's runs with their messages.

/**
 * @typedef {{number: number, score: number|null, ending: string|null, counts: (number|null)[][],
 *   generation_ms: number|null, facts: string[],
 *   lists: {title: string, items: [string, string][], more: number}[]}} RunDetails
 * @typedef {[a: number, b: number, a12: number, magnitude: string, p: number[]|null]} Pair
 */

{
  /** @type {(block: BlockData, scores: number[][]) => Child} */
  const spread = (block, scores) => {
    if (!block.counts) return note('This block is left out, because measured runs are missing here.');
    const low = Math.floor(extreme(scores.flat(), Math.min));
    const high = chosen.measure ? 100 : Math.max(Math.ceil(extreme(scores.flat(), Math.max)), low + 1);
    const at = (score) => `left:${(100 * (score - low)) / (high - low)}%`;
    const ticks = [low, (low + high) / 2, high].map((tick) => make('span', { style: at(tick) }, fixed(tick, tick % 1 ? 1 : 0)));
    const heads = ['Tool', make('td.plot', { 'aria-hidden': true }, make('div.ticks', {}, ticks)), measureHeading()];
    return table('The spread over runs', heads, scores.map((own, tool) => {
      const mean = block.cells[tool].means[chosen.measure]?.[0];
      // Runs lie at different heights, so that equal scores do not hide each other.
      const height = (run) => `top:${(100 * (run + 0.5)) / own.length}%`;
      const dots = own.map((score, run) => make('i.dot', { style: `${at(score)};${height(run)}`, title: fixed(score, decimals()) }));
      const track = make('div.track', { role: 'img', 'aria-label': own.map((score) => fixed(score, decimals())).join(', ') || 'no run' },
        dots, own.length > 0 && make('i.mean', { style: at(mean) }));
      return make(tool === chosen.tool ? 'tr.chosen' : 'tr', {},
        rowHead(contest.tools[tool]), make('td.plot', {}, track), figure(own.length ? fixed(mean, decimals()) : null));
    }));
  };

  /** @type {(p: number|undefined) => HTMLElement} */
  const pCell = (p) => make(p < 0.05 ? 'td.number.best' : 'td.number', {}, p === undefined ? 'all tie' : pValue(p));

  /** @type {(view: {values: number[][], pairs: Pair[]}) => Child} */
  const pairs = ({ values, pairs: all }) => {
    const scored = [...contest.tools.keys()].filter((tool) => values[tool].length);
    const others = scored.filter((tool) => tool !== chosen.tool);
    if (!scored.includes(chosen.tool) || !others.length) return note(`${contest.tools[chosen.tool]} has no runs here to compare with another tool's.`);
    const against = (other) => {
      const pair = all.find(([a, b]) => [a, b].includes(chosen.tool) && [a, b].includes(other));
      if (!pair) return make('td.number.faint', { colspan: 4 }, 'not measured');
      const [a, , ofA, magnitude, p] = pair;
      const a12 = a === chosen.tool ? ofA : 1 - ofA;
      return [make('td.number.shaded', { style: shading(2 * a12 - 1) }, fixed(a12)), figure(magnitude), pCell(p?.[0]), pCell(p?.[1])];
    };
    const first = make('th.name', { scope: 'col' }, `${contest.tools[chosen.tool]} against`);
    return table('Against each other tool', [first, 'A12', 'Effect', 'p, for the pairs', 'p, for the blocks'],
      others.map((other) => make('tr', {}, rowHead(contest.tools[other]), against(other))));
  };

  /** @type {(all: RunDetails[]) => Child} */
  const runs = (all) => {
    if (!all.length) return note('It has no run here.');
    const ended = all.some((run) => run.ending !== null);
    const heads = ['Run', 'Score', ended && 'Ending', 'Lines', 'Branches', `${capital(MUTANT)}s killed`, 'Tests broken', 'Classes not compiling', 'Time'].filter(Boolean);
    return table('Runs', heads, all.map((run) => {
      const lists = run.lists.map(({ title, items, more }) => make('details', {},
        make('summary', {}, items[0][0] ? `${title}: ${items.length + more}` : title),
        items.map(([name, text]) => make('pre', {}, name !== '' && make('b', {}, `${name}\n`), text)),
        more > 0 && note(`${more} more are in the run's metrics/metrics.json.`)));
      const about = run.facts.length + lists.length > 0 && make('tr.about', {},
        make('td', { colspan: heads.length }, make('div', {}, make('p.note.name', {}, run.facts.join(' · ')), lists)));
      return [make(about ? 'tr.run' : 'tr', {},
        make('th', { scope: 'row' }, run.number),
        figure(run.score === null ? 'left out' : fixed(run.score)),
        ended && make(run.ending === 'ok' ? 'td.number' : 'td.number.failed', {}, run.ending ?? '–'),
        run.counts.map(([part, whole]) => figure(part === null ? null : `${part} of ${whole ?? '?'}`)),
        figure(run.generation_ms === null ? null : `${fixed(run.generation_ms / 1000, 1)} s`)), about];
    }));
  };

  const draw = redrawing(byId('block'), () => unpackOf('runs', contest.blocks[chosen.block]), (data) => {
    const block = contest.blocks[chosen.block];
    const { cells, views } = data[block.pack[1]];
    const view = views[chosen.measure];
    fill(byId('block-title'), `${block.benchmark} at ${block.budget} s `, make('small', {}, block.name ?? ''));
    byId('block-tool').selectedIndex = chosen.tool;
    fill(byId('spread'), spread(block, view.values));
    if (hasRivals) fill(byId('pairs'), pairs(view));
    fill(byId('runs'), runs(cells[chosen.tool]));
  });

  offerTools(byId('block-tool'));
  byId('block-tool').addEventListener('input', ({ target }) => change({ tool: target.value, marks: target.value }));
  follow(['block', 'tool', 'measure'], draw);
}
