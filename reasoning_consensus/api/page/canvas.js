// A drawing that can be zoomed, dragged and walked through by keyboard.

import { button, h, loader } from "./dom.js";
import { go, toClaim } from "./place.js";

const STEP = 1.3;
const LEGIBLE = 0.8; // a drawing that would have to shrink further to fit opens at its full size
const [LEAST, MOST] = [0.01, 2];
const TALL = 24; // boxes; a larger drawing scrolls in a window of its own

export function canvas() {
  const element = h("div.canvas", { onkeydown, onpointerdown, onclick, onfocusin });
  element.addEventListener("wheel", onwheel, { passive: false });
  const load = loader(element);
  const tools = h("div.zoom", { role: "group", "aria-label": "Zoom" },
    button("−", () => zoom(scale / STEP), { "aria-label": "Zoom out" }),
    button("Fit", fit),
    button("+", () => zoom(scale * STEP), { "aria-label": "Zoom in" }));
  let [svg, boxes, chosen, scale, isZoomed, hasDragged] = [null, [], null, 1, false, false];
  const size = () => svg.viewBox.baseVal;
  const claimOf = (box) => box.dataset.claim && decodeURIComponent(box.dataset.claim);

  function resize(next) {
    scale = Math.min(MOST, Math.max(LEAST, next));
    svg.setAttribute("width", Math.floor(size().width * scale));
    svg.setAttribute("height", Math.floor(size().height * scale));
    element.classList.toggle("clipped", Math.floor(size().width * scale) > element.clientWidth);
  }

  /** The point `x`, `y` of the window stays where it is. */
  function zoom(next, x = element.clientWidth / 2, y = element.clientHeight / 2) {
    if (!svg) return;
    const [frame, before] = [element.getBoundingClientRect(), svg.getBoundingClientRect()];
    const across = (frame.left + x - before.left) / before.width;
    const down = (frame.top + y - before.top) / before.height;
    isZoomed = true;
    resize(next);
    const after = svg.getBoundingClientRect();
    element.scrollTo(across * after.width - x, down * after.height - y);
  }

  function fit() {
    if (!svg) return;
    const height = boxes.length > TALL ? element.clientHeight : innerHeight - 160;
    zoom(Math.min(1, element.clientWidth / size().width, height / size().height));
  }

  function centre(box) {
    const [frame, inner] = [element, box].map((part) => part.getBoundingClientRect());
    element.scrollBy(
      inner.x + inner.width / 2 - frame.x - frame.width / 2,
      inner.y + inner.height / 2 - frame.y - frame.height / 2);
  }

  function settle() {
    if (!svg || isZoomed || !element.clientWidth) return;
    const fitting = Math.min(1, element.clientWidth / size().width);
    resize(fitting < LEGIBLE ? 1 : fitting);
    const start = svg.querySelector(".chosen") ?? svg.querySelector(".wins") ?? boxes.at(-1);
    if (start) centre(start);
  }
  new ResizeObserver(() => requestAnimationFrame(settle)).observe(element);

  function select(claim) {
    const isNew = claim !== chosen;
    chosen = claim;
    for (const box of boxes) {
      const isChosen = Boolean(claim) && claimOf(box) === claim;
      box.classList.toggle("chosen", isChosen);
      box.ariaCurrent = isChosen ? "true" : null;
      if (isChosen) stopAt(box);
      if (isChosen && isNew && box !== document.activeElement) centre(box);
    }
    const numbers = boxes.filter((box) => box.matches(".chosen")).map((box) => box.dataset.number);
    element.classList.toggle("spotlit", numbers.length > 0);
    for (const part of svg?.querySelectorAll("[data-boxes]") ?? []) {
      part.classList.toggle("lit", part.dataset.boxes.split(" ").some((number) => numbers.includes(number)));
    }
  }

  /** The drawing is one stop for the Tab key. */
  function stopAt(stop) {
    for (const box of boxes) box.tabIndex = box === stop ? 0 : -1;
  }

  function onfocusin({ target }) {
    if (boxes.includes(target)) stopAt(target);
  }

  function neighbour(box, key) {
    const premises = (of) => of.dataset.premises.split(" ");
    const at = boxes.indexOf(box);
    const x = (of) => of.getBoundingClientRect().x;
    const nearest = (some) => some.toSorted((a, b) => Math.abs(x(a) - x(box)) - Math.abs(x(b) - x(box)))[0];
    switch (key) {
      case "ArrowUp": return nearest(boxes.filter((other) => premises(box).includes(other.dataset.number))) ?? box;
      case "ArrowDown": return nearest(boxes.filter((other) => premises(other).includes(box.dataset.number))) ?? box;
      case "ArrowLeft": return boxes.at(at - 1);
      case "ArrowRight": return boxes[(at + 1) % boxes.length];
      case "Home": return boxes[0];
      case "End": return boxes.at(-1);
    }
  }

  function onkeydown(event) {
    const { target, key } = event;
    if (!boxes.includes(target) || event.ctrlKey || event.metaKey || event.altKey) return;
    const next = neighbour(target, key);
    if (next) next.focus({ preventScroll: true });
    else if (key === "Enter" || key === " ") open(target);
    else if (key === "+" || key === "=") zoom(scale * STEP);
    else if (key === "-") zoom(scale / STEP);
    else if (key === "0") fit();
    else return;
    event.preventDefault();
    (next ?? target).scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function open(box) {
    if (box.matches(".chosen")) document.querySelector(".panel h2")?.focus();
    if (claimOf(box)) go(toClaim(claimOf(box)));
  }

  function onclick({ target }) {
    const box = target.closest(".box");
    if (box && !hasDragged) open(box);
    hasDragged = false;
  }

  function onwheel(event) {
    if (!event.ctrlKey && !event.metaKey) return; // which a pinch on a touchpad also sets
    event.preventDefault();
    const frame = element.getBoundingClientRect();
    zoom(scale * Math.exp(-event.deltaY / 300), event.clientX - frame.left, event.clientY - frame.top);
  }

  function onpointerdown(down) {
    hasDragged = false;
    const isOnScrollbar = down.target === element
      && (down.offsetX > element.clientWidth || down.offsetY > element.clientHeight);
    if (down.pointerType !== "mouse" || down.button || isOnScrollbar) return;
    const dragging = new AbortController();
    const { signal } = dragging;
    addEventListener("pointerup", () => dragging.abort(), { signal });
    addEventListener("pointermove", (move) => {
      hasDragged ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > 4;
      if (hasDragged) element.scrollBy(-move.movementX, -move.movementY);
    }, { signal });
  }

  async function show(read) {
    [svg, boxes] = [null, []];
    element.classList.remove("clipped");
    await load(async (isWanted) => {
      // The server has escaped all the text in it.
      const drawn = new DOMParser().parseFromString(await read(), "image/svg+xml").documentElement;
      if (!isWanted()) return null;
      [svg, boxes, isZoomed] = [drawn, [...drawn.querySelectorAll(".box")], false];
      element.classList.toggle("tall", boxes.length > TALL);
      for (const box of boxes) box.role = claimOf(box) ? "button" : "img";
      stopAt(drawn.querySelector(".wins") ?? boxes.at(-1));
      select(chosen);
      requestAnimationFrame(settle);
      return drawn;
    });
  }
  return { element, tools, select, load: show };
}
