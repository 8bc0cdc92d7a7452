// The page of "gdriver explain": one view, of the drawing that the file holds.
const view = new View(byId("view"), () => writeAddress(view.state));
view.show(JSON.parse(byId("data").textContent));
(window.onhashchange = () => view.restore(readAddress()))();
followTheme(byId("theme"));
routeKeys(() => view);
