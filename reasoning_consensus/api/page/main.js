import { identify } from "./caller.js";
import { fill } from "./dom.js";
import { listPage } from "./list.js";
import { here } from "./place.js";
import { questionPage } from "./question.js";

const main = document.querySelector("main");
let page = null;
let subject = null;

function show() {
  const place = here();
  const next = JSON.stringify([place.q, place.in]);
  if (next !== subject) {
    subject = next;
    page = place.q ? questionPage(place.q, place.in) : listPage();
    fill(main, page.element);
    scrollTo(0, 0);
  }
  page.show(place);
}

addEventListener("hashchange", show);
show();
identify();
