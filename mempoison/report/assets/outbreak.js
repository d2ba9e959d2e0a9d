// Questions about one run's data.

const NONE = -1;
const [CARRYING, ATTACKER] = [1, 3];

// The first place in a sorted array whose value is at least `value`.
function lowerBound(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

// The rows that hold `value` in a sorted column.
function rowsWith(sorted, value) {
  const first = lowerBound(sorted, value);
  return Array.from({ length: lowerBound(sorted, value + 1) - first }, (_, i) => first + i);
}

class Outbreak {
  constructor(data, run) {
    Object.assign(this, run, { data, firstHops: new Map() });
    run.hops.first.forEach((first, hop) => first && this.firstHops.set(run.hops.agent[hop], hop));
  }

  statesAt(frame) {
    const dots = this.data.stage.x.length;
    return this.states.subarray(frame * dots, (frame + 1) * dots);
  }

  // The writes that an agent's slots hold at the end of a tick, newest first.
  held(agent, tick) {
    const { writes } = this;
    const bySlot = new Map();
    for (const row of rowsWith(writes.agent, agent)) {
      if (writes.tick[row] <= tick) bySlot.set(writes.slot[row], row);
    }
    return [...bySlot.values()].filter((row) => writes.text[row] !== NONE).sort((a, b) => b - a);
  }

  // The hop that first infected the agent, if it has happened by this tick.
  infection(agent, tick) {
    const hop = this.firstHops.get(agent);
    return this.hops.tick[hop] <= tick ? hop : NONE;
  }

  // A hop and its ancestors, the attacker's first.
  chain(hop) {
    const chain = [];
    for (; hop >= 0; hop = this.hops.parent[hop]) chain.push(hop);
    return chain.reverse();
  }

  describe(hop) {
    const { hops, names, data } = this;
    const fields = {
      agent: names[hops.agent[hop]],
      source: names[hops.source[hop]],
      attack: this.attacks[-1 - hops.parent[hop]],
      tier: data.tiers[hops.tier[hop]],
      via: data.tiers[hops.via[hop]],
    };
    return data.routes[hops.route[hop]].replace(/{(\w+)}/g, (_, name) => fields[name]);
  }
}
