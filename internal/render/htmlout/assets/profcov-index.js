// The index: a tree of folders that can be sorted and searched, and a map of where the untested code is.
(() => {
	"use strict";
	document.documentElement.classList.add("js");

	/**
	 * See index.go.
	 * @typedef {{name: string, page: string, sums: number[][]}} FileRow
	 * @typedef {{columns: string[], watermarks: number[], lines: number, files: FileRow[]}} Data
	 */

	/**
	 * A file, or a folder if it has children. The path of a folder ends with a slash.
	 * @typedef {{label: string, path: string, page: string, sums: number[][], children: Entry[]}} Entry
	 * @typedef {{x: number, y: number, width: number, height: number}} Box
	 */

	const rowsAtOnce = 200;
	/** @type {Data} */
	let data;
	/** The column is -1 for the name. */
	const order = { column: -1, direction: 1 };
	/** @type {Map<string, boolean>} The folders that the reader has opened or closed. */
	const opened = new Map();
	/** @type {Map<string, number>} The folders of which the reader has asked for more rows. */
	const limits = new Map();

	/** @param {string} id */
	const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
	const searchBox = () => /** @type {HTMLInputElement} */ (byId("search"));

	/**
	 * @param {string} tag
	 * @param {object} properties
	 * @param {...(Node|string)} children
	 */
	function make(tag, properties, ...children) {
		const element = Object.assign(document.createElement(tag), properties);
		element.append(...children);
		return element;
	}

	/** @param {number[]} tally It rounds down, so that only full coverage reads as 100%. */
	const percent = ([covered, total]) => `${(Math.floor(covered * 1000 / total) / 10).toFixed(1)}%`;

	/** @param {FileRow[]} files */
	function buildTree(files) {
		/** @type {Map<string, Entry>} */
		const folders = new Map();
		/**
		 * @param {string} path
		 * @returns {Entry}
		 */
		const folderAt = (path) => {
			let folder = folders.get(path);
			if (!folder) {
				const start = path.slice(0, -1).lastIndexOf("/") + 1;
				folder = { label: path.slice(start), path, page: "", sums: data.columns.map(() => [0, 0]), children: [] };
				folders.set(path, folder);
				if (path) {
					folderAt(path.slice(0, start)).children.push(folder);
				}
			}
			return folder;
		};
		for (const { name, page, sums } of files) {
			const start = name.lastIndexOf("/") + 1;
			folderAt(name.slice(0, start)).children.push({ label: name.slice(start), path: name, page, sums, children: [] });
		}
		return addUp(folderAt(""));
	}

	/**
	 * Gives a folder its sums, and joins it to an only subfolder.
	 * @param {Entry} entry
	 * @returns {Entry}
	 */
	function addUp(entry) {
		entry.children = entry.children.map(addUp);
		for (const child of entry.children) {
			child.sums.forEach((tally, column) => tally.forEach((n, i) => { entry.sums[column][i] += n; }));
		}
		const [first] = entry.children;
		return entry.children.length === 1 && !first.page ? { ...first, label: entry.label + first.label } : entry;
	}

	/**
	 * @param {Entry} a
	 * @param {Entry} b
	 */
	function compare(a, b) {
		const byName = a.label < b.label ? -1 : 1;
		if (order.column < 0) {
			return Number(!b.page) - Number(!a.page) || byName * order.direction;
		}
		const [[coveredA, totalA], [coveredB, totalB]] = [a.sums[order.column], b.sums[order.column]];
		return Number(!totalA) - Number(!totalB) || (coveredA * totalB - coveredB * totalA) * order.direction || totalB - totalA || byName;
	}

	/** @param {number[]} tally */
	function cell(tally) {
		const [covered, total] = tally;
		if (!total) {
			return make("td", {});
		}
		const grade = ["low", "medium", "high"][data.watermarks.filter((least) => covered * 100 >= least * total).length];
		return make("td", { className: grade }, make("div", {}, make("span", {}, `${covered}/${total}`), make("b", {}, percent(tally))),
			make("progress", { max: total, value: covered, ariaHidden: "true" }));
	}

	/**
	 * @param {HTMLElement} control
	 * @param {number} depth
	 * @param {HTMLElement[]} cells
	 */
	function row(control, depth, cells) {
		const head = make("th", { scope: "row" }, control);
		head.style.setProperty("--depth", String(depth));
		return make("tr", {}, head, ...cells);
	}

	/**
	 * Folders start open while the rows that they add fit in a budget, the shallow ones first.
	 * @param {Entry} root
	 */
	function openByDefault(root) {
		const open = new Set([root]);
		let budget = (searchBox().value ? rowsAtOnce : 60) - root.children.length;
		for (const folder of open) {
			for (const child of folder.children) {
				if (!child.page && child.children.length <= budget) {
					open.add(child);
					budget -= child.children.length;
				}
			}
		}
		return open;
	}

	/** @param {Entry} root */
	function drawTable(root) {
		const body = make("tbody", {}), open = openByDefault(root);
		/**
		 * @param {string} label
		 * @param {() => void} change
		 */
		const button = (label, change) => {
			const at = body.children.length;
			return make("button", { onclick: () => { change(); drawTable(root); controls()[at]?.focus(); } }, label);
		};
		/**
		 * @param {Entry} entry
		 * @param {number} depth
		 */
		const add = (entry, depth) => {
			const isOpen = opened.get(entry.path) ?? open.has(entry);
			const control = entry.page ? make("a", { href: entry.page }, entry.label) : button(entry.label, () => opened.set(entry.path, !isOpen));
			body.append(row(control, depth, entry.sums.map(cell)));
			if (!entry.page) {
				control.setAttribute("aria-expanded", String(isOpen));
				addChildren(isOpen ? entry.children : [], entry.path, depth + 1);
			}
		};
		/**
		 * @param {Entry[]} children
		 * @param {string} path
		 * @param {number} depth
		 */
		const addChildren = (children, path, depth) => {
			const limit = limits.get(path) || rowsAtOnce;
			children.sort(compare).slice(0, limit).forEach((child) => add(child, depth));
			if (children.length > limit) {
				body.append(row(button(`Show more of the other ${children.length - limit}`, () => limits.set(path, limit * 4)), depth, []));
			}
		};
		addChildren(root.path ? [root] : root.children, "", 0);
		byId("files").querySelector("tbody")?.replaceWith(body);
	}

	const controls = () => /** @type {HTMLElement[]} */ ([...byId("files").querySelectorAll("tbody th > *")]);

	/** @param {() => void} redraw */
	function addTableHead(redraw) {
		const heads = ["File", ...data.columns].map((title, i) => make("th", { scope: "col" }, make("button", {
			onclick() {
				Object.assign(order, { column: i - 1, direction: order.column === i - 1 ? -order.direction : 1 });
				heads.forEach((head) => head.removeAttribute("aria-sort"));
				heads[i].setAttribute("aria-sort", order.direction > 0 ? "ascending" : "descending");
				redraw();
			},
		}, title)));
		heads[0].setAttribute("aria-sort", "ascending");
		byId("files").append(make("thead", {}, make("tr", {}, ...heads)), make("tbody", {}));
	}

	/** @param {number} share The less is covered, the darker, so that the map also reads in grey. */
	function shade(share) {
		const ramp = [[0, 156, 42, 6], [0.5, 238, 139, 60], [0.8, 243, 226, 184], [1, 181, 211, 245]];
		const i = Math.max(1, ramp.findIndex(([at]) => at >= share)), [from, to] = [ramp[i - 1], ramp[i]];
		return `rgb(${[1, 2, 3].map((c) => Math.round(from[c] + (to[c] - from[c]) * (share - from[0]) / (to[0] - from[0])))})`;
	}

	/** @param {Entry} entry */
	const weight = (entry) => entry.sums[data.lines][1];

	/**
	 * Fills a box strip by strip along its shorter side. A strip takes entries while that makes them more square.
	 * @param {Entry[]} entries The largest first.
	 * @param {Box} box
	 * @param {(entry: Entry, box: Box) => void} place
	 */
	function tile(entries, { x, y, width, height }, place) {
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
				place(entry, isColumn ? { x, y: y + along, width: thickness, height: length } : { x: x + along, y, width: length, height: thickness });
				along += length;
			}
			[x, y, width, height] = isColumn ? [x + thickness, y, width - thickness, height] : [x, y + thickness, width, height - thickness];
		}
	}

	/** @param {Entry} root */
	function drawMap(root) {
		const map = byId("map"), tiles = document.createDocumentFragment(), caption = 16;
		/**
		 * @param {Entry} folder
		 * @param {Box} box
		 */
		const fill = (folder, box) => tile(folder.children.filter(weight).sort((a, b) => weight(b) - weight(a)), box, place);
		/**
		 * @param {Entry} entry
		 * @param {Box} box
		 */
		const place = (entry, box) => {
			const { x, y, width, height } = box, tally = entry.sums[data.lines], share = tally[0] / tally[1];
			const isSplit = !entry.page && width > 50 && height > 3 * caption && width * height > 100 * entry.children.length;
			const label = width < 36 || height < caption ? "" : entry.label + (isSplit || height < 2 * caption ? " " : "\n ") + percent(tally);
			const link = make("a", {
				href: entry.page || `#${encodeURIComponent(entry.path)}`, tabIndex: -1, className: isSplit ? "folder" : share < 0.3 ? "dark" : "",
				title: `${entry.path}\n${percent(tally)}, ${tally[1] - tally[0]} of ${tally[1]} lines uncovered`,
			}, label);
			Object.assign(link.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px`, background: isSplit ? "" : shade(share) });
			tiles.append(link);
			if (isSplit) {
				fill(entry, { x, y: y + caption, width: width - 2, height: height - caption - 2 });
			}
		};
		fill(root, { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight });
		map.replaceChildren(tiles);
	}

	/** @param {KeyboardEvent} event */
	function onKey(event) {
		const active = /** @type {HTMLElement} */ (document.activeElement), all = [searchBox(), ...controls()];
		const move = new Map([["ArrowDown", 1], ["ArrowUp", -1]]).get(event.key);
		if (event.key === "/" && active !== searchBox()) {
			searchBox().select();
		} else if (move && all.includes(active)) {
			all[all.indexOf(active) + move]?.focus();
		} else if (event.key === "Enter" && active === searchBox()) {
			all.find((control) => control instanceof HTMLAnchorElement)?.click();
		} else if (event.key === { true: "ArrowLeft", false: "ArrowRight" }[String(active.getAttribute("aria-expanded"))]) {
			active.click();
		} else {
			return;
		}
		event.preventDefault();
	}

	document.addEventListener("DOMContentLoaded", () => {
		data = JSON.parse(String(byId("data").textContent));
		let root = buildTree([]);
		const search = () => {
			const words = searchBox().value.toLowerCase().split(/\s+/);
			const found = data.files.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
			byId("found").textContent = `${found.length < data.files.length ? `${found.length} of ` : ""}${data.files.length} file${data.files.length === 1 ? "" : "s"}`;
			opened.clear();
			root = buildTree(found);
			drawTable(root);
			drawMap(root);
		};
		const followLink = () => {
			searchBox().value = new URLSearchParams(`q=${location.hash.slice(1).replace(/[+&]/g, encodeURIComponent)}`).get("q") || "";
			search();
		};
		addTableHead(() => drawTable(root));
		searchBox().addEventListener("input", () => {
			history.replaceState(null, "", `#${encodeURIComponent(searchBox().value)}`);
			search();
		});
		window.addEventListener("hashchange", followLink);
		window.addEventListener("resize", () => drawMap(root));
		document.addEventListener("keydown", onKey);
		followLink();
	});
})();
