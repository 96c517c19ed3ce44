// Builds the page's parts. Names and notes only ever become text nodes.

const RING_MM = 34;

const withParts = (node, attributes, children) => {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
};
export const html = (tag, attributes, ...children) => withParts(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  withParts(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const address = (route, query) => `${route}?${new URLSearchParams(query)}`;

function tally(wall) {
  if (wall.removed) return ["removed", "removed"];
  if (wall.signed) return ["signed", `${wall.devices} ✓`];
  return wall.doubts ? ["doubts", `${wall.devices} + ${wall.doubts}?`] : ["open", `${wall.devices}`];
}

export function wallRow(wall) {
  const [kind, text] = tally(wall);
  return html("div", { class: kind, "data-wall": wall.name }, html("small", {}, text), html("span", {}, wall.name));
}

export function backdrop(wall) {
  const [width, height] = wall.size_mm;
  const hatch = { id: "hatch", width: 60, height: 60, patternUnits: "userSpaceOnUse" };
  return [
    svg("pattern", hatch, svg("path", { d: "M0 60L60 0" })),
    svg("image", { href: address("photo", { wall: wall.name, searched: wall.searched }), width, height, preserveAspectRatio: "none" }),
    ...wall.areas.map(([kind, x, y, width, height]) => svg("rect", { class: `area ${kind}`, x, y, width, height })),
    svg("g", { id: "rings" }),
  ];
}

export function rings(entries, current) {
  const ring = (entry, more) => svg("circle", { cx: entry.x_mm, cy: entry.y_mm, r: RING_MM, ...more });
  return [
    ...(current ? [ring(current, { class: "halo", r: 3 * RING_MM })] : []),
    ...entries.map((entry) => ring(entry, { "data-id": entry.id, "data-state": entry.state })),
  ];
}

export function card(wall, entry) {
  const at = JSON.stringify([entry.x_mm, entry.y_mm].map(Math.round));
  const score = entry.score === null ? "" : `, ${entry.score.toFixed(2)}`;
  const height = entry.height_mm === null ? "height unknown" : `${Math.round(entry.height_mm)} mm high`;
  return html(
    "figure",
    { "data-id": entry.id, "data-state": entry.state },
    html("img", { src: address("crop", { wall: wall.name, at }), alt: "" }),
    html("b", {}, entry.label),
    html("span", {}, entry.state + score),
    html("span", {}, entry.note || height),
  );
}
