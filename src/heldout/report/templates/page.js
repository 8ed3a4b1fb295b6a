"use strict";

// The slider shows text and positions that were worked out beforehand; it computes nothing.
function connectSlider() {
  const data = document.getElementById("slider-data");
  if (!data) return;
  const tracks = JSON.parse(data.textContent);
  const model = document.getElementById("slider-model");
  const slider = document.getElementById("threshold");
  const point = document.getElementById("roc-point");

  function show() {
    const track = tracks[model.selectedIndex];
    const step = slider.valueAsNumber;
    for (const field of document.querySelectorAll("[data-show]")) {
      field.textContent = track.text[field.dataset.show][step];
    }
    slider.setAttribute("aria-valuetext", track.text.threshold[step]);
    const at = track.at[step];
    point.setAttribute("visibility", at ? "visible" : "hidden");
    if (!at) return;
    point.setAttribute("cx", at[0]);
    point.setAttribute("cy", at[1]);
  }

  function choose() {
    const track = tracks[model.selectedIndex];
    slider.max = track.at.length - 1;
    slider.value = track.start;
    slider.closest(".panels").style.setProperty("--model", track.colour);
    show();
  }

  slider.addEventListener("input", show);
  model.addEventListener("change", choose);
  choose();
}

// A title shows for neither keyboard nor touch, so each becomes a tooltip.
function connectExplanations() {
  const tip = document.getElementById("tip");
  const margin = 8;
  const hide = () => (tip.hidden = true);

  function show({ currentTarget: term }) {
    tip.textContent = term.getAttribute("aria-description");
    tip.hidden = false;
    tip.style.left = 0;
    const box = term.getBoundingClientRect();
    const last = document.documentElement.clientWidth - tip.offsetWidth - margin;
    tip.style.left = `${scrollX + Math.max(margin, Math.min(box.left, last))}px`;
    tip.style.top = `${scrollY + box.top - tip.offsetHeight - margin}px`;
  }

  for (const term of document.querySelectorAll(".term")) {
    term.setAttribute("aria-description", term.title);
    term.removeAttribute("title");
    for (const type of ["mouseenter", "focus"]) term.addEventListener(type, show);
    for (const type of ["mouseleave", "blur"]) term.addEventListener(type, hide);
  }
  addEventListener("keydown", (event) => event.key === "Escape" && hide());
}

// A browser would break the command's lines inside an option, after one of its hyphens.
function keepOptionsWhole() {
  const command = document.querySelector(".command code");
  const whole = (textContent) => Object.assign(document.createElement("span"), { textContent });
  const parts = command?.textContent.split(/( --[a-z-]+)/) ?? [];
  command?.replaceChildren(...parts.flatMap((part, at) => (at % 2 ? [" ", whole(part.trim())] : part)));
}

// Paper cannot be unfolded.
function unfoldForPrint() {
  let folded = [];
  addEventListener("beforeprint", () => {
    folded = [...document.querySelectorAll("details:not([open])")];
    for (const details of folded) details.open = true;
  });
  addEventListener("afterprint", () => {
    for (const details of folded) details.open = false;
  });
}

connectSlider();
connectExplanations();
keepOptionsWhole();
unfoldForPrint();
