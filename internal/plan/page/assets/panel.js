// The panel: one step's purpose and command, and the meaning and cause of one of its flags.

// describe gives the rows that explain a flag, as "explain --why" does.
function describe(flag) {
  const given = (flag.given ?? []).map((d, i) => [i > 0 && "; ", code(d.argument), d.otherwise && [" (without it: ", code(d.otherwise), ")"]]);
  const rows = [["means", flag.means], ["because", flag.because], ["given", given.length > 0 && given], ["changed", flag.change]];
  return element("dl.rows", {}, rows.map(([label, text]) => text && [element("dt", {}, label), element("dd", {}, text)]));
}

// scriptOf also makes the step's inputs, so that it runs as it is. The steps within the
// linker wrapper need its own work, so the wrapper stands for them.
function scriptOf(step, steps) {
  const needed = reach(steps.find(other => other.id === step.wrapper) ?? step, "before");
  const commands = steps.filter(other => needed.has(other) && !other.wrapper).map(other => other.script);
  return [...(commands.some(command => command.includes("TMP/")) ? ["mkdir -p TMP"] : []), ...commands].join(" &&\n") + "\n";
}

class Panel {
  #about = element("div.about");
  #reason = element("div.reason", { role: "status" });
  #legend = element("p.hint.legend", {}, element("span.argument", {}, "from your arguments"), element("span.machine", {}, "from this machine"), element("span", {}, "by clang's rules"));
  #copied = element("span.hint", { role: "status" });
  #flags = new Map();
  #script = "";
  command = element("div.command", { role: "toolbar", ariaLabel: "The step's command" });

  constructor(close) {
    const copy = element("button.control.copy", { onclick: () => this.copy() }, "Copy as a script ", element("kbd", {}, "c"));
    this.root = element("aside.panel", { hidden: true, tabIndex: -1, ariaLabel: "The open step" }, this.#about,
      element("div.detail", {}, this.#reason, this.command, element("div.foot", {}, copy, this.#copied, this.#legend)),
      element("button.close", { ariaLabel: "Close", onclick: close }, "×"));
  }

  show(step, { steps, flags }) {
    const text = (name, lines) => lines && element("pre." + name, { tabIndex: 0 }, lines);
    fill(this.#about, element("h2", {}, step.title), element("p", {}, step.purpose), element("p.flow", {}, step.flow),
      step.only_with.length > 0 && element("p", {}, "It is there only with ", step.only_with.map((name, i) => [i > 0 && "; ", code(name)]), "."),
      step.outcome && element("p.outcome", {}, step.outcome), text("said", step.result?.output), text("glimpse", step.result?.glimpse?.join("\n")));
    this.#flags = new Map(step.flags.map(n => [this.#button(flags[n]), flags[n]]));
    fill(this.command, [...this.#flags.keys()].map(button => [button, " "]));
    this.#legend.hidden = !flags[step.flags[0]]?.origin;
    this.#script = scriptOf(step, steps);
    fill(this.#copied);
    fill(this.#reason, "gdriver's linker wrapper does this itself, so there is no command.");
    this.root.hidden = false;
  }

  #button(flag) {
    const button = element(`button.${flag.origin ?? ""}.${flag.mark ?? ""}`, { title: flag.means }, flag.text);
    button.onfocus = button.onclick = () => this.#choose(button);
    return button;
  }

  #choose(chosen) {
    const flag = this.#flags.get(chosen);
    fill(this.#reason, code(flag.text), describe(flag));
    for (const button of this.#flags.keys()) {
      button.tabIndex = button === chosen ? 0 : -1;
      button.ariaCurrent = button === chosen ? "true" : null;
    }
  }

  // mark lights up the flags that a search has found, and returns where the focus should go.
  mark(isFound) {
    for (const [button, flag] of this.#flags) button.classList.toggle("hit", isFound(flag));
    const first = this.command.querySelector(".hit") ?? this.command.querySelector(".alone") ?? this.command.firstElementChild;
    if (first) this.#choose(first);
    return first ?? this.root;
  }

  neighbour(button, [dx, dy]) {
    if (dy) return nearest(button, this.command.children, dy);
    return dx > 0 ? button.nextElementSibling : button.previousElementSibling;
  }

  // A browser lends the clipboard only to a file, or a page from https or loopback.
  async copy() {
    try {
      await navigator.clipboard.writeText(this.#script);
      fill(this.#copied, "Copied, with the steps that lead to it.");
    } catch {
      fill(this.#reason, element("pre", {}, this.#script));
      getSelection().selectAllChildren(this.#reason);
      fill(this.#copied, "Selected above, to be copied.");
    }
  }
}
