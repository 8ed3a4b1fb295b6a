// Paper can be neither unfolded nor scrolled.
const PAPER_WIDTH = 55; // in rem, with a little to spare on A4
const NAME_WIDTH = 15;

// The columns of a table in groups that fit the paper, each beside the columns of names.
function columnBlocks(table) {
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const cells = [...(table.tBodies[0].rows[0]?.cells ?? [])];
  const widths = (width) => {
    table.style.width = width;
    return cells.map((cell) => cell.offsetWidth / rem);
  };
  const [least, most] = [widths("min-content"), widths("max-content")];
  table.style.width = "";
  const places = cells.map((_, at) => at);
  const names = places.filter((at) => cells[at].tagName === "TH");
  const room = names.reduce((left, at) => left - Math.max(least[at], Math.min(most[at], NAME_WIDTH)), PAPER_WIDTH);
  const pack = (limit) => {
    const blocks = [[]];
    let used = 0;
    for (const at of places.slice(names.length)) {
      if (used && used + least[at] > limit) {
        blocks.push([]);
        used = 0;
      }
      blocks.at(-1).push(at);
      used += least[at];
    }
    return blocks;
  };
  // As few blocks as fit, and as even as those can be.
  const count = pack(room).length;
  let limit = room;
  while (limit > 1 && pack(limit - 1).length === count) limit -= 1;
  return pack(limit).map((block) => new Set([...names, ...block]));
}

function withColumns(table, kept) {
  const copy = table.cloneNode(true);
  for (const row of copy.rows) row.replaceChildren(...[...row.cells].filter((_, at) => kept.has(at)));
  return copy;
}

function prepareForPrint() {
  let folded = [];
  let split = [];
  addEventListener("beforeprint", () => {
    folded.push(...document.querySelectorAll("details:not([open])"));
    for (const details of folded) details.open = true;
    for (const table of document.querySelectorAll(".scroll table")) {
      const blocks = columnBlocks(table);
      if (blocks.length === 1) continue;
      split.push([table.parentNode, table]);
      table.replaceWith(...blocks.map((kept) => withColumns(table, kept)));
    }
  });
  addEventListener("afterprint", () => {
    for (const details of folded) details.open = false;
    for (const [box, table] of split) box.replaceChildren(table);
    [folded, split] = [[], []];
  });
}

prepareForPrint();
