// Tables, and their data as CSV files.

/** @typedef {(string|number|null)[][]} CsvRows */

/** A cell that a spreadsheet reads as a number if it is one, and never runs as a formula. @type {(value: string|number|null) => string} */
function csvCell(value) {
  let text = String(value ?? 'NA');
  const isNumber = /^[-−]?[\d,]+(\.\d+)?(e[-+]?\d+)?$/.test(text);
  if (isNumber) text = text.replace('−', '-').replaceAll(',', '');
  else if (/^['\s]*[-=+@]/.test(text)) text = `'${text}`;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @type {(name: string, text: string) => void} */
function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: 'text/csv;charset=utf-8' }));
  make('a', { href, download: `${name.toLowerCase().replace(/[^a-z0-9]+/g, '-')}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** What a table shows, without its drawings. `data-csv` takes the place of a cell's text. @type {(table: HTMLTableElement) => CsvRows} */
function shownRows(table) {
  const text = (cell) => cell.dataset.csv ?? cell.textContent.replace(/\s+/g, ' ').trim();
  const values = (cell) => Array(cell.colSpan).fill(['–', 'not measured'].includes(text(cell)) ? null : text(cell));
  const rows = [...table.rows].filter((row) => !row.matches('.about'));
  return rows.map((row) => [...row.cells].filter((cell) => !cell.matches('.plot, .stack')).flatMap(values));
}

/** @type {(label: string, rows: () => CsvRows|Promise<CsvRows>) => HTMLElement} */
function csvButton(label, rows) {
  const save = async () => saveFile(label, (await rows()).map((row) => `${row.map(csvCell).join(',')}\n`).join(''));
  const button = link(`csv ${label}`, save, 'CSV');
  button.setAttribute('aria-label', `${label} as CSV`);
  return make('p.save', {}, button);
}

/** A table that scrolls sideways if it must. @type {(label: string, heads: Child[], rows: Child[]) => HTMLElement} */
function bareTable(label, heads, rows) {
  const cells = heads.map((head, at) =>
    head instanceof Node ? head : make(at ? 'th.number' : 'th', { scope: 'col' }, head));
  const whole = make('table', {}, make('thead', {}, make('tr', {}, cells)), make('tbody', {}, rows));
  return make('div.scroll', { tabindex: 0, role: 'group', 'aria-label': label, 'data-key': label }, whole);
}

/** The same, with its button. @type {(label: string, heads: Child[], rows: Child[]) => HTMLElement[]} */
function table(label, heads, rows) {
  const frame = bareTable(label, heads, rows);
  return [frame, csvButton(label, () => shownRows(frame.firstChild))];
}

for (const frame of document.querySelectorAll('.scroll[aria-label]')) {
  frame.after(csvButton(frame.getAttribute('aria-label'), () => shownRows(frame.querySelector('table'))));
}
byId('save-runs').addEventListener('click', async () => saveFile('runs', await unpack('transcript')));
