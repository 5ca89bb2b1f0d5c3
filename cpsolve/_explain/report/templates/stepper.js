// A stage's data has walks, each a list of steps, and views, each a drawing and a list of fields.
// A step names its view, the ids that it lights, and the marks that it adds to the earlier ones.
// Users' text goes in only as textContent, never as markup.
"use strict";
for (const data of document.querySelectorAll(".stage > script")) {
  const stage = data.parentElement;
  const part = (selector) => stage.querySelector(selector);
  const { walks, views } = JSON.parse(data.textContent);
  const [choice, slider, panel] = [part("select"), part("input"), part("aside")];
  const element = (tag, textContent, className = "") =>
    Object.assign(document.createElement(tag), { textContent, className });

  const mark = (steps) => {
    for (const shape of stage.querySelectorAll(".frame [data-mark]")) delete shape.dataset.mark;
    const marks = Object.assign({}, ...steps.map((step) => step.marks));
    for (const id of steps.at(-1).lit) marks[id] = "lit";
    for (const [id, name] of Object.entries(marks)) {
      document.getElementById(id)?.setAttribute("data-mark", name);
    }
  };

  // Only the frames scroll, never the page, so the buttons stay under the pointer.
  const centre = () => {
    for (const frame of stage.querySelectorAll(".frame")) {
      const node = frame.querySelector("[data-mark=lit]") ?? frame.querySelector("[data-mark=open]");
      if (!node) continue;
      const [outer, inner] = [frame.getBoundingClientRect(), node.getBoundingClientRect()];
      frame.scrollLeft += (inner.left + inner.right - outer.left - outer.right) / 2;
      frame.scrollTop += (inner.top + inner.bottom - outer.top - outer.bottom) / 2;
    }
  };

  const show = (wanted) => {
    const { steps } = walks[choice.selectedIndex];
    const number = Math.max(0, Math.min(wanted, steps.length - 1));
    const step = steps[number];
    const [view, before] = [views[step.view], views[(steps[number - 1] ?? step).view]];
    slider.max = steps.length - 1;
    slider.value = number;
    // A button that is really disabled would lose the focus.
    part(".back").setAttribute("aria-disabled", number === 0);
    part(".next").setAttribute("aria-disabled", number === steps.length - 1);
    part(".progress").textContent = step.title;
    part("aside .move").textContent = step.move;
    part(".note").textContent = step.note;
    part("aside pre").textContent = view.drawing;
    part("dl").replaceChildren(
      ...view.fields.flatMap(([name, value], field) => [
        element("dt", name),
        element("dd", value, value === before.fields[field]?.[1] ? "" : "changed"),
      ]),
    );
    panel.style.minHeight = `${panel.offsetHeight}px`; // a page that shrinks may scroll
    mark(steps.slice(0, number + 1));
    centre();
  };

  choice.append(...walks.map((walk) => element("option", walk.name)));
  choice.addEventListener("change", () => show(0));
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  part(".back").addEventListener("click", () => show(slider.valueAsNumber - 1));
  part(".next").addEventListener("click", () => show(slider.valueAsNumber + 1));
  // After its Back button, a browser may put old values into the controls.
  addEventListener("pageshow", () => show(slider.valueAsNumber));
  part(".controls").hidden = panel.hidden = false;
  stage.classList.add("live");
  show(0);
}
