// The weights' controls, and the table of parts that follows them.

if (byId('weights')) {
  const fields = [...byId('weights').querySelectorAll('[type=number]')];
  const sliders = [...byId('weights').querySelectorAll('[type=range]')];

  /** @type {(parts: number[], low: number, high: number) => HTMLElement} */
  const stack = (parts, low, high) => {
    const ends = [0, 0];
    return make('div.track', {}, parts.map((part, at) => {
      const side = Number(part > 0);
      const from = Math.min(ends[side], (ends[side] += part));
      const [left, width] = [from - low, Math.abs(part)].map((length) => (100 * length) / (high - low));
      return part !== 0 && make(`i.part${at}`, { style: `left:${left}%;width:${width}%` });
    }));
  };

  const draw = () => {
    const weights = read();
    const { lines, missing, blocks, refusal } = reweigh(weights);
    const [low, high] = [Math.min, Math.max].map((side) =>
      extreme(lines.map(({ parts }) => sum(parts.map((part) => side(part, 0)))), side));
    fill(byId('parts').tBodies[0], lines.map(({ tool, place, score, parts }) => {
      const gain = contest.places[tool] - place;
      const moved = gain !== 0 && make('span.moved', { title: `${contest.places[tool]} on the leaderboard` },
        `${gain > 0 ? '▲' : '▼'}${Math.abs(gain)}`);
      return make('tr', {},
        make('td.place', { 'data-csv': place }, hasRivals && String(place), moved),
        rowHead(contest.tools[tool]),
        make('td.number.score', { title: score }, fixed(score)),
        make('td.stack', { 'aria-hidden': true }, stack(parts, low, high)),
        parts.map((part) => make(part ? 'td.number' : 'td.number.faint', {}, fixed(part))));
    }));

    const changed = weights.some((weight, at) => weight !== contest.weights[at]);
    const flags = fields.filter((field) => !field.parentElement.hidden).map((field) => `--weight-${field.name} ${field.valueAsNumber}`);
    const first = lines.filter((line) => line.place === 1).map((line) => contest.tools[line.tool]);
    const outcome = !hasRivals ? 'The table follows these weights' : first.length > 1 ? 'There is a tie for first' : `${first[0]} is first`;
    const lacking = missing > 0 && `, over ${counted(blocks, 'block')} and with ${counted(missing, 'run')} missing`;
    fill(byId('reweighed'), refusal ? `These weights give no ranking, as ${refusal}.`
      : changed ? [outcome, lacking, '. For intervals and tests under these weights, pass ', make('code', {}, flags.join(' ')), '.']
      : 'These are the weights of the leaderboard.');
  };

  const read = () => {
    const named = choices.weights?.split('_').map(Number) ?? [];
    return named.length === fields.length && named.every((weight) => weight >= 0 && weight <= 1e6) ? named : contest.weights;
  };

  const update = () => {
    read().forEach((weight, at) => {
      sliders[at].max = String(Math.max(10, Math.ceil(2 * extreme(contest.weights, Math.max))));
      sliders[at].value = String(weight);
      // What is being typed, such as `1.`, must stay as it is.
      if (fields[at].valueAsNumber !== weight) fields[at].value = String(weight);
    });
    draw();
  };

  const choose = () => {
    if (!fields.every((field) => field.validity.valid)) {
      return fill(byId('reweighed'), 'A weight is a number from 0 to 1000000. The table shows the last weights that were.');
    }
    const weights = fields.map((field) => field.valueAsNumber).join('_');
    change({ weights: weights === contest.weights.join('_') ? '' : weights }, true);
    draw();
  };

  sliders.forEach((slider, at) => slider.addEventListener('input', () => {
    fields[at].value = slider.value;
    choose();
  }));
  fields.forEach((field) => field.addEventListener('input', choose));
  byId('weights').addEventListener('submit', (event) => event.preventDefault());
  byId('restore').addEventListener('click', () => change({ weights: '' }).then(update));
  follow(['weights'], update);
}
