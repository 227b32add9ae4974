// The open block's class: who kills which mutant, and the source with each tool's coverage.

/**
 * @typedef {{covering_runs: number, lines: Record<number, number>, judged_runs: number,
 *   kills: number[], visits: number[]}} PooledRuns
 * @typedef {{method: string, line: number, description: string, at: number,
 *   killers: number[]}} Mutant
 */

if (byId('class')) {
  /** Lines without code are folded if there are more than this in a row. */
  const FOLD = 6;
  /** This many lines before and after code are never folded. */
  const CONTEXT = 1;
  const blockChoice = byId('class-block');
  const toolChoice = byId('class-tool');
  const whole = byId('whole');

  /** @type {(mutant: Mutant, pools: PooledRuns[]) => string} */
  const outcome = ({ at, killers }, pools) => {
    const kills = killers.map((tool) => `${contest.tools[tool]} (${pools[tool].kills[at]} of ${counted(pools[tool].judged_runs, 'run')})`);
    if (kills.length) return `killed by ${kills.join(', ')}`;
    return pools.some((pool) => pool.visits[at]) ? 'run, and killed by no tool' : 'run by no tool';
  };

  /** @type {(title: string, mutants: Mutant[], pools: PooledRuns[], linked: boolean) => HTMLElement} */
  const list = (title, mutants, pools, linked) => make('details', {},
    make('summary.name', {}, `${title}: ${counted(mutants.length, 'mutant')}`),
    make('ul.survivors', {}, mutants.map((mutant) => {
      const click = () => byId(`line-${mutant.line}`)?.focus();
      const line = `line ${mutant.line}`;
      return make('li.name', {}, linked ? make('button.link', { type: 'button', click }, line) : line,
        ' ', make('code', {}, mutant.method), `: ${mutant.description} `, make('span.faint', {}, `· ${outcome(mutant, pools)}`));
    })));

  /** @type {(mutants: Mutant[], pools: PooledRuns[], linked: boolean) => Child} */
  const lists = (mutants, pools, linked) => {
    const unjudged = contest.tools.filter((_, tool) => !pools[tool].judged_runs);
    const sole = contest.tools.length > 1 && contest.tools.map((name, tool) => {
      const own = mutants.filter(({ killers }) => killers.length === 1 && killers[0] === tool);
      return own.length > 0 && list(`Only ${name} kills`, own, pools, linked);
    });
    return [
      unjudged.length > 0 && note(`This leaves out ${unjudged.join(', ')}, whose mutants were not measured here.`),
      sole, list('No tool kills', mutants.filter(({ killers }) => !killers.length), pools, linked),
    ];
  };

  /** @type {(line: number, pool: PooledRuns, tool: number) => HTMLElement} */
  const mark = (line, { lines, covering_runs: runs }, tool) => {
    const count = lines[line] ?? 0;
    const title = `${contest.tools[tool]}: ${runs ? `${count} of ${counted(runs, 'run')}` : 'not measured'}`;
    const kind = !count ? 'none' : count === runs ? 'all' : 'some';
    return make('td.mark', { title }, runs ? make(`i.cover.${kind}`, { role: 'img', 'aria-label': title }) : '?');
  };

  /** @type {(lines: string[], executable: Set<number>, survivors: Mutant[], pools: PooledRuns[]) => Child} */
  const listing = (lines, executable, survivors, pools) => {
    const byLine = new Map();
    for (const mutant of survivors) byLine.set(mutant.line, [...byLine.get(mutant.line) ?? [], mutant]);
    const row = (line) => {
      const code = executable.has(line);
      const kind = !code ? 'tr' : pools.some((pool) => pool.lines[line]) ? 'tr.reached' : 'tr.missed';
      const mutants = byLine.get(line)?.map((mutant) => make('span', {}, `${mutant.description} · ${outcome(mutant, pools)}`));
      return [
        make(kind, { id: `line-${line}`, tabindex: -1 },
          code ? pools.map((pool, tool) => mark(line, pool, tool)) : make('td', { colspan: pools.length }),
          make('th.line', { scope: 'row' }, line), make('td.text', {}, lines[line - 1])),
        mutants ? make('tr.mutant', {}, make('td', { colspan: pools.length + 1 }), make('td', {}, mutants)) : null,
      ];
    };
    const fold = (hidden) => {
      if (hidden.length <= FOLD || whole.checked) return hidden.map(row);
      const click = () => {
        folded.replaceWith(...hidden.flatMap(row).filter(Boolean));
        byId(`line-${hidden[0]}`).focus();
      };
      const folded = make('tr.fold', {}, make('td', { colspan: pools.length + 1 }),
        make('td', {}, make('button.link', { type: 'button', click }, `lines ${hidden[0]} to ${hidden.at(-1)}`)));
      return folded;
    };
    const rows = [];
    let hidden = [];
    for (let line = 1; line <= lines.length; line++) {
      if ([0, -CONTEXT, CONTEXT].some((offset) => executable.has(line + offset))) {
        rows.push(fold(hidden), row(line));
        hidden = [];
      } else hidden.push(line);
    }
    const heads = contest.tools.map((name, tool) => make('th.mark', { scope: 'col', title: name, 'aria-label': name }, tool + 1));
    const view = table('Source', [...heads, make('th.line', { scope: 'col' }, 'line'), make('th', { scope: 'col' }, 'source')], [rows, fold(hidden)]);
    view.classList.add('code');
    view.firstChild.id = 'source';
    return view;
  };

  const legend = () => [
    make('div.legend', {}, contest.tools.map((name, tool) => make('span.name', {}, make('b', {}, tool + 1), `\u00a0${name}`))),
    make('div.legend.faint', {},
      [['all', 'covered in every run'], ['some', 'in some'], ['none', 'in none']].map(([kind, text]) => make('span', {}, make(`i.cover.${kind}`), text)),
      make('span', {}, make('i.swatch.missed'), 'a line that no tool covers'),
      make('span', {}, make('i.swatch.mutant'), 'a mutant that survives every run')),
  ];

  const draw = redrawing(byId('class'), 'code', (block, code) => {
    blockChoice.selectedIndex = chosen.block;
    if (!code) return fill(byId('class-body'), note('This page has no lines or mutants of this class.'));
    const { pools, overlap } = code.blocks[block.pack[1]];
    const source = code.source.Ok;
    const judged = pools.some((pool) => pool.judged_runs);
    const mutants = (judged ? code.mutants.Ok : []).map((mutant, at) =>
      ({ ...mutant, at, killers: [...pools.keys()].filter((tool) => pools[tool].kills[at]) }));
    const tool = toolChoice.selectedIndex - 1;
    const unjudged = judged && tool >= 0 && !pools[tool].judged_runs;
    const survivors = mutants.filter(({ killers }) => (tool < 0 ? !killers.length : !unjudged && !killers.includes(tool)));
    const executable = new Set([...code.executable, ...mutants.map(({ line }) => line)]);
    fill(byId('class-body'),
      overlap && table('Alone and together in this class', overlap.head, overlap.rows.map(([name, ...cells], at) =>
        make(at < contest.tools.length ? 'tr' : 'tr.total', {}, rowHead(name), cells.map(figure)))),
      judged ? lists(mutants, pools, Boolean(source)) : note(`Mutants are not shown, as ${code.mutants.Err ?? 'they were not measured'}.`),
      make('h4.name', {}, block.name ?? block.benchmark),
      unjudged && note(`The mutants of ${contest.tools[tool]} were not measured here.`),
      source?.newer === true && make('p.notice', {}, 'This file is newer than the runs. If it was edited, the marks may be on the wrong lines.'),
      source ? [legend(), listing(source.lines, executable, survivors, pools)] : note(`The source is not shown: ${code.source.Err}.`));
  });

  fill(blockChoice, contest.blocks.map(({ benchmark, name, budget }) =>
    make('option', {}, `${benchmark} ${name?.split('.').pop() ?? ''} at ${budget} s`)));
  contest.tools.forEach((name) => toolChoice.append(make('option', {}, name)));
  blockChoice.addEventListener('input', () => choose(blockChoice.selectedIndex, chosen.tool));
  for (const control of [toolChoice, whole]) control.addEventListener('input', draw);
  document.addEventListener('choice', () => {
    // Choosing another class in this panel keeps its choice of tool.
    if (document.activeElement !== blockChoice) toolChoice.selectedIndex = chosen.tool + 1;
    draw();
  });
  draw();
}
