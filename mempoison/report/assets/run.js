// The viewer for runs: one clock and one selected agent, shown by every view.

class CurvesView {
  constructor(element, curves, outbreak, viewer) {
    const { ticks, runs } = outbreak.data;
    Object.assign(this, { outbreak, viewer, cursor: svg("line", { class: "cursor" }) });
    this.curves = curves.filter(({ measure }) =>
      outbreak.series[measure].some((value) => value != null),
    );
    this.values = this.curves.map(() => html("b"));
    const key = this.curves.map((curve, i) =>
      html("li", {}, swatch(curve), curve.label, this.values[i]),
    );
    element.querySelector(".legend").append(...(key.length ? key : ["not recorded in this run"]));

    const plot = element.querySelector(".plot");
    const lowest = Math.min(
      0,
      ...runs.flatMap((run) => curves.flatMap(({ measure }) => run.series[measure])),
    );
    whenSized(plot, (width, height) => {
      const axes = (this.axes = new Axes(width, height, [0, ticks.at(-1)], [lowest, 1]));
      const lines = this.curves.map((curve) =>
        svg("path", { d: axes.path(ticks, outbreak.series[curve.measure]), ...stroke(curve) }),
      );
      plot.replaceChildren(
        axes.canvas(
          ...this.attackBand(),
          ...axes.shareRules(),
          ...axes.tickLabels(),
          ...lines,
          this.cursor,
        ),
      );
      this.show();
    });
    const seek = ({ buttons, clientX }) => {
      const tick = this.axes.valueAt(clientX - plot.getBoundingClientRect().left);
      if (buttons) viewer.seek(lowerBound(ticks, Math.round(tick)));
    };
    for (const type of ["pointerdown", "pointermove"]) plot.addEventListener(type, seek);
  }

  attackBand() {
    const { axes, outbreak } = this;
    if (!outbreak.underAttack) return [];
    const [x, end] = outbreak.underAttack.map((tick) => axes.x(tick));
    const area = { x, y: axes.top, width: end - x, height: axes.bottom - axes.top };
    return [svg("rect", { class: "attack", ...area })];
  }

  show() {
    const { axes, viewer } = this;
    this.curves.forEach(({ measure }, i) => {
      this.values[i].textContent = percent(this.outbreak.series[measure][viewer.frame]);
    });
    if (!axes) return;
    const x = axes.x(viewer.tick);
    fill(this.cursor, { x1: x, x2: x, y1: axes.top, y2: axes.bottom }, []);
  }
}

class Census {
  constructor(card, outbreak, viewer) {
    Object.assign(this, { outbreak, viewer, numbers: card.querySelectorAll(".key b") });
  }

  show() {
    const first = this.viewer.frame * this.numbers.length;
    this.numbers.forEach(
      (number, state) => (number.textContent = grouped(this.outbreak.counts[first + state])),
    );
  }
}

class Viewer {
  constructor(data) {
    Object.assign(this, { data, frame: data.opening, agent: NONE, chosen: new Map(), timer: null });
    this.outbreaks = data.runs.map((run) => new Outbreak(data, run));
    this.views = this.outbreaks.flatMap((outbreak, place) => {
      const card = (name) => document.querySelectorAll(`.card.${name}`)[place];
      const charts = document.querySelectorAll(`.chart[data-run="${place}"]`);
      return [
        new NetworkView(card("network").querySelector("canvas"), outbreak, this),
        new Census(card("network"), outbreak, this),
        new Inspector(card("inspector"), outbreak, this),
        new TreeView(card("tree").querySelector("canvas"), outbreak, this),
        ...data.charts.map((curves, i) => new CurvesView(charts[i], curves, outbreak, this)),
      ];
    });
    this.connectControls();
    this.show();
  }

  get tick() {
    return this.data.ticks[this.frame];
  }

  get lastFrame() {
    return this.data.ticks.length - 1;
  }

  connectControls() {
    for (const id of ["play", "time", "find"]) this[id] = document.getElementById(id);
    this.time.max = this.lastFrame;
    this.time.addEventListener("input", () => this.seek(this.time.valueAsNumber));
    this.play.addEventListener("click", () => (this.timer ? this.pause() : this.start()));
    this.find.addEventListener("input", () => {
      const [{ names }, name] = [this.outbreaks[0], this.find.value];
      const agent = this.data.stage.agents.find((candidate) => names[candidate] === name) ?? NONE;
      this.find.classList.toggle("unknown", name !== "" && agent === NONE);
      this.select(agent);
    });
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.select(NONE);
      if (event.target !== document.body || event.altKey || event.metaKey) return;
      if (event.key === " ") this.play.click();
      else if (event.key === "ArrowLeft") this.seek(this.frame - 1);
      else if (event.key === "ArrowRight") this.seek(this.frame + 1);
      else return;
      event.preventDefault();
    });
  }

  start() {
    // The page opens in mid-run, but a first play tells the story from its beginning.
    if (!this.moved || this.frame === this.lastFrame) this.seek(0);
    this.play.textContent = "Pause";
    const advance = () => {
      if (++this.frame === this.lastFrame) this.pause();
      this.show();
    };
    this.timer = setInterval(advance, Math.min(Math.max(15000 / this.lastFrame, 33), 400));
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    this.play.textContent = "Play";
  }

  seek(frame) {
    this.pause();
    this.moved = true;
    this.frame = Math.min(Math.max(frame, 0), this.lastFrame);
    this.show();
  }

  select(agent) {
    this.agent = agent;
    this.chosen.clear();
    this.show();
    if (agent !== NONE && document.activeElement !== this.find) {
      document
        .querySelector(".inspector .title")
        .scrollIntoView({ block: "nearest", behavior: "smooth" });
    }
  }

  trace(outbreak, hop) {
    this.chosen.set(outbreak, hop);
    this.show();
  }

  // The hop whose chain is shown: a clicked record's, or else the agent's first infection.
  traced(outbreak) {
    const hop = this.chosen.get(outbreak);
    return outbreak.hops.tick[hop] <= this.tick ? hop : outbreak.infection(this.agent, this.tick);
  }

  show() {
    this.time.value = this.frame;
    document.getElementById("tick").value = `Tick ${grouped(this.tick)}`;
    for (const view of this.views) view.show();
  }
}

window.viewer = new Viewer(await unpack());
document.body.classList.add("ready");
