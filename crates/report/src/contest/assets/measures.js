// The measure that takes the place of the score, and the tests of each pair of tools by it.

/** The decimals of the chosen measure. @type {() => number} */
const decimals = () => (chosen.measure ? 1 : 2);
/** Its name, with its unit. @type {() => string} */
const measureHeading = () => capital(contest.measures[chosen.measure].label) + (chosen.measure ? ', %' : '');

for (const field of document.querySelectorAll('select.measure')) {
  fill(field, contest.measures.map(({ name, label }) => make('option', { value: name }, label)));
  bind(field, 'measure', 'score');
}

if (byId('pair-tests')) {
  const hasBudgets = contest.blocks.some(({ budget }) => budget !== contest.blocks[0].budget);
  follow(['measure'], () => {
    const { label, tests } = contest.measures[chosen.measure];
    const row = ({ a, b, budget, lead, a12, p }) => make('tr', {},
      rowHead(`${contest.tools[a]} against ${contest.tools[b]}${budget !== null && hasBudgets ? `, ${budget} s` : ''}`),
      figure(fixed(lead, decimals())), a12 !== null && figure(fixed(a12)),
      make(p < 0.05 ? 'td.number.best' : 'td.number', {}, pValue(p)));
    const heads = ['Pair', `Lead in ${label}`, chosen.measure > 0 && 'A12', 'p'].filter(Boolean);
    fill(byId('pair-tests'), tests.length ? table('The test of every pair', heads, tests.map(row)) : note(`No pair can be tested by its ${label}.`));
  });

  follow(['measure'], () => {
    const cell = (own) => ({ blocks, mean_a12: a12, leads, wins }, other) => {
      if (!blocks) return make('td.faint', {}, own === other ? '–' : make('small', {}, 'not measured'));
      return make('td.shaded', { style: shading(2 * a12 - 1), 'data-csv': fixed(a12, 4) },
        fixed(a12), ' ', make('small', {}, `ahead in ${leads}`), wins > 0 && [' ', make('small', {}, `${wins} significant`)]);
    };
    const rows = contest.measures[chosen.measure].totals;
    fill(byId('pair-totals').tBodies[0], rows.map((row, own) => make('tr', {}, rowHead(contest.tools[own]), row.map(cell(own)))));
  });
}
