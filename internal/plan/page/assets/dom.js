"use strict";
// What every part of a page uses. Text reaches the page only as text nodes and attributes.

const byId = id => document.getElementById(id);

// element makes one such as "button.step.inner". Children that are false or empty are left out.
function element(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  made.classList.add(...classes.filter(Boolean));
  fill(made, ...children);
  return made;
}

function fill(parent, ...children) {
  const all = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) all.append(child);
  parent.replaceChildren(all);
}

const code = text => element("code", {}, text);

// The address holds a page's state after its "#", which is sent to no server.
const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function writeAddress(state) {
  const text = new URLSearchParams(Object.entries(state).filter(([, value]) => value)).toString();
  if (text !== location.hash.slice(1)) history.replaceState(null, "", "#" + text);
}

function followTheme(button) {
  const root = document.documentElement, dark = matchMedia("(prefers-color-scheme: dark)");
  (dark.onchange = () => root.classList.toggle("dark", dark.matches))();
  button.onclick = () => root.classList.toggle("dark");
}

const directions = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// nearest finds the element above or below another. Straight ahead counts for most.
function nearest(from, candidates, dy) {
  const here = from.getBoundingClientRect();
  let best = null, least = Infinity;
  for (const other of candidates) {
    const there = other.getBoundingClientRect(), ahead = (there.top - here.top) * dy;
    const cost = ahead + Math.abs(there.left - here.left) / 4;
    if (ahead > 4 && cost < least) [best, least] = [other, cost];
  }
  return best;
}

// routeKeys hands each plain key to the view that viewOf gives for its target.
function routeKeys(viewOf) {
  document.addEventListener("keydown", event => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (viewOf(event.target).press(event.key, event.target)) event.preventDefault();
  });
}
