const all = document.getElementById("all");
all?.addEventListener("change", () => {
  for (const box of all.form.querySelectorAll("[name=chosen]")) box.checked = all.checked;
});
