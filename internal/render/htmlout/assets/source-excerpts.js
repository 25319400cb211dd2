// The views of one instantiation, and of one use of a macro. See excerpts.go for the data.
/* global byId, make, tuples, codeNodes, codeText, branchRow */
/* exported excerptView, macroViews, ownFile */

/** @typedef {[number, number, number, (number|string)[], number[], (number|string)[], number[]]} Excerpt */

/** The number of the page's own text among the files of excerpts. */
const ownFile = -1;

/** @type {Excerpt[] | undefined} */
let excerpts;

/** @param {number} index */
function excerptAt(index) {
	excerpts ??= JSON.parse(String(byId("excerpts").textContent));
	return /** @type {Excerpt[]} */ (excerpts)[index];
}

const macroTexts = () => /** @type {HTMLTemplateElement} */ (byId("texts")).content;

/**
 * @param {number} file
 * @param {number} line
 */
function rowOf(file, line) {
	return (file === ownFile ? byId(`L${line}`) : macroTexts().getElementById(`F${file}L${line}`)) ?? make("p", {});
}

/**
 * @param {number} file
 * @param {(number|string)[]} stretch
 */
const textOf = (file, [line, from, to]) => codeText(rowOf(file, Number(line))).slice(Number(from), Number(to));

/**
 * Copies the code of a row with its colours, and marks some stretches as uncovered in place of those that were.
 * @param {Element} row
 * @param {number[][]} stretches
 */
function remarked(row, stretches) {
	const edges = stretches.flatMap(([, from, to]) => [from, to]);
	const pieces = [];
	let start = 0;
	for (const node of codeNodes(row)) {
		const text = String(node.textContent).replace("\n", "");
		const end = start + text.length;
		const cuts = [start, ...edges.filter((at) => start < at && at < end), end];
		for (let i = 1; i < cuts.length; i++) {
			const piece = document.createElement(node instanceof Element ? node.localName : "span");
			piece.textContent = text.slice(cuts[i - 1] - start, cuts[i] - start);
			piece.classList.toggle("x", stretches.some(([, from, to]) => from <= cuts[i - 1] && cuts[i] <= to));
			pieces.push(piece);
		}
		start = end;
	}
	return pieces;
}

/**
 * @param {number} file
 * @param {(number|string)[][]} sides
 */
function excerptBranches(file, sides) {
	/** @type {Map<string, {condition: string, sides: [string, string][]}>} By where they are written. */
	const branches = new Map();
	for (const side of sides) {
		const place = String(side.slice(0, 3));
		const branch = branches.get(place) ?? { condition: textOf(file, side), sides: [] };
		branch.sides.push([side[3] ? "false" : "true", String(side[4])]);
		branches.set(place, branch);
	}
	const rows = [...branches.values()].map((branch) => branchRow(branch.condition, branch.sides));
	return make("table", { className: "branches" }, ...rows);
}

/** @param {number} index */
function excerptView(index) {
	const [file, first, last, counts, uncovered, sides, uses] = excerptAt(index);
	const countOf = new Map(tuples(counts, 2).map(([line, count]) => [line, String(count)]));
	const stretches = tuples(uncovered, 3);
	const view = make("div", { className: "excerpt" });
	for (let line = first; line <= last; line++) {
		const count = countOf.get(line);
		const own = count ? stretches.filter(([at]) => at === line) : [];
		const row = make("p", {}, make("a", {}, String(line)), ...remarked(rowOf(file, line), own), "\n");
		if (count === "0") {
			row.className = "z";
		} else if (count) {
			row.dataset.n = count;
			row.classList.toggle("y", own.length > 0);
		}
		view.append(row);
	}
	view.append(excerptBranches(file, tuples(sides, 5)), ...macroViews(file, uses));
	return view;
}

/**
 * Returns a closed view for each of some uses of macros.
 * @param {number} file
 * @param {number[]} uses
 */
function macroViews(file, uses) {
	return tuples(uses, 5).map((use) => {
		const [, , , index, hasUncovered] = use;
		const summary = make("summary", {}, "macro ", make("code", {}, textOf(file, use)));
		const view = make("details", {}, summary);
		if (index < 0) {
			summary.append(", whose source is missing");
			return view;
		}
		summary.append(` from ${macroTexts().getElementById(`F${excerptAt(index)[0]}`)?.textContent}`);
		if (hasUncovered) {
			summary.append(make("span", { className: "w" }, "has code that never ran"));
		}
		view.addEventListener("toggle", () => view.append(excerptView(index)), { once: true });
		return view;
	});
}
