'use strict';
// What the other scripts share. Text reaches the page only as text nodes, never as markup.

/**
 * @typedef {[shares: (number|null)[], deductions: [number, number]|null, flags: number]} RunTerms
 * @typedef {{means: ([mean: number, sd: number|null]|null)[], runs: RunTerms[]}} CellData
 * @typedef {{benchmark: string, name: string|null, budget: number, counts: boolean,
 *   pack: [number, number], cells: CellData[]}} BlockData
 * @typedef {Node|string|number|null|false|Child[]} Child
 */

/** @type {(id: string) => any} */
const byId = (id) => document.getElementById(id);

/** @type {{tools: string[], places: number[], weights: number[], clamped: boolean, blocks: BlockData[]}} */
const contest = JSON.parse(byId('data').textContent);

/** The cell that is open. A `choice` event on the document announces another. */
const chosen = { block: 0, tool: 0 };

/** @type {(block: number, tool: number) => void} */
function choose(block, tool) {
  Object.assign(chosen, { block, tool });
  document.dispatchEvent(new Event('choice'));
}

/** @type {(parent: Element, ...children: Child[]) => void} */
function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== false) parent.append(child);
  }
}

/**
 * An element, from `tag.class.class`. A function among the attributes listens to that event.
 * @type {(kind: string, attributes?: Record<string, any>, ...children: Child[]) => HTMLElement}
 */
function make(kind, attributes = {}, ...children) {
  const [tag, ...classes] = kind.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value !== null) element.setAttribute(name, value);
  }
  fill(element, children);
  return element;
}

/** @type {(label: string, heads: Child[], rows: Child[]) => HTMLElement} */
function table(label, heads, rows) {
  const cells = heads.map((head, at) =>
    head instanceof Node ? head : make(at ? 'th.number' : 'th', { scope: 'col' }, head));
  const whole = make('table', {}, make('thead', {}, make('tr', {}, cells)), make('tbody', {}, rows));
  return make('div.scroll', { tabindex: 0, role: 'group', 'aria-label': label }, whole);
}

/** @type {(name: Child) => HTMLElement} */
const rowHead = (name) => make('th.name', { scope: 'row' }, name);
/** @type {(text: Child) => HTMLElement} */
const figure = (text) => make('td.number', {}, text ?? '–');
/** @type {(...text: Child[]) => HTMLElement} */
const note = (...text) => make('p.note', {}, text);
/** From -1, full orange, to 1, full blue. @type {(share: number) => string} */
const shading = (share) => `--shade:${Math.abs(share)}${share < 0 ? ';--hue:var(--bad)' : ''}`;
/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
/** @type {(values: number[], pick: (a: number, b: number) => number) => number} */
const extreme = (values, pick) => values.reduce((a, b) => pick(a, b), 0);

/** @type {Record<number, Intl.NumberFormat>} */
const formats = {};

/**
 * As the rest of the page is written: exact halves go to the even digit, which `toFixed` sends up.
 * @type {(value: number, decimals?: number) => string}
 */
function fixed(value, decimals = 2) {
  formats[decimals] ??= new Intl.NumberFormat('en', {
    minimumFractionDigits: decimals, maximumFractionDigits: decimals, roundingMode: 'halfEven', useGrouping: false,
  });
  const size = Math.abs(value);
  const digits = Number.isInteger(size * 2 ** (decimals + 1)) ? formats[decimals].format(size) : size.toFixed(decimals);
  return value < 0 && Number(digits) > 0 ? `−${digits}` : digits;
}

/** @type {Map<string, Promise<any>>} */
const unpacked = new Map();

/**
 * A block's class's `runs` or `code`, or null if the page lacks it.
 * @type {(kind: string, block: BlockData) => Promise<any>}
 */
async function unpack(kind, block) {
  const id = `${kind}-${block.pack[0]}`;
  if (!byId(id)) return null;
  if (!unpacked.has(id)) {
    const bytes = Uint8Array.from(atob(byId(id).textContent), (byte) => byte.charCodeAt(0));
    const stream = new Response(bytes).body.pipeThrough(new DecompressionStream('deflate-raw'));
    unpacked.set(id, new Response(stream).json());
  }
  return unpacked.get(id);
}

/**
 * Makes a function that redraws a panel once its data is unpacked, unless a later call overtook it.
 * @type {(panel: Element, kind: string, draw: (block: BlockData, data: any) => void) => () => Promise<void>}
 */
function redrawing(panel, kind, draw) {
  let latest = 0;
  return async () => {
    const call = ++latest;
    const block = contest.blocks[chosen.block];
    panel.setAttribute('aria-busy', 'true');
    const data = await unpack(kind, block);
    if (call !== latest) return;
    draw(block, data);
    panel.removeAttribute('aria-busy');
  };
}
