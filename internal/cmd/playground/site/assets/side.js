"use strict";
// One side of the playground: a command, its release and its file, and the view of its pipeline.

// The planner refuses a larger file, so no more of it is read.
const mostBytes = (8 << 20) + 1;

class Side {
  #file = "";
  #release = element("select.control", { ariaLabel: "Release of clang" });
  #picker = element("input", { type: "file", hidden: true });
  #forget = element("button.control", {}, "Remove the file");
  #place = element("span.place.hint");
  #errors = element("div.errors", { role: "status" });

  // suffix tells this side's fields in the address from the other's.
  constructor(suffix, releases, changed, moved) {
    this.suffix = suffix;
    this.changed = changed;
    this.editor = new Editor("command" + suffix, command => ask("complete", { ...this.request, command, file: "" }), changed);
    this.view = new View(element("div"), moved);
    fill(this.#release, new Option("The machine's clang", ""), releases.map(n => new Option("Clang " + n, n)));
    const open = element("button.control", { onclick: () => this.#picker.click(), title: "Or drop it on the page" }, "Open a snapshot or log");
    this.root = element("section.side", { ariaLabel: suffix ? "The second pipeline" : "The pipeline" },
      element("div.entry", {}, this.editor.root, element("div.tools", {}, this.#release, open, this.#picker, this.#forget, this.#place), this.#errors), this.view.root);
    this.#release.onchange = changed;
    this.#picker.onchange = () => this.take(this.#picker.files[0]);
    this.#forget.onclick = () => {
      this.#file = this.#picker.value = "";
      changed();
      this.editor.input.focus();
    };
  }

  get request() { return { command: this.editor.input.value, release: Number(this.#release.value), file: this.#file }; }

  get state() {
    return Object.fromEntries(Object.entries({ ...this.request, ...this.view.state }).map(([name, value]) => [name + this.suffix, value]));
  }

  restore(state) {
    const field = name => state[name + this.suffix] ?? "";
    this.editor.input.value = field("command");
    this.#file = field("file");
    // A release that is not listed stays, so that the planner can refuse it.
    if (![...this.#release.options].some(option => option.value === field("release"))) this.#release.add(new Option("Clang " + field("release"), field("release")));
    this.#release.value = field("release");
    this.view.restore({ step: field("step"), find: field("find") });
  }

  take(file) {
    if (!file) return;
    const reader = new FileReader();
    reader.onerror = () => this.show({ errors: [`error: cannot read ${file.name}: ${reader.error.message}`] });
    reader.onload = () => {
      this.#file = ask("pack", { name: file.name, data: reader.result.split(",")[1] ?? "" });
      this.changed();
    };
    reader.readAsDataURL(file.slice(0, mostBytes));
  }

  // While a command has errors the last pipeline stays, faded, so that typing does not make the page jump.
  show({ drawing, errors = [], place, log }) {
    fill(this.#place, place);
    fill(this.#errors, errors.map(line => element("p.note." + (/^(fatal )?error/.test(line) ? "error" : ""), {}, line)));
    this.#forget.hidden = !this.#file;
    this.#release.disabled = log;
    this.editor.input.disabled = log && Boolean(this.#file);
    this.view.root.inert = !drawing;
    if (drawing) this.view.show(drawing);
  }
}
