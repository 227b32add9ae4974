// Scores the contest under other weights. This follows the scoring crate's `formula`, `tally` and
// `arithmetic` step by step, so that it gives what `contest_score` gives, to the last digit.

// A run's flags, as in `script_data.rs`.
const COUNTS_ZERO = 1;
const HARNESS_FAULT = 2;
const SPANS_CLASSES = 4;

/** Adds in ascending order, with Neumaier's compensation. @type {(values: number[]) => number} */
function sum(values) {
  let total = 0;
  let lost = 0;
  for (const value of Float64Array.from(values).sort()) {
    const next = total + value;
    lost += Math.abs(total) >= Math.abs(value) ? total - next + value : value - next + total;
    total = next;
  }
  return total + lost;
}

/** @type {(values: number[]) => number} */
const mean = (values) =>
  values.every((value) => value === values[0]) ? values[0] ?? 0 : sum(values) / values.length;

/** @type {(a: number, b: number) => boolean} */
const tied = (a, b) => Math.abs(a - b) <= 1e-13 * Math.max(Math.abs(a), Math.abs(b), 1);

/**
 * A run's score and then its six parts, or null if it lacks something that is weighed.
 * @type {(run: RunTerms, weights: number[]) => number[]|null}
 */
function assess([shares, deductions], weights) {
  if (!deductions || shares.some((share, at) => share === null && weights[at] !== 0)) return null;
  const points = shares.map((share, at) => weights[at] * (share ?? 0));
  const earned = points[0] + points[1] + points[2] + points[3];
  const kept = earned * deductions[0];
  const score = contest.clamped ? Math.max(kept - deductions[1], 0) : kept - deductions[1];
  return [score, ...points, kept - earned, score - kept];
}

/**
 * The tools, best first, or the reason that there is no ranking.
 * @type {(weights: number[]) => {lines: {tool: number, place: number, score: number, parts: number[]}[],
 *   missing: number, blocks: number, refusal?: string}}
 */
function reweigh(weights) {
  const nothing = Array(7).fill(0);
  const counting = [];
  let missing = 0;
  for (const block of contest.blocks) {
    let leftOut = false;
    const cells = [];
    for (const { runs } of block.cells) {
      const own = [];
      for (const run of runs) {
        const assessed = assess(run, weights);
        if (assessed && run[2] & SPANS_CLASSES) {
          return { lines: [], missing, blocks: 0, refusal: 'a run that would count does not name its class' };
        }
        if (!assessed) missing += 1;
        if (assessed || run[2] & COUNTS_ZERO) own.push(assessed ?? nothing);
      }
      leftOut ||= !own.length && runs.some((run) => run[2] & HARNESS_FAULT);
      cells.push(own);
    }
    if (!leftOut && cells.some((own) => own.length)) counting.push(cells);
  }
  if (!counting.length) return { lines: [], missing, blocks: 0, refusal: 'no block has a measured run of every tool' };

  const lines = contest.tools.map((_, tool) => {
    const [score, ...parts] = nothing.map((_, part) =>
      sum(counting.map((cells) => mean(cells[tool].map((run) => run[part])))));
    return { tool, place: 1, score, parts };
  });
  lines.sort((a, b) => b.score - a.score);
  lines.forEach((line, at) => {
    if (at) line.place = tied(line.score, lines[at - 1].score) ? lines[at - 1].place : at + 1;
  });
  lines.sort((a, b) => a.place - b.place || a.tool - b.tool);
  return { lines, missing, blocks: counting.length };
}
