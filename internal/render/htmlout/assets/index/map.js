// The map: a tile for each file, as large as its lines, and filled as far as they are missed.
/* global byId, make, keyed, grouped, percent, missed, gradeOf, sumsOf, folderLink */
/* exported drawMap */

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** The height of a line of a tile's label, as in the style sheet. */
const labelHeight = 16;
/** Tiles with fewer pixels are joined into one. Without that, a folder of 10,000 files takes 2 s more to draw. */
const leastArea = 200;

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
 * Returns what a tile could say, the best first.
 * @param {Entry} entry
 * @param {boolean} isCaption
 * @param {Tally} tally
 */
function labelsOf({ label }, isCaption, tally) {
	if (isCaption) {
		return [`${label}  ${percent(tally)}`, label, label.replace(/.*\/(?=.)/, "")];
	}
	return waysToBreak(label).flatMap((name) => [`${name}\n${percent(tally)}`, name]);
}

/** @param {string} font */
function rulerFor(font) {
	const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
	ruler.font = font;
	return ruler;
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
	const { fontFamily } = getComputedStyle(map);
	const ruler = rulerFor(`11px ${fontFamily}`);
	const boldRuler = rulerFor(`600 11px ${fontFamily}`);
	/** @param {Entry} entry */
	const weight = (entry) => entry.sums[data.lines][1];
	/**
	 * @param {Entry} folder
	 * @param {Box} box
	 */
	const fill = (folder, box) => {
		const least = Math.max(1, weight(folder) * leastArea / (box.width * box.height));
		const entries = folder.children.filter((child) => weight(child) >= least);
		const small = folder.children.filter((child) => weight(child) && weight(child) < least);
		const rest = { ...folder, label: `${grouped(small.length)} smaller`, sums: sumsOf(small, data), children: [] };
		entries.push(...small.length > 1 ? [rest] : small);
		tile(entries.sort((a, b) => weight(b) - weight(a)), box, weight, place);
	};
	/**
	 * @param {Entry} entry
	 * @param {Box} box
	 */
	const place = (entry, box) => {
		const { x, y, width, height } = box;
		const tally = entry.sums[data.lines];
		const hasRoom = width > 60 && height > 3 * labelHeight && width * height > 3 * leastArea * entry.children.length;
		const isSplit = entry.children.length > 0 && hasRoom;
		const labels = width < 2 * labelHeight ? [] : labelsOf(entry, isSplit, tally);
		const gap = `${grouped(missed(tally))} of ${grouped(tally[1])} lines missed`;
		const link = make("a", {
			href: entry.page || folderLink(view, entry.path),
			tabIndex: -1,
			className: isSplit ? "folder" : gradeOf(tally, data),
			title: `${entry.path || entry.label}\n${percent(tally)}, ${gap}`,
		}, fittingLabel(labels, box, isSplit ? boldRuler : ruler));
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
