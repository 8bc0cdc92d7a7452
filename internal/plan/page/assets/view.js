// A view: one drawing with its messages, its search, its graph and its panel.

// finder returns the tests for the steps and the flags that a search means. A lane, a tool or a
// source of that name comes first, since flags mention them everywhere.
function finder(wanted, { steps, flags }) {
  const namesOf = step => [step.id, step.lane, step.tool, ...step.tool.split("-"), step.source, step.source.split("/").pop()];
  const isArgument = text => text.split(/, for | (?=-)/).some(word => word.startsWith(wanted));
  const hasFlag = flag => flag.text.includes(wanted) || isArgument(flag.argument ?? "") || (flag.given ?? []).some(d => isArgument(d.argument));
  const tests = [
    step => namesOf(step).includes(wanted),
    step => namesOf(step).some(name => name.startsWith(wanted)),
    step => step.flags.some(n => flags[n].text.includes(wanted)) || [...step.only_with, ...step.reached_by].some(isArgument),
  ];
  return { hasStep: tests.find(test => steps.some(test)) ?? (() => false), hasFlag };
}

function messagesOf({ diagnostics, surprises, notes }) {
  const kindOf = line => /^(fatal )?error/.test(line) ? "error" : "warning";
  const list = notes.map(text => element("p.note", {}, text));
  return [
    diagnostics.map(line => element("p.note." + kindOf(line), {}, line)),
    surprises.map(text => element("p.note.surprise", {}, text)),
    list.length > 2 ? element("details", {}, element("summary", {}, `${list.length} notes`), list) : list,
  ];
}

class View {
  #drawing = { steps: [], flags: [] };
  #buttons = new Map();
  // #openID outlasts a drawing that lacks the step, such as one of a half-typed command.
  #openID = "";
  #opener = null;
  #search = element("input.search.control", { type: "search", placeholder: "Find a flag, lane or step  ( / )", ariaLabel: "Find a flag, a lane or a step", spellcheck: false });
  #found = element("span.found", { role: "status" });
  #summary = element("span.summary.hint");
  #messages = element("div.messages");
  #built = element("div");
  #graph = new Graph((...parts) => this.#buttonFor(...parts));
  #panel = new Panel(() => this.#close());

  constructor(root, changed) {
    this.root = root;
    this.changed = changed;
    this.#search.oninput = () => {
      this.#markFound();
      changed();
    };
    root.classList.add("view");
    fill(root, element("div.tools", {}, this.#search, this.#found, this.#summary), this.#messages, this.#graph.root,
      element("p.hint", {}, "Dashed steps happen inside the linker wrapper, where ", code("-###"), " does not show them. Arrow keys move, Enter opens a step, Escape closes it."),
      this.#built, this.#panel.root);
  }

  get state() { return { step: this.#openID, find: this.#search.value }; }

  restore({ step = "", find = "" }) {
    this.#search.value = find;
    this.#openID = step;
    this.#showOpen();
  }

  show(drawing) {
    const buttonFor = this.#graph.buttonFor;
    this.#drawing = drawing;
    this.#buttons.clear();
    fill(this.#summary, drawing.summary);
    fill(this.#messages, messagesOf(drawing));
    fill(this.#built, drawing.seconds && timelineOf(drawing, buttonFor), drawing.kernel && kernelOf(drawing, buttonFor));
    this.#graph.show(drawing);
    this.#showOpen();
  }

  get #open() { return this.#drawing.steps.find(step => step.id === this.#openID); }

  #buttonFor(step, kind, ...children) {
    const button = element(`button.${kind}.${stateOf(step)}`, {}, children);
    button.onclick = () => this.#openFrom(button);
    button.onmouseenter = button.onfocus = () => this.#graph.trace(step);
    button.onmouseleave = button.onblur = () => this.#graph.trace(this.#open);
    this.#buttons.set(button, step);
    return button;
  }

  // showOpen returns where the focus should go.
  #showOpen() {
    const open = this.#open;
    if (open) this.#panel.show(open, this.#drawing);
    else this.#panel.root.hidden = true;
    for (const [button, step] of this.#buttons) button.ariaCurrent = step === open ? "true" : null;
    this.#graph.trace(open);
    return this.#markFound();
  }

  #openFrom(button) {
    this.#opener = button;
    this.#openID = this.#buttons.get(button).id;
    this.#showOpen().focus({ preventScroll: true });
    button.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.#panel.command.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    this.changed();
  }

  #close() {
    const back = this.#opener?.isConnected ? this.#opener : this.#open?.box;
    this.#openID = "";
    this.#showOpen();
    back?.focus();
    this.changed();
  }

  #markFound() {
    const wanted = this.#search.value.trim(), { steps } = this.#drawing;
    const { hasStep, hasFlag } = finder(wanted, this.#drawing);
    const hits = new Set(wanted ? steps.filter(hasStep) : []);
    this.#graph.root.classList.toggle("searching", wanted !== "");
    for (const [button, step] of this.#buttons) button.classList.toggle("hit", hits.has(step));
    fill(this.#found, wanted && `${hits.size} of ${steps.length} steps`);
    return this.#panel.mark(flag => wanted !== "" && hasFlag(flag));
  }

  // press reports whether the key was for this view.
  press(key, target) {
    if (target === this.#search) return this.#pressInSearch(key);
    if (target.closest("input, textarea, select, dialog")) return false;
    if (key === "/") this.#search.focus(), this.#search.select();
    else if (key === "Escape" && this.#open) this.#close();
    else if (key === "c" && this.#open) this.#panel.copy();
    else return key in directions && this.#move(target, directions[key]);
    return true;
  }

  #pressInSearch(key) {
    const { steps } = this.#drawing;
    if (key === "Enter") steps.find(step => step.box.matches(".hit"))?.box.focus();
    else if (key === "Escape" && this.#search.value) this.#search.value = "", this.#search.oninput();
    else if (key === "Escape") (this.#open ?? steps[0])?.box.focus();
    else return false;
    return true;
  }

  #move(from, direction) {
    if (from.matches(".step")) this.#graph.neighbour(this.#buttons.get(from), direction)?.focus();
    else if (from.matches(".row")) nearest(from, this.#built.querySelectorAll(".row"), direction[1])?.focus();
    else if (from.parentElement === this.#panel.command) this.#panel.neighbour(from, direction)?.focus();
    else if (from === document.body) (this.#open ?? this.#drawing.steps[0])?.box.focus();
    else return false;
    return true;
  }
}
