// Copies the code above a button. Without a clipboard, the code is left selected.
for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => {
    const code = button.previousElementSibling;
    getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(code.textContent);
  });
}
