"use strict";
// The lessons and the glossary.

class Glossary {
  #entries = new Map();

  constructor(dialog, terms) {
    this.dialog = dialog;
    for (const { name } of terms) this.#entries.set(name, element("dt", { tabIndex: -1 }, name));
    fill(dialog, element("button.close", { ariaLabel: "Close", onclick: () => dialog.close() }, "×"), element("h2", {}, "Glossary"),
      element("dl", {}, terms.map(({ name, text }) => [this.#entries.get(name), element("dd", {}, this.prose(text))])));
  }

  open(name) {
    if (!this.dialog.open) this.dialog.showModal();
    this.#entries.get(name)?.focus({ preventScroll: true });
    this.#entries.get(name)?.scrollIntoView({ block: "center" });
  }

  // prose reads `code`, [term] and [words|term].
  prose(text) {
    return text.split(/(`[^`]*`|\[[^\]]*\])/).map((part, i) => {
      if (i % 2 === 0) return part;
      if (part.startsWith("`")) return code(part.slice(1, -1));
      const [words, term = words] = part.slice(1, -1).split("|");
      return element("button.link.term", { onclick: () => this.open(term) }, words);
    });
  }
}

class Lessons {
  #number = 0;
  #choice = "";
  #progress = element("p.progress", { role: "status" });
  #remark = element("p.remark", { role: "status" });
  #quiz = element("fieldset");

  // type puts a command into the editor.
  constructor(root, menu, lessons, glossary, type, changed) {
    Object.assign(this, { root, menu, lessons, glossary, type, changed });
    menu.append(...lessons.map(({ title }, i) => new Option(`${i + 1}. ${title}`, i + 1)));
    menu.onchange = () => this.#start(Number(menu.value));
  }

  get state() { return { lesson: this.#number, choice: this.#choice }; }

  restore({ lesson, choice = "" }) {
    const shown = this.lessons[Number(lesson) - 1];
    [this.#number, this.#choice] = shown ? [Number(lesson), choice] : [0, ""];
    this.menu.value = this.#number || "";
    this.root.hidden = !shown;
    if (shown) this.#draw(shown);
  }

  #start(number) {
    this.restore({ lesson: number });
    if (this.#number) this.type(this.lessons[number - 1].command);
    else this.changed();
  }

  #draw({ title, text, task, solution, question, choices }) {
    const prose = text => this.glossary.prose(text), button = (text, onclick) => element("button.control", { onclick }, text);
    const radio = value => element("label", {}, element("input", { type: "radio", name: "choice", checked: value === this.#choice, onchange: () => this.#pick(value) }), value);
    const isLast = this.#number === this.lessons.length;
    fill(this.#quiz, element("legend", {}, prose(question)), choices.map(radio));
    fill(this.root,
      element("div", {}, element("h2", {}, `${this.#number}. ${title}`), element("p", {}, prose(text))),
      element("div", {}, element("p", {}, element("b", {}, "Change the command. "), prose(task)), this.#progress, this.#quiz, this.#remark,
        element("div.tools", {}, button("Show a solution", () => this.type(solution)),
          button(isLast ? "Finish" : "Next lesson", () => (this.#start(this.#number + 1), this.menu.focus())))));
  }

  #pick(choice) {
    this.#choice = choice;
    this.changed();
  }

  show(verdict) {
    if (!verdict) return;
    this.#quiz.hidden = !verdict.done;
    this.#progress.classList.toggle("right", verdict.done);
    this.#remark.classList.toggle("right", verdict.right);
    fill(this.#progress, verdict.done ? "✓ That does it." : "Not done yet.");
    fill(this.#remark, verdict.remark && [verdict.right ? "✓ Right. " : "Not quite. ", this.glossary.prose(verdict.remark)]);
  }
}
