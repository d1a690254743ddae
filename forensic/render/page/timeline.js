// One time axis for every lane. Places on it run from 0 to 1 through the capture.

const SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE, DAY = 24 * HOUR;
const TICK_STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
];
const TICK_WIDTH = 76;
const MOST_MARKS = 150;
const duration = Math.max(report.end - report.start, 1);
const view = { from: 0, span: 1, onchange() {} };

const placeOf = (time) => Math.min(Math.max((time - report.start) / duration, 0), 1);
const isInView = (finding) => placeOf(finding.end) >= view.from - 1e-9 && placeOf(finding.start) <= view.from + view.span + 1e-9;

// Swedish writes dates as ISO 8601 does.
const clock = new Intl.DateTimeFormat("sv-SE", {
  timeZone: report.zone ?? "UTC", year: "numeric", month: "2-digit", day: "2-digit",
  hour: "2-digit", minute: "2-digit", second: "2-digit", fractionalSecondDigits: 3,
});
const spelled = (time) => clock.format(time + (report.zone ? 0 : report.offset)).replace(",", ".");

function drawAxis() {
  const axis = byId("axis"), first = report.start + view.from * duration, length = view.span * duration;
  const least = length / Math.max(axis.clientWidth / TICK_WIDTH, 2);
  const step = TICK_STEPS.find((each) => each >= least) ?? Math.ceil(least / DAY) * DAY;
  const isLong = spelled(report.start).slice(0, 10) !== spelled(report.end).slice(0, 10);
  const cut = step >= DAY ? [0, 10] : step >= MINUTE ? [isLong ? 5 : 11, 16] : [11, step >= SECOND ? 19 : 23];
  const ticks = [];
  for (let time = Math.ceil((first + report.offset) / step) * step - report.offset; time < first + length * 0.9; time += step) {
    ticks.push(withNumbers(element("span", "tick", spelled(time).slice(...cut)), { start: placeOf(time) }));
  }
  axis.replaceChildren(...ticks);
}

function zoomTo(from, span) {
  view.span = Math.min(Math.max(span, 10 / duration, 1e-6), 1);
  view.from = Math.min(Math.max(from, 0), 1 - view.span);
  withNumbers(byId("ranking"), { from: view.from, span: view.span });
  drawAxis();
  view.onchange();
}

function zoomBy(factor, about = 0.5) {
  zoomTo(view.from + about * view.span * (1 - factor), view.span * factor);
}

function findingTone(finding, id) {
  return !countsAgainst(finding, id) ? "victim" : finding.strength >= report.threshold ? "flagged" : "suspect";
}

// Its traffic behind, and a mark for each of the strongest findings.
function lane(findings, id, activity = []) {
  const made = element("div", "lane");
  if (activity.length) {
    const heights = activity.map(Math.sqrt), most = Math.max(...heights);
    const d = `M0 1${heights.map((height, at) => `V${1 - height / most}H${at + 1}`).join("")}V1Z`;
    const viewBox = `${view.from * activity.length} 0 ${view.span * activity.length} 1`;
    made.append(shape("svg", { viewBox, preserveAspectRatio: "none", "aria-hidden": true }, shape("path", { d })));
  }
  for (const finding of [...findings].sort((a, b) => b.strength - a.strength).slice(0, MOST_MARKS)) {
    const mark = element("span", `mark ${findingTone(finding, id)}`);
    mark.title = `${finding.behaviour}: ${finding.summary}`;
    made.append(withNumbers(mark, { start: placeOf(finding.start), end: placeOf(finding.end) }));
  }
  return made;
}

function shareAcross(box, event) {
  return Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1);
}

byId("ranking").addEventListener("pointerdown", (down) => {
  const box = down.target.closest(".lane")?.getBoundingClientRect();
  if (!box || down.button) return;
  const brush = Object.assign(element("div"), { id: "brush" }), drag = new AbortController();
  const chosen = (event) => [shareAcross(box, down), shareAcross(box, event)].sort((a, b) => a - b);
  const on = (name, handle) => addEventListener(name, handle, { signal: drag.signal });
  const stop = () => (drag.abort(), brush.remove());
  document.body.append(brush);
  on("pointermove", (event) => {
    const [left, right] = chosen(event);
    Object.assign(brush.style, { left: `${box.left + left * box.width}px`, width: `${(right - left) * box.width}px` });
  });
  on("pointercancel", stop);
  on("pointerup", (event) => {
    const [left, right] = chosen(event);
    stop();
    if ((right - left) * box.width > 4) zoomTo(view.from + left * view.span, (right - left) * view.span);
  });
});
byId("ranking").addEventListener("wheel", (event) => {
  const box = event.target.closest(".lane")?.getBoundingClientRect();
  if (!box || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  zoomBy(event.deltaY < 0 ? 0.8 : 1.25, shareAcross(box, event));
}, { passive: false });
byId("closer").onclick = () => zoomBy(0.5);
byId("wider").onclick = () => zoomBy(2);
byId("earlier").onclick = () => zoomTo(view.from - view.span / 2, view.span);
byId("later").onclick = () => zoomTo(view.from + view.span / 2, view.span);
byId("whole").onclick = () => zoomTo(0, 1);
addEventListener("resize", drawAxis);
