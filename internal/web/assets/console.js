// Conveniences only: every page works without this script.
const each = (selector, visit) => document.querySelectorAll(selector).forEach(visit);

each("[data-copy]", (button) => {
  button.hidden = !navigator.clipboard;
  button.onclick = async () => {
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
});

each("[data-tick]", (button) => {
  button.parentElement.hidden = false;
  button.onclick = () =>
    each("[name=scope]", (box) => (box.checked = !("restricted" in box.dataset) && new RegExp(button.dataset.tick).test(box.value)));
});

each("[data-submit]", (box) => (box.onchange = () => box.form.requestSubmit()));

// Reloading the page that shows a secret must not make another.
each("[data-once]", (page) => history.replaceState(null, "", page.dataset.once));

each(".switcher", (menu) => {
  addEventListener("click", (event) => menu.contains(event.target) || (menu.open = false));
  addEventListener("keydown", (event) => event.key === "Escape" && (menu.open = false));
});

each(".side nav, .tabs", (strip) => {
  const current = strip.querySelector("[aria-current]");
  strip.scrollLeft = current.offsetLeft - (strip.clientWidth - current.clientWidth) / 2;
});

document.querySelector(".field:has(.problem) :is(input, select, textarea)")?.focus();
