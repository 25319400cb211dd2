// The map: a tile for each file, as large as its lines, and filled as far as they are missed.
/* global byId, make, keyed, grouped, percent, missed, gradeOf, folderLink */
/* exported drawMap */

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** The height of a line of a tile's label, as in the style sheet. */
const labelHeight = 16;

/**
 * Fills a box strip by strip along its shorter side. A strip takes entries while that makes them more square.
 * @param {Entry[]} entries The largest first.
 * @param {Box} box
 * @param {(entry: Entry) => number} weight
 * @param {(entry: Entry, box: Box) => void} place
 */
function tile(entries, { x, y, width, height }, weight, place) {
	const scale = width * height / entries.reduce((sum, entry) => sum + weight(entry), 0);
	for (let first = 0, end = 0; first < entries.length; first = end) {
		const isColumn = width >= height, side = Math.min(width, height);
		let area = 0;
		for (let best = Infinity; end < entries.length; end++) {
			const next = weight(entries[end]) * scale, square = ((area + next) / side) ** 2;
			const worst = Math.max(weight(entries[first]) * scale / square, square / next);
			if (worst > best) {
				break;
			}
			[best, area] = [worst, area + next];
		}
		const thickness = area / side;
		let along = 0;
		for (const entry of entries.slice(first, end)) {
			const length = weight(entry) * scale / thickness;
			place(entry, isColumn
				? { x, y: y + along, width: thickness, height: length }
				: { x: x + along, y, width: length, height: thickness });
			along += length;
		}
		[x, y, width, height] = isColumn
			? [x + thickness, y, width - thickness, height]
			: [x, y + thickness, width, height - thickness];
	}
}

/** @param {string} name It is kept on one line, broken once after any of its words, or broken after all. */
function waysToBreak(name) {
	const words = name.split(/(?<=[-_/])/);
	const brokenOnce = words.slice(1).map((_, i) => `${words.slice(0, i + 1).join("")}\n${words.slice(i + 1).join("")}`);
	return [name, ...brokenOnce, words.join("\n")];
}

/**
 * Returns as much of a label as fits whole, since a name that is cut short says nothing.
 * @param {string[]} choices The best first.
 * @param {Box} box
 * @param {CanvasRenderingContext2D} ruler
 */
function fittingLabel(choices, { width, height }, ruler) {
	const padding = 7;
	return choices.find((choice) => {
		const lines = choice.split("\n");
		const isLowEnough = lines.length * labelHeight <= height;
		return isLowEnough && lines.every((line) => ruler.measureText(line).width + padding <= width);
	}) ?? "";
}

/** @param {Scene} scene */
function drawMap({ data, view, found }) {
	const map = byId("map");
	const tiles = document.createDocumentFragment();
	const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
	const { fontFamily } = getComputedStyle(map);
	/** @param {Entry} entry */
	const weight = (entry) => entry.sums[data.lines][1];
	/**
	 * @param {Entry} folder
	 * @param {Box} box
	 */
	const fill = (folder, box) => {
		const largestFirst = folder.children.filter(weight).sort((a, b) => weight(b) - weight(a));
		tile(largestFirst, box, weight, place);
	};
	/**
	 * @param {Entry} entry
	 * @param {Box} box
	 */
	const place = (entry, box) => {
		const { x, y, width, height } = box;
		const tally = entry.sums[data.lines];
		const hasRoom = width > 60 && height > 3 * labelHeight && width * height > 250 * entry.children.length;
		const isSplit = !entry.page && hasRoom;
		const labels = isSplit
			? [`${entry.label}  ${percent(tally)}`, entry.label]
			: waysToBreak(entry.label).flatMap((name) => [`${name}\n${percent(tally)}`, name]);
		ruler.font = `${isSplit ? 600 : 400} 11px ${fontFamily}`;
		const link = make("a", {
			href: entry.page || folderLink(view, entry.path),
			tabIndex: -1,
			className: isSplit ? "folder" : gradeOf(tally, data),
			title: `${entry.path}\n${percent(tally)}, ${grouped(missed(tally))} of ${grouped(tally[1])} lines missed`,
		}, fittingLabel(labels, box, ruler));
		link.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
		link.style.setProperty("--missed", `${100 * missed(tally) / tally[1]}%`);
		tiles.append(keyed(entry.path, link));
		if (isSplit) {
			fill(entry, { x: x + 2, y: y + labelHeight, width: width - 5, height: height - labelHeight - 3 });
		}
	};
	if (map.clientWidth) {
		fill(found.tree, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight });
	}
	map.replaceChildren(tiles);
}
