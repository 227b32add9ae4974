// What the reader has chosen. It lives in the address, so that a reload, a link, Back and Forward
// all give the same view. Tools and classes go by name, so a link outlasts a new report.

/** Milliseconds for which typing or scrolling must pause before the address is written again. */
const PAUSE = 120;

/** The choices that are not the usual ones. `at` is the id of the part that they were made in. */
let choices = readAddress();
/** @type {{keys: string[], draw: () => any}[]} */
const followers = [];
/** The choices of the last change, if the next one of the same should take its place in the history. */
let merging = '';
let writing = 0;

const blockKeys = contest.blocks.map(({ benchmark, name, budget }) => `${benchmark}_${name ?? ''}_${budget}`);

/** The choices as indexes. One that this report lacks gives the usual. */
const chosen = {
  get block() { return Math.max(blockKeys.indexOf(choices.block), 0); },
  get tool() { return toolAt(choices.tool, 0); },
  get measure() { return Math.max(contest.measures.findIndex(({ name }) => name === choices.measure), 0); },
};

/** @type {(name: string|undefined, usual: number) => number} */
const toolAt = (name, usual) => (contest.tools.includes(name) ? contest.tools.indexOf(name) : usual);

/** @type {() => Record<string, string>} */
function readAddress() {
  const text = location.hash.slice(1);
  return text && !text.includes('=') ? { at: text } : Object.fromEntries(new URLSearchParams(text));
}

/** Has `draw` called at the start, and whenever one of these choices changes. @type {(keys: string[], draw: () => any) => void} */
const follow = (keys, draw) => followers.push({ keys, draw });

/** @type {(next: Record<string, string>) => Promise<any>} */
function show(next) {
  const before = choices;
  choices = next;
  const affected = followers.filter(({ keys }) => keys.some((key) => before[key] !== next[key]));
  return Promise.all(affected.map(({ draw }) => draw()));
}

/** Brings the current entry of the history up to date. */
function writeAddress() {
  clearTimeout(writing);
  document.body.removeAttribute('aria-busy');
  const text = String(new URLSearchParams(choices));
  history.replaceState({ top: scrollY }, '', text ? `#${text}` : location.href.split('#')[0]);
}

/** Browsers refuse an address that changes with every move of a slider. */
function writeAddressSoon() {
  clearTimeout(writing);
  writing = setTimeout(writeAddress, PAUSE);
}

/**
 * Makes some choices; an empty value is the usual one. With `merges`, a run of changes to the same
 * choices, as in typing, is one step of the history.
 * @type {(changes: Record<string, string|number>, merges?: boolean) => Promise<any>}
 */
function change(changes, merges = false) {
  const at = document.activeElement.closest('.panel[id], section')?.id ?? choices.at ?? '';
  const entries = Object.entries({ ...choices, at, ...changes }).filter(([, value]) => value !== '');
  const next = Object.fromEntries(entries.map(([key, value]) => [key, String(value)]));
  const address = `#${new URLSearchParams(next)}`;
  const keys = merges ? Object.keys(changes).join() : '';
  if (keys && keys === merging) {
    document.body.setAttribute('aria-busy', 'true');
    writeAddressSoon();
  } else if (address !== `#${new URLSearchParams(choices)}`) {
    writeAddress();
    history.pushState({ top: scrollY }, '', address);
  }
  merging = keys;
  return show(next);
}

/** Makes some choices, and goes to the part with this id. @type {(id: string, changes?: Record<string, string|number>) => Promise<void>} */
async function goTo(id, changes = {}) {
  focusOn(byId(id), { preventScroll: true });
  await change({ ...changes, at: id });
  byId(id).scrollIntoView();
}

/** Ties a field to a choice. @type {(field: HTMLInputElement|HTMLSelectElement, key: string, usual?: string) => void} */
function bind(field, key, usual = '') {
  const isList = field instanceof HTMLSelectElement;
  field.addEventListener('input', () => change({ [key]: field.value === usual ? '' : field.value }, !isList));
  follow([key], () => {
    const isOffered = !isList || [...field.options].some(({ value }) => value === choices[key]);
    const value = (isOffered ? choices[key] : null) ?? usual;
    if (field.value !== value) field.value = value;
  });
}

/** @type {(field: HTMLSelectElement) => void} */
const offerTools = (field) => field.append(...contest.tools.map((name) => make('option', { value: name }, name)));

/** Scrolls to where the reader was, once all is drawn. A link only says in which part. @type {(drawn: Promise<any>) => Promise<void>} */
async function arrive(drawn) {
  const top = history.state?.top;
  await drawn;
  if (top !== undefined) scrollTo(0, top);
  else if (choices.at) byId(choices.at)?.scrollIntoView();
}

/** Draws the page. The other scripts have said what they follow. */
function start() {
  history.scrollRestoration = 'manual';
  arrive(Promise.all(followers.map(({ draw }) => draw())));
  addEventListener('popstate', () => {
    clearTimeout(writing);
    document.body.removeAttribute('aria-busy');
    merging = '';
    arrive(show(readAddress()));
  });
  addEventListener('scroll', writeAddressSoon, { passive: true });
  document.addEventListener('click', (event) => {
    const id = event.target.closest('a[href^="#"]')?.hash.slice(1);
    if (!id || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(id);
  });
}
