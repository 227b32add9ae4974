// The open block's class: who kills which mutant, and the source with each tool's coverage.

if (byId('class')) {
  /** Lines without code are folded if there are more than this in a row. */
  const FOLD = 6;
  /** This many lines before and after code are never folded. */
  const CONTEXT = 1;
  /** The tool whose gaps are marked, or -1 for those that all tools leave. */
  const marked = () => toolAt(choices.marks, hasRivals ? -1 : 0);
  /** The choices that the listing was drawn for. Another line needs no new listing. */
  let drawnFor = '';

  /** @type {(mutants: Mutant[], pools: PooledRuns[]) => Child} */
  const lists = (mutants, pools) => {
    const list = (title, own) => make('details', {},
      make('summary.name', { 'data-key': title }, `${title}: ${counted(own.length, MUTANT)}`), mutantList(own, pools));
    const unjudged = contest.tools.filter((_, tool) => !pools[tool].judged_runs);
    const sole = hasRivals && contest.tools.map((name, tool) => {
      const own = mutants.filter(({ killers }) => killers.length === 1 && killers[0] === tool);
      return own.length > 0 && list(`Only ${name} kills`, own);
    });
    return [
      unjudged.length > 0 && note(`This leaves out ${unjudged.join(', ')}, whose mutants were not measured here.`),
      sole, list(hasRivals ? 'No tool kills' : 'No run kills', mutants.filter(({ killers }) => !killers.length)),
    ];
  };

  /** @type {(line: number, pool: PooledRuns, tool: number) => HTMLElement} */
  const mark = (line, { lines, covering_runs: runs }, tool) => {
    const count = lines[line] ?? 0;
    const title = `${contest.tools[tool]}: ${runs ? `${count} of ${counted(runs, 'run')}` : 'not measured'}`;
    const kind = !count ? 'none' : count === runs ? 'all' : 'some';
    return make('td.mark', { title }, runs ? make(`i.cover.${kind}`, { role: 'img', 'aria-label': title }) : '?');
  };

  /** @type {(lines: string[], executable: Set<number>, mutants: Mutant[], pools: PooledRuns[]) => Child} */
  const listing = (lines, executable, mutants, pools) => {
    const tool = marked();
    const own = (tool < 0 ? pools : [pools[tool]]).filter((pool) => pool.covering_runs);
    const survives = ({ killers }) => (tool < 0 ? !killers.length : pools[tool].judged_runs > 0 && !killers.includes(tool));
    const byLine = new Map();
    for (const mutant of mutants) byLine.set(mutant.line, [...byLine.get(mutant.line) ?? [], mutant]);
    const gutter = pools.length + 2;
    const row = (line) => {
      const code = executable.has(line);
      const kind = !code || !own.length ? 'tr' : own.some((pool) => pool.lines[line]) ? 'tr.reached' : 'tr.missed';
      const here = byLine.get(line) ?? [];
      const alive = here.filter(survives).map((mutant) => make('span', {}, changeOf(mutant), ` · ${outcomeOf(mutant, pools)}`));
      const opener = here.length > 0 && link(`line ${line}`, () => change({ line: choices.line === String(line) ? '' : line }), here.length);
      if (opener) opener.setAttribute('aria-label', `${counted(here.length, MUTANT)} of line ${line}`);
      return [
        make(alive.length ? `${kind}.survived` : kind, { id: `line-${line}`, tabindex: -1, 'data-key': `row ${line}` },
          code ? pools.map((pool, at) => mark(line, pool, at)) : make('td', { colspan: pools.length }),
          make('th.line', { scope: 'row' }, line), make('td.opener', {}, opener), make('td.text', {}, lines[line - 1])),
        alive.length > 0 && make('tr.mutant', {}, make('td', { colspan: gutter }), make('td', {}, alive)),
      ];
    };
    const fold = (hidden) => {
      if (hidden.length <= FOLD || choices.unfolded) return hidden.map(row);
      const click = () => {
        folded.replaceWith(...hidden.flatMap(row).filter(Boolean));
        byId(`line-${hidden[0]}`).focus();
      };
      const folded = make('tr.fold', {}, make('td', { colspan: gutter }),
        make('td', {}, link(`fold ${hidden[0]}`, click, `lines ${hidden[0]} to ${hidden.at(-1)}`)));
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
    const heads = contest.tools.map((name, at) => make('th.mark', { scope: 'col', title: name, 'aria-label': name }, hasRivals && at + 1));
    const others = [['line', 'line'], ['opener', 'mut.'], ['', 'source']].map(([kind, text]) => make(`th.${kind}`, { scope: 'col' }, text));
    const view = bareTable('Source', [...heads, ...others], [rows, fold(hidden)]);
    view.classList.add('code');
    view.firstChild.id = 'source';
    const counts = (line) => pools.map((pool) => (pool.covering_runs ? pool.lines[line] ?? 0 : null));
    const covered = () => [['line', ...contest.tools], ...[...executable].sort((a, b) => a - b).map((line) => [line, ...counts(line)])];
    return [view, csvButton('The runs that cover each line', covered)];
  };

  const legend = () => {
    const who = marked() < 0 ? 'every tool' : contest.tools[marked()];
    return [
      hasRivals && make('div.legend', {}, contest.tools.map((name, tool) => make('span.name', {}, make('b', {}, tool + 1), `\u00a0${name}`))),
      make('div.legend.faint', {},
        [['all', 'covered in every run'], ['some', 'in some'], ['none', 'in none']].map(([kind, text]) => make('span', {}, make(`i.cover.${kind}`), text)),
        make('span.name', {}, make('i.swatch.missed'), `✗ a line that ${who} misses`),
        make('span.name', {}, make('i.swatch.mutant'), `a ${MUTANT} that survives ${who}`)),
      note(`The column “mut.” has the number of ${MUTANT}s on a line. Select it to see them, and the tests that kill them.`),
    ];
  };

  /** Goes to the next row of a kind. The focus stays, so that the button can be pressed again. @type {(kind: string, what: string) => HTMLElement} */
  const jumpButton = (kind, what) => {
    const click = async () => {
      const lines = [...byId('source').querySelectorAll(`tr.${kind}`)].map(({ id }) => Number(id.slice('line-'.length)));
      const next = Math.max(lines.findIndex((line) => line > Number(choices.line ?? 0)), 0);
      if (lines.length) await change({ line: lines[next] }, true);
      fill(byId('jumped'), lines.length ? `Line ${lines[next]}, ${next + 1} of ${lines.length}` : 'There is none.');
    };
    return make('button.button', { type: 'button', id: `next-${kind}`, 'data-key': kind, click }, `Next ${what}`);
  };

  /** @type {(block: BlockData, code: any) => Child} */
  const body = (block, code) => {
    const { pools, overlap } = code.blocks[block.pack[1]];
    const source = code.source.Ok;
    const judged = pools.some((pool) => pool.judged_runs);
    const mutants = mutantsOf(code, pools);
    const tool = marked();
    const executable = new Set([...code.executable, ...mutants.map(({ line }) => line)].filter(Boolean));
    // Without the source, the marks and the mutants are still worth showing.
    const lines = source?.lines ?? Array(extreme([...executable], Math.max)).fill('');
    return [
      overlap && table('Alone and together in this class', overlap.head, overlap.rows.map(([name, ...cells], at) =>
        make(at < contest.tools.length ? 'tr' : 'tr.total', {}, rowHead(name), cells.map(figure)))),
      judged ? lists(mutants, pools) : note(`Mutants are not shown, as ${code.mutants.Err ?? 'they were not measured'}.`),
      make('h4.name', {}, block.name ?? block.benchmark),
      judged && tool >= 0 && !pools[tool].judged_runs && note(`The mutants of ${contest.tools[tool]} were not measured here.`),
      source?.newer === true && make('p.notice', {}, 'This file is newer than the runs. If it was edited, the marks may be on the wrong lines.'),
      !source && note(`The source is not shown: ${code.source.Err}.`),
      legend(),
      make('div.controls', {}, jumpButton('missed', 'missed line'), judged && jumpButton('survived', `surviving ${MUTANT}`),
        make('span.note', { id: 'jumped', role: 'status' })),
      listing(lines, executable, mutants, pools),
    ];
  };

  /** Marks the chosen line, and puts its mutants below it. @type {(code: any, pools: PooledRuns[], tests: (string|null)[]|null) => void} */
  const showLine = (code, pools, tests) => {
    const old = byId('evidence');
    if (old?.contains(document.activeElement)) focusOn(old.previousSibling, { preventScroll: true });
    old?.remove();
    byId('source').querySelector('[aria-current]')?.removeAttribute('aria-current');
    const row = byId(`line-${Number(choices.line)}`);
    if (!row) return;
    row.setAttribute('aria-current', 'true');
    const mutants = mutantsOf(code, pools).filter(({ line }) => line === Number(choices.line));
    if (mutants.length) {
      const cell = make('td', { colspan: pools.length + 3 }, make('div', {}, evidenceOf(mutants, pools, code.tests, tests)));
      row.after(make('tr', { id: 'evidence' }, cell));
    }
    const frame = byId('source').parentElement;
    const offset = row.offsetTop - frame.scrollTop;
    if (offset < 3 * row.offsetHeight || offset > 0.6 * frame.clientHeight) frame.scrollTop = row.offsetTop - 4 * row.offsetHeight;
  };

  const load = () => Promise.all([unpackOf('code', contest.blocks[chosen.block]), choices.line ? unpackOf('tests', contest.blocks[chosen.block]) : null]);
  const draw = redrawing(byId('class'), load, ([code, tests]) => {
    const block = contest.blocks[chosen.block];
    const wanted = [chosen.block, marked(), choices.unfolded].join();
    byId('class-block').selectedIndex = chosen.block;
    byId('whole').checked = Boolean(choices.unfolded);
    if (wanted !== drawnFor) fill(byId('class-body'), code ? body(block, code) : note('This page has no lines or mutants of this class.'));
    drawnFor = wanted;
    if (code) showLine(code, code.blocks[block.pack[1]].pools, tests);
  });

  fill(byId('class-block'), contest.blocks.map((block) => make('option', {}, blockName(block))));
  byId('class-block').addEventListener('input', ({ target }) => change({ block: blockKeys[target.selectedIndex], line: '' }));
  byId('whole').addEventListener('input', ({ target }) => change({ unfolded: target.checked ? 'yes' : '' }));
  if (hasRivals) {
    offerTools(byId('class-tool'));
    bind(byId('class-tool'), 'marks');
  }
  follow(['block', 'marks', 'unfolded', 'line'], draw);
}
