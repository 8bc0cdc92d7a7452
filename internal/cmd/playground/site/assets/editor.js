"use strict";
// The box for a command, with its list of completions.

class Editor {
  #offers = [];
  #chosen = 0;
  #list = element("ul.offers", { role: "listbox", ariaLabel: "Completions", hidden: true });
  input = element("textarea.command.control", {
    rows: 1, spellcheck: false, autocapitalize: "off", autocomplete: "off", ariaAutoComplete: "list",
    ariaLabel: "A command of clang, nvcc or hipcc, or a log", placeholder: "A clang, nvcc or hipcc command, or a log of -###",
  });
  root = element("div.editor", {}, this.input, this.#list);

  // complete returns the offers for the text before the caret.
  constructor(name, complete, changed) {
    this.#list.id = name + "-offers";
    this.input.setAttribute("aria-controls", this.#list.id);
    this.input.oninput = event => {
      changed();
      this.#offer(event.inputType === "insertFromPaste" ? [] : complete(this.#typed));
    };
    this.input.onblur = this.input.onclick = () => this.#offer([]);
    this.input.onkeydown = event => {
      if (this.#press(event)) event.preventDefault();
    };
  }

  get #typed() { return this.input.value.slice(0, this.input.selectionStart); }

  #offer(offers) {
    this.#offers = offers;
    this.#list.hidden = offers.length === 0;
    fill(this.#list, offers.map((offer, i) => element("li", {
      id: `${this.#list.id}-${i}`, role: "option",
      onmousedown: event => (event.preventDefault(), this.#accept(offer)),
    }, code(offer.text), " ", element("span.hint", {}, offer.means))));
    this.#choose(0);
  }

  #choose(index) {
    this.#chosen = index;
    for (const [i, item] of [...this.#list.children].entries()) item.ariaSelected = i === index;
    this.input.ariaActiveDescendantElement = this.#list.children[index] ?? null;
  }

  #accept({ text }) {
    const end = this.input.selectionStart, start = end - this.#typed.split(/\s/).at(-1).length;
    const needsSpace = !/[=,_]$/.test(text) && !/^\s/.test(this.input.value.slice(end));
    this.input.setRangeText(text + (needsSpace ? " " : ""), start, end, "end");
    this.input.dispatchEvent(new InputEvent("input"));
    if (!/[=,]$/.test(text)) this.#offer([]);
  }

  // A command has one line, so Enter only accepts. A pasted text may have more.
  #press({ key, shiftKey }) {
    const count = this.#offers.length;
    if (count === 0) return key === "Enter" && !shiftKey;
    if (key === "ArrowDown" || key === "ArrowUp") this.#choose((this.#chosen + directions[key][1] + count) % count);
    else if (key === "Enter" || key === "Tab" && !shiftKey) this.#accept(this.#offers[this.#chosen]);
    else if (key === "Escape") this.#offer([]);
    else {
      if (key in directions || key === "Home" || key === "End") this.#offer([]);
      return false;
    }
    return true;
  }
}
