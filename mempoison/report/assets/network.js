// The agents, the tick's transmissions, and the chain that is being traced.

const MAX_RELAYS = 1200; // faint lines in one picture; more would hide the agents

class NetworkView extends Surface {
  arrange(width, height) {
    const { x, y, scale, radius, links, agents } = this.data.stage;
    const [spanX, spanY] = [x, y].map((values) => Math.max(...values) / scale + 2 * radius);
    const size = Math.min(width / spanX, height / spanY) / 2;
    // A network may be stretched a little to fill its card; blocks stay square.
    const wide = this.data.aggregated ? size : Math.min(width / spanX / 2, size * 1.45);
    this.x = Float32Array.from(x, (value) => width / 2 + (value / scale) * wide);
    this.y = Float32Array.from(y, (value) => height / 2 + (value / scale) * size);
    Object.assign(this, { agents, radius: radius * size });
    this.ink(this.data.linkColour, 0.7, Math.min(0.3, 12 / Math.sqrt(links.length)));
    for (let i = 0; i < links.length; i += 2) this.line(links[i], links[i + 1]);
  }

  draw() {
    const { outbreak, viewer, data } = this;
    const { hops } = outbreak;
    const [, carrying, acting, ink] = data.colours;
    const now = data.aggregated ? [] : rowsWith(hops.tick, viewer.tick);
    const relays = now.filter((hop) => this.travelled(hop));
    const step = Math.ceil(relays.length / MAX_RELAYS);
    const weight = Math.min(Math.max(this.radius / 5, 0.7), 1.8);
    this.ink(carrying, Math.min(weight, 1), relays.length > 500 ? 0.3 : 0.6);
    for (let i = 0; i < relays.length; i += step)
      this.line(hops.source[relays[i]], hops.agent[relays[i]]);

    this.pen.globalAlpha = 1;
    outbreak.statesAt(viewer.frame).forEach((state, dot) => this.dot(dot, state));
    const tracing = viewer.agent !== NONE;
    this.ink(acting, weight, tracing ? 0.25 : Math.min(0.85, weight * 0.7));
    for (const hop of now) if (hops.infects[hop]) this.mark(hop);

    this.ink(ink, 2.25);
    if (tracing && data.aggregated) this.outlineBlock();
    else if (tracing) {
      for (const hop of outbreak.chain(viewer.traced(outbreak))) this.mark(hop);
      this.ring(viewer.agent, this.radius + 4);
    }
  }

  travelled(hop) {
    const { source, agent } = this.outbreak.hops;
    return source[hop] !== NONE && agent[hop] !== NONE && source[hop] !== agent[hop];
  }

  // An arrow from the sender, or a ring round an agent that had none.
  mark(hop) {
    const [from, to] = [this.outbreak.hops.source[hop], this.outbreak.hops.agent[hop]];
    if (!this.travelled(hop)) return to !== NONE && this.ring(to, this.radius + 2);
    const { pen, radius } = this;
    const [dx, dy] = [this.x[to] - this.x[from], this.y[to] - this.y[from]];
    const [tip, head] = [Math.hypot(dx, dy) - radius, 1.5 + 3 * pen.lineWidth];
    pen.save();
    pen.translate(this.x[from], this.y[from]);
    pen.rotate(Math.atan2(dy, dx));
    pen.fillRect(radius, -pen.lineWidth / 2, Math.max(tip - head - radius + 1, 0), pen.lineWidth);
    pen.beginPath();
    for (const [x, y] of [
      [tip, 0],
      [tip - head, head / 2],
      [tip - head, -head / 2],
    ])
      pen.lineTo(x, y);
    pen.fill();
    pen.restore();
  }

  outlineBlock() {
    const { x, y, agents, viewer } = this;
    const [first, last, pad] = [
      agents.indexOf(viewer.agent),
      agents.lastIndexOf(viewer.agent),
      2 * this.radius,
    ];
    this.pen.strokeRect(
      x[first] - pad,
      y[first] - pad,
      x[last] - x[first] + 2 * pad,
      y[last] - y[first] + 2 * pad,
    );
  }
}
