"use strict";
// The planner, which is Go compiled to WebAssembly. It fills this object with its functions.
var planner = {};

async function loadPlanner() {
  const response = await fetch("planner.wasm");
  if (!response.ok) throw new Error(`planner.wasm: ${response.status} ${response.statusText}`);
  // To a link that looks for objects and libraries, none of them exists.
  for (const call of ["open", "stat", "lstat", "readlink"]) {
    fs[call] = (...args) => args.at(-1)({ code: "ENOENT" });
  }
  const go = new Go();
  // Not every host gives the file the type that instantiateStreaming insists on.
  go.run((await WebAssembly.instantiate(await response.arrayBuffer(), go.importObject)).instance);
}

function ask(name, request = {}) {
  const answer = planner[name](JSON.stringify(request));
  if (answer instanceof Error) throw answer;
  return JSON.parse(answer);
}
