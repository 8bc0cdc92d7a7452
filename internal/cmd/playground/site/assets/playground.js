"use strict";
// The page: its state comes from the address, and goes back there after each change.

const firstCommand = "clang++ -O2 --offload-arch=sm_80,sm_90 -c saxpy.cu";

// pause is how long typing rests before the slow work, and before the address follows. Browsers
// limit how often that may change.
const pause = 200;

class Playground {
  #timer = 0;

  constructor({ releases, lessons, glossary }) {
    const redraw = () => this.redraw();
    this.sides = ["", "2"].map(suffix => new Side(suffix, releases, redraw, () => this.#save()));
    this.glossary = new Glossary(byId("glossary"), glossary);
    this.lessons = new Lessons(byId("lesson"), byId("lessons"), lessons, this.glossary, command => this.#replace(command), redraw);
    fill(byId("sides"), this.sides.map(side => side.root));
    byId("terms").onclick = () => this.glossary.open();
    byId("compare").onclick = () => this.#toggleComparing();
    routeKeys(target => this.#sideOf(target).view);
    document.ondragover = event => {
      if (event.dataTransfer.types.includes("Files")) event.preventDefault();
    };
    document.ondrop = event => {
      if (event.dataTransfer.files.length > 0) event.preventDefault();
      this.#sideOf(event.target).take(event.dataTransfer.files[0]);
    };
    (window.onhashchange = () => this.#restore(readAddress()))();
  }

  get #shown() { return this.sides.filter(side => !side.root.hidden); }

  #sideOf(target) { return this.sides.find(side => side.root.contains(target)) ?? this.sides[0]; }

  #restore(state) {
    this.lessons.restore(state);
    const command = this.lessons.lessons[state.lesson - 1]?.command ?? firstCommand;
    for (const side of this.sides) side.restore({ command, ...state });
    this.sides[1].root.hidden = !state.compare && !state.command2 && !state.file2;
    this.redraw();
  }

  #save() {
    writeAddress(Object.assign({ compare: this.#shown.length - 1 }, this.lessons.state, ...this.#shown.map(side => side.state)));
  }

  // A lesson's command is for the sample machine, and stands alone.
  #replace(command) {
    this.sides[0].restore({ command });
    this.sides[1].root.hidden = true;
    this.redraw();
  }

  #toggleComparing() {
    const [first, second] = this.sides;
    second.root.hidden = !second.root.hidden;
    if (!second.root.hidden) {
      const { command, release, file } = first.request;
      second.restore({ command2: command, release2: release ? String(release) : "", file2: file });
    }
    this.redraw();
    if (!second.root.hidden) second.editor.input.focus();
  }

  #ask(causes) {
    try {
      return ask("answer", { sides: this.#shown.map(side => side.request), ...this.lessons.state, causes });
    } catch (error) {
      return { sides: this.#shown.map(() => ({ errors: ["error: " + error.message] })) };
    }
  }

  redraw() {
    const response = this.#ask(false), [a, b] = response.sides.map(side => side.drawing?.release);
    byId("compare").ariaPressed = this.#shown.length === 2;
    for (const [i, side] of this.#shown.entries()) side.show(response.sides[i]);
    this.lessons.show(response.verdict);
    showChanges(response.changes);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#save();
      if (a && b && a !== b) showChanges(this.#ask(true).changes);
      document.body.ariaBusy = false;
    }, pause);
    document.body.ariaBusy = true;
  }
}

function showChanges(changes) {
  byId("changes").hidden = !changes;
  if (!changes) return;
  const entry = change => element("li", {}, change.text ? [code(change.text), element("span.hint", {}, " in " + change.steps)] : element("b", {}, change.steps), describe(change));
  const column = (title, side) => element("div", {}, element("h2", {}, title), element("ul", {}, changes.filter(change => change.side === side).map(entry)));
  fill(byId("changes"), changes.length === 0 ? element("p", {}, "Both have the same steps and flags.") : ["Only in the first", "Only in the second"].map(column));
}

let playground;
followTheme(byId("theme"));
loadPlanner().then(() => {
  playground = new Playground(ask("contents"));
  byId("status").hidden = true;
}).catch(error => {
  byId("status").classList.add("error");
  fill(byId("status"), location.protocol === "file:" ? "A browser loads the planner only from a web server, not from a file." : "The planner did not start: " + error.message);
});
