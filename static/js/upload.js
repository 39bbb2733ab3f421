// Sends a form with a large file, and shows how much has gone. A refusal leaves the form filled in.
const form = document.getElementById("upload");
const [bar, button] = ["progress", "button.main"].map((each) => form.querySelector(each));
const problem = document.getElementById("problem");

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const size = Math.max(...[...form.querySelectorAll("[type=file]")].map((each) => each.files[0]?.size ?? 0));
  if (size > form.dataset.room) return Object.assign(problem, { textContent: form.dataset.noRoom, hidden: false });
  const request = Object.assign(new XMLHttpRequest(), { responseType: "document" });
  request.upload.addEventListener("progress", ({ loaded, total }) => (bar.value = loaded / total));
  request.addEventListener("loadend", () => {
    if (request.status === 200 && !request.response.getElementById("upload")) return location.assign(request.responseURL);
    const errors = request.response?.querySelectorAll(request.status === 200 ? ".errorlist" : "main p") ?? [];
    const { offline, failed } = document.body.dataset;
    problem.textContent = [...errors].map((each) => each.textContent).join(" ") || (request.status ? failed : offline);
    [problem.hidden, bar.hidden, button.disabled] = [false, true, false];
  });
  [problem.hidden, bar.hidden, button.disabled] = [true, false, true];
  request.open("POST", form.action);
  request.send(new FormData(form));
});
