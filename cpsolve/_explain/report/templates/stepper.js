(() => {
  "use strict";
  const part = (id) => document.getElementById(id);
  const walk = JSON.parse(part("walk").textContent);
  const [choice, slider] = [part("plan"), part("step")];

  // Users' text goes in only as textContent, never as markup.
  function element(tag, text, className = "") {
    return Object.assign(document.createElement(tag), { textContent: text, className });
  }

  function light(path) {
    for (const shape of document.querySelectorAll(".lit, .visited")) {
      shape.classList.remove("lit", "visited");
    }
    path.forEach((node, step) => {
      const before = path[step - 1];
      part(node)?.classList.add(step === path.length - 1 ? "lit" : "visited");
      (part(`${before}-${node}`) ?? part(`${node}-${before}`))?.classList.add("visited");
    });
  }

  function show(step) {
    const plan = walk.plans[choice.selectedIndex];
    const path = plan.states.slice(0, step + 1).map((number) => walk.states[number]);
    const [here, before] = [path.at(-1), path.at(-2) ?? path.at(-1)];
    slider.max = plan.moves.length;
    slider.value = step;
    part("back").disabled = step === 0;
    part("next").disabled = step === plan.moves.length;
    part("progress").textContent = walk.progress.replace("{step}", step).replace("{length}", plan.length);
    part("move").textContent = plan.moves[step - 1] ?? "";
    part("drawing").textContent = here.drawing;
    part("fields").replaceChildren(
      ...here.values.flatMap((value, field) => [
        element("dt", walk.fields[field]),
        element("dd", value, value === before.values[field] ? "" : "changed"),
      ]),
    );
    part("not-drawn").hidden = here.node !== null || part("graph") === null;
    light(path.map((state) => state.node));
  }

  // A wide graph scrolls inside its frame. The page itself moves only when the reader takes a step.
  function centre() {
    const [frame, node] = [part("graph"), document.querySelector(".lit")];
    if (node) {
      const [outer, inner] = [frame.getBoundingClientRect(), node.getBoundingClientRect()];
      frame.scrollLeft += (inner.left + inner.right - outer.left - outer.right) / 2;
    }
  }

  function go(step) {
    show(step);
    centre();
    if (getComputedStyle(part("stepper")).position === "sticky") {
      document.querySelector(".lit")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  }

  choice.append(...walk.plans.map((plan) => element("option", plan.name)));
  choice.addEventListener("change", () => go(0));
  slider.addEventListener("input", () => go(slider.valueAsNumber));
  part("back").addEventListener("click", () => go(slider.valueAsNumber - 1));
  part("next").addEventListener("click", () => go(slider.valueAsNumber + 1));
  part("stepper").hidden = false;
  show(0);
  centre();
})();
