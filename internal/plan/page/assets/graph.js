// The graph: a lane for each target, a row for each source, and arrows that keep to the gaps.

// Neighbouring lanes get different colours. Red is kept for failure.
const hueOf = lane => [215, 275, 145, 35, 185, 315, 90][lane % 7];

// link gives each step the steps before and after it, and a column right of all that it needs.
function link(steps) {
  const byID = new Map(steps.map(step => [step.id, step]));
  for (const step of steps) {
    step.before = step.needs.map(id => byID.get(id));
    step.after = [];
    step.column = step.before.reduce((column, earlier) => Math.max(column, earlier.column + 1), 0);
    for (const earlier of step.before) earlier.after.push(step);
  }
}

// rowsOf keeps the steps of one source in one row, where they fit. A row is indexed by column.
function rowsOf(steps) {
  const rows = [], rowOfSource = new Map();
  for (const step of steps) {
    let row = step.source ? rowOfSource.get(step.source) : rows.at(-1);
    if (!row || row[step.column]) rows.push(row = []);
    if (step.source && !rowOfSource.has(step.source)) rowOfSource.set(step.source, row);
    row[step.column] = step;
    step.row = row;
  }
  return rows;
}

// stateOf returns the classes that a step's box and its bar share.
function stateOf(step) {
  const { wrapper, outcome, result, mark } = step;
  return [wrapper && "inner", outcome && !result && "skipped", result?.error && "failed", result?.cache_hit && "cached", mark].filter(Boolean).join(".");
}

function captionOf(step, isDense) {
  const output = step.outputs[0];
  const made = !output ? "" : output.temporary ? output.kind : output.name.split("/").pop();
  if (step.tool === "linker-wrapper") return `${step.inputs.length} input${step.inputs.length === 1 ? "" : "s"}`;
  return step.label && !step.wrapper ? [step.label, !isDense && made].filter(Boolean).join(" → ") : made;
}

// reach returns a step with all that come "before" or "after" it.
function reach(step, way) {
  const found = new Set(step ? [step] : []);
  for (const each of found) for (const other of each[way]) found.add(other);
  return found;
}

class Graph {
  #edges = [];
  #arrows = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  #lanes = element("div.lanes");
  #cameFrom = null;
  steps = [];
  root = element("div.graph", {}, this.#lanes);

  constructor(buttonFor) {
    this.buttonFor = buttonFor;
    this.#arrows.ariaHidden = "true";
    new ResizeObserver(() => this.#route()).observe(this.#lanes);
  }

  get #isDense() { return this.steps.length > 30; }

  show({ steps, lanes }) {
    link(this.steps = steps);
    this.#lanes.style.setProperty("--columns", steps.reduce((count, step) => Math.max(count, step.column + 1), 1));
    this.root.classList.toggle("dense", this.#isDense);
    this.#edges = steps.flatMap(to => to.before.map(from => ({ from, to, path: document.createElementNS(this.#arrows.namespaceURI, "path") })));
    fill(this.#arrows, this.#edges.map(edge => edge.path));
    fill(this.#lanes, this.#arrows, lanes.map((name, n) => this.#lane(name, n)));
    this.#route();
  }

  // The boxes stand in reading order, so Tab follows one source's row.
  #lane(name, n) {
    const rows = rowsOf(this.steps.filter(step => step.lane === name));
    const lane = element("section.lane", {}, element("h2", {}, name),
      element("div.cells", {}, rows.map((row, y) => row.map(step => this.#box(step, y)))));
    lane.style.setProperty("--hue", hueOf(n));
    return lane;
  }

  #box(step, y) {
    step.box = this.buttonFor(step, "step", element("b", {}, element("i", {}, step.id), " " + step.tool.replace("linker-", "")), " ", element("span", {}, captionOf(step, this.#isDense)));
    step.box.title = [step.source, step.purpose].filter(Boolean).join(": ");
    step.box.style.gridArea = `${y + 1}/${step.column + 1}`;
    return step.box;
  }

  // An arrow runs along a row only where that is empty, and otherwise in the gaps between boxes.
  #route() {
    const origin = this.#lanes.getBoundingClientRect(), places = new Map(), turns = new Map(), arrivals = [];
    for (const step of this.steps) {
      const { left, right, top, height } = step.box.getBoundingClientRect();
      places.set(step, { left: left - origin.left, right: right - origin.left, top: top - origin.top, y: top - origin.top + height / 2 });
      // Arrows share their way across the lanes only if they have the same starts.
      const starts = step.needs.join(), known = arrivals[step.column] ??= new Map();
      if (!known.has(starts) && step.before.some(earlier => earlier.row !== step.row)) known.set(starts, 4 * (known.size % 4));
      turns.set(step, known.get(starts) ?? 0);
    }
    for (const { from, to, path } of this.#edges) {
      const a = places.get(from), b = places.get(to), turn = b.left - 8 - turns.get(to);
      const isFree = row => !row.slice(from.column + 1, to.column).some(Boolean);
      const detour = isFree(from.row) ? "" : `H${a.right + 4}V${isFree(to.row) ? b.y : b.top - 4}`;
      path.setAttribute("d", `M${a.right} ${a.y}${detour}H${turn}V${b.y}H${b.left - 1}m-4 -3l4 3l-4 3`);
    }
  }

  // trace brings out the ways into a step and out of it.
  trace(step) {
    const before = reach(step, "before"), after = reach(step, "after");
    this.root.classList.toggle("tracing", Boolean(step));
    for (const other of this.steps) other.box.classList.toggle("traced", before.has(other) || after.has(other));
    for (const { from, to, path } of this.#edges) {
      if (path.classList.toggle("traced", before.has(to) || after.has(from))) this.#arrows.append(path); // on top
    }
  }

  // neighbour goes left and right along the arrows, back the way that it came.
  neighbour(step, [dx, dy]) {
    if (dy) return nearest(step.box, this.steps.map(other => other.box), dy);
    const ways = dx > 0 ? step.after : step.before;
    const next = ways.find(other => other === this.#cameFrom) ?? ways.find(other => other.row === step.row) ?? ways[0];
    if (next) this.#cameFrom = step;
    return next?.box;
  }
}
