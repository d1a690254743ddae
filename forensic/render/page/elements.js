"use strict";
// The report's data, and the only ways in which it reaches the page: as text, or as a number.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
for (const node of report.nodes) {
  node.id = node.addresses[0];
  node.findings = node.findings.map((place) => report.findings[place]);
}
const nodesById = new Map(report.nodes.map((node) => [node.id, node]));
const flaggedIds = new Set(report.flagged);

const grouped = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const countsAgainst = (finding, id) => finding.actor === null || finding.actor === id;

function toneOf(id) {
  const findings = nodesById.get(id)?.findings ?? [];
  if (flaggedIds.has(id)) return "flagged";
  if (findings.some((finding) => countsAgainst(finding, id))) return "suspect";
  return findings.length ? "victim" : "plain";
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

function button(className, label, onclick) {
  return Object.assign(element("button", className, label), { type: "button", onclick });
}

function withNumbers(made, numbers) {
  for (const [name, value] of Object.entries(numbers)) made.style.setProperty(`--${name}`, Number(value));
  return made;
}

// Only a page of a long list is built at a time.
function appendPaged(parent, items, build, size, noun) {
  parent.append(...items.slice(0, size).map(build));
  const rest = items.slice(size);
  if (!rest.length) return;
  const more = button("more", `${counted(rest.length, `more ${noun}`)}…`, () => {
    more.remove();
    appendPaged(parent, rest, build, size * 2, noun);
  });
  parent.append(more);
}

byId("theme").onclick = () => {
  const root = document.documentElement;
  const isDark = root.className ? root.className === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.className = isDark ? "light" : "dark";
};
