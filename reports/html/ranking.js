// The report's sliders. Arithmetic is exact, as in `fitproof score`, so that the two agree on ties.

/** @typedef {{n: bigint, d: bigint}} Ratio A fraction in lowest terms, with d above 0. */
/** @typedef {{id: string, name: string, levels: string[], fits: string[]}} Candidate */
/** @typedef {{id: string, weights: string[], minimum: string[], bonus: string}} Workload */
/** @typedef {{workload: string, gates: string[], workloads: Workload[], candidates: Candidate[]}} Model */
/** @typedef {{workload: Workload, values: Ratio[]}} Setting The values are the weights, then the bonus. */
/** @typedef {{candidate: Candidate, slopes: Ratio[], points: Ratio[], total: Ratio, out: string[], rank: number}} Standing */

/** @type {(n: bigint, d: bigint) => Ratio} */
function ratio(n, d) {
  let [a, b] = [n < 0n ? -n : n, d < 0n ? -d : d];
  while (b) [a, b] = [b, a % b];
  return d < 0n ? { n: -n / a, d: -d / a } : { n: n / a, d: d / a };
}

const ZERO = ratio(0n, 1n);
const ONE = ratio(1n, 1n);
/** @type {(a: Ratio, b: Ratio) => Ratio} */
const plus = (a, b) => ratio(a.n * b.d + b.n * a.d, a.d * b.d);
/** @type {(a: Ratio, b: Ratio) => Ratio} */
const minus = (a, b) => ratio(a.n * b.d - b.n * a.d, a.d * b.d);
/** @type {(a: Ratio, b: Ratio) => Ratio} */
const times = (a, b) => ratio(a.n * b.n, a.d * b.d);
/** @type {(a: Ratio, b: Ratio) => Ratio} */
const over = (a, b) => ratio(a.n * b.d, a.d * b.n);
/** @type {(a: Ratio, b: Ratio) => number} */
const compare = (a, b) => Math.sign(Number(a.n * b.d - b.n * a.d));
/** @type {(all: Ratio[]) => Ratio} */
const highest = (all) => all.reduce((a, b) => (compare(a, b) < 0 ? b : a), ZERO);
/** @type {(a: Ratio) => number} For drawing only. */
const roughly = (a) => Number(a.n) / Number(a.d);

/** @type {(text: string) => Ratio | undefined} Reads a decimal that is not negative. 1,250 is refused: it could be either. */
function parse(text) {
  const match = /^\+?(\d*)(?:[.,](\d*))?(?:e([-+]?\d{1,2}))?$/i.exec(text.trim());
  const [, whole = "", fraction = "", exponent = "0"] = match ?? [];
  if (whole + fraction === "" || /^[1-9]\d{0,2},\d{3}$/.test(text.trim())) return undefined;
  const shift = BigInt(Number(exponent) - fraction.length);
  return shift < 0n ? ratio(BigInt(whole + fraction), 10n ** -shift) : ratio(BigInt(whole + fraction) * 10n ** shift, 1n);
}

/** @type {(text: string) => Ratio} */
const number = (text) => parse(text) ?? ZERO;

/** @type {(a: Ratio) => string} Writes a number in full, or after "≈" if its decimals never end. */
function decimal(a) {
  const places = a.d.toString(2).length;
  const scaled = a.n * 10n ** BigInt(places);
  if (scaled % a.d) return `≈${Number(roughly(a).toPrecision(3))}`;
  const digits = String(scaled / a.d).padStart(places + 1, "0");
  return `${digits.slice(0, -places)}.${digits.slice(-places)}`.replace(/\.?0*$/, "");
}

/** @type {(model: Model, setting: Setting) => Standing[]} Best first, ties in the file's order, then those knocked out. */
function rank(model, { workload, values }) {
  const standings = model.candidates.map((candidate) => {
    const slopes = [...candidate.levels.map(number), candidate.fits.includes(workload.id) ? ONE : ZERO];
    const points = slopes.map((slope, i) => times(slope, values[i]));
    const out = model.gates.flatMap((gate, i) =>
      compare(slopes[i], number(workload.minimum[i])) < 0 ? [`${gate} is ${candidate.levels[i]}, below the minimum of ${workload.minimum[i]}`] : [],
    );
    return { candidate, slopes, points, total: points.reduce(plus), out, rank: 0 };
  });
  standings.sort((a, b) => Math.sign(a.out.length) - Math.sign(b.out.length) || compare(b.total, a.total));
  standings.forEach((s, i) => {
    if (s.out.length === 0) s.rank = i > 0 && compare(s.total, standings[i - 1].total) === 0 ? standings[i - 1].rank : i + 1;
  });
  return standings;
}

/** @type {(running: Standing[], total: (s: Standing) => Ratio) => Standing[]} */
function best(running, total) {
  const most = highest(running.map(total));
  return running.filter((s) => compare(total(s), most) === 0);
}

/**
 * The values of one slider at which the winners change, all others fixed. Each total is a line in that value,
 * so this walks along the top of those lines from 0.
 * @type {(running: Standing[], slider: number) => {at: Ratio, tied: Standing[]}[]}
 */
function flips(running, slider) {
  /** @type {(s: Standing, at: Ratio) => Ratio} */
  const totalAt = (s, at) => plus(minus(s.total, s.points[slider]), times(s.slopes[slider], at));
  const found = [];
  for (let at = ZERO; running.length > 0; ) {
    const tied = best(running, (s) => totalAt(s, at));
    const ahead = best(tied, (s) => s.slopes[slider]);
    if (ahead.length < tied.length) found.push({ at, tied });
    const crossings = running
      .filter((s) => compare(s.slopes[slider], ahead[0].slopes[slider]) > 0)
      .map((s) => over(minus(totalAt(ahead[0], ZERO), totalAt(s, ZERO)), minus(s.slopes[slider], ahead[0].slopes[slider])));
    if (crossings.length === 0) break;
    at = crossings.sort(compare)[0];
  }
  return found;
}

/** @type {(some: Standing[]) => string} */
function names(some) {
  const all = some.slice(0, 8).map((s) => s.candidate.name);
  if (some.length > 8) all.push(`${some.length - 8} more`);
  return new Intl.ListFormat("en-GB").format(all);
}

/** @type {(running: Standing[], values: Ratio[]) => string} */
function leader(running, values) {
  if (values.slice(0, -1).every((weight) => weight.n === 0n)) return "All weights are zero, which fitproof refuses. Give a gate some weight.";
  if (running.length === 0) return "No candidate meets every minimum, so there is no winner.";
  const winners = best(running, (s) => s.total);
  const plain = best(running, (s) => minus(s.total, s.points[values.length - 1]));
  const verdict = `${names(winners)} ${winners.length > 1 ? "tie for" : "is"} first with a total of ${decimal(winners[0].total)}.`;
  if (plain.length === winners.length && plain.every((s) => winners.includes(s))) return verdict;
  const why = winners.length > 1 ? "The fit bonus decides this" : "It leads only by the fit bonus";
  return `${verdict} ${why}: without it, ${names(plain)} would ${plain.length > 1 ? "tie" : "be first"}.`;
}

/** @type {(model: Model, setting: Setting) => string} */
function toml(model, { workload, values }) {
  /** @type {(id: string) => string} */
  const key = (id) => (/^[\w-]+$/.test(id) ? id : JSON.stringify(id));
  /** @type {(a: Ratio) => string} A TOML number is a float, so a long one goes in quotes. */
  const value = (a) => (decimal(a).length > 15 ? `"${decimal(a)}"` : decimal(a));
  const weights = model.gates.map((gate, i) => `${key(gate)} = ${value(values[i])}`);
  const minimum = model.gates.flatMap((gate, i) => (workload.minimum[i] === "0" ? [] : [`${key(gate)} = ${value(number(workload.minimum[i]))}`]));
  const lines = [`workload = ${JSON.stringify(workload.id)}`, "", `[workloads.${key(workload.id)}]`];
  lines.push(`weights = { ${weights.join(", ")} }`, `fit_bonus = ${value(values[model.gates.length])}`);
  if (minimum.length > 0) lines.push(`minimum = { ${minimum.join(", ")} }`);
  return `${lines.join("\n")}\n`;
}

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => [.../** @type {NodeListOf<HTMLElement>} */ (within.querySelectorAll(selector))];
/** @type {(selector: string, within?: ParentNode) => HTMLElement} */
const one = (selector, within) => all(selector, within)[0];

/** @type {Model} */
const model = JSON.parse(one("#model").textContent ?? "");
const rows = new Map(all("#bars li").map((row) => [row.dataset.id, row]));
const picker = /** @type {HTMLSelectElement} */ (one("#workload"));
const sliders = all(".slider").map((slider) => {
  const [range, exact] = slider.querySelectorAll("input");
  return { range, exact, marks: one(".flips", slider) };
});

/** @type {(id: string) => Setting} */
function settingOf(id) {
  const workload = model.workloads.find((w) => w.id === id) ?? model.workloads[0];
  return { workload, values: [...workload.weights, workload.bonus].map(number) };
}

let setting = settingOf(model.workload);

/** @type {(standings: Standing[]) => void} */
function drawBars(standings) {
  const scale = highest(standings.map((s) => s.total));
  const tops = new Map([...rows.values()].map((row) => [row, row.offsetTop]));
  for (const s of standings) {
    const row = /** @type {HTMLElement} */ (rows.get(s.candidate.id));
    row.classList.toggle("out", s.rank === 0);
    one(".rank", row).textContent = String(s.rank || "–");
    one(".total", row).textContent = decimal(s.total);
    one(".knocked", row).textContent = s.rank ? "" : `Knocked out: ${s.out.join("; ")}. `;
    all(".bar i", row).forEach((part, i) => {
      part.style.width = `${scale.n ? 100 * roughly(over(s.points[i], scale)) : 0}%`;
      one("span", part).textContent = (i === model.gates.length ? "+" : "") + decimal(s.points[i]);
    });
    one("#bars").append(row);
  }
  if (matchMedia("(prefers-reduced-motion)").matches) return;
  const moves = [...tops].map(([row, top]) => ({ row, by: top - row.offsetTop }));
  for (const { row, by } of moves.filter((move) => Math.abs(move.by) > 20)) {
    row.animate({ transform: [`translateY(${by}px)`, "none"] }, { duration: 220, easing: "ease-out" });
  }
}

/** @type {(running: Standing[], slider: number) => void} */
function drawSlider(running, slider) {
  const { range, marks } = sliders[slider];
  range.style.setProperty("--fill", `${(100 * Number(range.value)) / Number(range.max)}%`);
  let last = -Infinity;
  marks.replaceChildren(
    ...flips(running, slider).map(({ at, tied }) => {
      const mark = Object.assign(document.createElement("button"), { type: "button" });
      const position = (100 * roughly(at)) / Number(range.max);
      mark.title = `At ${decimal(at)}, ${names(tied)} tie`;
      mark.ariaLabel = mark.title;
      mark.dataset.at = decimal(at);
      mark.textContent = position > 100 ? "▶" : `▲${position - last < 18 ? "" : decimal(at)}`;
      mark.style.left = `${Math.min(position, 100)}%`;
      mark.hidden = last > 100;
      mark.disabled = decimal(at).startsWith("≈"); // no weight that can be written is exactly there
      mark.onclick = () => {
        setting.values[slider] = at;
        showControls();
      };
      last = position;
      return mark;
    }),
  );
}

function draw() {
  const standings = rank(model, setting);
  const running = standings.filter((s) => s.rank > 0);
  drawBars(standings);
  sliders.forEach((_, i) => drawSlider(running, i));
  all(".key .weight").forEach((label, i) => (label.textContent = decimal(setting.values[i])));
  one("#leader").textContent = leader(running, setting.values);
  one("#toml").textContent = toml(model, setting);
  one("#moved").hidden = toml(model, setting) === toml(model, settingOf(model.workload));
  one("#copy").textContent = "Copy as TOML";
}

/** @type {(typing?: HTMLElement) => void} Scales the sliders to the setting: all weights alike, so that they can be compared. */
function showControls(typing) {
  const start = settingOf(setting.workload.id).values;
  sliders.forEach(({ range, exact }, i) => {
    const peers = i < model.gates.length ? start.slice(0, -1) : start;
    const reach = Math.max(2 * roughly(highest(peers)), roughly(setting.values[i]));
    const unit = 10 ** Math.floor(Math.log10(reach));
    range.max = (Math.ceil(reach / unit) * unit).toPrecision(2);
    range.step = (unit / (reach < 3 * unit ? 100 : 10)).toPrecision(1);
    range.value = decimal(setting.values[i]);
    if (exact !== typing) Object.assign(exact, { value: decimal(setting.values[i]), ariaInvalid: "false" });
  });
  picker.value = setting.workload.id;
  draw();
}

sliders.forEach(({ range, exact }, i) => {
  range.oninput = () => {
    setting.values[i] = number(range.value);
    Object.assign(exact, { value: decimal(setting.values[i]), ariaInvalid: "false" });
    draw();
  };
  exact.oninput = () => {
    const typed = exact.value.length <= 100 ? parse(exact.value) : undefined;
    exact.ariaInvalid = String(!typed);
    setting.values[i] = typed ?? setting.values[i];
    showControls(exact);
  };
  exact.onblur = () => Object.assign(exact, { value: decimal(setting.values[i]), ariaInvalid: "false" });
});
picker.onchange = () => {
  setting = settingOf(picker.value);
  showControls();
};
one("#reset").onclick = () => {
  setting = settingOf(model.workload);
  showControls();
};
one("#copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(toml(model, setting));
    one("#copy").textContent = "Copied";
  } catch {
    // The browser withholds the clipboard, so leave the text selected instead.
    one("#setting").toggleAttribute("open", true);
    getSelection()?.selectAllChildren(one("#toml"));
  }
};
one("#controls").onsubmit = (event) => event.preventDefault();
one("#controls").hidden = false;
showControls();
