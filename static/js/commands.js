// Turns clicks, slides and typing into command text. It works from first paint, so whatever is
// done while Python loads waits its turn.
const box = document.getElementById("command");
const { placeholder } = box;
const early = [];
let submit = (text, gesture, card = "") => {
  early.push([text, gesture, card]);
  box.placeholder = `${text.slice(0, 20)} will run in a moment`;
};
let drags = 0;
let firstClickedOn = "";

export const commands = {
  connect(listener) {
    submit = (text, gesture, card = "") => listener(text, gesture, card);
    box.placeholder = placeholder;
    early.splice(0).forEach((request) => submit(...request));
  },
};

// Both clicks of a double click are on the step that the first was on, even if the card has changed.
addEventListener("click", ({ target, detail }) => {
  if (detail < 2) firstClickedOn = document.getElementById("lesson-count").dataset.place;
  const text = target.closest?.("[data-command]")?.dataset.command;
  if (text) submit(text, "", target.closest("#lesson") ? firstClickedOn : "");
});

addEventListener("input", ({ target }) => {
  if (target.dataset?.send && target.type === "range") {
    submit(`${target.dataset.send} ${target.value}`, `${target.dataset.send} drag ${drags}`);
  }
});

// A drag, or a run of key presses on one slider, is one change.
for (const type of ["pointerdown", "focusout"]) addEventListener(type, () => (drags += 1));

addEventListener("change", ({ target }) => {
  if (target.dataset?.send && target.type !== "range") {
    const value = target.type === "checkbox" ? target.checked : target.value;
    submit(`${target.dataset.send} ${value}`, "");
  }
});

document.getElementById("command-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = box.value.trim();
  box.value = "";
  if (text) submit(text, "typed");
});
