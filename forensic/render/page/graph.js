// The pictures: who attacked whom, and a mesh's topology.

const WIDTH = Math.min(Math.max(document.body.clientWidth - 70, 640), 1300);
const MOST_ACTORS = 8, MOST_TARGETS_EACH = 3, MOST_STATIONS = 400, LINKS_EACH = 4;
const UNNAMED = "spoofed or many sources";

function behavioursOf(id) {
  const own = nodesById.get(id)?.findings.filter((finding) => countsAgainst(finding, id)) ?? [];
  return [...new Set(own.map(({ behaviour }) => behaviour))];
}

function point(id, { x, y }, label, aside, hint) {
  const node = nodesById.get(id), tone = toneOf(id), isFlagged = tone === "flagged";
  const made = shape("g", { class: tone, transform: `translate(${x} ${y})` },
    shape("title", {}, hint ?? node?.reason ?? label),
    isFlagged && shape("circle", { class: "halo", r: 16 }),
    shape("circle", { r: isFlagged ? 9 : 7 }),
    label && shape("text", { y: isFlagged ? 28 : 22 }, shortened(label, 28)),
    aside && shape("text", { class: "aside", y: isFlagged ? 41 : 35 }, shortened(aside, 32)));
  if (node) {
    made.setAttribute("role", "button");
    made.setAttribute("tabindex", 0);
    made.onclick = () => showNode(node);
    made.onkeydown = (event) => event.key === "Enter" && showNode(node);
  }
  return made;
}

// The leading actors, each with its leading targets and one point for the rest.
function attacks() {
  const byActor = new Map(), captions = new Map(), edges = [];
  for (const finding of report.findings) {
    const actor = finding.actor ?? UNNAMED;
    if (!byActor.has(actor)) byActor.set(actor, []);
    byActor.get(actor).push(finding);
  }
  const rankOf = (id) => (id === UNNAMED ? 0 : nodesById.get(id)?.rank ?? Number.MAX_SAFE_INTEGER);
  const inOrder = (ids) => [...ids].sort((a, b) => rankOf(a) - rankOf(b));
  const actors = inOrder(byActor.keys()).slice(0, MOST_ACTORS);
  for (const from of actors) {
    const findings = byActor.get(from);
    const targets = inOrder(new Set(findings.flatMap((finding) => finding.targets))).filter((id) => id !== from);
    const unnamed = findings.reduce((most, finding) => Math.max(most, finding.unnamed), 0);
    const named = targets.slice(0, MOST_TARGETS_EACH + (targets.length === MOST_TARGETS_EACH + 1 && !unnamed));
    for (const to of named) edges.push({ from, to, findings: findings.filter(({ targets }) => targets.includes(to)) });
    if (targets.length + unnamed > named.length) {
      const to = `others of ${from}`;
      captions.set(to, `${grouped(targets.length + unnamed - named.length)}${unnamed ? "+" : ""} more`);
      edges.push({ from, to, findings: findings.filter((each) => each.unnamed || each.targets.some((id) => !named.includes(id))) });
    }
  }
  return { ids: [...new Set([...actors, ...edges.map((edge) => edge.to)])], edges, captions, actors: byActor.size };
}

function arrow({ from, findings }, a, b, claim) {
  const strongest = [...findings].sort((one, other) => other.strength - one.strength);
  const behaviours = [...new Set(strongest.map((finding) => finding.behaviour))];
  const label = behaviours.slice(0, 2).join(", ") + (behaviours.length > 2 ? ` +${behaviours.length - 2}` : "");
  // One that runs back, or within a column, bows out of the way.
  const bow = b.x > a.x ? 0 : 0.2, bend = { x: (a.x + b.x) / 2 - bow * (b.y - a.y), y: (a.y + b.y) / 2 + bow * (b.x - a.x) / 2 };
  const angle = Math.atan2(b.y - bend.y, b.x - bend.x), tip = { x: b.x - 13 * Math.cos(angle), y: b.y - 13 * Math.sin(angle) };
  const along = (axis, t) => (1 - t) ** 2 * a[axis] + 2 * t * (1 - t) * bend[axis] + t * t * tip[axis];
  const share = [0.55, 0.4, 0.7, 0.28].find((t) => claim(along("x", t), along("y", t), label.length, 1));
  return shape("g", { class: flaggedIds.has(from) || from === UNNAMED ? "alarm" : "suspect" },
    shape("title", {}, behaviours.join(", ")),
    shape("path", { class: "edge", "stroke-width": 0.6 + 1.6 * strongest[0].strength, d: `M${a.x} ${a.y}Q${bend.x} ${bend.y} ${tip.x} ${tip.y}` }),
    shape("path", { class: "head", d: "M2 0l-10 4.5v-9z", transform: `translate(${tip.x} ${tip.y}) rotate(${(angle * 180) / Math.PI})` }),
    share && shape("text", { class: "aside", x: along("x", share), y: along("y", share) - 5 }, shortened(label, 44)));
}

function drawAttacks() {
  const { ids, edges, captions, actors } = attacks(), columns = inColumns(ids, edges), places = new Map();
  const height = Math.max(...columns.map((column) => column.length)) * 56 + 44;
  columns.forEach((column, depth) => column.forEach((id, at) => places.set(id, {
    x: ((depth + 0.5) / columns.length) * WIDTH,
    y: ((at + 0.5) / column.length) * (height - 30) + 4,
  })));
  const claim = labelSpace(), linked = new Set(edges.flatMap(({ from, to }) => [from, to]));
  const aside = (id) => (linked.has(id) ? nodesById.get(id)?.name : behavioursOf(id).join(", "));
  const caption = actors > MOST_ACTORS ? `The first ${MOST_ACTORS} of ${grouped(actors)} actors.` : "";
  return { height, caption, parts: [
    ...edges.map((edge) => arrow(edge, places.get(edge.from), places.get(edge.to), claim)),
    ...ids.map((id) => point(id, places.get(id), captions.get(id) ?? id, aside(id))),
  ] };
}

// Nodes that move have had nearly everyone for a neighbour, so each keeps only its busiest links.
function mainLinks(links) {
  const seen = new Map();
  return [...links].sort((a, b) => b.frames - a.frames).filter(({ ends }) => {
    for (const id of ends) seen.set(id, (seen.get(id) ?? 0) + 1);
    return ends.some((id) => seen.get(id) <= LINKS_EACH);
  });
}

function asideOf({ id, accepted, dropped }) {
  const behaviours = behavioursOf(id);
  const isDropper = dropped && behaviours.some((behaviour) => behaviour.endsWith("hole"));
  return isDropper ? `dropped ${grouped(dropped)} of ${grouped(accepted)} in all` : behaviours.join(", ");
}

function drawMesh() {
  const all = report.topology.stations, linked = new Set(report.topology.links.flatMap((link) => link.ends));
  const interest = ({ id }) => flaggedIds.has(id) + nodesById.has(id);
  const stations = all.filter((station) => linked.has(station.id) || interest(station))
    .sort((a, b) => interest(b) - interest(a) || b.accepted - a.accepted).slice(0, MOST_STATIONS);
  const index = new Map(stations.map((station, at) => [station.id, at]));
  const links = mainLinks(report.topology.links.filter(({ ends }) => ends.every((id) => index.has(id))));
  const pairs = links.map(({ ends }) => ends.map((id) => index.get(id)));
  const height = Math.min(120 + 60 * Math.sqrt(stations.length), 800);
  const places = parted(fitted(byHops(stations.length, pairs), WIDTH, height, 48));
  const lines = links.map(({ ends, frames }, at) => {
    const [a, b] = pairs[at].map((end) => places[end]);
    const tone = ends.some((id) => flaggedIds.has(id)) ? "alarm" : "plain";
    return shape("path", { class: `edge ${tone}`, "stroke-width": 0.7 + 5 * Math.sqrt(frames / links[0].frames), d: `M${a.x} ${a.y}L${b.x} ${b.y}` },
      shape("title", {}, `${ends.join(" and ")}: ${counted(frames, "frame")}`));
  });
  const claim = labelSpace();
  const points = stations.map((station, at) => {
    const { id, accepted, dropped } = station, aside = asideOf(station), { x, y } = places[at];
    const isLabelled = claim(x, y + (aside ? 30 : 18), Math.max(id.length, aside.length), aside ? 2 : 1) || interest(station);
    return point(id, places[at], isLabelled && id, aside, `${id} accepted ${counted(accepted, "packet")} to relay and dropped ${grouped(dropped)}`);
  });
  const shown = stations.length < all.length ? ` ${grouped(stations.length)} of ${grouped(all.length)} stations shown.` : "";
  return { height, caption: `Each station's busiest links, placed by hops.${shown}`, parts: [...lines, ...points.reverse()] };
}

const pictures = [
  report.topology && ["Mesh topology", drawMesh],
  report.findings.some((finding) => finding.targets.length) && ["Who attacked whom", drawAttacks],
].filter(Boolean);
for (const [title, draw] of pictures) {
  const tab = button("", title, () => {
    const { height, caption, parts } = draw();
    const picture = shape("svg", { viewBox: `0 0 ${WIDTH} ${height}`, role: "group", "aria-label": title }, ...parts);
    picture.style.maxWidth = `${WIDTH}px`;
    byId("graph").replaceChildren(picture);
    byId("caption").textContent = `Red is flagged, amber a weaker sign, blue a target. ${caption}`;
    for (const each of byId("views").children) each.setAttribute("aria-pressed", each === tab);
  });
  byId("views").append(tab);
}
byId("picture").hidden = !pictures.length;
byId("views").firstChild?.click();
