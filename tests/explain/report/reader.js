// Plays the reader of each frame's report, and writes down what was seen.
function look(stage, next) {
  const all = (selector) => [...stage.querySelectorAll(selector)];
  const text = (selector) => stage.querySelector(selector).textContent;
  const view = stage.ownerDocument.defaultView;
  const lit = all(".node[data-mark=lit]");
  const isWithin = (node) => {
    const [box, frame] = [node.getBoundingClientRect(), node.closest(".frame").getBoundingClientRect()];
    const bottom = Math.min(frame.bottom, view.innerHeight);
    return box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= bottom;
  };
  return {
    progress: text(".progress"),
    move: text("aside .move"),
    note: text(".note"),
    drawing: text("aside pre"),
    lit: lit.map((node) => node.querySelector("title").textContent),
    trail: all(".edge[data-mark=trail] > path").length,
    treeSize: all("#T .node").filter((node) => view.getComputedStyle(node).visibility === "visible").length,
    isInSight: lit.every(isWithin),
    hasFocus: stage.ownerDocument.activeElement === next,
    buttonTop: Math.round(next.getBoundingClientRect().top),
  };
}

function* walks(stage) {
  const [choice, next] = [stage.querySelector("select"), stage.querySelector(".next")];
  stage.scrollIntoView();
  for (const option of choice.options) {
    option.selected = true;
    choice.dispatchEvent(new Event("change"));
    next.focus({ preventScroll: true });
    const steps = [look(stage, next)];
    while (next.getAttribute("aria-disabled") !== "true") {
      next.click();
      steps.push(look(stage, next));
    }
    yield steps;
  }
}

function read({ name, contentWindow: view, contentDocument: page }) {
  const all = (selector) => [...page.querySelectorAll(selector)];
  const isShown = (element) => element.getBoundingClientRect().height > 0;
  const seen = {
    cut: all("html, .sheet").filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.className),
    walks: name.startsWith("printed") ? [] : all(".stage.live").flatMap((stage) => [...walks(stage)]),
    adjacency: all(".table-adjacency tbody tr").filter(isShown).length,
    bands: all(".printed svg").filter(isShown).map((svg) => ({
      points: svg.getBoundingClientRect().height * 0.75,
      pointsPerUnit: svg.getScreenCTM().a * 0.75,
    })),
  };
  page.querySelector("input").value = 2;
  view.dispatchEvent(new Event("pageshow"));
  return [name, { ...seen, restored: page.querySelector(".progress").textContent, trouble: view.trouble }];
}

addEventListener("load", () => {
  const frames = [...document.querySelectorAll("iframe")];
  const textContent = JSON.stringify(Object.fromEntries(frames.map(read)));
  document.body.replaceChildren(Object.assign(document.createElement("pre"), { id: "seen", textContent }));
});
