// What only a build shows: its timeline, and one kernel in all its forms.

function timelineOf({ steps, lanes, seconds }, buttonFor) {
  const percent = time => `${100 * time / seconds}%`;
  const rowOf = step => {
    const bar = step.result && element("span.bar");
    if (bar) Object.assign(bar.style, { left: percent(step.result.start), width: percent(step.result.end - step.result.start) });
    const name = [`${step.id} ${step.tool}`, step.lane, !step.wrapper && step.label].filter(Boolean).join(", ");
    const row = buttonFor(step, "row", element("span", {}, name), element("span.track", {}, bar), element("span", {}, step.time ?? "not run"));
    row.style.setProperty("--hue", hueOf(lanes.indexOf(step.lane)));
    return row;
  };
  return element("section.timeline", {}, element("h2", {}, "Timeline"), steps.map(rowOf));
}

function kernelOf({ steps, kernel }, buttonFor) {
  const formOf = form => {
    const step = steps.find(other => other.id === form.step);
    return element("section.form", {}, element("h3", {}, form.title, " ", buttonFor(step, "link", `step ${step.id}, ${step.tool}`)),
      element("p", {}, form.about), element("pre", { tabIndex: 0 }, form.lines.join("\n")));
  };
  return element("section.kernel", {}, element("h2", {}, "One kernel, in all its forms"), element("div.forms", {}, kernel.map(formOf)));
}
