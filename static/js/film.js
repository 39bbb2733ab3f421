// Plays a film while its subtitles are made, and never lets it run ahead of them.
import { get } from "./api.js";
import { edit } from "./film_editor.js";
import { Track } from "./film_track.js";

const element = (id) => document.getElementById(id);
const page = element("film");
const video = page.querySelector("video");
const path = `films/${page.dataset.id}/subtitles/`;
const track = new Track(video);
const POLL_MS = 1000;
// After a wait, it goes on with this much in hand, so that it does not stop at every sentence.
const AHEAD_MS = 8000;
let progress = { state: page.dataset.state, ready_ms: 0, origin: "" };

const isMaking = () => !["done", "failed"].includes(progress.state);

function keepPace() {
  const ahead = isMaking() ? progress.ready_ms - 1000 * video.currentTime : Infinity;
  if (ahead <= 0 && !video.paused) {
    element("held").hidden = false;
    video.pause();
  } else if (ahead >= AHEAD_MS && !element("held").hidden) {
    element("held").hidden = true;
    video.play();
  }
}

function show() {
  const approved = track.all.filter((each) => each.is_approved).length;
  const isApproved = approved > 0 && approved === track.all.length;
  page.dataset.state = progress.state;
  Object.assign(element("label"), {
    textContent: isApproved ? page.dataset.approved : progress.origin,
    className: `badge ${isApproved ? "done" : "loading"}`,
    hidden: !track.all.length,
  });
  element("tally").hidden = !approved;
  element("tally").lastElementChild.textContent = `${approved} / ${track.all.length}`;
  element("making").hidden = !isMaking();
  for (const each of element("making").querySelectorAll("[data-for]")) each.hidden = each.dataset.for !== progress.state;
  if (progress.ready_ms) element("making").querySelector("progress").value = progress.ready_ms;
  element("failed").hidden = progress.state !== "failed";
  element("silent").hidden = progress.state !== "done" || track.all.length > 0;
  element("downloads").hidden = isMaking() || !track.all.length;
  element("correct").hidden = !element("editor").hidden || !(track.all.length || progress.state === "done");
}

async function poll() {
  try {
    const before = progress.state;
    progress = await get(path, { from_ms: progress.ready_ms });
    // The page says why it failed.
    if (progress.state === "failed" && before !== "failed" && element("editor").hidden) return location.reload();
    if (progress.subtitles.length) track.put(progress.subtitles);
    show();
    keepPace();
    if (!isMaking()) return;
  } catch (problem) {
    if (problem.status === 403 || problem.status === 404) return location.reload();
  }
  setTimeout(poll, POLL_MS);
}

const showUnplayable = () => (element("unplayable").hidden = !video.error);
showUnplayable();
video.addEventListener("error", showUnplayable);
for (const event of ["play", "timeupdate"]) video.addEventListener(event, keepPace);
track.addEventListener("change", show);
element("correct").addEventListener("click", () => {
  edit(video, track, path);
  show();
});
poll();
