// The shaded table of tools by classes. It is one stop for the Tab key; arrows move within it.

{
  /** Drawing more cells than this at once would be felt. */
  const PAGE = Math.ceil(1200 / contest.tools.length);
  const BENCHMARK = 0;
  const BUDGET = 1;
  const grid = byId('grid');
  const filter = byId('filter');
  const budget = byId('budget');
  const metric = byId('metric');
  const body = grid.tBodies[0];
  const view = { column: BENCHMARK, descending: false, rows: PAGE };

  /** @type {(cell: CellData) => number|null} */
  const value = (cell) => cell.means[metric.selectedIndex]?.[0] ?? null;

  /** @type {(at: number) => number|null} */
  const key = (at) => {
    const block = contest.blocks[at];
    if (view.column === BENCHMARK) return at;
    return view.column === BUDGET ? block.budget : value(block.cells[view.column - 2]);
  };

  /** What was not measured comes last either way. @type {(a: number, b: number) => number} */
  const order = (a, b) => {
    const x = key(a);
    const y = key(b);
    if (x === null || y === null) return Number(x === null) - Number(y === null);
    return view.descending ? y - x : x - y;
  };

  /** @type {(at: number, top: number) => HTMLElement} */
  const row = (at, top) => {
    const block = contest.blocks[at];
    const known = block.cells.map(value).filter((one) => one !== null);
    const worst = Math.min(...known);
    const best = Math.max(...known);
    const ofScores = metric.selectedIndex < 2;
    const decimals = ofScores ? 2 : 1;
    const cells = block.cells.map((cell, tool) => {
      const [mean, sd] = cell.means[metric.selectedIndex] ?? [null, null];
      const absence = !cell.runs.length ? 'no run' : !ofScores ? 'unmeasured' : cell.means[0] ? 'no rival' : 'left out';
      const text = mean === null ? make('small.faint', {}, absence)
        : [fixed(mean, decimals), sd !== null && [' ', make('small', {}, `±${fixed(sd, decimals)}`)]];
      const leads = mean !== null && tied(mean, best) && !tied(best, worst);
      const shade = shading(mean / (top || 1));
      return make(leads ? 'td.shaded.best' : 'td.shaded', { style: shade },
        make('button', { type: 'button', tabindex: -1, 'data-block': at, 'data-tool': tool }, text));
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
    const words = filter.value.toLowerCase().split(/\s+/);
    const matching = [...contest.blocks.keys()].filter((at) => {
      const block = contest.blocks[at];
      const text = `${block.benchmark} ${block.name ?? ''}`.toLowerCase();
      return words.every((word) => text.includes(word)) && ['', String(block.budget)].includes(budget.value);
    });
    const top = extreme(contest.blocks.flatMap((block) => block.cells.map(value)).map(Math.abs), Math.max);
    const shown = matching.sort(order).slice(0, view.rows);
    fill(body, shown.map((at) => row(at, top)));
    fill(byId('shown'), `${shown.length} of ${counted(contest.blocks.length, 'block')}`);
    byId('more').hidden = shown.length === matching.length;
    [...grid.tHead.rows[0].cells].forEach((head, column) => {
      head.ariaSort = column !== view.column ? null : view.descending ? 'descending' : 'ascending';
    });
    markChosen();
  };

  fill(grid.tHead, make('tr', {}, ['Benchmark', 'Budget', ...contest.tools].map((name, column) => {
    const click = () => {
      view.descending = column === view.column ? !view.descending : column > BUDGET;
      view.column = column;
      draw();
    };
    return make(['th', 'th.budget'][column] ?? 'th.name', { scope: 'col', title: name },
      make('button', { type: 'button', click }, make('span', {}, name)));
  })));

  const budgets = [...new Set(contest.blocks.map((block) => block.budget))].sort((a, b) => a - b);
  budgets.forEach((seconds) => budget.append(make('option', { value: seconds }, `${seconds} s`)));
  budget.parentElement.hidden = budgets.length < 2;

  body.addEventListener('click', (event) => {
    const button = event.target.closest('td.shaded')?.firstChild;
    if (!button) return;
    choose(Number(button.dataset.block), Number(button.dataset.tool));
    byId('block').focus({ preventScroll: true });
    byId('block').scrollIntoView();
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
  byId('back').addEventListener('click', () => (body.querySelector('[tabindex="0"]') ?? filter).focus());
  byId('more').addEventListener('click', () => {
    view.rows += PAGE;
    draw();
  });
  for (const control of [filter, budget, metric]) control.addEventListener('input', draw);
  document.addEventListener('choice', markChosen);
  draw();
}
