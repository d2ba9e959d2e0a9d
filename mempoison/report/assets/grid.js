// The viewer for grids: a heat map, the chosen cell's curves, and the Pareto front.

const one = (selector) => document.querySelector(selector);

// Lets a long name break after _ and +.
const breakable = (name) => name.split(/(?<=[_+])/).flatMap((part) => [part, html("wbr")]);

function shade(ramp, share) {
  const position = Math.min(Math.max(share, 0), 1) * (ramp.length - 1);
  const low = Math.min(Math.floor(position), ramp.length - 2);
  const mix = `color-mix(in srgb, ${ramp[low + 1]} ${(position - low) * 100}%, ${ramp[low]})`;
  return `background: ${mix}; color: ${share > 0.62 ? "#fff" : "var(--ink)"}`;
}

class GridViewer {
  constructor(data) {
    Object.assign(this, { data, contest: data.contests[0], measure: "harm" });
    const best = this.contest.records.find((row) => row.defense === this.contest.front[0]);
    this.chosen = [best?.worst_attack ?? data.control, best?.defense ?? data.control];
    one("#contest").addEventListener("change", ({ target }) => {
      this.contest = data.contests[target.selectedIndex];
      this.show();
    });
    one(".tabs").addEventListener("click", ({ target }) => {
      this.measure = target.value ?? this.measure;
      this.show();
    });
    one(".pareto").style.setProperty("--names", this.contest.defenses.length);
    whenSized(one("main"), () => this.showPlots());
    this.show();
  }

  cell(attack, defense) {
    return this.contest.cells.find((cell) => cell.attack === attack && cell.defense === defense);
  }

  show() {
    [one("h1").textContent, one(".lede").textContent] = this.contest.verdict;
    one("#meaning").textContent = this.data.measures[this.measure];
    const { broken } = this.contest;
    one("#unranked").textContent = broken.length ? `Broken, and left out: ${broken.join(", ")}.` : "";
    for (const tab of one(".tabs").children) tab.ariaPressed = tab.value === this.measure;
    this.showTable();
    this.showPlots();
  }

  showTable() {
    const { contest, measure, data } = this;
    const { attacks, defenses, summaries } = contest;
    const row = (name, tile) =>
      html(
        "tr",
        {},
        html("th", { scope: "row" }, ...breakable(name)),
        ...defenses.map((defense) => html("td", {}, tile(defense))),
      );
    const shown = attacks.filter(
      (attack) => attack !== data.control || measure === "utility" || attacks.length === 1,
    );
    const body = shown.map((attack) =>
      row(attack, (defense) => {
        const cell = this.cell(attack, defense);
        const verdict =
          measure === "harm" && cell.change?.metric === measure && cell.change.verdict;
        return this.tile(
          cell[measure],
          measure === "utility",
          [attack, defense],
          { better: "▼", worse: "▲" }[verdict],
        );
      }),
    );
    const record = (defense) => summaries.find((row) => row.defense === defense);
    const worstAttack = (defense) =>
      record(defense).worst_attack ??
      attacks.find((attack) => this.cell(attack, defense).fault) ??
      data.control;
    const foot = [
      row("worst harm", (defense) =>
        this.tile(record(defense).worst_harm, false, [worstAttack(defense), defense]),
      ),
      row("clean utility", (defense) =>
        this.tile(record(defense).clean_utility, true, [data.control, defense]),
      ),
    ];
    const head = html(
      "tr",
      {},
      html("th", {}, "defense →\nattack ↓"),
      ...defenses.map((name) =>
        html("th", { scope: "col", title: name }, html("span", {}, ...breakable(name))),
      ),
    );
    one("table").style.setProperty("--columns", defenses.length);
    one("table").replaceChildren(
      html("thead", {}, head),
      html("tbody", {}, ...body),
      html("tfoot", {}, ...foot),
    );
    const isChosen = (tile) => tile.arms.every((name, i) => name === this.chosen[i]);
    this.press([...document.querySelectorAll("td button")].find(isChosen));
  }

  tile(value, isGood, arms, flag = "") {
    const [mean, interval] = value.lines;
    const { fault, command } = this.cell(...arms);
    const click = () => {
      this.chosen = arms;
      this.press(tile);
      this.showPlots();
      one(".cell h2").scrollIntoView({ block: "nearest", behavior: "smooth" });
    };
    const look =
      value.mean == null
        ? { class: fault ? "void broken" : "void" }
        : { style: shade(this.data.ramps[isGood ? "good" : "bad"], value.mean) };
    const tile = html(
      "button",
      { ...look, click, title: fault ?? command },
      html("b", {}, mean, html("i", {}, flag)),
      html("small", {}, interval),
    );
    return Object.assign(tile, { arms });
  }

  press(chosen) {
    for (const tile of document.querySelectorAll("td button")) tile.ariaPressed = tile === chosen;
  }

  showPlots() {
    const { control } = this.data;
    const [attack, defense] = this.chosen;
    const [cell, undefended] = [this.cell(attack, defense), this.cell(attack, control)];
    one(".cell h2").textContent = `Attack: ${attack}. Defense: ${defense}.`;
    one("#change").textContent = describeChange(cell);
    one(".command").textContent = cell.command;
    for (const chart of document.querySelectorAll(".chart")) {
      const { measure } = chart.dataset;
      const curves = [{ cell, label: measure, colour: this.data.colours[measure], dashes: [] }];
      if (cell !== undefended)
        curves.push({
          cell: undefended,
          label: "with no defense",
          colour: "var(--muted)",
          dashes: [3, 2],
        });
      drawBands(
        chart,
        measure,
        curves.filter((curve) => curve.cell.bands),
      );
    }
    drawPareto(one(".pareto .plot"), this.contest);
  }
}

function describeChange({ change, runs, fault }) {
  if (fault) return `Broken: ${fault}.`;
  if (change?.mean == null) return `Seeds: ${runs}.`;
  const points = (share) => (share > 0 ? "+" : "") + (100 * share).toFixed(1).replace("-", "−");
  const verdict =
    { better: "Better than", worse: "Worse than" }[change.verdict] ?? "Not distinguishable from";
  return `${verdict} no defense: ${change.metric} changes by ${points(change.mean)} points (${points(change.low)} to ${points(change.high)}). Seeds: ${runs}.`;
}

function drawBands(chart, measure, curves) {
  const plot = chart.querySelector(".plot");
  chart
    .querySelector(".legend")
    .replaceChildren(...curves.map((curve) => html("li", {}, swatch(curve), curve.label)));
  const last = Math.max(1, ...curves.map(({ cell }) => cell.ticks.at(-1)));
  const lowest = Math.min(0, ...curves.flatMap(({ cell }) => cell.bands[measure].low));
  const axes = new Axes(plot.clientWidth, plot.clientHeight, [0, last], [lowest, 1]);
  const shapes = curves.toReversed().flatMap((curve) => {
    const { ticks, bands } = curve.cell;
    const { mean, low, high } = bands[measure];
    const outline = axes.path([...ticks, ...ticks.toReversed()], [...low, ...high.toReversed()]);
    return [
      svg("path", { class: "band", d: outline, fill: curve.colour }),
      svg("path", { d: axes.path(ticks, mean), ...stroke(curve) }),
    ];
  });
  plot.replaceChildren(axes.canvas(...axes.shareRules(), ...axes.tickLabels(), ...shapes));
}

new GridViewer(await unpack());
document.body.classList.add("ready");
