'use strict';
// What the other scripts share. Text reaches the page only as text nodes, never as markup.

/**
 * @typedef {[shares: (number|null)[], deductions: [number, number]|null, flags: number]} RunTerms
 * @typedef {[mean: number, sd: number|null]|null} Mean
 * @typedef {{means: Mean[], tests: Mean, runs: RunTerms[]}} CellData
 * @typedef {{benchmark: string, name: string|null, budget: number, counts: boolean,
 *   pack: [number, number], cells: CellData[]}} BlockData
 * @typedef {{a: number, b: number, budget: number|null, lead: number, a12: number|null, p: number}} PairTest
 * @typedef {{blocks: number, mean_a12: number|null, leads: number, wins: number}} PairTotals
 * @typedef {{name: string, label: string, tests: PairTest[], totals: PairTotals[][]}} MeasureData
 * @typedef {Node|string|number|null|false|Child[]} Child
 */

/** @type {(id: string) => any} */
const byId = (id) => document.getElementById(id);

/**
 * @type {{tools: string[], places: number[], weights: number[], clamped: boolean, sampled: boolean,
 *   measures: MeasureData[], blocks: BlockData[]}}
 */
const contest = JSON.parse(byId('data').textContent);
const hasRivals = contest.tools.length > 1;
const MUTANT = contest.sampled ? 'sampled mutant' : 'mutant';

/** @type {(element: HTMLElement, options?: FocusOptions) => void} */
function focusOn(element, options = {}) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus(options);
}

/**
 * Replaces an element's children. If one had the focus, that goes to the new one with the same
 * `data-key`, or else to the element itself.
 * @type {(parent: Element, ...children: Child[]) => void}
 */
function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== false) parent.append(child);
  }
  if (!focused || focused.isConnected) return;
  const twin = [...parent.querySelectorAll('[data-key]')].find((one) => one.dataset.key === focused.dataset.key);
  focusOn(twin?.checkVisibility() ? twin : parent, { preventScroll: true });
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

/** @type {(key: string, click: () => void, ...text: Child[]) => HTMLElement} */
const link = (key, click, ...text) => make('button.link', { type: 'button', 'data-key': key, click }, text);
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

/** @type {(p: number) => string} */
const pValue = (p) => (p < 0.001 ? p.toExponential(1) : fixed(p, 3));
/** @type {(text: string) => string} */
const capital = (text) => text[0].toUpperCase() + text.slice(1);
/** @type {(block: BlockData) => string} */
const blockName = ({ benchmark, name, budget }) => `${benchmark} ${name?.split('.').pop() ?? ''} at ${budget}\u00a0s`;

/** @type {Map<string, Promise<any>>} */
const unpacked = new Map();

/** What the page holds packed under this id, or null if it lacks that. @type {(id: string) => Promise<any>} */
async function unpack(id) {
  if (!byId(id)) return null;
  if (!unpacked.has(id)) {
    const bytes = Uint8Array.from(atob(byId(id).textContent), (byte) => byte.charCodeAt(0));
    const stream = new Response(bytes).body.pipeThrough(new DecompressionStream('deflate-raw'));
    unpacked.set(id, new Response(stream).json());
  }
  return unpacked.get(id);
}

/** The `runs`, `code` or `tests` of a block's class. @type {(kind: string, block: BlockData) => Promise<any>} */
const unpackOf = (kind, block) => unpack(`${kind}-${block.pack[0]}`);

/**
 * Makes a function that redraws a panel once its data is loaded, unless a later call overtook it.
 * @type {(panel: Element, load: () => Promise<any>, draw: (data: any) => void) => () => Promise<void>}
 */
function redrawing(panel, load, draw) {
  let latest = 0;
  return async () => {
    const call = ++latest;
    panel.setAttribute('aria-busy', 'true');
    const data = await load();
    if (call !== latest) return;
    draw(data);
    panel.removeAttribute('aria-busy');
  };
}
