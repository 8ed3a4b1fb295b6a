"use strict";

// The slider shows text and positions that were worked out beforehand; it computes nothing.
function connectSlider() {
  const data = document.getElementById("slider-data");
  if (!data) return;
  const tracks = JSON.parse(data.textContent);
  const model = document.getElementById("slider-model");
  const slider = document.getElementById("threshold");
  const point = document.getElementById("roc-point");
  let moved = null;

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

  // Risks share a scale, so the threshold carries over. Of other scores the sensitivity does.
  function placeIn(track) {
    if (!moved) return track.start;
    if (moved.track === track) return moved.step;
    const field = track.of_risks && moved.track.of_risks ? "threshold" : "sensitivity";
    const gaps = track.text[field].map((text) => Math.abs(text - moved.track.text[field][moved.step]));
    const nearest = gaps.indexOf(Math.min(...gaps));
    return nearest < 0 ? track.start : nearest;
  }

  function choose() {
    const track = tracks[model.selectedIndex];
    slider.max = track.at.length - 1;
    slider.value = placeIn(track);
    slider.closest(".panels").style.setProperty("--model", track.colour);
    show();
  }

  slider.addEventListener("input", () => {
    moved = { track: tracks[model.selectedIndex], step: slider.valueAsNumber };
    show();
  });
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

// A phone shows no scroll bar, so what runs past the edge says so.
function markOverflow() {
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const sideways = target.scrollWidth > target.clientWidth + 1;
      const down = target.scrollHeight > target.clientHeight + 1;
      const cue = target.previousElementSibling;
      cue.hidden = !(sideways || down);
      cue.textContent = `Scroll for more ${sideways ? "→" : ""}${down ? "↓" : ""}`;
    }
  });
  for (const box of document.querySelectorAll(".scroll, pre[tabindex]")) {
    box.before(Object.assign(document.createElement("p"), { className: "cue", hidden: true }));
    observer.observe(box);
  }
}

connectSlider();
connectExplanations();
keepOptionsWhole();
markOverflow();
