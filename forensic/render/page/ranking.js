// The ranking, its filters, and each node's story.

const NODES_A_PAGE = 50, FINDINGS_A_PAGE = 12, FIRST_OPEN = 3;
const FILTERS = ["search", "standing", "behaviour", "engine"];
const opened = new Set(report.nodes.filter((node) => node.asked || (node.flagged && node.rank <= FIRST_OPEN)));
let sought = null; // a node picked in the picture

function peersOf(finding, id) {
  if (finding.actor !== id) return `from ${finding.actor ?? "spoofed or many sources"}`;
  const more = Math.max(finding.targets.length - 3, 0) + finding.unnamed;
  return finding.targets.length ? `to ${finding.targets.slice(0, 3).join(", ")}${more ? ` and ${grouped(more)} more` : ""}` : "";
}

function creditOf({ rule, engine }) {
  if (!rule) return engine === "anomaly" ? "Model" : "Indicator";
  return `Rule ${rule.name} (${rule.title})${rule.author ? ` by ${rule.author}` : ""}`;
}

function copyable(filter) {
  const code = element("code", "", filter);
  const copy = button("", "Copy filter", async () => {
    getSelection().selectAllChildren(code);
    // A page that is served over plain HTTP has no clipboard.
    const done = await navigator.clipboard?.writeText(filter).then(() => true, () => false);
    copy.textContent = done || document.execCommand("copy") ? "Copied" : "Selected";
    setTimeout(() => (copy.textContent = "Copy filter"), 1500);
  });
  return element("div", "filter", copy, code);
}

function findingRow(finding, id) {
  const techniques = finding.attack.map((technique) => element("span", "technique", technique));
  const details = [finding.extent, `strength ${finding.strength.toFixed(2)}`, finding.frames && `frame${finding.frames.includes(",") ? "s" : ""} ${finding.frames}`];
  const what = element("div", "what",
    element("p", "", element("b", "behaviour", finding.behaviour), ` ${peersOf(finding, id)} `, ...techniques),
    element("p", "", finding.summary),
    element("p", "quiet", details.filter(Boolean).join(" · ")),
    element("p", "quiet", creditOf(finding)));
  return element("div", `row finding ${findingTone(finding, id)}`,
    element("time", "", spelled(finding.start)), what, lane([finding], id), finding.filter && copyable(finding.filter));
}

function story(node, findings) {
  const others = node.addresses.slice(1).join(", "), hidden = node.findings.length - findings.length;
  const made = element("div", "story",
    others && element("p", "quiet", `Also ${others}`),
    hidden && element("p", "quiet", `${counted(hidden, "finding")} outside the filters or the time shown`));
  appendPaged(made, findings, (finding) => findingRow(finding, node.id), FINDINGS_A_PAGE, "finding");
  return made;
}

function nodeRow({ node, findings }) {
  // Rounded down, so that a score shown at the threshold is flagged.
  const score = element("span", "score", (Math.floor(node.score * 100 + 1e-6) / 100).toFixed(2),
    node.flagged && element("small", "", "flagged"));
  const summary = element("summary", "row",
    element("span", "rank", String(node.rank)),
    element("span", "", element("div", "address", node.id), node.name && element("div", "name", node.name)),
    withNumbers(score, { score: node.score }),
    element("span", "", node.reason),
    lane(findings, node.id, node.activity));
  const made = element("details", `node ${toneOf(node.id)}`, summary);
  const fill = () => {
    if (made.open) opened.add(node);
    else opened.delete(node);
    if (made.open && made.children.length === 1) made.append(story(node, findings));
  };
  made.open = opened.has(node);
  made.ontoggle = fill;
  fill();
  return made;
}

function matching() {
  const [search, standing, behaviour, engine] = FILTERS.map((id) => byId(id).value);
  const words = search.trim().toLowerCase(), isNarrowed = standing || behaviour || engine || view.span < 1;
  const says = (finding) =>
    (finding.text ??= [finding.behaviour, finding.summary, creditOf(finding), finding.actor, ...finding.targets,
      ...finding.attack].join("\n").toLowerCase()).includes(words);
  const matches = [];
  for (const node of sought ? [sought] : report.nodes) {
    if (standing === "flagged" && !node.flagged) continue;
    const isNamed = (node.text ??= [...node.addresses, node.name].join("\n").toLowerCase()).includes(words);
    const findings = node.findings.filter((finding) =>
      (!behaviour || finding.behaviour === behaviour) && (!engine || finding.engine === engine) &&
      standing !== (finding.actor === node.id ? "target" : "actor") && isInView(finding) && (isNamed || says(finding)));
    if (findings.length || (isNamed && !isNarrowed)) matches.push({ node, findings });
  }
  return matches;
}

function drawRanking() {
  const matches = matching(), list = byId("nodes");
  list.replaceChildren(...(matches.length ? [] : [element("p", "nothing quiet", "No node matches.")]));
  appendPaged(list, matches, nodeRow, NODES_A_PAGE, "node");
  const all = counted(report.nodes.length, "node");
  byId("count").textContent = matches.length < report.nodes.length ? `${grouped(matches.length)} of ${all}` : all;
}

function showNode(node) {
  for (const id of FILTERS) byId(id).value = "";
  byId("search").value = node.id;
  opened.add(node);
  sought = node;
  zoomTo(0, 1);
  byId("ranking").scrollIntoView();
}

for (const behaviour of [...new Set(report.findings.map((finding) => finding.behaviour))].sort()) {
  byId("behaviour").append(new Option(behaviour, behaviour));
}
for (const id of FILTERS) {
  byId(id).oninput = () => {
    if (id === "search") sought = null;
    drawRanking();
  };
}
view.onchange = drawRanking;
byId("ranking").hidden = !report.nodes.length;
zoomTo(0, 1);
