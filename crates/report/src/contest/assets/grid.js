// The shaded table of tools by classes. It is one stop for the Tab key; arrows move within it.

{
  /** Drawing more cells than this at once would be felt. */
  const PAGE = Math.ceil(1200 / contest.tools.length);
  /** What each column is called in the address. */
  const COLUMNS = ['benchmark', 'budget', ...contest.tools.map((name) => `tool.${name}`)];
  const BENCHMARK = 0;
  const BUDGET = 1;
  const grid = byId('grid');
  const body = grid.tBodies[0];
  const sortColumn = () => Math.max(COLUMNS.indexOf(choices.sort), BENCHMARK);
  const pages = () => Math.max(Number(choices.pages) || 1, 1);

  /**
   * What the cells of a block show.
   * @type {(block: BlockData) => {mean: number|null, sd?: number|null, rival?: string}[]}
   */
  const values = (block) => {
    const measure = chosen.measure;
    const all = block.cells.map((cell) => (choices.show === 'tests' ? cell.tests : cell.means[measure]) ?? [null, null]);
    if (choices.show !== 'lead' || !hasRivals) return all.map(([mean, sd]) => ({ mean, sd }));
    const ranked = [...all.keys()].filter((tool) => all[tool][0] !== null).sort((a, b) => all[b][0] - all[a][0]);
    return all.map(([mean], tool) => {
      const rival = ranked.find((other) => other !== tool);
      return mean === null || rival === undefined ? { mean: null } : { mean: mean - all[rival][0], rival: contest.tools[rival] };
    });
  };

  /** The blocks that pass the filters, in order. What was not measured comes last either way. @type {() => number[]} */
  const matching = () => {
    const words = (choices.filter ?? '').toLowerCase().split(/\s+/);
    const column = sortColumn();
    const keyed = contest.blocks.flatMap((block, at) => {
      const text = `${block.benchmark} ${block.name ?? ''}`.toLowerCase();
      if (!words.every((word) => text.includes(word)) || !['', String(block.budget)].includes(byId('budget').value)) return [];
      return [[at, column === BENCHMARK ? at : column === BUDGET ? block.budget : values(block)[column - 2].mean]];
    });
    const order = ([, x], [, y]) => (x === null || y === null ? Number(x === null) - Number(y === null) : choices.descending ? y - x : x - y);
    return keyed.sort(order).map(([at]) => at);
  };

  /** @type {(at: number, top: number) => HTMLElement} */
  const row = (at, top) => {
    const block = contest.blocks[at];
    const all = values(block);
    const known = all.map(({ mean }) => mean).filter((mean) => mean !== null);
    const worst = Math.min(...known);
    const best = Math.max(...known);
    const digits = choices.show === 'tests' ? 1 : decimals();
    const cells = all.map(({ mean, sd = null, rival }, tool) => {
      const cell = block.cells[tool];
      const absence = !cell.runs.length ? 'no run' : !block.counts ? 'left out' : choices.show === 'lead' && cell.means[chosen.measure] ? 'alone' : 'no value';
      const text = mean === null ? make('small.faint', {}, absence)
        : [fixed(mean, digits), sd !== null && [' ', make('small', {}, `±${fixed(sd, digits)}`)], rival ? make('small.rival', {}, ` over ${rival}`) : null];
      const leads = mean !== null && tied(mean, best) && !tied(best, worst);
      return make(leads ? 'td.shaded.best' : 'td.shaded', { style: shading(mean / (top || 1)) },
        make('button', { type: 'button', tabindex: -1, 'data-block': at, 'data-tool': tool, 'data-key': `${at} ${tool}` }, text));
    });
    const name = make('small', { title: block.name }, block.name?.split('.').pop() ?? '');
    return make('tr', {}, rowHead([block.benchmark, name]), make('td.budget', {}, `${block.budget} s`), cells);
  };

  /** @type {(button: HTMLElement|null) => void} */
  const setTabStop = (button) => {
    body.querySelector('[tabindex="0"]')?.setAttribute('tabindex', '-1');
    button?.setAttribute('tabindex', '0');
  };

  const markChosen = () => {
    const button = body.querySelector(`[data-block="${chosen.block}"][data-tool="${chosen.tool}"]`);
    body.querySelector('[aria-current]')?.removeAttribute('aria-current');
    button?.setAttribute('aria-current', 'true');
    setTabStop(button ?? body.querySelector('button'));
  };

  const draw = () => {
    const all = matching();
    const top = extreme(contest.blocks.flatMap(values).map(({ mean }) => Math.abs(mean)), Math.max);
    const shown = all.slice(0, PAGE * pages());
    fill(body, shown.map((at) => row(at, top)));
    fill(byId('shown'), `${shown.length} of ${counted(contest.blocks.length, 'block')}`);
    markChosen();
    const isWhole = shown.length === all.length;
    if (isWhole && document.activeElement === byId('more')) focusOn(body, { preventScroll: true });
    byId('more').hidden = isWhole;
    [...grid.tHead.rows[0].cells].forEach((head, column) => {
      if (column === sortColumn()) head.setAttribute('aria-sort', choices.descending ? 'descending' : 'ascending');
      else head.removeAttribute('aria-sort');
    });
  };

  fill(grid.tHead, make('tr', {}, ['Benchmark', 'Budget', ...contest.tools].map((name, column) => {
    const click = () => {
      const descending = column === sortColumn() ? !choices.descending : column > BUDGET;
      change({ sort: column === BENCHMARK ? '' : COLUMNS[column], descending: descending ? 'yes' : '' });
    };
    return make(['th', 'th.budget'][column] ?? 'th.name', { scope: 'col', title: name },
      make('button', { type: 'button', click }, make('span', {}, name)));
  })));

  const budgets = [...new Set(contest.blocks.map((block) => block.budget))].sort((a, b) => a - b);
  budgets.forEach((seconds) => byId('budget').append(make('option', { value: seconds }, `${seconds} s`)));
  byId('budget').parentElement.hidden = budgets.length < 2;

  body.addEventListener('click', (event) => {
    const button = event.target.closest('td.shaded')?.firstChild;
    if (!button) return;
    const tool = contest.tools[button.dataset.tool];
    goTo('block', { block: blockKeys[button.dataset.block], tool, marks: tool, line: '' });
  });
  body.addEventListener('keydown', (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    const cell = event.target.closest('td');
    if (!step || !cell || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = body.rows[cell.parentElement.sectionRowIndex + step[0]]?.cells[cell.cellIndex + step[1]]?.querySelector('button');
    if (!next) return;
    setTabStop(next);
    next.focus();
  });
  byId('back').addEventListener('click', () => (body.querySelector('[tabindex="0"]') ?? byId('filter')).focus());
  byId('more').addEventListener('click', async () => {
    const before = body.rows.length;
    await change({ pages: pages() + 1 });
    const first = body.rows[before].querySelector('button');
    setTabStop(first);
    first.focus();
  });
  grid.parentElement.after(csvButton('Tools by classes', () => [
    ['benchmark', 'class', 'budget', ...contest.tools],
    ...matching().map((at) => contest.blocks[at]).map((block) => [block.benchmark, block.name, block.budget, ...values(block).map(({ mean }) => mean)]),
  ]));
  for (const key of ['filter', 'budget', 'show']) bind(byId(key), key);
  follow(['filter', 'budget', 'show', 'measure', 'sort', 'descending', 'pages'], draw);
  follow(['block', 'tool'], markChosen);
}
