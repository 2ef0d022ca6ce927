// Sends each form's submit event, which the browser withholds in a frame without allow-forms.
const COMPOSING = 229; // the key code of a key that an input method has taken

function submit(event, form, submitter) {
  event.preventDefault();
  if (!submitter?.formNoValidate && !form.reportValidity()) return;
  const sent = new SubmitEvent("submit", { bubbles: true, cancelable: true, submitter });
  if (form.dispatchEvent(sent)) form.closest("dialog")?.close();
}

addEventListener("click", (event) => {
  const button = event.target.closest?.("button");
  if (button?.form && button.type === "submit") submit(event, button.form, button);
});

addEventListener("keydown", (event) => {
  const { target, key, isComposing, keyCode } = event;
  if (key === "Enter" && !isComposing && keyCode !== COMPOSING && target.matches("form input")) {
    submit(event, target.form, target.form.querySelector("button"));
  }
});
