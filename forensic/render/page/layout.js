// Where the points of a graph go. Nothing is random, so a report always looks the same.

// Columns from left to right, each point one further than the nearest that leads to it.
function inColumns(ids, edges) {
  const depths = new Map(), led = new Set(edges.map((edge) => edge.to));
  for (const root of [...ids.filter((id) => !led.has(id)), ...ids]) {
    if (depths.has(root)) continue;
    depths.set(root, 0);
    const queue = [root];
    for (const id of queue) {
      for (const { from, to } of edges) {
        if (from !== id || depths.has(to)) continue;
        depths.set(to, depths.get(id) + 1);
        queue.push(to);
      }
    }
  }
  const columns = [];
  for (const [id, depth] of depths) (columns[depth] ??= []).push(id);
  return columns;
}

// Hops between every two points; those with no path between them are put just beyond the farthest.
function hopCounts(size, pairs) {
  const neighbours = Array.from({ length: size }, () => []);
  for (const [a, b] of pairs) neighbours[a].push(b), neighbours[b].push(a);
  const rows = neighbours.map((_, root) => {
    const row = new Array(size).fill(-1), queue = [root];
    row[root] = 0;
    for (const at of queue) for (const next of neighbours[at]) if (row[next] < 0) (row[next] = row[at] + 1), queue.push(next);
    return row;
  });
  const apart = Math.max(...rows.map((row) => Math.max(...row))) * 0.7 + 1;
  return rows.map((row) => row.map((hops) => (hops < 0 ? apart : hops)));
}

// Distances on the page as near as may be to hop counts, by stress majorisation (Gansner, Koren and North, 2004).
function byHops(size, pairs) {
  const hops = hopCounts(size, pairs);
  const farthest = (distance) => hops.reduce((best, _, at) => (distance(at) > distance(best) ? at : best), 0);
  const west = farthest((at) => hops[0][at]), east = farthest((at) => hops[west][at]);
  const north = farthest((at) => Math.min(hops[west][at], hops[east][at])), south = farthest((at) => hops[north][at]);
  const points = hops.map((row, at) => ({
    x: (row[west] - row[east] + Math.cos(at * 2.4)) / 2,
    y: (row[north] - row[south] + Math.sin(at * 2.4)) / 2,
  }));
  for (let round = 0; round < Math.min(300, 1e7 / size ** 2); round++) {
    points.forEach((point, at) => {
      let x = 0, y = 0, total = 0;
      points.forEach((other, to) => {
        if (at === to) return;
        const dx = point.x - other.x, dy = point.y - other.y, weight = 1 / (hops[at][to] * hops[at][to]);
        const stretch = hops[at][to] / (Math.sqrt(dx * dx + dy * dy) || 1);
        x += weight * (other.x + dx * stretch);
        y += weight * (other.y + dy * stretch);
        total += weight;
      });
      Object.assign(point, { x: x / total, y: y / total });
    });
  }
  return points;
}

function fitted(points, width, height, margin) {
  const spread = (axis, length, edge) => {
    const values = points.map((point) => point[axis]), least = Math.min(...values), range = Math.max(...values) - least;
    return values.map((value) => edge + (range > 0.2 ? (value - least) / range : 0.5) * (length - 2 * edge));
  };
  const xs = spread("x", width, 2.5 * margin), ys = spread("y", height, margin);
  return xs.map((x, at) => ({ x, y: ys[at] }));
}

// Points with the same neighbours fall on one spot.
function parted(points) {
  const room = 30;
  for (let round = 0; round < 6; round++) {
    points.forEach((one, at) => points.slice(0, at).forEach((other) => {
      const dx = one.x - other.x || 0.1, dy = one.y - other.y, distance = Math.sqrt(dx * dx + dy * dy);
      const push = Math.max(room - distance, 0) / distance / 2;
      one.x += dx * push, one.y += dy * push, other.x -= dx * push, other.y -= dy * push;
    }));
  }
  return points;
}

// Gives a function that takes the room for a label about a point, if no other label has it.
function labelSpace() {
  const taken = [];
  return (x, y, letters, lines) => {
    const wide = letters * 3.7, high = lines * 7;
    const isFree = !taken.some((box) => Math.abs(box.x - x) < box.wide + wide && Math.abs(box.y - y) < box.high + high);
    if (isFree) taken.push({ x, y, wide, high });
    return isFree;
  };
}
